import json

import pytest

from experiments.datasets.files import json_records
from experiments.datasets.limits import MAX_ROW_LENGTH
from tests.experiments.datasets.file_helpers import get_import_error, read_items

RECORDS = [
    {"input": {"z": 2**70, "a": [1.5e-7, None, True]}, "Expected Output": " 😀\x00 "},
    {"INPUT": '{"stays": "text"}', "expectedOutput": 0, "metadata": {"k": "v"}, "other": 1},
    {"input": ""},
]
ITEMS = [
    ({"z": 2**70, "a": [1.5e-7, None, True]}, " 😀\x00 ", None),
    ('{"stays": "text"}', 0, {"k": "v"}),
    ("", None, None),
]
LINES = [json.dumps(record) for record in RECORDS]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False),
        "\n".join(LINES),
        json.dumps(
            {"version": 1.25e30, "tags": [{"k": 1}, 123456], "rows": RECORDS, "prompt": "x"}
        ),
        "\r\n  \r\n".join(LINES) + "\r\n",
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
@pytest.mark.parametrize("window", [1, 7, 10_000])
def test_values_arrive_untouched_wherever_a_read_ends(text, window, monkeypatch):
    monkeypatch.setattr(json_records, "READ_LENGTH", window)
    assert read_items("a.json", text) == read_items("a.jsonl", text) == ITEMS


def test_keys_are_mapped_although_some_records_lack_them():
    text = '{"q": "a"}\n{"q": "b", "ctx": [1], "answer": "c"}'
    assert read_items("a.jsonl", text, input=["q", "ctx"], expected_output=["answer"]) == [
        ({"q": "a", "ctx": None}, None, None),
        ({"q": "b", "ctx": [1]}, "c", None),
    ]
    assert 'no column "anwser"' in get_import_error(
        "a.jsonl", text, input=["q"], metadata=["anwser"]
    )


def test_a_lone_object_is_one_item():
    assert read_items("a.json", '{"input": ["a", "b"]}') == [(["a", "b"], None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "no rows to import"),
        ('{"input": 1}\n\n{"input": null}', "Line 3 has no input"),
        ('[{"input": 1},\n{"q": 1}]', 'Record 2 (line 2) has no input: it has no key "input"'),
        ('{"train": [{"input": 1}], "test": [{"input": 2}]}', '"train", "test" all hold rows'),
        ('{"data": [{"input": 1}, {"input": oops}]}', "Record 2 (line 1): invalid JSON"),
        ('{"data": [{"input": 1}], "count": 1', "but found the end of the file"),
        ('{"questions": ["a", "b"]}', "looks like columns"),
        (
            '{"input": 1, "expected": 2, "answer": 3}\n{"input": 1, "answer": 3}',
            "only some records",
        ),
        ('{"input": {"0": "a", "1": "b"}}', "looks like columns"),
        ('{"input": ["a", "b"], "expected": ["c", "d"]}', "looks like columns"),
        ('["a", "b"]', "Line 1: expected an object"),
        ('{"input": 1}\n{"input": oops}', "Line 2: invalid JSON at 'oops}'"),
        ('[{"input": 1,\n"a": 2,}]', "a comma follows the last entry"),
        ('[{"input": 1}', "closing bracket, but found the end of the file"),
        ('[{"input": 1}] [{"input": 2}]', "expected the end of the file"),
        ('{"input": "cut', "unterminated string"),
        ('// note\n{"input": 1}', "no comments"),
        ('{"input": 1}\n{"input": 2, "expected": NaN}', "Line 2: invalid JSON: NaN is not a JSON"),
        ('{"input": -Infinity}', "-Infinity is not a JSON value"),
        ('{"input": "\\ud800"}', "Line 1: invalid JSON"),
        pytest.param('{"input":' + "[" * 101 + "]" * 101 + "}", "levels deep", id="deep"),
        pytest.param('{"input":' + "[" * 200_000, "levels deep", id="bottomless"),
    ],
)
def test_an_error_names_the_line_and_the_cause(text, message):
    assert message in get_import_error("a.json", text)


def test_an_oversized_record_is_refused():
    assert "Line 1 is too large" in get_import_error(
        "a.jsonl", '{"input": "' + "x" * MAX_ROW_LENGTH
    )
