import json
from unittest.mock import Mock

import pytest

from evalhub import jsontext
from evalhub.traces.content import ToolCall, read_trace_content
from evalhub.traces.trajectory import COMPLETE, build_trajectory
from tests.evalhub.traces.content.builders import (
    ANSWER,
    QUESTION,
    build_content_span,
    build_message,
    build_model_span,
    build_tool_request,
    build_tool_result,
    build_tool_span,
)

FIRST, SECOND = {"id": 1}, {"id": 2}
USER = build_message("user", QUESTION)


def read_calls(*spans):
    return read_trace_content([build_content_span(1), *spans]).tool_calls


def build_agent_loop(steps):
    """Model calls that each repeat the history. Each step is (call id, arguments, result)."""
    history, spans = [USER], []
    for call_id, arguments, result in steps:
        request = build_tool_request((call_id, "lookup", arguments))
        spans.append(build_model_span(len(spans) + 2, history, request))
        history = [*history, request, build_tool_result(call_id, result)]
    return [*spans, build_model_span(len(spans) + 2, history, ANSWER)]


def test_parallel_calls_are_in_order_of_their_request():
    request = build_tool_request(("a", "lookup", FIRST), ("b", "lookup", SECOND))
    spans = [
        build_tool_span(3, "lookup", SECOND, "two"),
        build_tool_span(4, "lookup", FIRST, "one"),
    ]
    assert read_calls(build_model_span(2, QUESTION, request), *spans) == [
        ToolCall("lookup", FIRST, "one"),
        ToolCall("lookup", SECOND, "two"),
    ]


@pytest.mark.parametrize("call_ids", [("a", "b"), ("a", "a"), (None, None)])
def test_repeated_call_is_listed_each_time(call_ids):
    steps = zip(call_ids, (FIRST, FIRST), ("pending", "done"), strict=True)
    assert read_calls(*build_agent_loop(steps)) == [
        ToolCall("lookup", FIRST, "pending"),
        ToolCall("lookup", FIRST, "done"),
    ]


def test_result_is_found_when_the_provider_keeps_the_history():
    result = {"type": "function_call_output", "call_id": "a", "output": "packed"}
    spans = [
        build_model_span(2, QUESTION, build_tool_request(("a", "lookup", FIRST))),
        build_model_span(3, [result], ANSWER),
    ]
    content = read_trace_content([build_content_span(1), *spans])
    assert (content.input, content.tool_calls) == (QUESTION, [ToolCall("lookup", FIRST, "packed")])


def test_calls_of_an_earlier_turn_are_left_out():
    earlier = [
        build_message("user", "Hi"),
        build_tool_request(("a", "lookup", FIRST)),
        build_tool_result("a", "one"),
    ]
    assert read_calls(build_model_span(2, [*earlier, USER], ANSWER)) == []


def test_agent_span_alone_gives_its_calls():
    state = {
        "messages": [
            USER,
            build_tool_request(("a", "lookup", FIRST)),
            build_tool_result("a", "one"),
        ]
    }
    assert read_calls(build_content_span(2, [USER], state, kind="AGENT")) == [
        ToolCall("lookup", FIRST, "one")
    ]


def test_call_that_two_instrumentations_record_is_listed_once():
    request = build_tool_request(("a", "lookup", FIRST))
    model_spans = [
        build_model_span(2, QUESTION, request, end=390),
        build_model_span(3, QUESTION, request),
    ]
    tool_spans = [
        build_tool_span(4, "lookup", FIRST, "one"),
        build_tool_span(5, "lookup", FIRST, "one", parent=4),
    ]
    assert read_calls(*model_spans, *tool_spans) == [ToolCall("lookup", FIRST, "one")]


def test_long_agent_loop_parses_few_of_its_inputs(monkeypatch):
    spans = build_agent_loop((str(index), {"id": index}, "packed") for index in range(100))
    monkeypatch.setattr(jsontext, "loads", loads := Mock(wraps=jsontext.loads))

    assert [call.result for call in read_calls(*spans)] == ["packed"] * 100
    parsed_texts = {call.args[0] for call in loads.call_args_list}
    assert 1 <= sum(each.input in parsed_texts for each in spans) <= 3


MCP_ERROR = {"content": [{"type": "text", "text": "offline"}], "isError": True}


@pytest.mark.parametrize(
    "result",
    [
        MCP_ERROR,
        {"result": MCP_ERROR},
        {"type": "tool", "content": json.dumps(MCP_ERROR), "tool_call_id": "a"},
        {"type": "tool", "content": "offline", "tool_call_id": "a", "status": "error"},
        {"tool_name": "lookup", "raw_output": "offline", "is_error": True},
        "meta=None content=[TextContent(type='text', text='offline')] isError=True",
    ],
)
def test_result_flagged_as_an_error_fails_the_call(result):
    failed = build_tool_span(2, "lookup", FIRST, result)
    [call], [step] = read_calls(failed), build_trajectory([failed], COMPLETE).steps
    assert failed.error and step["error"]
    assert "offline" in failed.error_message
    assert call.error == step["error_message"] == failed.error_message


def test_error_that_only_a_message_records_fails_the_call():
    [call] = read_calls(*build_agent_loop([("a", FIRST, json.dumps(MCP_ERROR))]))
    assert call.error == "offline"


@pytest.mark.parametrize(
    "result", [{**MCP_ERROR, "isError": False}, {"status": "error"}, "Set isError: true to fail."]
)
def test_result_that_only_mentions_an_error_is_a_success(result):
    succeeded = build_tool_span(2, "lookup", FIRST, result)
    assert not succeeded.error
    assert read_calls(succeeded)[0].error is None


@pytest.mark.parametrize(
    "status_message",
    [
        "GraphInterrupt: (Interrupt(value='Approve?'),)",
        "langgraph.errors.ParentCommand(Command(graph='__parent__'))",
        "(Interrupt(value='Approve?', id='1'),)",
        "ApprovalRequired: ",
    ],
)
def test_control_flow_is_no_error(status_message):
    paused = build_tool_span(2, "refund", FIRST, status=2, status_message=status_message)
    assert (paused.error, paused.error_message) == (False, None)

    paused.error, paused.error_message = True, status_message  # as 0.1.0 stored it
    assert read_calls(paused) == [ToolCall("refund", FIRST)]
    assert not build_trajectory([paused], COMPLETE).steps[0]["error"]
