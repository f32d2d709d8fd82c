"""Files as spreadsheets, pandas and other evaluation tools save them."""

import csv
import io
import random

import pytest

from tests.experiments.datasets.api_helpers import list_items, upload_file
from tests.experiments.datasets.file_helpers import build_workbook, get_import_error, read_items

GERMAN = "input;expected output\r\nGrößte Stadt?;Zürich\r\n"


def read_pairs(name, content, **options):
    return [item[:2] for item in read_items(name, content, **options)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Cases, March\ninput;expected output\nHi, you;a\nBye;b, c\n", {}),
        (
            'Support questions,March,\nQuestion,Expected answer,Topic\n"Hi, you",a,x\nBye,"b, c",y',
            {},
        ),
        ("Questions\nQuestion;Answer\nHi, you;a\nBye;b, c\n", {}),
        ("Question;Answer;Notes, if any\nHi, you;a;\nBye;b, c;\n", {}),
        (
            "Frage, kurz;Antwort\nHi, you;a\nBye;b, c\n",
            {"input": ["Frage, kurz"], "expected_output": ["Antwort"]},
        ),
        ("Hi, you\ta\nBye\tb, c\n", {"header_row": 0}),
        ("sep=;\nHi, you;a\nBye;b, c\n", {"header_row": 0}),
        ("7;a;Hi, you\n8;b, c;Bye\n", {"header_row": 0, "input": ["3"], "expected_output": ["2"]}),
        ("input:expected\nHi, you:a\nBye:b, c\n", {"delimiter": ":"}),
        ("input\texpected\nHi, you\ta\nBye\tb, c\n", {"delimiter": "tab"}),
    ],
)
def test_commas_in_a_title_a_header_or_a_cell_do_not_decide_the_separator(text, options):
    assert read_pairs("a.csv", text, **options) == [("Hi, you", "a"), ("Bye", "b, c")]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Frage, kurz;Antwort\nHallo, wer?;Ich\nWie spät?;Acht\n", '"Frage, kurz", "Antwort"'),
        ("Question, short;Reply\nHi, you;Me\nWho, me;You\n", '"Question, short", "Reply"'),
        ("Frage,Antwort\nZwei Farben,rot; blau; grün; rosa\nEine,rot\n", '"Frage", "Antwort"'),
        ("Fragen,März,\nFrage,Antwort,Thema\na,b,c\n", '"Frage", "Antwort", "Thema"'),
        ("Frage\nHallo, wer?\nWie spät?\n", '"Frage"'),
    ],
)
def test_columns_with_unknown_names_are_split_correctly(text, columns):
    assert f"The file has {columns}." in get_import_error("a.csv", text)


@pytest.mark.parametrize(
    ("header", "options"), [("Question\n", {}), ("", {"header_row": 0, "delimiter": "none"})]
)
def test_one_column_may_hold_any_separator(header, options):
    rows = ["Hi, you", "a;b|c\td", "One, two, three", "Prompt, please"]
    assert read_pairs("a.csv", header + "\n".join(rows), **options) == [(row, None) for row in rows]


def test_generated_tables_are_read_under_their_own_separator():
    generator = random.Random(1)
    phrases = ["Hi", "Yes, please", "red; blue; green", "a | b", "1,5", 'say "no"', "two\nlines"]
    for _ in range(300):
        header = ["Question", "Answer", "Notes, if any"][: generator.randint(1, 3)]
        rows = [generator.choices(phrases, k=len(header)) for _ in range(generator.randint(1, 5))]
        title = [["Cases, March; draft"]] if len(header) > 1 and generator.random() < 0.5 else []
        text = io.StringIO()
        csv.writer(text, delimiter=generator.choice(",;\t|")).writerows([*title, header, *rows])
        expected = [(*row, None)[:2] for row in rows]
        assert read_pairs("a.csv", text.getvalue()) == expected, text.getvalue()


@pytest.mark.parametrize(
    ("header", "expected_output"),
    [
        ("Question,Answer,Topic", "b"),
        ("prompt,ideal,notes", "b"),
        ("Query,Target,id", "b"),
        ("Question,Best Answer,Correct Answers", "b"),
        ("question,gold,id", "b"),
        ("question,answer,ground_truth", "c"),
        ("user_input,response,reference", "c"),
        ("input,expected,question", "b"),
        ("question,__expected,__description", None),
        ("question,__expected,answer", "c"),
    ],
)
def test_usual_column_names_need_no_mapping(header, expected_output):
    assert read_pairs("a.csv", f"{header}\na,b,c\n") == [("a", expected_output)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("['red', 'blue']", ["red", "blue"]),
        ("['red','blue']", ["red", "blue"]),
        ("""["Ann's", 'Bo']""", ["Ann's", "Bo"]),
        ("[{'role': 'user', 'ok': True, 'n': None}]", [{"role": "user", "ok": True, "n": None}]),
        *[
            (text, text)
            for text in ("['a' 'b']", "[(1, 2)]", "{1, 2}", "{1: 2}", "[nan]", "[a, b]")
        ],
    ],
)
def test_a_list_is_read_as_python_prints_it(cell, value):
    csv.writer(text := io.StringIO()).writerows([["input", "expected"], ["a", cell]])
    assert read_pairs("a.csv", text.getvalue()) == [("a", value)]


