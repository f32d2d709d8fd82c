import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.outbound.http_client import EndpointResponse
from webhooks.endpoints.responses import ResponseError, ResponseParser
from webhooks.endpoints.streams import parse_stream

EVENTS = "text/event-stream; charset=utf-8"
LINES = "application/x-ndjson"
seeded = settings(derandomize=True, deadline=None)


def build_response(body, content_type="application/json"):
    return EndpointResponse(200, {"Content-Type": content_type}, body.encode(), 1)


@pytest.mark.parametrize(
    ("body", "path", "regex", "output"),
    [
        ('{ "a": 1 }', "", "", '{ "a": 1 }'),
        ("", "", "", ""),
        ('{"c": [{"m": "é"}]}', "c[0].m", "", "é"),
        ('{"a": {"z": 1, "b": 90071992547409931}}', "a", "", '{"z":1,"b":90071992547409931}'),
        ('{"a": "<b>one\\ntwo</b>"}', "a", "<b>(.*)</b>", "one\ntwo"),
        ("née 42 or 43", "", r"\d+", "42"),
    ],
)
def test_the_output_is_the_path_then_the_regex(body, path, regex, output):
    assert ResponseParser(path, regex).extract_output(build_response(body)) == output


def test_every_bad_setting_is_named():
    errors = ResponseParser.find_errors("a..b", "(?=a)", "first")
    assert set(errors) == {"output_path", "output_regex", "stream_mode"}
    assert "lookaround" in errors["output_regex"]


@seeded
@given(
    st.lists(st.text(max_size=5) | st.sampled_from(["\u2028", "\x85", "[DONE]"]), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_stream_gives_back_its_chunks(chunks, line_break):
    deltas = [{"role": "assistant"}, *({"text": chunk} for chunk in chunks), {"text": None}]
    lines = [json.dumps({"delta": delta}, ensure_ascii=False) for delta in deltas]
    events = "".join(
        f": ping{line_break}id: 1{line_break}data: {line}{line_break}{line_break}"
        for line in [*lines, "[DONE]"]
    )
    for streamed in (build_response(events, EVENTS), build_response(line_break.join(lines), LINES)):
        assert ResponseParser("delta.text").extract_output(streamed) == "".join(chunks)
        assert (
            ResponseParser("delta.text", stream_mode="last").extract_output(streamed) == chunks[-1]
        )


def test_plain_text_events_keep_their_spaces_and_line_breaks():
    events = "data: Hello\n\ndata:  big\ndata: world\n\ndata:!"
    assert ResponseParser().extract_output(build_response(events, EVENTS)) == "Hello big\nworld"


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        ('data: {"other": 1}\n\n', EVENTS, "No event of the stream has anything at"),
        ('data: {"text": "a"}\n\nevent: error\ndata: {}\n\n', EVENTS, "error event"),
        ('{"text": "a"}\n{"text": "b', LINES, "not JSON"),
    ],
)
def test_a_broken_stream_is_a_failure(body, content_type, cause):
    with pytest.raises(ResponseError, match=cause):
        ResponseParser("text").extract_output(build_response(body, content_type))


@pytest.mark.parametrize(
    "event",
    [
        'data: {"error": {"message": "No stock."}}',
        'data: {"type": "error", "errorText": "No stock."}',
        'data: {"type": "RUN_ERROR", "message": "No stock."}',
        'data: {"event": "error", "message": "No stock."}',
        'data: {"type": "response.failed", "response": {"error": {"message": "No stock."}}}',
        "event: error\ndata: No stock.",
    ],
)
@pytest.mark.parametrize("path", ["", "text"])
def test_an_error_in_a_stream_fails_with_its_reason(event, path):
    response = build_response(f'data: {{"text": "a"}}\n\n{event}\n\n', EVENTS)
    with pytest.raises(ResponseError, match=r"error event: No stock\.$"):
        ResponseParser(path).extract_output(response)


def test_a_tools_error_does_not_fail_the_stream():
    events = '{"type": "tool_result", "error": "absent"}\n{"text": "a", "error": null}'
    assert ResponseParser("text").extract_output(build_response(events, LINES)) == "a"


@pytest.mark.parametrize(("mode", "expected_output"), [("join", "ab"), ("last", "b")])
def test_pings_and_metadata_are_not_text(mode, expected_output):
    events = (
        'event: metadata\ndata: {"run_id": 1}\n\ndata: a\n\nevent: ping\ndata: 12:00\n\n'
        'data: b\n\ndata: {"type": "heartbeat"}\n\nevent: done\ndata: {}\n\n'
    )
    parser = ResponseParser(stream_mode=mode)
    assert parser.extract_output(build_response(events, EVENTS)) == expected_output


def test_null_at_the_output_path_is_nothing():
    with pytest.raises(ResponseError, match="nothing at the output path a"):
        ResponseParser("a").extract_output(build_response('{"a": null}'))


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [
        ("ISO-8859-1", "latin-1"),
        ('"utf-16"', "utf-16"),
        ("utf-8", "utf-8-sig"),
        *((name, "utf-8") for name in ("us-ascii", "unknown", "zlib", "idna", "unicode_escape")),
    ],
)
def test_the_charset_is_honored(charset, encoding):
    headers = {"Content-Type": f"text/plain; charset={charset}"}
    response = EndpointResponse(200, headers, "née".encode(encoding), 1)
    assert ResponseParser().extract_output(response) == "née"


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["", "delta"]), st.text("a :\n\x85\u2028", max_size=6))),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(0, 200),
)
def test_a_prefix_of_a_stream_parses_to_a_prefix_of_its_events(events, line_break, length):
    text = "".join(
        f"event:{name}\n" + "".join(f"data: {line}\n" for line in data.split("\n")) + ":comment\n\n"
        for name, data in events
    ).replace("\n", line_break)
    assert list(parse_stream("text/event-stream", text)) == events
    parsed = list(parse_stream("text/event-stream", text[:length]))
    assert parsed == events[: len(parsed)]
