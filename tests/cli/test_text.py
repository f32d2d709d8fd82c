import json
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer import BadParameter

from evalhub.cli import escaping, inputs
from evalhub.cli.yamltext import dump_yaml, load_yaml
from evalhub.client import ClientError

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
markup = st.lists(
    st.sampled_from([*"\\`*_[]()<>#|~!&$\n\r\x1b\x9b\x00 a:", "&lt;", "<b>", "[a](b)", "http://"])
).map("".join)


@seeded
@given(st.text() | markup)
def test_escaped_json_keeps_its_value(text):
    output = escaping.escape_unsafe(json.dumps(text, ensure_ascii=False))
    assert json.loads(output) == text
    assert not set(output) & set("\x1b\x9b\r\u202e")


@seeded
@given(st.text(st.characters()) | markup)
def test_escaped_text_fits_in_xml(text):
    element = ElementTree.Element("case")
    element.text = f"a{escaping.escape_unsafe(text)}"
    assert ElementTree.fromstring(ElementTree.tostring(element)).text == element.text


@seeded
@given(markup)
def test_markdown_stays_text_in_one_cell(text):
    table = f"| a | b |\n|---|---|\n| {escaping.escape_markdown(text)} | end |\n"
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(table)
    cell, end = [token for token in tokens if token.type == "inline"][2:]
    assert end.content == "end"
    assert {child.type for child in cell.children} <= {"text"}
    rendered = "".join(child.content for child in cell.children).replace("\u200b", "")
    assert rendered == escaping.escape_unsafe(" ".join(text.split()))


def test_markdown_makes_no_link_or_mention():
    output = escaping.escape_markdown("@team https://a.example www.a.example")
    assert output == "@\u200bteam https:\u200b//a.example www\u200b.a.example"


def test_a_log_line_is_no_command_to_a_ci_runner():
    output = escaping.escape_for_log("x\n  ::error::no\n##[group]a ##vso[task.complete]")
    assert output == "x\n  : :error::no\n# #[group]a # #vso[task.complete]"


def test_yaml_values_are_read_as_written(tmp_path):
    file = tmp_path / "item.yaml"
    file.write_text("a: [no, 10:30, 007, 2027-01-02, true, 1.5, -3, null, 1e3, 12e45678]\nb:\n")
    assert inputs.read_document(file) == {
        "a": ["no", "10:30", "007", "2027-01-02", True, 1.5, -3, None, 1000.0, "12e45678"],
        "b": None,
    }


def test_yaml_keys_are_text_in_any_style(tmp_path):
    file = tmp_path / "item.yaml"
    file.write_bytes(b"\xef\xbb\xbf{a: &x {200: ok, true: 1},\r\n b: {<<: *x, 200: fine}}\r\n")
    assert inputs.read_document(file) == {
        "a": {"200": "ok", "true": 1},
        "b": {"200": "fine", "true": 1},
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [("a: 2", "repeated"), ("b: {{input}}", "quotes"), ('b: {"q": {{input.q}}}', "quotes")],
)
def test_yaml_errors_include_the_line_number(line, cause):
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        load_yaml(f"a: 1\n{line}\n")


@seeded
@given(st.text() | st.sampled_from(["1e3", "007", "no", "<<", "~", "-1", "10:30", ""]))
def test_text_written_as_yaml_reads_back(text):
    assert load_yaml(dump_yaml({text: [text]})) == {text: [text]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": "s3cret",}', "trailing comma"),
        (b"a: [s3cret", "line 1: expected ',' or ']'"),
        (b"- s3cret", "must contain one object"),
        (b"\xff\xfes3cret", "not UTF-8"),
        (b"a: !!python/name:os.getcwd s3cret", "line 1: could not determine a constructor"),
        (b"a: &x [*x]", "levels"),
        (b"a: " + b"[" * 5000, "recursion"),
    ],
    ids=range(7),
)
def test_an_invalid_file_is_reported_without_its_content(tmp_path, content, cause):
    (tmp_path / "item.yaml").write_bytes(content)
    with pytest.raises(ClientError, match=f"item.yaml.*{cause}") as caught:
        inputs.read_document(tmp_path / "item.yaml")
    assert "s3cret" not in str(caught.value)


def test_absolute_and_relative_times_are_parsed():
    assert inputs.to_timestamp("2027-01-02T03:00:00+02:00") == "2027-01-02T01:00:00Z"
    assert inputs.to_epoch_microseconds("1970-01-02") == 86_400_000_000
    before = datetime.now(UTC)
    assert before <= inputs.parse_datetime("-7d") + timedelta(days=7) <= datetime.now(UTC)


@pytest.mark.parametrize("text", ["", "yesterday", "-", "-1y", "-999999999w", "-999999d", "24h"])
def test_bad_times_are_refused(text):
    with pytest.raises(BadParameter):
        inputs.parse_datetime(text)


def test_a_header_splits_at_its_first_equals_sign():
    assert inputs.parse_headers(["Authorization=Basic YQ=="]) == {"Authorization": "Basic YQ=="}
    with pytest.raises(BadParameter) as caught:
        inputs.parse_headers(["Authorization: Basic s3cret=="])
    assert "s3cret" not in str(caught.value)
