import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.outbound.http_client import EndpointResponse
from webhooks.endpoints.responses import ResponseError, ResponseParser
from webhooks.scorers.base import ScorerSpec
from webhooks.scorers.webhook.responses import ScoreParser

EVENTS = "text/event-stream; charset=utf-8"
LINES = "application/x-ndjson"
ONE_TO_FIVE = {"minimum": 1, "maximum": 5}
TONES = {"categories": ["Polite", "Rude", "3"]}
seeded = settings(derandomize=True, deadline=None)


def build_parser(output_schema=None, *, is_categorical=None, selects_part=False):
    settings = {"output_schema": output_schema, "is_categorical": is_categorical}
    spec = ScorerSpec(1, "uid", "webhook", "quality", 1, True, settings)
    return ScoreParser(spec, lambda text: text.replace("tok-123", "***"), selects_part)


def parse_response(response, path="", regex=""):
    (score,) = build_parser().parse_scores(ResponseParser(path, regex).extract_output(response))
    return score


def parse_body(body, path="", regex=""):
    return parse_response(EndpointResponse(200, {}, body.encode(), 1), path, regex)


@pytest.mark.parametrize(
    ("body", "path", "regex", "data_type", "value"),
    [
        ("0.75\n", "", "", "NUMERIC", 0.75),
        ("0", "", "", "NUMERIC", 0),
        ("true", "", "", "BOOLEAN", 1),
        ('{"score": false, "label": null, "reasoning": null}', "", "", "BOOLEAN", 0),
        ('{"a": "0.8"}', "a", "", "NUMERIC", 0.8),
        ('{"a": "{\\"score\\": 1}"}', "a", "", "NUMERIC", 1),
        ("Score: 0.8 of 1", "", r"Score: ([\d.]+)", "NUMERIC", 0.8),
    ],
)
def test_each_form_of_score(body, path, regex, data_type, value):
    score = parse_body(body, path, regex)
    assert (score.name, score.data_type, score.value, score.comment) == (
        "quality",
        data_type,
        value,
        None,
    )


@pytest.mark.parametrize("key", ["reason", "reasoning"])
def test_label_reason_and_metadata_are_kept(key):
    score = parse_body(
        json.dumps({"score": 0.4, "label": "partial", key: "a\0b", "metadata": {"n": 1}})
    )
    assert (score.label, score.comment, score.metadata) == ("partial", "a\ufffdb", {"n": 1})