def test_an_export_keeps_text_that_looks_like_a_python_list():
    assert read_pairs("a.csv", "input,json_columns\n['a'],\n") == [("['a']", None)]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (GERMAN.encode("cp1252"), "windows-1252"),
        (GERMAN.replace(";", "\t").encode("utf-16"), "utf-16"),
        (f"\ufeff{GERMAN}".encode("utf-16-le"), "UTF-16LE"),
    ],
)
def test_the_encoding_is_passed_to_the_decoder(api, qa, content, encoding):
    [error] = upload_file(api, "a.txt", content, status=400)["errors"]
    assert (error["field"], "Set encoding" in error["message"]) == ("encoding", True)
    upload_file(api, "a.txt", content, encoding=encoding)
    assert [(i["input"], i["expectedOutput"]) for i in list_items(api)] == [
        ("Größte Stadt?", "Zürich")
    ]


def test_rows_are_found_under_a_key_that_could_name_an_input():
    rows = '{"inputs": [{"question": "a", "answer": "b"}], "version": 1}'
    assert read_pairs("a.json", rows) == [("a", "b")]
    item = '{"inputs": [{"question": "a"}], "expected": "b"}'
    assert read_pairs("a.json", item) == [([{"question": "a"}], "b")]


def test_json_takes_an_encoding_too():
    content = '{"examples": [{"input": "é", "target": "2"}]}'.encode("utf-16")
    assert read_pairs("a.json", content, encoding="utf-16") == [("é", "2")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("question,prompt\na,b\n", {}, 'Each of "question", "prompt" may be the input'),
        ("question,answer,reference\na,b,c\n", {}, "may be the expected output"),
        ("a;3,5\nb;4,5\n", {"header_row": 0}, '"," or ";" between its cells'),
        (
            "a,b\nc,d\ne,f,g\n",
            {"header_row": 0, "input": ["1"]},
            "Row 1 has 2 cells, but the widest row has 3",
        ),
        ("1,a,b\n2,c,d\n", {"header_row": 0}, 'the columns "1", "2", "3". Choose the input'),
        ("What is 6 times 3?\t18\nAnd 2?\t12\n", {}, "set the header row to 0"),
        ("Hi, you\nBye, now\n", {"header_row": 0}, '"," may separate cells or be part of the text'),
        ("input,expected\na,1\nTotal,1\n\nSaved on Monday,\n", {}, "Row 3 looks like a totals row"),
        *[
            (f"input,expected\na,1\n{row}\n", {}, "Row 3 looks like a totals row")
            for row in ("Total,2 questions", "Mean,1.5", "Total cost,3", "TOTAL,=SUM(B2:B2)")
        ],
        ("input\na\n", {"delimiter": "ab"}, "A delimiter is one character"),
        *[
            ("input\na\n", {"encoding": name}, "is not an encoding")
            for name in ("x", "zlib", "idna")
        ],
        *[
            (f"input,expected,points\na,b,1\n{row}\n,,\n", {}, "Row 3 looks like a totals row")
            for row in ("Total,,1", "Grand total:,1,$1.00", "2,Summe,1", "Total: 2 items,,")
        ],
    ],
)
def test_an_ambiguous_file_gets_a_message_that_names_the_cause(text, options, message):
    assert message in get_import_error("a.csv", text, **options)


def test_an_item_about_totals_is_kept():
    text = "input,expected\nTotal,5\nSum 2 and 3,5\nTotal,The sum of all parts\n"
    assert len(read_items("a.csv", text)) == 3


@pytest.mark.parametrize("formula", ["=SUM(C2:C3)", "=SUBTOTAL(109,Table1[points])"])
def test_a_workbooks_totals_row_is_found_by_its_formula(formula):
    rows = [["input", "expected", "points"], ["a", "b", 1], ["c", "d", "=SUM(A1:B1)"]]
    assert len(read_items("a.xlsx", build_workbook(*rows))) == 2
    book = build_workbook(*rows, ["Yhteensä", "", formula])
    assert "Row 4 is a totals row: C4" in get_import_error("a.xlsx", book)


def test_a_workbook_needs_no_header():
    book = build_workbook(["a", "b"], ["c"])
    assert read_pairs("a.xlsx", book, header_row=0) == [("a", "b"), ("c", None)]
