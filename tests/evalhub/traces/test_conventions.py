import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub import jsontext
from evalhub.traces.conventions import KINDS
from evalhub.traces.conventions.reading import CONVENTIONS
from evalhub.traces.conventions.sources import Indexed
from tests.evalhub.traces.builders import make_span

QUESTION = [{"role": "user", "content": "Where is order 42?"}]
ANSWER = [{"role": "assistant", "content": "In Lisbon."}]


def build_event(name, **attributes):
    return {"name": name, "timeNs": 0, "attributes": attributes}


def add_prefix(prefix, **values):
    return {f"{prefix}.{key}": value for key, value in values.items()}


# Name -> (attributes, events, expected values).
CASES = {
    "genai chat": (
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(QUESTION),
            "gen_ai.output.messages": ANSWER,
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.response.model": "gpt-4o-2024-08-06",
            "gen_ai.provider.name": "openai",
            **add_prefix("gen_ai.usage", input_tokens=100, output_tokens=20),
            "gen_ai.usage.cache_read.input_tokens": 60,
            "gen_ai.usage.reasoning.output_tokens": 5,
        },
        [],
        {
            "kind": "llm",
            "input": json.dumps(QUESTION),
            "output": ANSWER,
            "model": "gpt-4o-2024-08-06",
            "provider": "openai",
            "input_tokens": 100,
            "total_tokens": 120,
            "cache_read_tokens": 60,
            "cost_usd": None,
            "tool": None,
        },
    ),
    "genai tool": (
        {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "lookup",
            **add_prefix("gen_ai.tool.call", arguments='{"id": 42}', result="shipped"),
        },
        [],
        {"tool": {"name": "lookup", "arguments": '{"id": 42}', "result": "shipped"}},
    ),
    "genai agent with a model": (
        {"gen_ai.operation.name": "invoke_agent", "gen_ai.request.model": "gpt-4o"},
        [],
        {"kind": "agent", "model": "gpt-4o", "has_content": False},
    ),
    "genai embeddings": (
        {"gen_ai.operation.name": "embeddings", "gen_ai.request.model": "embedder"},
        [],
        {"kind": "other"},
    ),
    "genai details event": (
        {"gen_ai.operation.name": "generate_content"},
        [
            build_event(
                "gen_ai.client.inference.operation.details",
                **{"gen_ai.input.messages": QUESTION, "gen_ai.output.messages": ANSWER},
            )
        ],
        {"kind": "llm", "input": QUESTION, "output": ANSWER},
    ),
    "genai 1.26": (
        {
            "gen_ai.system": "anthropic",
            "gen_ai.request.model": "claude",
            **add_prefix("gen_ai.usage", prompt_tokens=7, completion_tokens=3),
        },
        [
            build_event("gen_ai.content.prompt", **{"gen_ai.prompt": "Hi"}),
            build_event("gen_ai.content.completion", **{"gen_ai.completion": "Hello"}),
        ],
        {
            "kind": "llm",
            "input": "Hi",
            "output": "Hello",
            "provider": "anthropic",
            "total_tokens": 10,
        },
    ),
    "genai 1.36": (
        {"gen_ai.operation.name": "chat"},
        [
            build_event("gen_ai.user.message", content="Where is order 42?"),
            build_event("gen_ai.choice", index=0, message='{"content": "In Lisbon."}'),
        ],
        {"input": QUESTION, "output": ANSWER},
    ),
    "openinference messages": (
        {
            "openinference.span.kind": "LLM",
            "input.value": "__REDACTED__",
            **add_prefix("llm.input_messages.10.message", role="user", content="Last"),
            **add_prefix("llm.input_messages.2.message", role="system"),
            "llm.input_messages.2.message.contents.0.message_content.text": "First",
            "llm.output_messages.0.message.role": "assistant",
            **add_prefix(
                "llm.output_messages.0.message.tool_calls.0.tool_call.function",
                name="lookup",
                arguments="{}",
            ),
            "llm.model_name": "gpt-4o",
            **add_prefix("llm.token_count", prompt=5, completion=2, total=9),
            **add_prefix("llm.cost", prompt=0.25, completion=0.5),
        },
        [],
        {
            "kind": "llm",
            "input": [
                {"role": "system", "content": [{"text": "First"}]},
                {"role": "user", "content": "Last"},
            ],
            "output": [
                {"role": "assistant", "tool_calls": [{"name": "lookup", "arguments": "{}"}]}
            ],
            "total_tokens": 9,
            "cost_usd": 0.75,
        },
    ),
    "openinference tool": (
        {
            "openinference.span.kind": "TOOL",
            **add_prefix("tool", name="lookup", parameters='{"type": "object"}'),
            "input.value": "42",
            "output.value": "shipped",
        },
        [],
        {
            "tool": {"name": "lookup", "arguments": "42", "result": "shipped"},
            "metadata": {
                "openinference.span.kind": "TOOL",
                **add_prefix("tool", name="lookup", parameters='{"type": "object"}'),
            },
        },
    ),
    "openinference hidden content": (
        {"openinference.span.kind": "CHAIN", "input.value": "__REDACTED__"},
        [],
        {"kind": "other", "has_content": False},
    ),
    "openllmetry indexed": (
        {
            "llm.request.type": "chat",
            **add_prefix("gen_ai.prompt.0", **QUESTION[0]),
            **add_prefix("gen_ai.completion.0", **ANSWER[0]),
            "gen_ai.prompt.name": "greeting",
            "llm.usage.total_tokens": 12,
        },
        [],
        {
            "kind": "llm",
            "input": QUESTION,
            "output": ANSWER,
            "total_tokens": 12,
            "input_tokens": None,
            "metadata": {
                "llm.request.type": "chat",
                "gen_ai.prompt.name": "greeting",
                "llm.usage.total_tokens": 12,
            },
        },
    ),
    "openllmetry decorator": (
        {
            "traceloop.span.kind": "tool",
            **add_prefix("traceloop.entity", name="lookup", output='{"status": "shi'),
            "traceloop.entity.input": '{"args": [], "kwargs": {"id": 42}}',
        },
        [],
        {"tool": {"name": "lookup", "arguments": {"id": 42}, "result": '{"status": "shi'}},
    ),
    "openllmetry decorator returning text": (
        {
            "traceloop.span.kind": "workflow",
            "traceloop.entity.input": '{"args": ["Hi"], "kwargs": {}}',
            "traceloop.entity.output": '"Hello"',
        },
        [],
        {"kind": "other", "input": "Hi", "output": "Hello"},
    ),
    "openllmetry langchain": (
        {
            "traceloop.span.kind": "tool",
            "gen_ai.tool.name": "lookup",
            "gen_ai.tool.call.arguments": '{"input_str": "x", "inputs": {"id": 42}, "kwargs": {}}',
            "gen_ai.tool.call.result": '{"output": "shipped", "kwargs": {}}',
        },
        [],
        {"tool": {"name": "lookup", "arguments": {"id": 42}, "result": "shipped"}},
    ),
    "langfuse generation labelled span": (
        {
            **add_prefix("langfuse.observation", type="span", input="Hi", output="Hello"),
            "langfuse.observation.model.name": "gpt-4o",
            "langfuse.observation.usage_details": '{"input": 4, "output_tokens": 2}',
            "langfuse.observation.cost_details": '{"input": 0.5, "output": 0.25}',
        },
        [],
        {"kind": "llm", "input": "Hi", "output": "Hello", "total_tokens": 6, "cost_usd": 0.75},
    ),
    "langfuse failed tool": (
        add_prefix(
            "langfuse.observation", type="tool", input="42", level="ERROR", status_message="Down"
        ),
        [],
        {
            "tool": {"name": "step", "arguments": "42", "result": None},
            "error": True,
            "error_message": "Down",
        },
    ),
    "langfuse trace content": (
        {
            "langfuse.observation.type": "agent",
            **add_prefix("langfuse.trace", input="Hi", output="Bye"),
        },
        [],
        {"kind": "agent", "input": "Hi", "output": "Bye"},
    ),
    "vercel model call": (
        {
            "ai.operationId": "ai.streamText.doStream",
            "ai.prompt.messages": "[]",
            **add_prefix("ai.response", text="", toolCalls='[{"toolName": "lookup"}]'),
            "ai.model.id": "gpt-4o",
            **add_prefix("ai.usage", promptTokens="31", completionTokens="NaN"),
        },
        [],
        {
            "kind": "llm",
            "input": "[]",
            "output": '[{"toolName": "lookup"}]',
            "input_tokens": 31,
            "output_tokens": None,
        },
    ),
    "vercel wrapper before version 4": (
        {
            **add_prefix("ai", operationId="ai.generateText", prompt="Hi"),
            "ai.result.text": "Hello",
            "ai.model.id": "gpt-4o",
        },
        [],
        {"kind": "agent", "input": "Hi", "output": "Hello"},
    ),
    "vercel tool": (
        {
            "ai.operationId": "ai.toolCall",
            **add_prefix("ai.toolCall", name="add", args="[1]", result="1"),
        },
        [],
        {"tool": {"name": "add", "arguments": "[1]", "result": "1"}},
    ),
    "pydantic ai agent": (
        {
            "model_name": "gpt-4o",
            "final_result": "In Lisbon.",
            "pydantic_ai.all_messages": json.dumps(QUESTION + ANSWER),
            **add_prefix("gen_ai.aggregated_usage", input_tokens=8, output_tokens=1),
            "gen_ai.usage.details.reasoning_tokens": 1,
        },
        [],
        {"kind": "agent", "input": QUESTION, "output": "In Lisbon.", "total_tokens": 9},
    ),
    "pydantic ai format 2 tool": (
        {"gen_ai.tool.name": "lookup", "tool_arguments": "{}", "tool_response": "shipped"},
        [],
        {"tool": {"name": "lookup", "arguments": "{}", "result": "shipped"}},
    ),
    "older logfire": (
        {
            "gen_ai.operation.name": "chat",
            "operation.cost": 0.002,
            "events": json.dumps(
                [
                    {"event.name": "gen_ai.user.message", **QUESTION[0]},
                    {"event.name": "gen_ai.choice", "index": 0, "message": ANSWER[0]},
                ]
            ),
        },
        [],
        {"input": QUESTION, "output": ANSWER, "cost_usd": 0.002},
    ),
    "older logfire agent": (
        {"all_messages_events": json.dumps(QUESTION + ANSWER)},
        [],
        {"kind": "agent", "input": QUESTION, "output": ANSWER},
    ),
    "no convention": (
        {"http.route": "/run", "events": "3 today"},
        [],
        {
            "kind": "other",
            "has_content": False,
            "total_tokens": None,
            "metadata": {"http.route": "/run", "events": "3 today"},
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_convention_is_read(case):
    attributes, events, expected = CASES[case]
    actual = make_span(1, attributes, events=events)
    assert {name: getattr(actual, name) for name in expected} == expected


def build_exception_events(exception_type, message="Boom"):
    return [
        build_event("exception", **{"exception.type": exception_type, "exception.message": message})
    ]


@pytest.mark.parametrize(
    ("attributes", "fields", "expected"),
    [
        ({}, {"status": 2, "status_message": "Timed out"}, (True, "Timed out")),
        ({}, {"status": 2, "events": build_exception_events("KeyError")}, (True, "Boom")),
        ({"exception.message": "Boom"}, {"status": 2}, (True, "Boom")),
        ({"error.type": "429"}, {}, (True, "429")),
        ({"error.type": "429"}, {"status": 1}, (False, None)),
        ({}, {"events": build_exception_events("KeyError")}, (False, None)),
        (
            {},
            {"status": 2, "events": build_exception_events("pydantic_ai.exceptions.CallDeferred")},
            (False, None),
        ),
    ],
)
def test_only_an_unhandled_error_marks_the_span(attributes, fields, expected):
    actual = make_span(1, attributes, **fields)
    assert (actual.error, actual.error_message) == expected


@pytest.mark.parametrize("count", [-1, 10**30, 10**400, "many", "1e999", True, [3]])
def test_an_impossible_token_count_is_unknown(count):
    assert make_span(1, {"gen_ai.usage.input_tokens": count}).total_tokens is None


def list_known_keys():
    for convention in CONVENTIONS:
        for entry in vars(convention).values():
            for source in () if isinstance(entry, int) else entry:
                if isinstance(source, Indexed):
                    yield from (f"{source.prefix}.0{tail}" for tail in ("", ".a", ".a.0", ".a.b"))
                elif isinstance(key := getattr(source, "key", source), str):
                    yield key


KEYS = st.sampled_from(
    [
        "args",
        "kwargs",
        "output",
        "input",
        "total",
        "role",
        "assistant",
        "message",
        "event.name",
        "gen_ai.choice",
        "tool",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.dictionaries(st.sampled_from(sorted({*list_known_keys()})), VALUES | VALUES.map(json.dumps))
)
def test_any_value_under_a_known_key_is_read_without_failing(attributes):
    actual = make_span(1, attributes, status=2, events=[build_event("gen_ai.choice", **attributes)])
    assert actual.kind in KINDS
    assert actual.metadata.keys() <= attributes.keys()
    content = [actual.input, actual.output, actual.tool]
    assert jsontext.loads(jsontext.dumps(content)) == content
