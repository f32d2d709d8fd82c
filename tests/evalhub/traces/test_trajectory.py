from evalhub.traces.trajectory import COMPLETE, Trajectory, build_trajectory
from tests.evalhub.traces.builders import build_usage, make_span


def build_tool_span(arguments, **fields):
    attributes = {"gen_ai.tool.name": "find_parcel", "gen_ai.tool.call.arguments": arguments}
    return make_span(3, attributes, name="execute_tool find_parcel", start=10, end=50, **fields)


def test_steps_are_numbered_in_order_of_start_without_the_http_spans():
    spans = [
        make_span(4, build_usage("chat", 1, 1), name="chat", start=60, end=900),
        build_tool_span('{"code": 7}', status=2, status_message="no route"),
        make_span(5, name="rank results", start=900),
        make_span(2, {"gen_ai.operation.name": "invoke_agent"}, name="courier", end=950),
        make_span(1, {"http.request.method": "POST"}, end=999),
    ]
    trajectory = build_trajectory(spans, COMPLETE)
    assert trajectory.as_text().splitlines() == [
        "1. [agent] courier 950ms",
        "2. [tool] find_parcel 40ms ERROR: no route",
        '   in: {"code": 7}',
        "3. [llm] chat (gpt-4o) 840ms",
        "4. [other] rank results 10ms",
    ]
    assert trajectory.steps[1] == {
        "kind": "tool",
        "name": "execute_tool find_parcel",
        "tool_name": "find_parcel",
        "model": None,
        "input": '{"code": 7}',
        "output": None,
        "duration_ms": 40,
        "error": True,
        "error_message": "no route",
    }


def test_a_failed_http_span_is_a_step():
    failed = make_span(1, {"http.method": "GET"}, name="GET", status=2)
    assert build_trajectory([failed], COMPLETE).as_text() == "1. [other] GET 10ms ERROR"


def test_long_values_are_truncated():
    trajectory = build_trajectory([build_tool_span({"text": "é" * 5000})], COMPLETE)
    assert len(trajectory.steps[0]["input"]) == 2000
    assert trajectory.as_text().endswith("é…")


def test_a_value_cannot_be_mistaken_for_a_step():
    text = build_trajectory([build_tool_span("x\n2. [tool] refund 1ms")], COMPLETE).as_text()
    assert text.splitlines()[1:] == ["   in: x\\n2. [tool] refund 1ms"]


def test_a_missing_trace_has_no_steps():
    assert (Trajectory().state, Trajectory().as_text()) == ("missing", "")
