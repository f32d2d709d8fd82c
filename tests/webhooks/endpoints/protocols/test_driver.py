"""Inputs, response shapes and polls that the recordings do not cover."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub import jsontext
from evalhub.outbound.errors import OutboundError
from tests.webhooks.endpoints.protocols.helpers import (
    ANSWER,
    EVENTS,
    RECORDINGS,
    TRACEPARENT,
    ScriptedAgent,
    build_response,
    build_stream,
)
from webhooks.endpoints.conversations import parse_conversation
from webhooks.endpoints.protocols.answers import AgentError, AgentToolCall
from webhooks.endpoints.protocols.registry import get_protocols

COMPLETION = {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}
SESSION = {"id": "session"}


def build_message(role, content):
    return {"role": role, "content": content}


def build_task(state, **fields):
    return {"result": {"id": "t/1", "contextId": "c", "status": {"state": state}, **fields}}


def build_accepted(location="/jobs/1", **headers):
    return build_response({"status": "queued"}, status=202, Location=location, **headers)


def test_every_protocol_has_recordings():
    assert RECORDINGS.keys() == get_protocols().keys()


@pytest.mark.parametrize(
    ("item_input", "expected_texts"),
    [
        ("Hi", ["Hi"]),
        (42, ["42"]),
        ({"ticket": "Hi"}, ["Hi"]),
        ({"id": "7", "Question": "Hi"}, ["Hi"]),
        ({"city": "Oslo", "days": 2}, ['{"city":"Oslo","days":2}']),
        (build_message("user", "Hi"), ["Hi"]),
        ([build_message("system", "Be brief"), build_message("human", "Hi")], ["Be brief", "Hi"]),
        ({"messages": [build_message("user", [{"type": "text", "text": "Hi"}])]}, ["Hi"]),
        ([{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}], ["Hi"]),
        ({"turns": ["a", build_message("user", "b")]}, ["a", "ok", "b"]),
    ],
)
def test_an_input_becomes_messages(item_input, expected_texts):
    agent = ScriptedAgent("openai-chat", COMPLETION, COMPLETION)
    agent.run(item_input)
    assert [message["content"] for message in agent.bodies[-1]["messages"]] == expected_texts


@pytest.mark.parametrize(
    ("item_input", "reason"),
    [
        (None, "empty message"),
        ({"question": " "}, "empty message"),
        ({"turns": []}, "0 turns"),
        ({"turns": ["a"] * 101}, "101 turns"),
        ({"turns": ["a", build_message("assistant", "b")]}, "only the user's"),
        ([build_message("assistant", "a")], "must have the role user"),
        ([build_message("user", [{"type": "image_url", "image_url": "x"}])], "must be text"),
        ([build_message("system", "a"), build_message("user", "b")], "one at a time"),
    ],
)
def test_an_input_that_cannot_be_sent_whole_fails_before_any_request(item_input, reason):
    agent = ScriptedAgent("a2a")
    with pytest.raises(AgentError, match=reason):
        agent.run(item_input)
    assert agent.requests == []


@pytest.mark.parametrize(
    ("protocol", "response", "expected_answer"),
    [
        ("agentcore", {"output": {"message": {"content": [{"text": "a"}]}}}, "a"),
        ("agentcore", {"result": {"total": 3}, "session": None}, '{"total":3}'),
        (
            "agentcore",
            build_stream(
                {"type": "thinking", "text": "Hmm."},
                {"data": "Let me check."},
                {"type": "tool_use", "name": "find", "error": "absent"},
                {"data": "a"},
                {"data": "b"},
                {"result": "ab"},
            ),
            "ab",
        ),
        ("agentcore", build_response('data: "a"\n\ndata: "b"\n\n', "text/plain"), "ab"),
        ("langgraph", {"error": "retried", "messages": [{"type": "ai", "content": "a"}]}, "a"),
        ("langgraph", {"question": "?", "answer": "a"}, "a"),
        ("openai-chat", {"choices": [{"message": {"content": "<think>b</think> a"}}]}, "a"),
        ("openai-responses", {"output_text": "a"}, "a"),
        ("vercel", build_response('0:"a"\n0:"b"\nd:{"finishReason":"stop"}\n', "text/plain"), "ab"),
        ("vercel", build_response("Let me check.a", "text/plain"), "Let me check.a"),
    ],
)
def test_other_shapes_of_answers(protocol, response, expected_answer):
    assert ScriptedAgent(protocol, response).run().answer == expected_answer


@pytest.mark.parametrize(
    ("protocol", "response", "reason"),
    [
        ("a2a", build_task("auth-required"), "authentication"),
        ("a2a", build_task("TASK_STATE_REJECTED"), "rejected"),
        ("agentcore", {"result": ""}, "without a final answer"),
        ("anthropic", {"content": [{"text": "a"}], "stop_reason": "max_tokens"}, "max_tokens"),
        ("langgraph", {"error": "No stock.", "messages": []}, "No stock."),
        ("openai-chat", {"choices": [{"finish_reason": "length"}]}, "length"),
        ("openai-chat", build_response("<html>", "text/html"), "not JSON"),
        ("openai-responses", {"output": [{"type": "function_call", "call_id": "1"}]}, "paused"),
        ("vercel", build_response('0:"a"\n3:"No stock."\n', "text/plain"), "No stock."),
    ],
)
def test_other_shapes_of_failures(protocol, response, reason):
    with pytest.raises(AgentError, match=reason):
        ScriptedAgent(protocol, response).run()


@pytest.mark.parametrize(
    ("protocol", "name"),
    [
        ("a2a", "a2a-stream"),
        ("adk", "adk-sse-streaming"),
        ("ag-ui", "ag-ui"),
        ("anthropic", "anthropic-stream"),
        ("langgraph", "langgraph-stream-messages"),
        ("openai-chat", "openai-chat-stream"),
        ("openai-responses", "openai-responses-stream"),
        ("vercel", "vercel-ai-sdk"),
    ],
)
def test_a_truncated_stream_never_gives_part_of_the_answer(protocol, name):
    body = RECORDINGS[protocol][name]["responses"][-1]["body"]
    sessions, answers = [SESSION] * (protocol == "adk"), set()
    for length in range(body.index("Order 1042 "), len(body) + 50, 50):
        with suppress(AgentError):
            agent = ScriptedAgent(protocol, *sessions, build_response(body[:length], EVENTS))
            answers.add(agent.run().answer)
    assert answers == {ANSWER}


@pytest.mark.parametrize(
    ("protocol", "name"),
    [
        ("a2a", "a2a-adk-send"),
        ("adk", "adk-sse-streaming"),
        ("ag-ui", "ag-ui"),
        ("langgraph", "langgraph-stream-messages"),
        ("langgraph", "langgraph-wait"),
        ("openai-responses", "openai-responses-stream"),
        ("vercel", "vercel-ai-sdk"),
    ],
)
def test_a_recorded_tool_call_is_reported_once(protocol, name):
    recorded = RECORDINGS[protocol][name]["responses"]
    responses = [build_response(each["body"], each["contentType"]) for each in recorded]
    [call] = ScriptedAgent(protocol, *responses).run().tool_calls
    assert (call.name, call.arguments) == ("lookup_order", {"order_id": "1042"})
    assert (call.result["ships"], call.error) == ("Friday", None)


def test_calls_that_reuse_an_id_are_distinct():
    messages = [
        message
        for page in (1, 2)
        for message in (
            {"type": "ai", "tool_calls": [{"id": "0", "name": "find", "args": {"page": page}}]},
            {"type": "tool", "tool_call_id": "0", "content": f"page {page}"},
        )
    ]
    agent = ScriptedAgent("langgraph", {"messages": [*messages, {"type": "ai", "content": "a"}]})
    expected = [AgentToolCall("find", {"page": page}, f"page {page}") for page in (1, 2)]
    assert agent.run().tool_calls == expected


def test_a2a_falls_back_to_0_3_and_polls_in_that_version():
    done = build_task("completed", artifacts=[{"parts": [{"text": "a"}]}])
    unknown_method = {"error": {"code": -32601, "message": "Method not found"}}
    agent = ScriptedAgent("a2a", unknown_method, build_task("working"), done, done)
    assert agent.run({"turns": ["1", "2"]}).answer == "a"
    methods = [body["method"] for body in agent.bodies]
    assert methods == ["SendMessage", "message/send", "tasks/get", "message/send"]
    assert agent.bodies[-1]["params"]["message"]["contextId"] == "c"
    assert [request.headers["traceparent"][-2:] for request in agent.requests[1:3]] == ["01", "00"]


def test_a2a_reports_the_rejection_of_both_versions():
    errors = [{"error": {"code": -32602, "message": text}} for text in ("No tenant", "Too old")]
    with pytest.raises(AgentError, match=r"No tenant.*Too old"):
        ScriptedAgent("a2a", *errors).run()


def test_ag_ui_sends_back_the_servers_history_and_state():
    history = [{"id": "u", **build_message("user", "1")}, build_message("assistant", "a")]
    stream = build_stream(
        {"type": "STATE_SNAPSHOT", "snapshot": {"cart": 1}},
        {"type": "MESSAGES_SNAPSHOT", "messages": history},
        {"type": "RUN_FINISHED"},
    )
    agent = ScriptedAgent("ag-ui", stream, stream)
    agent.run({"turns": ["1", "2"]})
    assert (agent.bodies[1]["messages"][:-1], agent.bodies[1]["state"]) == (history, {"cart": 1})


def test_a_background_response_is_polled():
    agent = ScriptedAgent("openai-responses", {"id": "r", "status": "queued"}, {"output_text": "a"})
    assert agent.run().answer == "a"
    assert agent.requests[1][:2] == ("http://agent.test/run/r", None)


def test_polls_survive_transient_failures_and_honor_retry_after():
    agent = ScriptedAgent(
        "http",
        build_accepted(**{"Retry-After": "7"}),
        OutboundError("connection", "Refused.", retryable=True),
        build_response("", status=503),
        {"status": "IN_PROGRESS"},
        {"status": "done", "answer": "a"},
        output_path="answer",
    )
    assert (agent.run().answer, agent.delays) == ("a", [7, 1, 1, 1])
    assert {request[:2] for request in agent.requests[1:]} == {("http://agent.test/jobs/1", None)}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ({"status": "failed", "error": {"message": "No stock."}}, "No stock."),
        (build_response({"detail": "No such job."}, status=404), "HTTP 404.*No such job."),
        (build_accepted(**{"Retry-After": "31"}), "no result within 30 s"),
    ],
)
def test_a_failed_poll(response, reason):
    with pytest.raises(AgentError, match=reason):
        ScriptedAgent("http", build_accepted(), response, timeout_seconds=30).run()


def test_the_regex_applies_only_to_the_last_turn():
    responses = {"result": "Which order?"}, {"result": "It costs 12 euros."}
    agent = ScriptedAgent("agentcore", *responses, output_regex=r"\d+")
    agent.run({"turns": ["The price?", "1042"]})
    assert [turn.answer for turn in agent.conversation.turns] == ["Which order?", "12"]


def test_a_202_without_a_location_is_the_answer():
    assert ScriptedAgent("http", build_response("a", status=202)).run().answer == "a"


def test_state_survives_json_and_a_newer_version_is_refused():
    agent = ScriptedAgent("adk", SESSION, [{"content": {"parts": [{"text": "a"}]}}])
    assert agent.run().traceparent == TRACEPARENT
    assert parse_conversation(jsontext.dumps(agent.conversation)) == agent.conversation
    with pytest.raises(AgentError, match="version 2"):
        parse_conversation('{"version": 2}')


def parse_events(body):
    lines = [line.removeprefix("data:") for line in body.splitlines() if line.startswith("data:")]
    return [jsontext.parse_embedded_json(line.strip()) for line in lines or [body]]


def replace_values(value, random):
    """Replace about one value in twenty with a value of an arbitrary type."""
    if random.random() < 0.05:
        return random.choice([None, True, 0, 1.5, "", "x", [], [None], [[]], {}, {"a": []}, [{}]])
    if isinstance(value, dict):
        return {key: replace_values(inner, random) for key, inner in value.items()}
    return [replace_values(each, random) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("protocol", RECORDINGS)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.randoms(use_true_random=True))
def test_a_corrupted_response_raises_only_agent_error(protocol, random):
    for recording in RECORDINGS[protocol].values():
        responses = []
        for response in recording["responses"]:
            events = [replace_values(each, random) for each in parse_events(response["body"])]
            if response["contentType"].startswith(EVENTS):
                names = ["message", "messages", "values", "updates"]
                responses.append(build_stream(*((random.choice(names), each) for each in events)))
            else:
                responses.append(build_response(json.dumps(events[0])))
        for reader in (protocol, "http"):
            with suppress(AgentError):
                assert isinstance(ScriptedAgent(reader, *responses).run().answer, str)
