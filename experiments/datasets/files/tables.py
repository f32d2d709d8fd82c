"""Rows of cells as records: finds the header, and reads each row below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.spreadsheet import unescape_cell
from experiments.datasets import cells
from experiments.datasets.files.base import FileError, Record, UnreadableCell, quote_names
from experiments.datasets.files.mapping import ColumnMapping
from experiments.datasets.limits import HEADER_SEARCH_ROWS, MAX_COLUMNS

Cell = str | UnreadableCell
Row = tuple[int, Sequence[Cell]]  # numbered as a spreadsheet shows it

_NUMBER = re.compile(r"[-+($€£¥\s]{0,3}\d[\d.,:'\s]{0,30}[%)$€£¥]{0,2}|-")
_AGGREGATE = re.compile(r"\d[\d.,]* \w+|=\w+\(.+\)")  # "2 questions", or a formula as text
_TOTALS_LABEL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|sum|count|average|avg|mean|overall|summe|ergebnis|totale"
    r"|gesamt(summe|ergebnis)?|totaal|somme|suma|summa|итого|合計|合计|总计)"
    r"( (général|general|rows|items|questions|answers|cases|cost|points|score))?"
    r"(\s?[:(]?\s?\d[\d.,]*( \w+)?\)?|\s?:)?",
    re.IGNORECASE,
)


class Header(NamedTuple):
    number: int  # 0 if the table has none
    names: list[str]  # empty where a column has no name
    match_count: int  # 0 for a guess: no row names the input
    is_ambiguous: bool = False

    @property
    def rank(self) -> tuple[int, int]:
        return self.match_count, len(self.names)

    @property
    def name_rank(self) -> tuple[int, bool]:
        """A lone "Questions" above a wider row that also names the input is a title."""
        return self.match_count, len(self.names) > 1

    def get_columns(self) -> list[str]:
        if self.is_ambiguous:
            raise FileError(
                f"Row {self.number} may be the header, but so may a row above it. "
                "Choose the header row.",
                "header_row",
            )
        if len(self.names) > MAX_COLUMNS:
            raise FileError(f"Row {self.number} has more than {MAX_COLUMNS:,} columns.")
        return [name or _get_default_name(index) for index, name in enumerate(self.names)]


def find_header(
    rows: Iterable[Row], mapping: ColumnMapping, header_row: int | None
) -> Header | None:
    """The chosen row, else the one that names most of the mapped columns, else a best guess."""
    if header_row == 0:
        width = max((len(row) for _, row in islice(rows, HEADER_SEARCH_ROWS)), default=0)
        return Header(0, [str(index + 1) for index in range(width)], 0) if width else None
    best = guess = None
    max_filled_count = max_width = 0
    for number, row in islice(rows, header_row or HEADER_SEARCH_ROWS):
        if header_row and number != header_row:
            continue
        names = [cell.strip() if isinstance(cell, str) else "" for cell in row]
        while names and not names[-1]:
            names.pop()
        filled_count = sum(map(bool, names))
        header = Header(number, names, mapping.count_header_matches(names))
        if header.match_count and (best is None or header.name_rank > best.name_rank):
            # Such names may be cells of data, if they are below rows that are just as wide.
            is_weak = header.match_count == 1 or bool(
                best and not mapping.has_explicit_input(names)
            )
            best = header._replace(is_ambiguous=is_weak and max_filled_count >= filled_count)
        # Titles are narrower than their table.
        if filled_count > 1.5 * max_filled_count or (
            filled_count and len(names) >= 1.5 * max_width
        ):
            guess = Header(number, names, 0)
        max_filled_count, max_width = (
            max(max_filled_count, filled_count),
            max(max_width, len(names)),
        )
    return best or guess


def read_records(rows: Iterable[Row], header: Header) -> Iterator[Record]:
    columns = header.get_columns()
    repeated = {name for name in columns if columns.count(name) > 1}
    duplicate_cells = dict.fromkeys(
        repeated, UnreadableCell("two columns have this name. Rename one")
    )
    is_export = cells.JSON_COLUMNS in columns
    last_row: Row = (0, [])
    for number, row in rows:
        if number <= header.number or is_blank(row) or _is_repeated_header(header, row):
            continue
        if number > last_row[0] + 1 and not is_export:  # a footer or another table may follow
            _reject_totals_row(*last_row)
        last_row = number, row
        named: dict[str, Cell] = dict.fromkeys(columns, "")
        named.update(zip(columns, row, strict=False))
        for index in range(len(columns), len(row)):
            if not is_blank([row[index]]):
                named[_get_default_name(index) if header.number else str(index + 1)] = row[index]
        if is_export:
            as_json = str(named[cells.JSON_COLUMNS]).split()
            values = {
                name: _parse_exported_cell(cell, name in as_json) for name, cell in named.items()
            }
        else:
            values = {name: _parse_plain_cell(cell) for name, cell in named.items()}
        yield Record(f"Row {number}", values | duplicate_cells)
    if not is_export:
        _reject_totals_row(*last_row)


def is_blank(row: Sequence[Cell]) -> bool:
    return not any(isinstance(cell, UnreadableCell) or cell.strip() for cell in row)


def _is_repeated_header(header: Header, row: Sequence[Cell]) -> bool:
    """Concatenated files repeat the header, possibly with a byte order mark."""
    pairs = zip(row, header.names, strict=False)
    same = all(str(cell).strip('\ufeff" ') == name for cell, name in pairs)
    return same and header.number > 0 and 1 < len(header.names) <= len(row)


def _reject_totals_row(number: int, row: Sequence[Cell]) -> None:
    """A label such as "Total" beside nothing but numbers is a summary, though it may be an item."""
    texts = [cell.strip() for cell in row if isinstance(cell, str) and cell.strip()]
    labels = [text for text in texts if not (_NUMBER.fullmatch(text) or _AGGREGATE.fullmatch(text))]
    if len(labels) == 1 and _TOTALS_LABEL.fullmatch(labels[0]):
        raise FileError(
            f"Row {number} looks like a totals row: it has {quote_names(labels)} and no other "
            "text. Delete it or, if it is an item, move it directly above another item."
        )


def _parse_plain_cell(cell: Cell) -> Any:
    return cells.parse_handwritten_cell(cell) if isinstance(cell, str) else cell


def _parse_exported_cell(cell: Cell, is_json: bool) -> Any:
    if isinstance(cell, UnreadableCell):
        return cell
    if not is_json:
        return cells.parse_cell(unescape_cell(cell))
    try:
        # A spreadsheet saves true as TRUE.
        return jsontext.loads(cell.lower() if cell in ("TRUE", "FALSE") else cell)
    except jsontext.JsonError as error:
        return UnreadableCell(
            f"{quote_names([cells.JSON_COLUMNS])} calls it JSON, but it is not: {error}"
        )


def _get_default_name(index: int) -> str:
    return f"Column {index + 1}"


def build_missing_header_error(header_row: int | None) -> FileError:
    if header_row:
        return FileError(f"Row {header_row} is empty, so it is not the header.", "header_row")
    return FileError(f"The file has nothing in its first {HEADER_SEARCH_ROWS} rows.")
