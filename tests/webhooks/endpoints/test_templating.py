import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.invalid_values import InvalidValueError
from webhooks.endpoints.json_paths import MISSING, find_at_path, parse_path
from webhooks.endpoints.templating import BodyTemplate, TextTemplate

ROOTS = ("input", "metadata")
seeded = settings(derandomize=True, deadline=None)
special_text = st.sampled_from(["{{input}}", '"', "\\", "}}", "\x00", "a.b"]) | st.text(max_size=5)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | special_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(special_text, inner, max_size=3),
    max_leaves=8,
)


def render_body(text, **values):
    return BodyTemplate(text, ROOTS).render(values).decode()


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", {"a": [1, {"b": None}], "x.y": {"z": 2}, "x": {}, "first name": 3, "0": 4}),
        ("a[0]", 1),
        ("a.0", 1),
        ("a[-1].b", None),
        ("x.y.z", 2),
        ('["x.y"].z', 2),
        ("first name", 3),
        ("0", 4),
        *((path, MISSING) for path in ("a[2]", "a[-3]", "a.b", "a[0].b", "[0]", "x.y.z.w")),
    ],
)
def test_paths(path, expected):
    value = {"a": [1, {"b": None}], "x.y": {"z": 2}, "x": {}, "first name": 3, "0": 4}
    assert find_at_path(value, parse_path(path)) == expected


@pytest.mark.parametrize("path", ["a..b", ".a", "a.", "a[", "a[*]", "a[1]b", "a[01]", "a" * 501])
def test_malformed_paths_are_rejected(path):
    with pytest.raises(InvalidValueError, match="path"):
        parse_path(path)


@seeded
@given(st.lists(special_text | st.integers(0, 2), max_size=4), json_values)
def test_a_path_finds_what_was_put_there(segments, leaf):
    value = leaf
    for segment in reversed(segments):
        value = {segment: value} if isinstance(segment, str) else [*[0] * segment, value]
    assert (
        find_at_path(value, parse_path("".join(f"[{json.dumps(segment)}]" for segment in segments)))
        == leaf
    )


def test_values_go_in_as_json_and_the_rest_stays_as_written():
    body = render_body(
        '{"q":{"a":{{ input.z }}},\n "n": 1.50, "all": {{input}}}', input={"z": "é", "a": 2**70}
    )
    assert body == '{"q":{"a":"é"},\n "n": 1.50, "all": {"z":"é","a":1180591620717411303424}}'


@seeded
@given(json_values, json_values)
def test_any_value_arrives_unchanged(first, second):
    body = render_body(
        '{"a": {{input}}, "b": [{{metadata}},{{input}}]}', input=first, metadata=second
    )
    assert json.loads(body) == {"a": first, "b": [second, first]}


def test_a_template_is_accepted_exactly_when_it_renders_json():
    tokens = [*'[]{}",:\\1 ', '"a"', "{{input}}"]
    accepted = []
    for text in map("".join, itertools.product(tokens, repeat=4)):
        try:
            template = BodyTemplate(text, ROOTS)
        except InvalidValueError:
            # A string that holds a placeholder is valid JSON, but is rejected as a mistake.
            assert not is_json(text.replace("{{input}}", "null")) or '"' in text, text
            continue
        accepted.append(text)
        for value in (None, 1, 'a"b', {"a": []}):
            assert is_json(template.render({"input": value})), text
    assert {"[{{input}}] ", '["a" ]', " {{input}}  "} <= set(accepted)


def test_what_finds_nothing_is_null_and_is_reported():
    template = BodyTemplate("[{{input.a}},{{input.b}},{{input.b}},{{expected_output}}]", ROOTS)
    values = {"input": {"a": None}, "expected_output": "not a root"}
    assert template.render(values) == b"[null,null,null,null]"
    assert template.find_unknown_paths(values) == ["input.b", "expected_output"]
    assert (template.roots_used, template.unknown_roots) == ({"input"}, {"expected_output"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n "q": "{{input}}"}', "Line 2, column 8: {{input}} is inside quotes"),
        ('{"q": "Say \\"{{input.a}}\\""}', "Line 1, column 14: {{input.a}} is inside quotes"),
        ('{"a": {{input}}\n "b": 1}', "Line 2, column 2: this is not valid JSON. Expecting ','"),
        ("{ {{input}}: 1}", "stands for one whole value"),
        ('{"a": {{input | tojson}}}', "holds only a path"),
        ('{"a": {{input..b}}}', "Line 1, column 7: input..b is not a path"),
        ('{"a": NaN}', "not valid JSON"),
        ("", "not valid JSON"),
        ('"\ud800"', "lone surrogate"),
        ("[" * 50_000, "nested"),
        ("[" + "{{input}}," * 201 + "1]", "at most 200 placeholders"),
        (" " * 262_145, "at most 262,144 characters"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_body_that_cannot_be_json_is_rejected_with_its_position(text, message):
    with pytest.raises(InvalidValueError) as caught:
        BodyTemplate(text, ROOTS)
    assert message in str(caught.value)


def test_json_in_a_string_is_parsed_only_on_request():
    text, values = "[{{input}},{{input.a}},{{input.a.b}}]", {"input": {"a": '{"b": 1}'}}
    plain, parsed = (BodyTemplate(text, ROOTS, parse_embedded=flag) for flag in (False, True))
    assert json.loads(plain.render(values)) == [values["input"], '{"b": 1}', None]
    assert json.loads(parsed.render(values)) == [values["input"], {"b": 1}, 1]


def test_a_prompt_takes_strings_as_they_are_and_other_values_as_json():
    template = TextTemplate('{{input.q}}|{{metadata}}|{{input.no}}|{{"a": 1}}', ROOTS)
    text = template.render({"input": {"q": 'a "{{metadata}}"'}, "metadata": [1, None]})
    assert text == 'a "{{metadata}}"|[1,null]||{{"a": 1}}'
