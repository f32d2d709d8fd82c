"""JSON and JSON Lines: an array of objects, or objects one after another, read one at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import IO, Any, NoReturn

from evalhub import jsontext
from experiments.datasets.files.base import (
    TOO_LARGE,
    FileContents,
    FileError,
    Record,
    open_text,
    quote_names,
    rewind_text,
)
from experiments.datasets.files.mapping import ColumnMapping
from experiments.datasets.limits import MAX_ROW_LENGTH

READ_LENGTH = 256 * 1024

_CONTENT = re.compile(r"[^ \t\n]")
_COMMON_MISTAKES = {
    "`": "a Markdown code fence is not JSON. Remove it",
    "/": "JSON has no comments. Remove this one",
    "#": "JSON has no comments. Remove this one",
}


def _reject_constant(name: str) -> NoReturn:
    raise jsontext.JsonError(f"{name} is not a JSON value. Write null for a missing one")


# Only finds where a value ends, and where it is malformed. `jsontext` reads the value.
_scan = json.JSONDecoder(parse_int=len, parse_float=len, parse_constant=_reject_constant).raw_decode


@contextmanager
def open_json(file: IO[bytes], encoding: str, mapping: ColumnMapping) -> Iterator[FileContents]:
    with open_text(file, encoding) as text:
        rows_key = _find_rows_key(_Scanner(text), mapping)
        rewind_text(text)
        yield FileContents(_iter_records(_Scanner(text), rows_key, mapping))


def _find_rows_key(scanner: _Scanner, mapping: ColumnMapping) -> str | None:
    """If the file is one object that wraps the records, the key of their array."""
    names_input: dict[str, bool] = {}  # for each array of objects, by its first object
    other_keys = []
    # The import itself reports a syntax error. A preview has only the start of the file.
    with suppress(FileError):
        for key in scanner.iterate_members() if scanner.consume("{") else ():
            # An input may be an array too, so under its key a row must name two parts.
            is_input = mapping.has_explicit_input([key])
            if not scanner.consume("["):
                scanner.read_value()
            else:
                for number in scanner.iterate_entries("]"):
                    if isinstance(value := scanner.read_value(), dict) and number == 1:
                        names_input[key] = mapping.count_header_matches(value) > int(is_input)
            if is_input and not names_input.get(key):
                return None
            if key not in names_input:
                other_keys.append(key)
        if scanner.peek():
            return None
    candidates = [key for key in names_input if names_input[key]]
    if not candidates and not mapping.count_header_matches(other_keys):
        candidates = list(names_input)
    if len(candidates) > 1:
        message = f"The keys {quote_names(candidates)} all hold rows. Save one array alone."
        raise FileError(message)
    return next(iter(candidates), None)


def _iter_records(
    scanner: _Scanner, rows_key: str | None, mapping: ColumnMapping
) -> Iterator[Record]:
    if rows_key is not None and scanner.consume("{"):
        for key in scanner.iterate_members():
            if not scanner.consume("["):
                scanner.read_value()
            elif key == rows_key:
                yield from _iter_array(scanner)
            else:
                for _ in scanner.iterate_entries("]"):
                    scanner.read_value()
    elif scanner.consume("["):
        yield from _iter_array(scanner)
    else:
        yield from _iter_concatenated(scanner, mapping)
    if scanner.peek():
        raise scanner.build_unexpected_error("the end of the file, after one array of objects")


def _iter_array(scanner: _Scanner) -> Iterator[Record]:
    for number in scanner.iterate_entries("]"):
        yield scanner.read_record(f"Record {number} (line {scanner.line})")


def _iter_concatenated(scanner: _Scanner, mapping: ColumnMapping) -> Iterator[Record]:
    is_first = True
    while scanner.peek():
        record = scanner.read_record(f"Line {scanner.line}")
        if is_first and not scanner.peek() and _is_column_oriented(record, mapping):
            raise FileError(
                "The file looks like columns, not rows. Save an array of objects (in pandas, "
                'orient="records"). If it is one item, put it inside [ ].'
            )
        is_first = False
        yield record


def _is_column_oriented(record: Record, mapping: ColumnMapping) -> bool:
    """Whether every value is a column of one length: a list, or an object keyed by row number."""
    columns = record.values.values()
    if not all(isinstance(column, dict | list) and column for column in columns):
        return False
    numbered = [all(map(str.isdigit, column)) for column in columns if isinstance(column, dict)]
    same_length = len(set(map(len, columns))) == 1
    is_lone_input = len(columns) == 1 and not numbered and mapping.has_explicit_input(record.values)
    return bool(columns) and same_length and all(numbered) and not is_lone_input


class _Scanner:
    """A window that slides over the text, and holds little more than one record."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._window = ""
        self._offset = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while not (match := _CONTENT.search(self._window, self._offset)):
            self._advance(len(self._window))
            if not self._read_more():
                return ""
        self._advance(match.start())
        return match[0]

    def consume(self, character: str) -> bool:
        if taken := self.peek() == character:
            self._offset += 1
        return taken

    def iterate_entries(self, closing: str) -> Iterator[int]:
        """Yield the number of each entry of an opened array or object, for the caller to read."""
        for number in count(1):
            if self.consume(closing):
                return
            yield number
            if not self.consume(",") and self.peek() != closing:
                raise self.build_unexpected_error("a comma or a closing bracket")

    def iterate_members(self) -> Iterator[str]:
        """Yield each key of an opened object. The caller reads its value."""
        for _ in self.iterate_entries("}"):
            key = self.read_value()
            if not isinstance(key, str) or not self.consume(":"):
                raise self.build_unexpected_error("a key in quotes and a colon")
            yield key

    def read_record(self, location: str) -> Record:
        if self.peek() != "{":
            raise self.build_unexpected_error('an object, such as {"input": "Hello"}')
        return Record(location, self.read_value(location))

    def read_value(self, location: str = "") -> Any:
        self.peek()
        location = location or f"Line {self.line}"
        try:
            end = self._find_value_end(location)
            value = jsontext.loads(self._window[self._offset : end])
        except RecursionError:
            raise FileError(
                f"{location} is nested over {jsontext.MAX_DEPTH} levels deep."
            ) from None
        except jsontext.JsonError as error:
            raise FileError(f"{location}: invalid JSON: {error}.") from None
        self._advance(end)
        return value

    def build_unexpected_error(self, expected: str) -> FileError:
        excerpt = self._window[self._offset : self._offset + 50].partition("\n")[0]
        actual = quote_names([excerpt]) if excerpt else "the end of the file"
        cause = _COMMON_MISTAKES.get(excerpt[:1], f"expected {expected}, but found {actual}")
        return FileError(f"Line {self.line}: {cause}.")

    def _find_value_end(self, location: str) -> int:
        while True:
            try:
                end = _scan(self._window, self._offset)[1]
                # A number may continue past the window.
                is_number = self._window[end - 1].isdigit() and len(self._window) - end < 3
                if not (is_number and self._read_more()):
                    return end
            except json.JSONDecodeError as error:
                # The window can end inside a string, or a word or escape of a few characters.
                is_truncated = (
                    error.msg.startswith("Unterminated") or len(self._window) - error.pos < 16
                )
                if is_truncated and len(self._window) - self._offset > MAX_ROW_LENGTH:
                    raise FileError(f"{location} {TOO_LARGE}.") from None
                if not (is_truncated and self._read_more()):
                    raise self._build_syntax_error(location, error) from None

    def _build_syntax_error(self, location: str, error: json.JSONDecodeError) -> FileError:
        before, after = self._window[self._offset : error.pos], self._window[error.pos :][:30]
        if error.msg.startswith("Illegal trailing comma"):
            cause = "a comma follows the last entry"
        else:
            cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        line = self.line + before.count("\n")
        where = f"at {after.splitlines()[0]!r}" if after else "at the end of the file"
        if after and line != self.line:
            where += f" on line {line}"
        return FileError(f"{location}: invalid JSON {where}: {cause}.")

    def _advance(self, to: int) -> None:
        self.line += self._window.count("\n", self._offset, to)
        self._offset = to

    def _read_more(self) -> bool:
        # Doubling keeps the rescans of a long record linear in all.
        more = self._text.read(max(READ_LENGTH, len(self._window) - self._offset))
        if more:
            self._window, self._offset = self._window[self._offset :] + more, 0
        return bool(more)
