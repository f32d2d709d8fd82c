"""Which spans of a trace supply its question and its answer."""

import json

import pytest

from evalhub.traces.content import read_root_content, read_trace_content
from tests.evalhub.traces.builders import format_span_id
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

ROOT = build_content_span(1)
DOCUMENT = "Order 1042 is packed."
RAG_PROMPT = f"Use this context.\n{DOCUMENT}\nQuestion: {QUESTION}"
REQUEST = build_tool_request(("a", "lookup", {"id": 1042}), text="Let me check.")
REQUEST_CALL = build_model_span(2, QUESTION, REQUEST)
ANSWER_CALL = build_model_span(
    4, [build_message("user", QUESTION), REQUEST, build_tool_result("a", "packed")], ANSWER
)


def read_pair(*spans):
    content = read_trace_content(spans)
    return content.input, content.output


def test_root_without_output_takes_the_answer_from_below():
    cleanup = build_content_span(5, "row", "saved")
    content = read_trace_content([ROOT, REQUEST_CALL, ANSWER_CALL, cleanup])
    assert (content.input, content.output, content.span_id) == (QUESTION, ANSWER, format_span_id(4))


def test_application_output_wins_over_the_model():
    root = build_content_span(1, QUESTION, "[redacted]")
    assert read_pair(root, ANSWER_CALL) == (QUESTION, "[redacted]")


def test_application_span_answers_without_any_model_call():
    spans = [
        build_content_span(2, "token"),
        build_content_span(3, QUESTION, ANSWER),
        build_tool_span(4, "log", {}, "ok"),
    ]
    assert read_pair(ROOT, *spans) == (QUESTION, ANSWER)


def test_trace_without_its_root_is_read():
    assert read_pair(REQUEST_CALL, ANSWER_CALL) == (QUESTION, ANSWER)


def test_latest_of_several_turns_is_read():
    first_turn = [build_message("user", "Hi"), build_message("assistant", "Hello")]
    calls = [
        build_model_span(2, "Hi", "Hello"),
        build_model_span(3, [*first_turn, build_message("user", QUESTION)], ANSWER),
    ]
    content = read_trace_content([ROOT, *calls])
    assert (content.input, content.output, content.history) == (QUESTION, ANSWER, first_turn)


def test_sub_agent_supplies_neither_question_nor_answer():
    sub_agent = [
        build_tool_span(3, "lookup", {}, end=900),
        build_model_span(5, "Find 1042", "packed", parent=3),
    ]
    assert read_pair(ROOT, REQUEST_CALL, *sub_agent, ANSWER_CALL) == (QUESTION, ANSWER)
    assert read_pair(ROOT, REQUEST_CALL, *sub_agent) == (QUESTION, None)


def test_pipeline_has_the_first_question_and_the_last_answer():
    stages = [
        build_model_span(2, QUESTION, "packed, Friday"),
        build_model_span(3, "Reword: packed, Friday", ANSWER),
    ]
    assert read_pair(ROOT, *stages) == (QUESTION, ANSWER)


def test_unrelated_calls_keep_question_and_answer_paired():
    calls = [build_model_span(2, "What is 2 + 2?", "Four."), build_model_span(3, QUESTION, ANSWER)]
    assert read_pair(ROOT, *calls) == (QUESTION, ANSWER)


@pytest.mark.parametrize("number", [2, 5], ids=["before", "after"])
@pytest.mark.parametrize(
    ("prompt", "reply", "fields"),
    [
        (QUESTION, "Order status", {"system": "Write a short title for the chat."}),
        (f"Is this message safe? {QUESTION}", "It is.", {}),
        (
            [
                build_message("user", QUESTION),
                build_message("assistant", ANSWER),
                build_message("user", "Summarize the conversation."),
            ],
            "An order was found.",
            {},
        ),
        (ANSWER, '{"flagged": false}', {"name": "output_guardrail"}),
        (QUESTION, None, {"name": "generate_title", "status": 2}),
    ],
)
def test_auxiliary_call_is_passed_over(number, prompt, reply, fields):
    auxiliary = build_model_span(number, prompt, reply, **fields)
    assert read_pair(ROOT, build_model_span(3, QUESTION, ANSWER), auxiliary) == (QUESTION, ANSWER)


def test_call_under_a_guardrail_span_is_passed_over():
    guardrail = [
        build_content_span(5, kind="GUARDRAIL"),
        build_model_span(6, ANSWER, "Fine.", parent=5),
    ]
    assert read_pair(ROOT, build_model_span(3, QUESTION, ANSWER), *guardrail) == (QUESTION, ANSWER)


