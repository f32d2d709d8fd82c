"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from experiments.datasets.files import separators, tables
from experiments.datasets.files.base import (
    TOO_LARGE,
    FileContents,
    FileError,
    open_text,
    rewind_text,
)
from experiments.datasets.files.mapping import ColumnMapping
from experiments.datasets.limits import MAX_ROW_LENGTH

_DECLARATION = re.compile(r'sep=([^"\n ])[ \t]*\n', re.IGNORECASE)  # Excel reads it in row 1
_QUOTING_HINT = 'Put the whole cell in double quotes, and write each " inside it as "".'

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LENGTH))


@contextmanager
def open_delimited(
    file: IO[bytes], encoding: str, delimiter: str, mapping: ColumnMapping, header_row: int | None
) -> Iterator[FileContents]:
    with open_text(file, encoding) as text:
        sample = text.read(separators.SAMPLE_LENGTH)
        if sample.startswith("```"):
            raise FileError("Row 1 is a Markdown code fence. Remove it, and the one at the end.")
        if declaration := _DECLARATION.match(sample):
            delimiter = delimiter or declaration[1]
        candidates = [
            separators.build_candidate(separator, header, _iter_rows(text, separator), sample)
            for separator in separators.list_separators(delimiter, sample)
            if (header := tables.find_header(_iter_rows(text, separator), mapping, header_row))
        ]
        del sample
        if not candidates:
            raise tables.build_missing_header_error(header_row)
        _, separator, header = separators.choose_candidate(candidates)
        rows = _check_row_widths(_iter_rows(text, separator, strict=True), header, separator)
        records = tables.read_records(rows, header)
        yield FileContents(records, header.get_columns(), header.number, separator=separator)


def _iter_rows(text: IO[str], separator: str, *, strict: bool = False) -> Iterator[tables.Row]:
    number, remaining_length = 1, MAX_ROW_LENGTH

    def read_lines() -> Iterator[str]:
        nonlocal remaining_length
        while line := text.readline(remaining_length):
            remaining_length -= len(line)
            if not remaining_length and not strict and number > 1:
                return  # with a candidate separator, an overlong row is not yet an error
            if not remaining_length:
                raise FileError(f"Row {number} {TOO_LARGE}. Is a quote in it never closed?")
            yield "\n" if number == 1 and _DECLARATION.fullmatch(line) else line

    rewind_text(text)
    try:
        for row in csv.reader(
            read_lines(), delimiter=separator, skipinitialspace=True, strict=strict
        ):
            yield number, row
            number, remaining_length = number + 1, MAX_ROW_LENGTH
    except csv.Error as error:
        unclosed = "end of data" in str(error)
        cause = "a quote is never closed" if unclosed else "text follows a closing quote"
        raise FileError(f"Row {number}: {cause}. {_QUOTING_HINT}") from None


def _check_row_widths(
    rows: Iterable[tables.Row], header: tables.Header, separator: str
) -> Iterator[tables.Row]:
    """Reject a row whose cell count differs from the header's, as its cells may have shifted."""
    width = len(header.names)
    for number, row in rows:
        if (
            not separators.is_aligned(row, width)
            and number > header.number
            and not tables.is_blank(row)
        ):
            reference = f"the header in row {header.number}" if header.number else "the widest row"
            raise FileError(
                f"Row {number} has {len(row)} cell{'s' * (len(row) != 1)}, but {reference} has "
                f"{width}. Give every row a cell for each column, and put double quotes around a "
                f"cell that holds {separators.describe_separator(separator)} or a line break. "
                "If that is not the separator, choose the delimiter."
            )
        yield number, row
