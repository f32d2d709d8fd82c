"""Which columns of a file become which parts of an item."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from evalhub import jsontext
from experiments.datasets import cells
from experiments.datasets.files import column_names
from experiments.datasets.files.base import FileError, Record, UnreadableCell, quote_names
from experiments.datasets.files.column_names import (
    DEFAULT_NAMES,
    EXPORT_COLUMNS,
    NameGroups,
    normalize_name,
)


class ItemValues(NamedTuple):
    location: str
    input: Any
    expected_output: Any
    metadata: Any
    status: Any = None
    source_trace_id: Any = None
    source_observation_id: Any = None


class ResolvedColumns(NamedTuple):
    """A mapping's column names, as one header or record spells them."""

    input: list[str]
    expected_output: list[str]
    metadata: list[str]
    export_fields: list[str]


@dataclass(frozen=True)
class ColumnMapping:
    """The columns chosen for each part. None finds the part by its name; () leaves it empty."""

    input: tuple[str, ...] | None = None
    expected_output: tuple[str, ...] | None = None
    metadata: tuple[str, ...] | None = None
    is_positional: bool = False  # the file has no header, so its columns are numbered

    @property
    def columns_by_option(self) -> dict[str, tuple[str, ...]]:
        """The chosen names, by the option that holds them."""
        return {
            "input_columns": self.input or (),
            "expected_output_column": self.expected_output or (),
            "metadata_columns": self.metadata or (),
        }

    def count_header_matches(self, row: Iterable[str]) -> int:
        """Count the mapped columns that `row` names, or 0 if it names no input."""
        names = {normalize_name(cell) for cell in row if len(cell) <= 1000}
        if names.isdisjoint(map(normalize_name, self.input or DEFAULT_NAMES["input"])):
            return 0
        chosen = [normalize_name(name) for part in self.columns_by_option.values() for name in part]
        return len(names.intersection(chain(chosen, *DEFAULT_NAMES.values())))

    def has_explicit_input(self, names: Iterable[str]) -> bool:
        """Whether one of `names` is a chosen input column or, if none is chosen, "input" itself."""
        inputs = set(map(normalize_name, self.input or column_names.EXPLICIT_INPUT))
        return not inputs.isdisjoint(map(normalize_name, names))

    def resolve(self, names: Collection[str]) -> ResolvedColumns:
        if self._uses_positions(names):
            expected = ["2"] if "2" in names else []
            if self.expected_output is not None or self.metadata:
                expected = list(self.expected_output or ())
            return ResolvedColumns(["1"], expected, list(self.metadata or ()), [])
        spellings: dict[str, list[str]] = {}
        for name in names:
            spellings.setdefault(normalize_name(name), []).append(name)
        mapped_names = {
            normalize_name(name) for part in self.columns_by_option.values() for name in part
        }

        def get_spelling(normalized: str) -> str:
            if len(matches := spellings[normalized]) > 1:
                raise FileError(
                    f"The columns {quote_names(matches)} have the same name. Rename one."
                )
            return matches[0]

        def find_default(groups: NameGroups, part: str) -> list[str]:
            for group in groups:
                found = [get_spelling(n) for n in group if n in spellings and n not in mapped_names]
                if len(found) > 1:
                    raise FileError(f"Each of {quote_names(found)} may be the {part}. Choose one.")
                if found:
                    return found
            return []

        def resolve_part(chosen: Sequence[str] | None, groups: NameGroups, part: str) -> list[str]:
            if chosen is None:
                return find_default(groups, part)
            matches = [
                name
                if name in names or normalize_name(name) not in spellings
                else get_spelling(normalize_name(name))
                for name in chosen
            ]
            if len(set(matches)) < len(matches):
                raise FileError(f"The mapping {quote_names(chosen)} names one column twice.")
            return matches

        is_export = all(name in spellings for name in EXPORT_COLUMNS)
        return ResolvedColumns(
            resolve_part(self.input, column_names.INPUT, "input"),
            resolve_part(self.expected_output, column_names.EXPECTED_OUTPUT, "expected output"),
            resolve_part(self.metadata, column_names.METADATA, "metadata"),
            [get_spelling(name) for name in EXPORT_COLUMNS] if is_export else [],
        )

    def validate(self, names: Collection[str]) -> None:
        """Refuse a mapping that a file with these columns cannot satisfy."""
        if not names:
            raise FileError("The file has no rows to import.")
        present = set(map(normalize_name, names))
        for option, chosen in self.columns_by_option.items():
            if missing := [name for name in chosen if normalize_name(name) not in present]:
                message = (
                    f"The file has no column {quote_names(missing)}. It has {quote_names(names)}."
                )
                raise FileError(message, option)
        if self.input or self._uses_positions(names) or present & DEFAULT_NAMES["input"]:
            return
        if self.is_positional:
            message = f"The file has the columns {quote_names(names)}. Choose the input columns."
        else:
            message = (
                f'No column is named "input", "question" or the like. The file has '
                f"{quote_names(names)}. Choose the input columns, or rename one. If these are "
                "values and not names, set the header row to 0."
            )
        raise FileError(message, "input_columns")

    def _uses_positions(self, names: Collection[str]) -> bool:
        """With more than two numbered columns, the first may as well be an id."""
        return self.is_positional and self.input is None and set(names) <= {"1", "2"}


