"""The message formats, each as the input and output of one model call."""

import json

import pytest

from evalhub.traces.content import ToolCall, read_chat, read_input_content, read_span_content
from evalhub.traces.messages import Part
from tests.evalhub.traces.builders import make_span
from tests.evalhub.traces.content.builders import (
    ANSWER,
    QUESTION,
    build_content_span,
    build_message,
    build_model_span,
    build_tool_request,
    build_tool_result,
)

SYSTEM = "Be brief."
ARGUMENTS = {"id": 1042}


def build_langchain_message(class_name, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", class_name], "kwargs": fields}


def build_chunk(**delta):
    return {"choices": [{"index": 0, "delta": delta}]}


# Format -> (a request with an image, a tool call and its result; a response that reasons first).
EXCHANGES = {
    "opentelemetry": (
        [
            {"role": "system", "parts": [{"type": "text", "content": SYSTEM}]},
            {
                "role": "user",
                "parts": [
                    {"type": "text", "content": QUESTION},
                    {"type": "blob", "modality": "image"},
                ],
            },
            {
                "role": "assistant",
                "parts": [
                    {"type": "tool_call", "id": "a", "name": "lookup", "arguments": ARGUMENTS}
                ],
            },
            {
                "role": "user",
                "parts": [{"type": "tool_call_response", "id": "a", "response": "packed"}],
            },
        ],
        [
            {
                "role": "assistant",
                "parts": [
                    {"type": "reasoning", "content": "Hm."},
                    {"type": "text", "content": ANSWER},
                ],
            }
        ],
    ),
    "openai chat": (
        {
            "messages": [
                build_message("developer", SYSTEM),
                build_message("user", [{"type": "text", "text": QUESTION}, {"type": "image_url"}]),
                build_tool_request(("a", "lookup", ARGUMENTS)),
                build_tool_result("a", "packed"),
            ]
        },
        {"choices": [{"message": build_message("assistant", f"<think>Hm.</think>\n{ANSWER}")}]},
    ),
    "openai responses": (
        {
            "instructions": SYSTEM,
            "input": [
                build_message(
                    "user", [{"type": "input_text", "text": QUESTION}, {"type": "input_image"}]
                ),
                {
                    "type": "function_call",
                    "call_id": "a",
                    "name": "lookup",
                    "arguments": '{"id": 1042}',
                },
                {"type": "function_call_output", "call_id": "a", "output": "packed"},
            ],
        },
        {
            "object": "response",
            "output": [
                {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
                build_message(
                    "assistant", [{"type": "output_text", "text": ANSWER}], type="message"
                ),
            ],
        },
    ),
    "anthropic": (
        {
            "system": [{"type": "text", "text": SYSTEM}],
            "messages": [
                build_message(
                    "user", [{"type": "image", "source": {}}, {"type": "text", "text": QUESTION}]
                ),
                build_message(
                    "assistant",
                    [{"type": "tool_use", "id": "a", "name": "lookup", "input": ARGUMENTS}],
                ),
                build_message(
                    "user", [{"type": "tool_result", "tool_use_id": "a", "content": "packed"}]
                ),
            ],
        },
        build_message(
            "assistant",
            [
                {"type": "thinking", "thinking": "Hm."},
                {"type": "text", "text": "Order 1042 ships "},
                {"type": "text", "text": "on Friday.", "citations": []},
            ],
        ),
    ),
    "gemini": (
        {
            "systemInstruction": {"parts": [{"text": SYSTEM}]},
            "contents": [
                {
                    "role": "user",
                    "parts": [{"text": QUESTION}, {"inlineData": {"mimeType": "image/png"}}],
                },
                {
                    "role": "model",
                    "parts": [{"functionCall": {"name": "lookup", "args": ARGUMENTS}}],
                },
                {
                    "role": "user",
                    "parts": [{"functionResponse": {"name": "lookup", "response": "packed"}}],
                },
            ],
        },
        {
            "candidates": [
                {"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": ANSWER}]}}
            ]
        },
    ),
    "bedrock": (
        {
            "system": [{"text": SYSTEM}],
            "messages": [
                build_message("user", [{"text": QUESTION}, {"image": {"source": {}}}]),
                build_message(
                    "assistant",
                    [{"toolUse": {"toolUseId": "a", "name": "lookup", "input": ARGUMENTS}}],
                ),
                build_message(
                    "user", [{"toolResult": {"toolUseId": "a", "content": [{"text": "packed"}]}}]
                ),
            ],
        },
        {
            "output": {
                "message": build_message(
                    "assistant",
                    [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": ANSWER}],
                )
            }
        },
    ),
    "langchain": (
        {
            "messages": [
                ["system", SYSTEM],
                build_langchain_message("HumanMessage", content=[QUESTION, {"type": "image"}]),
                {
                    "type": "ai",
                    "content": "",
                    "tool_calls": [{"id": "a", "name": "lookup", "args": ARGUMENTS}],
                },
                {"type": "tool", "data": {"content": "packed", "tool_call_id": "a"}},
            ]
        },
        build_langchain_message(
            "AIMessageChunk", content=[{"type": "reasoning", "reasoning": "Hm."}, ANSWER]
        ),
    ),
    "vercel": (
        [
            build_message("system", SYSTEM),
            build_message("user", [{"type": "text", "text": QUESTION}, {"type": "image"}]),
            build_message(
                "assistant",
                [
                    {
                        "type": "tool-call",
                        "toolCallId": "a",
                        "toolName": "lookup",
                        "input": ARGUMENTS,
                    }
                ],
            ),
            build_message(
                "tool",
                [
                    {
                        "type": "tool-result",
                        "toolCallId": "a",
                        "output": {"type": "text", "value": "packed"},
                    }
                ],
            ),
        ],
        [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": ANSWER}],
    ),
    "llamaindex": (
        [
            {"role": "system", "blocks": [{"block_type": "text", "text": SYSTEM}]},
            {"role": "user", "blocks": [{"text": QUESTION}, {"block_type": "image"}]},
            {
                "role": "assistant",
                "blocks": [
                    {"block_type": "tool_call", "tool_name": "lookup", "tool_kwargs": ARGUMENTS}
                ],
            },
            {"role": "tool", "blocks": [{"text": "packed"}]},
        ],
        {
            "message": {
                "role": "assistant",
                "blocks": [{"block_type": "thinking", "content": "Hm."}, {"text": ANSWER}],
            }
        },
    ),
}


@pytest.mark.parametrize("name", EXCHANGES)
def test_format_is_read(name):
    call = build_content_span(1, *EXCHANGES[name], kind="LLM")
    content, chat = read_span_content(call), read_chat(call)

    assert (content.system_prompt, content.input, content.output) == (SYSTEM, QUESTION, ANSWER)
    assert content.tool_calls == [ToolCall("lookup", ARGUMENTS, "packed")]
    assert [each.role for each in chat.input] == ["system", "user", "assistant", "tool"]
    assert [part.value for part in chat.input[1].select_parts("media")] == ["image"]
    assert chat.output[0].parts[0] == Part("reasoning", "Hm.")


@pytest.mark.parametrize(
    "output",
    [
        [
            build_chunk(role="assistant"),
            build_chunk(content="Order 1042 "),
            build_chunk(content="ships on Friday."),
        ],
        [
            {"candidates": [{"content": {"parts": [{"text": text}]}}]}
            for text in ("Order 1042", " ships on Friday.")
        ],
        [
            {
                "role": "assistant",
                "parts": [{"type": "text", "content": text}],
                "finish_reason": reason,
            }
            for text, reason in (("Order 1042 ", ""), ("ships on Friday.", "stop"))
        ],
    ],
)
def test_streamed_chunks_are_joined(output):
    assert read_span_content(build_content_span(1, output=output, kind="LLM")).output == ANSWER


def test_streamed_tool_call_is_joined():
    functions = [{"name": "lookup", "arguments": '{"id"'}, {"arguments": ": 1042}"}]
    output = [build_chunk(tool_calls=[{"function": function}]) for function in functions]
    content = read_span_content(build_content_span(1, output=output, kind="LLM"))
    assert content.tool_calls == [ToolCall("lookup", ARGUMENTS)]


def test_hosted_tool_call_does_not_hide_the_answer():
    search = {"type": "web_search_call", "id": "a", "action": {"query": "1042"}}
    output = {"object": "response", "output": [search, build_message("assistant", ANSWER)]}
    content = read_span_content(build_content_span(1, output=output, kind="LLM"))
    assert (content.output, content.tool_calls) == (
        ANSWER,
        [ToolCall("web_search", {"query": "1042"})],
    )


@pytest.mark.parametrize(
    "text",
    [
        "  indented text\n",
        '{"ticket": 7,   "text": "Hi"}',
        '{"role": "agent"}',
        '{"role": "admin", "content": "Hi"}',
        '{"question": "2 + 2?", "choices": [{"text": "4"}]}',
        '[{"type": "file", "name": "a.txt"}]',
        '{"messages": 3}',
        '{"total": 3, "items": ["a',
        "[citation needed]",
        "Order(id=1042)",
        "0",
    ],
)
def test_value_in_no_message_format_stays_as_sent(text):
    content = read_span_content(build_content_span(1, text, text))
    assert (content.input, content.output) == (text, text)


@pytest.mark.parametrize(
    "arguments",
    [
        {"args": [QUESTION], "kwargs": {}},
        {"args": [], "kwargs": {"question": QUESTION}},
        {"args": [], "kwargs": {"history": [build_message("user", QUESTION)]}},
    ],
)
def test_only_argument_of_a_decorated_function_is_the_question(arguments):
    assert read_span_content(build_content_span(1, arguments)).input == QUESTION


def test_text_recorded_as_json_loses_its_quotes():
    attributes = {"output.value": json.dumps(ANSWER), "output.mime_type": "application/json"}
    assert read_span_content(make_span(1, attributes)).output == ANSWER


@pytest.mark.parametrize("key", ["gen_ai.event.content", "body"])
def test_event_with_its_body_as_json_text_is_read(key):
    bodies = {
        "gen_ai.user.message": {"content": QUESTION},
        "gen_ai.choice": {"index": 0, "message": {"content": ANSWER}},
    }
    events = [
        {"name": name, "attributes": {key: json.dumps(body)}} for name, body in bodies.items()
    ]
    content = read_span_content(make_span(1, events=events))
    assert (content.input, content.output) == (QUESTION, ANSWER)


def test_latest_user_message_is_the_question():
    turns = [build_message("user", "Hi"), build_message("assistant", "Hello")]
    steps = [
        build_message("assistant", "Action: lookup"),
        build_message("user", "Observation: packed"),
    ]
    content = read_input_content([*turns, build_message("user", QUESTION), *steps])
    assert (content.input, content.history) == (QUESTION, turns)


def test_user_message_without_text_names_its_attachment():
    assert read_input_content([build_message("user", [{"type": "image_url"}])]).input == "[image]"


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("final_answer", {"answer": ANSWER}, ANSWER),
        ("final_result", {"day": "Friday"}, '{"day":"Friday"}'),
    ],
)
def test_output_tool_gives_the_answer(name, arguments, expected):
    call = build_model_span(1, QUESTION, build_tool_request(("a", name, arguments)))
    assert read_span_content(call).output == expected


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (
            build_model_span(
                1, QUESTION, build_tool_request(("a", "lookup", {}), text="Let me see.")
            ),
            "only requested a tool",
        ),
        (
            build_model_span(1, QUESTION, "Order 10", status=2, status_message="reset"),
            "model call failed (reset)",
        ),
        (build_model_span(1, QUESTION, "<think>Hm."), "has no text"),
        (build_model_span(1, QUESTION, None), "content capture"),
        (build_content_span(1, "text", [0.5], kind="EMBEDDING"), "only indexing"),
    ],
)
def test_span_without_an_answer_gives_the_reason(call, reason):
    content = read_span_content(call)
    assert content.output is None
    assert reason in content.no_answer_reason


@pytest.mark.parametrize("name", EXCHANGES)
def test_truncated_output_is_never_read_as_a_shorter_answer(name):
    text = json.dumps(EXCHANGES[name][1])
    truncated = text[: text.index("Friday")]
    assert read_span_content(build_content_span(1, output=truncated)).output in (None, truncated)


def test_truncated_input_gives_the_question_only_if_no_later_turn_can_be_missing():
    first_turn = [build_message("user", QUESTION), build_message("assistant", ANSWER)]
    text = json.dumps(
        [*first_turn, build_message("user", "And 1043?"), build_tool_request(("a", "lookup", {}))]
    )
    assert read_input_content(text[:-20]).input == "And 1043?"
    assert read_input_content(text[: text.index("And") - 25]).input is None