@pytest.mark.parametrize(
    ("body", "path", "regex", "cause"),
    [
        (" ", "", "", "is empty"),
        ("1.01", "", "", "above 1"),
        ("1" + "0" * 400, "", "", "above 1"),
        ('{"score": -0.1}', "", "", "below 0"),
        ("NaN", "", "", "not JSON"),
        ('{"score": NaN}', "", "", "not JSON"),
        ("tok-123", "", "", "not JSON"),
        ("[" * 100_000, "", "", "nested"),
        ('"0.8"', "", "", "a string"),
        ('{"score": "tok-123"}', "", "", "a string"),
        ('{"score": null}', "", "", "is null"),
        ("[1]", "", "", "an array"),
        ('{"label": "good"}', "", "", 'without "score"'),
        ('{"score": 1, "metadata": []}', "", "", "must be an object"),
        ('{"score": 1}', "result", "", "nothing at the output path result"),
        ("<html>", "result", "", "not JSON"),
        ("0.5", "", "Score", "does not match"),
        ("0.5", "", "(a)|0", "does not match"),
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_a_failure(body, path, regex, cause):
    with pytest.raises(ResponseError, match=cause) as caught:
        parse_body(body, path, regex)
    assert "tok-123" not in caught.value.message


@pytest.mark.parametrize(
    ("schema", "text", "expected"),
    [
        (ONE_TO_FIVE, "1", ("NUMERIC", 1, None)),
        (ONE_TO_FIVE, '{"score": 5, "scores": []}', ("NUMERIC", 5, None)),
        ({"minimum": -1}, "250", ("NUMERIC", 250, None)),
        (TONES, "rude\n", ("CATEGORICAL", None, "Rude")),
        (TONES, '{"score": "Polite"}', ("CATEGORICAL", None, "Polite")),
        (TONES, "3", ("CATEGORICAL", None, "3")),
    ],
)
def test_a_score_that_fits_the_output_schema(schema, text, expected):
    (score,) = build_parser(schema).parse_scores(text)
    assert (score.data_type, score.value, score.string_value) == expected


@pytest.mark.parametrize(
    ("schema", "text", "cause"),
    [
        (ONE_TO_FIVE, "0.5", "below 1"),
        (ONE_TO_FIVE, "6", "above 5"),
        (ONE_TO_FIVE, "true", "a boolean"),
        (ONE_TO_FIVE, '{"scores": [{"name": "a", "value": 0}]}', "below 1"),
        ({"minimum": 0}, "1e300", "above"),
        (TONES, "0.5", "not one of"),
        (TONES, "<html>", "not one of"),
    ],
)
def test_a_score_outside_the_output_schema_is_a_failure(schema, text, cause):
    with pytest.raises(ResponseError, match=cause):
        build_parser(schema).parse_scores(text)


def test_an_unlisted_category_must_be_json_or_selected():
    (score,) = build_parser(is_categorical=True, selects_part=True).parse_scores("a tok-123")
    assert score.string_value == "a ***"
    with pytest.raises(ResponseError, match="not JSON"):
        build_parser(is_categorical=True).parse_scores("Service unavailable")


def test_a_list_gives_scores_of_several_types():
    entries = [
        {"name": "toxicity", "value": 2, "reason": "Has tok-123.", "higherIsBetter": False},
        {"name": " cited ", "value": True},
        {"name": "tone tok-123", "value": "rude"},
    ]
    scores = build_parser(ONE_TO_FIVE | TONES).parse_scores(json.dumps({"scores": entries}))
    assert [(s.name, s.value, s.string_value, s.comment, s.higher_is_better) for s in scores] == [
        ("toxicity", 2, None, "Has ***.", False),
        ("cited", 1, None, None, True),
        ("tone ***", None, "Rude", None, True),
    ]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([0.5], "must be an object"),
        ([{"value": 1}], "must be an object"),
        ([{"name": " ", "value": 1}], "1 to 200"),
        ([{"name": "a" * 201, "value": 1}], "1 to 200"),
        ([{"name": "a", "value": 1}, {"name": "b"}], r"scores\[1\].value is null"),
        ([{"name": "a", "value": "timeout"}], "a string"),
        ([{"name": "a", "value": 1, "higherIsBetter": "no"}], "true or false"),
        ([{"name": name, "value": 1} for name in ("tok-123", "***")], "repeats"),
        ([{"name": str(index), "value": 1} for index in range(51)], "over 50"),
        ({"a": 1}, 'list of "scores"'),
    ],
)
def test_one_invalid_entry_fails_the_whole_list(entries, cause):
    with pytest.raises(ResponseError, match=cause):
        build_parser().parse_scores(json.dumps({"scores": entries}))


@seeded
@given(st.floats(0, 1), st.sampled_from(["{}", " {}\n", '{{"score": {}}}']))
def test_any_number_in_range_is_the_score(value, body_format):
    assert parse_body(body_format.format(json.dumps(value))).value == value


@settings(seeded, max_examples=300)
@given(
    st.binary(max_size=20) | st.text('01.-e{}[]":,true \ndata', max_size=12).map(str.encode),
    st.sampled_from(["", EVENTS, LINES]),
    st.sampled_from([("", ""), ("[0]", ""), ("", r"(\C)"), ("", r"\d.*")]),
)
def test_any_response_gives_a_score_in_range_or_a_failure(body, content_type, parser_options):
    response = EndpointResponse(200, {"Content-Type": content_type}, body, 1)
    try:
        score = parse_response(response, *parser_options)
    except ResponseError as error:
        assert error.message
    else:
        assert 0 <= score.value <= 1