class RecordMapper:
    """Turns records into items, and remembers which columns it left out."""

    def __init__(self, mapping: ColumnMapping, header: Collection[str]) -> None:
        if header:
            mapping.validate(header)
        self._mapping = mapping
        self._is_metadata_handwritten = bool(header) and cells.JSON_COLUMNS not in header
        self._seen: dict[str, None] = {}
        self._used: set[str] = set()
        self._passed_over: set[str] = set()
        self._get_columns = lru_cache(maxsize=64)(self._resolve_columns)

    @property
    def ignored_columns(self) -> list[str]:
        return [name for name in self._seen if name not in self._used]

    def map_records(self, records: Iterable[Record]) -> Iterator[ItemValues]:
        for record in records:
            yield self._map_record(record)
        self._mapping.validate(self._seen)

    def _resolve_columns(self, names: tuple[str, ...]) -> ResolvedColumns:
        columns = self._mapping.resolve(names)
        used = [name for part in columns for name in part if name in names]
        if columns.export_fields:
            used += ["id", cells.JSON_COLUMNS]
        # Else a record that lacks "expected" would silently fall back on "answer".
        self._used.update(used)
        self._passed_over.update(name for name in names if name not in used and _is_default(name))
        if mixed := sorted(self._used & self._passed_over):
            raise FileError(
                f"only some records would be read from the key {quote_names(mixed)}. "
                "Choose the input and expected output columns."
            )
        self._seen.update(dict.fromkeys(names if len(self._seen) < 100 else used))
        return columns

    def _map_record(self, record: Record) -> ItemValues:
        try:
            columns = self._get_columns(tuple(record.values))
        except ValidationError as error:
            raise FileError(f"{record.location}: {error.messages[0]}") from None
        inputs, expected, metadata, export_fields = (
            {name: _get_value(record, name) for name in part} for part in columns
        )
        if all(value is None for value in inputs.values()):
            raise FileError(
                f"{record.location} has no input: {_explain_missing_input(record, inputs)}."
            )
        # Keys are spelled as in the mapping, so that they stay the same from file to file.
        inputs = dict(zip(self._mapping.input or inputs, inputs.values(), strict=False))
        metadata = dict(zip(self._mapping.metadata or metadata, metadata.values(), strict=False))
        return ItemValues(
            record.location,
            inputs if len(inputs) > 1 else inputs.popitem()[1],
            next(iter(expected.values()), None),
            self._build_metadata(record.location, metadata),
            *export_fields.values(),
        )

    def _build_metadata(self, location: str, values: dict[str, Any]) -> Any:
        """Columns become keys, except one that already holds the whole of the metadata."""
        if len(values) != 1:
            return values or None
        [(name, value)] = values.items()
        if normalize_name(name) in DEFAULT_NAMES["metadata"]:
            if self._is_metadata_handwritten and isinstance(value, str):
                _validate_json_object(location, name, value)
            return value
        return value if value is None or isinstance(value, dict) else values


def _is_default(name: str) -> bool:
    return any(normalize_name(name) in DEFAULT_NAMES[part] for part in ("input", "expected_output"))


def _get_value(record: Record, name: str) -> Any:
    value = record.values.get(name)
    if isinstance(value, UnreadableCell):
        raise FileError(f"{record.location}, column {quote_names([name])}: {value.cause}.")
    return value


def _explain_missing_input(record: Record, inputs: Collection[str]) -> str:
    if any(name in record.values for name in inputs):
        return f"nothing is in {quote_names(inputs)}"
    return (
        f"it has no key {quote_names(inputs or ['input'])}, "
        f"only {quote_names(record.values) or 'braces'}. "
        "Choose the input columns"
    )


def _validate_json_object(location: str, name: str, text: str) -> None:
    """An input may be text in braces, but such metadata is a mistyped object."""
    if text.lstrip().startswith("{"):
        try:
            jsontext.loads(text)
        except jsontext.JsonError as error:
            raise FileError(
                f"{location}, column {quote_names([name])}: invalid JSON: {error}."
            ) from None
