"""XLSX, read in openpyxl's read-only mode as the text that its cells show."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import numbers
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.workbook import Workbook
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from experiments.datasets.files import tables
from experiments.datasets.files.base import (
    TOO_LARGE,
    FileContents,
    FileError,
    UnreadableCell,
    quote_names,
)
from experiments.datasets.files.mapping import ColumnMapping
from experiments.datasets.files.workbook_archive import WorkbookArchive
from experiments.datasets.limits import MAX_COLUMNS, MAX_ROW_LENGTH

_UNCACHED_FORMULA = UnreadableCell(
    "its formula has no saved result. Open the workbook and save it again"
)
_TOTALS_FORMULA = re.compile(
    r"(?P<table>SUBTOTAL\(\d+,[^\[(]*\[)"
    r"|(?:SUM|AVERAGE|COUNTA?|SUBTOTAL)\((?:\d+,)?"
    r"\$?(?P<column>[A-Z]+)\$?\d+:\$?(?P=column)\$?(?P<last>\d{1,9})\)"
)
# Built-in date formats of East Asian locales, which openpyxl does not list.
_LOCAL_DATE_FORMAT_IDS = {*range(27, 37), *range(50, 59)}


@contextmanager
def open_workbook(
    file: IO[bytes], size: int, mapping: ColumnMapping, header_row: int | None, sheet: str
) -> Iterator[FileContents]:
    with _catch_corruption():
        reader = _WorkbookReader(file, read_only=True, keep_links=False)
        reader.archive = archive = WorkbookArchive(file)
        archive.check_unpacked_size(size)
        reader.read()
        for _, link in reader.parser.find_sheets():
            archive.getinfo(link.target)  # openpyxl silently skips a sheet whose part is missing
    sheet_names = [worksheet.title for worksheet in reader.wb.worksheets]
    try:
        sheet, header = _choose_sheet(reader.wb, sheet, mapping, header_row)
        records = tables.read_records(_iter_rows(reader.wb[sheet], header.number), header)
        yield FileContents(records, header.get_columns(), header.number, sheet, sheet_names)
    except FileError as error:
        error.sheets = sheet_names
        raise


class _WorkbookReader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own method drops `x005F_`, which corrupts text such as `Due_x0020_Date`."""
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            for element in _iter_elements(self.archive.open(part.PartName[1:]), "si"):
                text: Any = Text.from_tree(element)
                self.shared_strings.append(text.content)


def _choose_sheet(
    workbook: Workbook, requested: str, mapping: ColumnMapping, header_row: int | None
) -> tuple[str, tables.Header]:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if requested and requested not in sheets:
        message = f"There is no sheet {quote_names([requested])}, only {quote_names(sheets)}."
        raise FileError(message, "sheet")
    visible = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"]
    headers = {
        name: header
        for name in ([requested] if requested else visible)
        if (header := tables.find_header(_iter_rows(sheets[name]), mapping, header_row))
    }
    if not headers:
        raise tables.build_missing_header_error(header_row)
    explicit = {n: each for n, each in headers.items() if mapping.has_explicit_input(each.names)}
    headers = explicit or headers
    # Without a header, nothing tells the sheets apart.
    candidates = [name for name, each in headers.items() if each.match_count or header_row == 0]
    if len(candidates) > 1:
        raise FileError(
            f"The sheets {quote_names(candidates)} may all hold the items. Choose one.", "sheet"
        )
    return max(headers.items(), key=lambda pair: pair[1].rank)


@contextmanager
def _catch_corruption() -> Iterator[None]:
    try:
        yield
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,  # an encrypted member, or an unknown compression
        ParseError,
        LookupError,
        ValueError,
        OverflowError,
        TypeError,  # how openpyxl rejects an invalid attribute
        AttributeError,
    ) as error:
        raise FileError(
            "The file is not a readable XLSX workbook: it is damaged, protected by a password "
            "or of another format. Open it and save it as XLSX or CSV."
        ) from error


def _iter_elements(source: Any, *names: str) -> Iterator[Any]:
    tags = {f"{{{SHEET_MAIN_NS}}}{name}" for name in names}
    for _, element in iterparse(source):
        if element.tag in tags:
            yield element
            element.clear()