def test_verdict_on_the_answer_is_passed_over():
    calls = [build_model_span(2, QUESTION, ANSWER), build_model_span(3, f"Rate: {ANSWER}", "PASS")]
    assert read_pair(ROOT, *calls) == (QUESTION, ANSWER)


def test_short_reply_after_an_agent_has_answered_is_passed_over():
    label = build_model_span(5, f"Topic of: {QUESTION}", "shipping")
    assert read_pair(ROOT, REQUEST_CALL, ANSWER_CALL, label) == (QUESTION, ANSWER)


@pytest.mark.parametrize("question", ["Write a title for my essay.", "Is this toy safe?"])
def test_user_may_ask_what_an_auxiliary_call_would(question):
    router, call = (
        build_model_span(2, f"Route: {question}", "general"),
        build_model_span(3, question, "Sure."),
    )
    assert read_pair(ROOT, call) == (question, "Sure.")
    assert read_pair(ROOT, router, call) == (question, "Sure.")


def test_template_around_the_retrieval_query_is_removed():
    documents = [{"page_content": DOCUMENT, "metadata": {}}]
    retrieval = build_content_span(2, QUESTION, documents, kind="RETRIEVER")
    content = read_trace_content([ROOT, retrieval, build_model_span(3, RAG_PROMPT, ANSWER)])
    assert (content.input, content.documents) == (QUESTION, [DOCUMENT])
    assert content.model_prompt == RAG_PROMPT


def test_template_variables_give_the_question():
    variables = {
        "llm.prompt_template.variables": json.dumps({"context": DOCUMENT, "query": QUESTION})
    }
    assert read_pair(build_model_span(1, RAG_PROMPT, ANSWER, attributes=variables)) == (
        QUESTION,
        ANSWER,
    )


def test_search_keyword_does_not_replace_the_question():
    retrieval = build_content_span(2, "1042", [], kind="RETRIEVER")
    assert read_pair(ROOT, retrieval, build_model_span(3, QUESTION, ANSWER)) == (QUESTION, ANSWER)


@pytest.mark.parametrize(
    "arguments",
    [
        {"question": QUESTION, "context": DOCUMENT},
        {"args": [QUESTION], "kwargs": {"user": "7"}},
        {"args": [{"query": QUESTION}, "<app.Database object at 0x7f>"], "kwargs": {}},
    ],
)
def test_fields_that_the_model_call_confirms_are_the_question_and_answer(arguments):
    root = build_content_span(1, arguments, {"answer": ANSWER, "sources": [DOCUMENT]})
    assert read_pair(root, build_model_span(2, RAG_PROMPT, ANSWER)) == (QUESTION, ANSWER)


@pytest.mark.parametrize(
    "completion", [f"Thought: done\nFinal Answer: {ANSWER}", f"[[ answer ]]\n{ANSWER}\n[[ end ]]"]
)
def test_answer_parsed_out_of_a_completion_is_confirmed(completion):
    root = build_content_span(1, QUESTION, {"answer": ANSWER, "steps": 2})
    assert read_pair(root, build_model_span(2, QUESTION, completion)) == (QUESTION, ANSWER)


def test_structured_input_and_output_stay_as_sent():
    request, result = '{"text": "Hola", "language": "fr"}', '{"answer": "Salut", "confidence": 1}'
    spans = [build_content_span(1, request, result), build_model_span(2, "Put Hola in fr", result)]
    assert read_pair(*spans) == (request, result)


def test_content_declared_for_the_trace_wins():
    declared = {"langfuse.trace.input": QUESTION, "langfuse.trace.output": ANSWER}
    spans = [build_content_span(1, "POST /chat", "200"), build_content_span(2, attributes=declared)]
    assert read_pair(*spans) == (QUESTION, ANSWER)


def test_streamed_graph_updates_give_way_to_the_model_call():
    updates = [{"agent": {"messages": [each]}} for each in (REQUEST, build_message("ai", ANSWER))]
    assert read_pair(build_content_span(1, QUESTION, updates), ANSWER_CALL) == (QUESTION, ANSWER)


def test_truncated_state_gives_way_to_the_model_call():
    turns = [
        {"content": text, "type": role} for role, text in (("human", "Hi"), ("ai", "Hello")) * 2
    ]
    state = json.dumps({"messages": turns})[:-15]
    assert read_pair(build_content_span(1, state, state), ANSWER_CALL) == (QUESTION, ANSWER)


def test_second_instrumentation_without_content_is_ignored():
    assert read_pair(ROOT, ANSWER_CALL, build_content_span(5, kind="LLM")) == (QUESTION, ANSWER)


def test_retry_after_a_failed_call_answers():
    assert read_pair(ROOT, build_model_span(2, QUESTION, None, status=2), ANSWER_CALL) == (
        QUESTION,
        ANSWER,
    )


