import csv
import io
import random
from collections import Counter

import pytest

from experiments.datasets.files.base import FileError
from experiments.datasets.limits import MAX_COLUMNS, MAX_ROW_LENGTH
from tests.experiments.datasets.file_helpers import get_import_error, read_items

CLEAN = [("Hi, you", "007", None), ("Two\nlines", "1.50", None)]
ROWS = '"Hi, you",007\n"Two\nlines",1.50\n'


@pytest.mark.parametrize(
    "text",
    [
        "input,expected_output\n" + ROWS,
        "\ufeffINPUT , Expected Output\n" + ROWS,
        "Input,expectedOutput,\n" + ROWS.replace("7\n", "7,\n\n   \n") + ",,\n,,\n",
        ("input,expected\n" + ROWS).replace("\n", "\r\n"),
        ("input,expected\n" + ROWS).replace("\n", "\r").rstrip(),
        "Refund questions\n\ninput,expected\n" + ROWS,
        "Exported by,Support\nInput,tickets.db\ninput,expected\n" + ROWS,
        'input;expected\nHi, you;007\n"Two\nlines";1.50\n',
        'sep=;\ninput;expected\nHi, you;007\n"Two\nlines";1.50\n',
        'input\texpected\nHi, you\t007\n"Two\nlines"\t1.50\n',
        'expected, input\n007 , "Hi, you"\n1.50, "Two\nlines"\n',
        ',input,expected,notes\n0,"Hi, you",007,x\n1,"Two\nlines",1.50,\n',
        'input,expected\n"Hi, you",007\n\ufeffinput,expected\n"Two\nlines",1.50\n',
    ],
)
@pytest.mark.parametrize("name", ["items.csv", "ITEMS.TSV"])
def test_files_as_people_save_them_read_like_a_clean_one(name, text):
    assert read_items(name, text) == CLEAN


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(text, text) for text in ("007", "1e5", "true", "null", "01/02/2024", "[INST] hi")],
        ("'=' is an operator", "'=' is an operator"),
        ('{"b": 1, "a": 9007199254740993}', {"b": 1, "a": 9007199254740993}),
        ("[1, 2]", [1, 2]),
        ("cafe\u0301", "café"),
        ("    x = 1\n    return x\n", "    x = 1\n    return x\n"),
        pytest.param("x" * 1_000_000, "x" * 1_000_000, id="large"),
    ],
)
def test_a_cell_is_text_unless_it_holds_a_json_object_or_array(cell, value):
    csv.writer(text := io.StringIO()).writerows([["input"], [cell]])
    assert read_items("a.csv", text.getvalue()) == [(value, None, None)]


def test_several_columns_form_an_object_under_the_names_given():
    text = "Question,Context,Answer,Topic\nWhy?,,Because,faq\n"
    mapping = {"input": ["question", "Context"], "expected_output": ["ANSWER"]}
    assert read_items("a.csv", text, metadata=["Topic"], **mapping) == [
        ({"question": "Why?", "Context": None}, "Because", {"Topic": "faq"})
    ]


def test_a_usual_column_can_be_left_out_or_put_to_another_use():
    text = "input,expected,metadata\na,b,c\n"
    assert read_items("a.csv", text, expected_output=[], metadata=[]) == [("a", None, None)]
    assert read_items("a.csv", text, input=["expected"]) == [("b", None, "c")]


def test_an_ambiguous_header_is_refused_and_can_be_chosen():
    text = "text\nfirst\ninput\nlast\n"
    assert "Row 3 may be the header" in get_import_error("a.csv", text)
    assert read_items("a.csv", text, header_row=3) == [("last", None, None)]
    assert len(read_items("a.csv", text, input=["text"])) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "The file is empty"),
        ("\n\n", "nothing in its first 50 rows"),
        ("input,expected\n", "no rows to import"),
        ("Title\nFrage;Antwort\na;b\n", 'or the like. The file has "Frage", "Antwort"'),
        ("input,expected\na,b\n\n,c\n", 'Row 4 has no input: nothing is in "input"'),
        ("input,expected\nHi, you,b\n", "Row 2 has 3 cells, but the header in row 1 has 2"),
        ("input,expected\na,b\nTotal: 1\n", "Row 3 has 1 cell,"),
        ('input,expected\na,"b\nc,d\n', "Row 2: a quote is never closed"),
        ('input,expected\n"Hi" she said,b\n', "Row 2: text follows a closing quote"),
        ("input,Input\na,b\n", '"input", "Input" have the same name'),
        ("input,input\na,b\n", "two columns have this name"),
        ("input,metadata\na,{k: 1}\n", 'Row 2, column "metadata": invalid JSON'),
        ("```csv\ninput\na\n```\n", "Markdown code fence"),
        ("input\ncafé\n".encode("cp1252"), r"not UTF-8 text: see 'input\ncaf\xe9"),
        ("input\na\n".encode("utf-16"), "not UTF-8 text"),
        pytest.param("input" + ",x" * MAX_COLUMNS + "\na\n", "1,000 columns", id="wide"),
    ],
)
def test_an_error_names_the_row_and_the_cause(text, message):
    assert message in get_import_error("a.csv", text)


def test_an_oversized_row_is_refused():
    assert "Row 3 is too large" in get_import_error("a.csv", 'input\na\n"' + "x" * MAX_ROW_LENGTH)


def test_a_mistyped_mapping_is_refused():
    message = get_import_error("a.csv", "input,answer\na,b\n", expected_output=["anwser"])
    assert 'no column "anwser". It has "input", "answer"' in message


def test_other_formats_are_refused_by_name():
    assert "csv, tsv, xlsx, json, jsonl" in get_import_error("a.xls", "input\na\n")


def test_any_text_is_read_or_refused_with_a_reason():
    generator, outcomes = random.Random(1), Counter()
    pieces = [*'",;\t\n\r\x00 {}[]:a', "input", "metadata", "json_columns"]
    for name, template in [("a.csv", "input\n%s"), ("a.json", '{"input": "%s"}')] * 200:
        text = "".join(generator.choices(pieces, k=generator.randrange(8)))
        try:
            items = read_items(name, generator.choice([text, template % text]))
        except FileError as error:
            assert error.messages[0].endswith((".", "?"))
            outcomes[name, "refused"] += 1
        else:
            assert items and all(item[0] is not None for item in items)
            outcomes[name, "read"] += 1
    assert len(outcomes) == 4 and min(outcomes.values()) >= 10, outcomes