def _iter_rows(sheet: Any, header_row: int | None = None) -> Iterator[tables.Row]:
    """Use the sheet's row parser directly: `iter_rows` hides merged cells and uncached formulas."""
    with _catch_corruption():
        parser = WorkSheetParser(sheet._get_source(), sheet._shared_strings, data_only=True)
        for element in _iter_elements(parser.source, "row", "mergeCell"):
            if element.tag == ROW_TAG:
                number, cells = parser.parse_row(element)
                parser.row_dimensions.clear()
                if header_row is not None and number > header_row:
                    _reject_totals_formula(number, element)
                yield (
                    number,
                    _format_row(number, [ReadOnlyCell(sheet, **c) for c in cells], element),
                )
            elif header_row is not None:
                _check_merged_range(element.attrib["ref"], header_row)


def _format_row(number: int, cells: list[ReadOnlyCell], element: Element) -> list[tables.Cell]:
    row: list[tables.Cell] = []
    length = 0
    for cell, cell_element in zip(cells, element, strict=True):
        if not (value := _format_cell(cell, cell_element)):
            continue
        if cell.column > MAX_COLUMNS:
            raise FileError(f"Row {number} has more than {MAX_COLUMNS:,} columns.")
        if (length := length + len(str(value))) > MAX_ROW_LENGTH:
            raise FileError(f"Row {number} {TOO_LARGE}.")
        row += [""] * (cell.column - len(row))
        row[cell.column - 1] = value
    return row


def _format_cell(cell: ReadOnlyCell, element: Element) -> tables.Cell:
    match cell.value:
        case None:  # a formula whose result is empty text has the type "str"
            is_uncached = element.find(FORMULA_TAG) is not None and cell.data_type != "str"
            return _UNCACHED_FORMULA if is_uncached else ""
        case str(code) if cell.data_type == "e":
            return UnreadableCell(f"the cell shows the error {code[:20]}")
        case str(text):
            return _unescape_text(text)
        case bool(flag):
            return "TRUE" if flag else "FALSE"
        case int(number) | float(number):
            return _format_number(number, cell)
    return _format_date(cell.value)


def _format_number(number: float, cell: Any) -> tables.Cell:
    is_local_date = cell.style_array.numFmtId in _LOCAL_DATE_FORMAT_IDS
    code = "yyyy-mm-dd" if is_local_date else cell.number_format
    if code != "General" and numbers.is_date_format(code):
        try:
            is_duration = numbers.is_timedelta_format(code)
            return _format_date(from_excel(number, cell.parent.parent.epoch, is_duration))
        except OverflowError, ValueError:
            return UnreadableCell(f"{number!s:.30} is formatted as a date, but is not one")
    if code.endswith("%"):
        return f"{number * 100:.15g}%"
    # A spreadsheet keeps 15 digits; more are rounding errors, as in 0.30000000000000004.
    text = str(number) if isinstance(number, int) else f"{number:.15g}"
    return text.zfill(len(code)) if re.fullmatch("0+", code) and text.isdigit() else text


def _unescape_text(text: str) -> str:
    if "_x" in text:
        # An escape is a UTF-16 unit, so an emoji can be two of them.
        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n")


def _format_date(value: object) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _reject_totals_formula(number: int, row: Element) -> None:
    """Whatever its label says, a row that aggregates the cells above it is no item."""
    for cell in row:
        match = _TOTALS_FORMULA.match(cell.findtext(FORMULA_TAG) or "") if len(cell) > 1 else None
        if match and (match["table"] or _is_above(match, cell.get("r", ""), number)):
            raise FileError(
                f"Row {number} is a totals row: {cell.get('r')} aggregates the cells above it. "
                "Delete the row."
            )


def _is_above(cell_range: re.Match[str], reference: str, number: int) -> bool:
    return reference == f"{cell_range['column']}{number}" and int(cell_range["last"]) < number


def _check_merged_range(cell_range: str, header_row: int) -> None:
    """Only the first of the merged rows holds the value; the others would read as empty."""
    _, first, _, last = range_boundaries(cell_range)
    if first and last and header_row < first < last:
        raise FileError(
            f"Rows {first} to {last} share the merged cell {cell_range}. "
            "Unmerge it and give each row its value."
        )