def test_apology_of_a_failed_application_is_its_answer():
    root = build_content_span(1, QUESTION, "Sorry, try again.", status=2)
    assert read_pair(root, REQUEST_CALL) == (QUESTION, "Sorry, try again.")


@pytest.mark.parametrize(
    ("spans", "reason"),
    [
        ([ROOT, REQUEST_CALL, build_tool_span(3, "lookup", {}, "packed")], "only requested a tool"),
        (
            [
                ROOT,
                build_model_span(2, QUESTION, "billing"),
                build_model_span(3, QUESTION, None, status=2),
            ],
            "model call failed",
        ),
        (
            [build_content_span(1, status=2), build_model_span(2, QUESTION, "billing")],
            "'step' failed",
        ),
        (
            [build_content_span(1, QUESTION, "Let me check.", status=2), REQUEST_CALL],
            "'step' failed",
        ),
        ([ROOT, build_content_span(2, "text", [0.5], kind="EMBEDDING")], "only indexing"),
        (
            [build_content_span(1, "text", ["te", "xt"], name="SentenceSplitter.split_text")],
            "only indexing",
        ),
        ([build_content_span(1, QUESTION, [DOCUMENT], kind="RETRIEVER")], "only indexing"),
        ([build_tool_span(1, "lookup", {}, "packed")], "only indexing"),
        ([ROOT, build_content_span(2, kind="LLM")], "content capture"),
    ],
)
def test_trace_without_an_answer_gives_the_reason(spans, reason):
    content = read_trace_content(spans)
    assert content.output is None
    assert reason in content.no_answer_reason


def test_interrupts_recorded_as_an_agents_output_attribute_are_not_an_answer():
    parts = [{"type": "text", "content": "[{'name': 'approval', 'response': None}]"}]
    messages = [{"role": "assistant", "parts": parts, "finish_reason": "interrupt"}]
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.output.messages": json.dumps(messages),
    }
    agent = build_content_span(1, attributes=attributes)
    assert read_pair(agent, REQUEST_CALL) == (QUESTION, None)


@pytest.mark.parametrize(
    "output",
    ["null", "None", '""', " \n", "{}", '{"output": null}', '"<generator object run at 0x7f>"'],
)
def test_root_that_returns_a_placeholder_takes_the_answer_from_below(output):
    root = build_content_span(1, QUESTION, output)
    assert read_pair(root, ANSWER_CALL) == (QUESTION, ANSWER)
    root_content = read_root_content(root)
    assert root_content is None or root_content.output is None


def test_index_build_that_returns_null_has_no_answer():
    root = build_content_span(1, "manuals", "null")
    assert read_pair(root, build_content_span(2, DOCUMENT, kind="EMBEDDING")) == ("manuals", None)


@pytest.mark.parametrize("reply", ["null", "None", "{}"])
def test_model_may_reply_with_an_empty_value(reply):
    root = build_content_span(1, QUESTION, reply)
    assert read_pair(root, build_model_span(2, QUESTION, reply)) == (QUESTION, reply)


@pytest.mark.parametrize(
    "output", [{"__interrupt__": [{"value": "Refund?"}]}, [{"__interrupt__": []}]]
)
def test_graph_interrupt_is_no_answer(output):
    assert read_pair(build_content_span(1, QUESTION, output), REQUEST_CALL) == (QUESTION, None)


def test_inline_reasoning_is_removed_from_a_plain_output():
    root = build_content_span(1, QUESTION, f"<think>Look it up.</think>\n{ANSWER}")
    assert read_pair(root) == (QUESTION, ANSWER)


def test_text_that_starts_with_json_is_not_truncated():
    text = '{"role": "admin"} is the configuration.'
    assert read_pair(build_content_span(1, text, text)) == (text, text)


@pytest.mark.parametrize(
    "system",
    [
        "You are a librarian. Always give the title of the book.",
        "Provide help with mortgages and title insurance.",
        "Check that the product is safe to return before you answer.",
    ],
)
def test_system_prompt_may_mention_titles_and_safety(system):
    router = build_model_span(2, QUESTION, "orders", system="Classify the intent.")
    call = build_model_span(3, QUESTION, ANSWER, system=system)
    assert read_pair(ROOT, router, call) == (QUESTION, ANSWER)


def test_graph_state_may_keep_the_answer_beside_its_messages():
    state = {"messages": [build_message("user", QUESTION)], "answer": ANSWER}
    grader = build_model_span(2, QUESTION, "relevant")
    assert read_pair(build_content_span(1, QUESTION, state), grader) == (QUESTION, ANSWER)
    paused = build_content_span(1, QUESTION, {**state, "__interrupt__": []})
    assert read_pair(paused, REQUEST_CALL) == (QUESTION, None)
