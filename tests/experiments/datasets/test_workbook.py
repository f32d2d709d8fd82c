import io
import random
import re
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

from experiments.datasets import limits
from experiments.datasets.files.base import FileError
from tests.experiments.datasets.file_helpers import (
    build_workbook,
    get_import_error,
    read_items,
    rewrite_part,
)

HEADER = ["Input", "Expected output"]
SIMPLE = build_workbook(HEADER, ["a", "b"])


def replace_cell(xml):
    return rewrite_part(SIMPLE, "sheet1.xml", lambda text: re.sub('<c r="B2".*?</c>', xml, text))


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("007", None, "007"),
        (7, "000", "007"),
        (4, None, "4"),
        (0.1 + 0.2, None, "0.3"),
        (0.07, "0%", "7%"),
        (True, None, "TRUE"),
        (date(2024, 3, 15), "dd/mm/yyyy", "2024-03-15"),
        (datetime.fromisoformat("2024-03-15T09:30"), None, "2024-03-15 09:30:00"),
        (time(9, 30), None, "09:30:00"),
        (timedelta(hours=26), None, "26:00:00"),
        ("one_x000D_\ntwo _xD83D__xDE00_", None, "one\ntwo 😀"),
        (CellRichText("so ", TextBlock(InlineFont(b=True), "bold")), None, "so bold"),
    ],
)
def test_a_cell_is_read_as_text(value, number_format, text):
    def edit(sheet):
        sheet["B2"] = value
        if number_format:
            sheet["B2"].number_format = number_format

    assert read_items("a.xlsx", build_workbook(HEADER, ["a"], edit=edit)) == [("a", text, None)]


def test_texts_in_a_shared_table_as_excel_saves_them():
    strings = ["é", "", "007 Due_x005F_x0020_Date"]
    table = "".join(f"<si><t>{text}</t></si>" for text in strings)
    entry = f'<Override PartName="/xl/texts.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    book = replace_cell('<c t="s"><v>2</v></c>')
    book = rewrite_part(book, "[Content_Types].xml", lambda text: text.replace("</Types>", entry))
    with zipfile.ZipFile(saved := io.BytesIO(book), "a") as archive:
        archive.writestr("xl/texts.xml", f'<sst xmlns="{SHEET_MAIN_NS}">{table}</sst>')
    assert read_items("a.xlsx", saved.getvalue()) == [("a", "007 Due_x0020_Date", None)]


def test_strict_open_xml_is_read():
    def to_strict(text):
        text = text.replace(SHEET_MAIN_NS, "http://purl.oclc.org/ooxml/spreadsheetml/main")
        return text.replace(REL_NS, "http://purl.oclc.org/ooxml/officeDocument/relationships")

    assert read_items("a.xlsx", rewrite_part(SIMPLE, "", to_strict)) == [("a", "b", None)]


def test_wrong_dimensions_and_invalid_sheet_options_are_ignored():
    def corrupt(text):
        text = text.replace('ref="A1:B2"', 'ref="A1"')
        return text.replace("</sheetData>", '</sheetData><pageSetup orientation="diagonal"/>')

    assert read_items("a.xlsx", rewrite_part(SIMPLE, "sheet1.xml", corrupt)) == [("a", "b", None)]


def test_dates_of_the_1904_system():
    def edit(sheet):
        sheet.parent.epoch = CALENDAR_MAC_1904

    book = build_workbook(["input"], [date(2024, 3, 15)], edit=edit)
    assert read_items("a.xlsx", book) == [("2024-03-15", None, None)]


def test_the_table_is_found_on_a_later_sheet_below_a_title():
    table = [["Questions"], [], [None, *HEADER], [], [None, "a", "b", None, "a note"]]
    assert read_items("a.xlsx", build_workbook(Notes=[["Read me"]], Data=table)) == [
        ("a", "b", None)
    ]


def test_two_sheets_with_an_input_need_a_choice():
    book = build_workbook(Train=[HEADER, ["a"]], Test=[HEADER, ["b"]])
    assert '"Train", "Test" may all hold the items' in get_import_error("a.xlsx", book)
    assert read_items("a.xlsx", book, sheet="Test") == [("b", None, None)]
    assert 'no sheet "Dev", only "Train", "Test"' in get_import_error("a.xlsx", book, sheet="Dev")


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ('<c r="B2"><f>1+1</f><v>2</v></c>', "2"),
        ('<c r="B2" t="str"><f>""</f><v></v></c>', None),
        (
            '<c t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c>',
            "東京",
        ),
    ],
)
def test_saved_results_and_inline_text(xml, expected):
    assert read_items("a.xlsx", replace_cell(xml)) == [("a", expected, None)]


@pytest.mark.parametrize(("cell", "cause"), [("=1+1", "no saved result"), ("#N/A", "error #N/A")])
def test_a_cell_without_a_value_is_refused_only_where_it_is_used(cell, cause):
    book = build_workbook(HEADER, ["a", cell])
    assert re.search(
        f'Row 2, column "Expected output": .*{cause}', get_import_error("a.xlsx", book)
    )
    assert read_items("a.xlsx", book, expected_output=[]) == [("a", None, None)]


def test_rows_that_share_a_merged_cell_are_refused():
    book = build_workbook(
        HEADER, ["a", "same"], ["b"], edit=lambda sheet: sheet.merge_cells("B2:B3")
    )
    assert "Rows 2 to 3 share the merged cell B2:B3" in get_import_error("a.xlsx", book)


@pytest.mark.parametrize(
    "book",
    [
        b"input\na\n",
        SIMPLE[:-100],
        replace_cell("<c>"),
        replace_cell('<c t="s"><v>99</v></c>'),
        rewrite_part(SIMPLE, "sheet1.xml", lambda text: '<!DOCTYPE a [<!ENTITY e "e">]>' + text),
    ],
    ids=["text", "cut", "malformed", "unknown-text", "entities"],
)
def test_a_corrupt_workbook_is_refused(book):
    assert "not a readable XLSX workbook" in get_import_error("a.xlsx", book)


def test_corruption_anywhere_is_refused_or_harmless():
    generator, refused_count = random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(SIMPLE)
        damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        try:
            assert read_items("a.xlsx", bytes(damaged)) == [("a", "b", None)]
        except FileError as error:
            assert "workbook" in error.messages[0]
            refused_count += 1
    assert 0 < refused_count < 150


def test_a_zip_bomb_is_refused_before_it_is_unpacked():
    bomb = rewrite_part(SIMPLE, "sheet1.xml", lambda text: text + " " * limits.ANY_RATIO_BYTES)
    assert "the limit for a file of its size is 32 MB" in get_import_error("a.xlsx", bomb)


@pytest.mark.parametrize(
    ("part", "xml", "message"),
    [
        ("sheet1.xml", "<row>" + "<c/>" * 20_000 + "</row>", "too large"),
        ("sheet1.xml", f"<row><c><v>{'1' * 200_000}</v></c></row>", "too large"),
        ("sheet1.xml", "<row/>" * 200, "more than 100 rows"),
        ("styles.xml", "<row/>" * 6000, "too large"),
    ],
    ids=["cells", "text", "rows", "styles"],
)
def test_an_oversized_part_is_refused(monkeypatch, part, xml, message):
    monkeypatch.setattr(limits, "MAX_RECORD_TAGS", 5000)
    monkeypatch.setattr(limits, "MAX_ROW_LENGTH", 100_000)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_RECORDS", 100)
    book = rewrite_part(SIMPLE, part, lambda text: re.sub("(?=</sheetData>|<fonts)", xml, text))
    assert message in get_import_error("a.xlsx", book)
