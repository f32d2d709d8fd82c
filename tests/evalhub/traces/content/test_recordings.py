"""Traces that real frameworks exported for a scripted model, trimmed.

The first line of a recording has the library versions and the expected values. Each other line is a
span, with its log records among its events.
"""

import json
from pathlib import Path

import pytest

from evalhub import jsontext
from evalhub.traces.content import (
    read_chat,
    read_root_content,
    read_trace_content,
    read_trace_labels,
)
from evalhub.traces.trajectory import COMPLETE, build_trajectory
from evalhub.traces.tree import find_root_span
from tests.evalhub.traces.builders import make_span

RECORDINGS_DIRECTORY = Path(__file__).parent / "recordings"
RECORDING_NAMES = sorted(path.stem for path in RECORDINGS_DIRECTORY.glob("*.jsonl"))


def load_recording(name):
    """The expected values, and the traces in order of their start."""
    header, *rows = map(
        json.loads, (RECORDINGS_DIRECTORY / f"{name}.jsonl").read_bytes().splitlines()
    )
    traces = {}
    for row in rows:
        traces.setdefault(row["trace"], []).append(make_span(**row, resource=header["resource"]))
    return header["expected"], list(traces.values())


@pytest.mark.parametrize("name", RECORDING_NAMES)
def test_recording_gives_its_content_and_labels(name):
    expected, (*unanswered_traces, spans) = load_recording(name)
    content, labels = read_trace_content(spans), read_trace_labels(spans)

    assert content.input == expected["input"]
    parse = jsontext.parse_embedded_json
    assert parse(content.output) == parse(expected["output"])
    assert (content.no_answer_reason is None) == (expected["output"] is not None)
    assert expected["system_prompt"] in content.system_prompt
    assert content.documents == expected["documents"]
    for label in ("session_id", "user_id", "release"):
        assert getattr(labels, label) == expected[label]
    assert read_trace_content(spans[::-1]) == content
    for trace in unanswered_traces:
        assert read_trace_content(trace).no_answer_reason.startswith("There is no answer")


@pytest.mark.parametrize("name", RECORDING_NAMES)
def test_recording_gives_its_tool_calls(name):
    expected, (*_, spans) = load_recording(name)
    tool_calls = read_trace_content(spans).tool_calls

    for call, expected_call in zip(tool_calls, expected["tool_calls"], strict=True):
        assert (call.name, call.arguments) == (expected_call["name"], expected_call["arguments"])
        assert (call.error is not None) == ("error" in expected_call)
        if "result" in expected_call:
            assert call.result == expected_call["result"]
    steps = build_trajectory(spans, COMPLETE).steps
    has_failed_step = any(step["kind"] == "tool" and step["error"] for step in steps)
    assert has_failed_step == any(call.error for call in tool_calls)


@pytest.mark.parametrize(
    "name", [name for name in RECORDING_NAMES if "model" in load_recording(name)[0]]
)
def test_recording_gives_its_model_calls_as_chats(name):
    expected, traces = load_recording(name)
    model_spans = [each for spans in traces for each in spans if each.kind == "llm"]
    parent_ids = {each.parent_id for each in model_spans}
    # A call may have a wrapper around it, or a second instrumentation's span beside it.
    calls = {
        each.attributes.get("gen_ai.response.id", each.span_id): each
        for each in reversed(model_spans)
        if each.span_id not in parent_ids
    }

    assert len(calls) == expected["model_call_count"]
    for call in calls.values():
        assert call.model == expected["model"]
        system, user, *_ = read_chat(call).input
        assert (system.role, user.role) == ("system", "user")
        assert expected["input"] in user.text


def test_root_alone_agrees_with_its_trace_or_gives_nothing():
    answered_names = set()
    for name in RECORDING_NAMES:
        _, (*_, spans) = load_recording(name)
        if content := read_root_content(find_root_span(spans)):
            expected = read_trace_content(spans)
            assert content.input in (None, expected.input), name
            assert content.output in (None, expected.output), name
            if content.input and content.output:
                answered_names.add(name)
    assert {"pydantic-ai", "langgraph-langfuse", "openllmetry-openai"} <= answered_names


def test_earlier_turn_is_history():
    _, [spans] = load_recording("pydantic-ai-turns")
    history = read_trace_content(spans).history
    assert [turn["role"] for turn in history] == ["user", "tool", "assistant"]
    assert history[0]["content"] == "Where is order 1042?"


@pytest.mark.parametrize(
    "name",
    ["langgraph-openllmetry-interrupt", "langgraph-openllmetry-handoff", "pydantic-ai-interrupt"],
)
def test_control_flow_fails_no_span(name):
    _, [spans] = load_recording(name)
    assert [each.name for each in spans if each.error] == []
