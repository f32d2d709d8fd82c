"""The items that an import would create from a file's first rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from experiments.datasets.files.base import FileError, UnreadableCell
from experiments.datasets.files.mapping import ItemValues, RecordMapper, ResolvedColumns
from experiments.datasets.files.reader import ImportFile

PREVIEW_ROWS = 8


@dataclass
class Preview:
    """What was read before `error`, if there was one."""

    sheet: str
    header_row: int | None
    sheets: Sequence[str] = ()
    separator: str = ""
    examples: dict[str, Any] = field(default_factory=dict)  # each column's first value
    columns: ResolvedColumns | None = None
    items: list[ItemValues] = field(default_factory=list)
    error: FileError | None = None


def preview_import(source: ImportFile) -> Preview:
    preview = Preview(source.sheet, source.header_row)
    try:
        with source.open() as contents:
            preview = Preview(
                contents.sheet, contents.header_row, contents.sheets, contents.separator
            )
            records = list(islice(contents.records, PREVIEW_ROWS))
            for record in records:
                for name, value in record.values.items():
                    if preview.examples.get(name) is None:
                        preview.examples[name] = (
                            None if isinstance(value, UnreadableCell) else value
                        )
            preview.columns = source.mapping.resolve(preview.examples)
            source.mapping.validate(preview.examples)
            preview.items.extend(
                RecordMapper(source.mapping, contents.columns).map_records(records)
            )
    except FileError as error:
        preview.error, preview.sheets = error, error.sheets
    return preview
