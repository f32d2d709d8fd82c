"""What each scorer type is given, and when it is skipped, live and in experiments."""

import json

import pytest
from django.db.models import F

from experiments.runs.models import RunItem
from tests.support.endpoint import Endpoint
from tests.support.spans import build_bare_span, build_span
from tests.webhooks.rules.helpers import simulate_idle_time

HALLUCINATION = "oodle-managed-hallucination-v1"
QUESTION, ANSWER = "Where is order 7?", "It arrives on Monday."
SYSTEM_PROMPT, DOCUMENT = "You are a shop assistant.", "Delivery takes two days."
HISTORY = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Welcome back."}]
MESSAGES = [
    {"role": "system", "content": SYSTEM_PROMPT},
    *HISTORY,
    {"role": "user", "content": QUESTION},
]
FUNCTION = {"name": "lookup", "arguments": '{"order": 7}'}
TOOL_REQUEST = {
    "role": "assistant",
    "tool_calls": [{"id": "1", "type": "function", "function": FUNCTION}],
}
TOOL_RESULT = {"role": "tool", "tool_call_id": "1", "content": "Shipped on Friday"}
FINAL_MESSAGE = {
    "role": "assistant",
    "parts": [
        {"type": "reasoning", "content": "Let me think."},
        {"type": "text", "content": ANSWER},
    ],
}
EXPECTED_PARTS = {
    "input_text": QUESTION,
    "output_text": ANSWER,
    "system_prompt": SYSTEM_PROMPT,
    "history": HISTORY,
    "tool_calls": [
        {"name": "lookup", "arguments": {"order": 7}, "result": "Shipped on Friday", "error": None}
    ],
    "documents": [DOCUMENT],
}


def build_chat_span(input, output, **fields):
    return build_span(json.dumps(input), json.dumps([output]), **fields)


def build_agent_trace(**root_fields):
    """An HTTP root, a retrieval, a tool request, the tool call and the final answer."""
    root = build_bare_span(**root_fields)
    retrieval = {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.content": DOCUMENT,
    }
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "lookup",
        "gen_ai.tool.call.arguments": FUNCTION["arguments"],
        "gen_ai.tool.call.result": TOOL_RESULT["content"],
    }
    children = [
        build_bare_span("retrieve", parent=root, attributes=retrieval),
        build_chat_span(MESSAGES, TOOL_REQUEST, parent=root),
        build_bare_span("lookup", parent=root, attributes=tool),
        build_chat_span([*MESSAGES, TOOL_REQUEST, TOOL_RESULT], FINAL_MESSAGE, parent=root),
    ]
    for index, span in enumerate(children):
        span.start_time_unix_nano = root.start_time_unix_nano + 10 * index
        span.end_time_unix_nano = span.start_time_unix_nano + 5
    return [root, *children]


def build_body(*parts):
    return "{" + ", ".join(f'"{part}": {{{{{part}}}}}' for part in parts) + " }"


def list_prompts(provider):
    return [request.json["messages"][-1]["content"] for request in provider.requests]


def assert_has_all_evidence(prompt):
    for text in (SYSTEM_PROMPT, "Welcome back.", "Shipped on Friday", DOCUMENT):
        assert text in prompt
    assert f"<input>\n{QUESTION}\n</input>" in prompt
    assert prompt.endswith(f"<output>\n{ANSWER}\n</output>")


@pytest.fixture
def create_rule(api, webhook_id, connect):
    """Creates a rule for a managed template's id, a webhook `body`, or a judge's `prompt`."""

    def create(template_id=None, *, body=None, prompt=None, **fields):
        if body is None:
            fields["llmConnectionId"] = connect()["id"]
            template = {"type": "llm", "prompt": prompt}
        else:
            template = {"type": "webhook", "webhookId": webhook_id, "requestTemplate": body}
        template_id = template_id or api.post("eval-templates", {"name": "a", **template})["id"]
        return api.post("evaluation-rules", {"name": "a", "evaluatorId": template_id, **fields})

    return create


@pytest.fixture
def score_spans(api, run_dispatcher):
    """Sends spans and scores them. Returns the skip reasons."""

    def score(spans):
        api.send_spans(spans)
        simulate_idle_time(run_dispatcher)
        return [log["error"] for log in api.logs(status="skipped")]

    return score


def test_a_webhook_gets_the_plain_parts_beside_the_recorded_ones(create_rule, score_spans, scorer):
    create_rule(body=build_body(*EXPECTED_PARTS, "output"), rootSpansOnly=True)
    score_spans(build_agent_trace())
    assert [each.json for each in scorer.requests] == [
        {**EXPECTED_PARTS, "output": [FINAL_MESSAGE]}
    ]


def test_a_test_run_gives_code_the_same_parts(api):
    spans = build_agent_trace()
    api.send_spans(spans)
    parts = ", ".join(f"{part}=ctx.observation.{part}" for part in EXPECTED_PARTS)
    source = f"def evaluate(ctx): return EvaluationResult([Score('a', 1, metadata=dict({parts}))])"

    result = api.post(
        "eval-templates/test/test-run", {"sourceCode": source, "traceId": spans[0].trace_id.hex()}
    )

    assert result["scores"][0]["metadata"] == EXPECTED_PARTS


def test_the_hallucination_judge_sees_all_evidence_of_a_trace(create_rule, score_spans, provider):
    create_rule(HALLUCINATION, rootSpansOnly=True)
    score_spans(build_agent_trace())
    [prompt] = list_prompts(provider)
    assert_has_all_evidence(prompt)
    assert "Let me think." not in prompt


def test_a_judge_skips_a_span_that_only_requests_a_tool(create_rule, score_spans, provider):
    create_rule(HALLUCINATION)
    [reason] = score_spans(build_agent_trace())
    [prompt] = list_prompts(provider)
    assert "tool" in reason
    assert "Shipped on Friday" in prompt and prompt.endswith(f"{ANSWER}\n</output>")


def test_the_default_webhook_body_is_sent_for_each_span_with_content(
    create_rule, score_spans, scorer
):
    create_rule(body="")
    root, _, *other_spans = build_agent_trace()
    [reason] = score_spans([root, *other_spans])
    assert reason.startswith("The span has no input or output or tool.")
    assert sorted(each.json["span_name"] for each in scorer.requests) == ["chat", "chat", "lookup"]


@pytest.mark.parametrize(
    ("body", "is_skipped"),
    [
        ("", True),
        ("{{output_text}}", True),
        ("[{{output}}, {{trajectory}}]", True),
        ("{{input_text}}", False),
        ("{{tool_calls}}", False),
    ],
)
def test_a_trace_with_no_answer_is_skipped_unless_no_output_is_read(
    create_rule, score_spans, scorer, body, is_skipped
):
    create_rule(body=body, rootSpansOnly=True)
    reasons = score_spans([build_chat_span(MESSAGES, TOOL_REQUEST)])
    assert (["tool" in each for each in reasons], len(scorer.requests)) == (
        ([True], 0) if is_skipped else ([], 1)
    )


def test_no_tool_calls_is_scored_only_if_content_was_captured(create_rule, score_spans, scorer):
    create_rule(body="{{tool_calls}}")
    [reason] = score_spans([build_span(), build_span(None, None)])
    assert "Content capture is opt-in" in reason
    assert [each.json for each in scorer.requests] == [[]]


def test_a_judge_that_reads_the_tool_scores_a_tool_span(create_rule, score_spans, provider):
    create_rule(prompt="{{tool.name}}: {{output}}", generationSpansOnly=False)
    score_spans(build_agent_trace())
    assert "lookup: Shipped on Friday" in list_prompts(provider)


def test_a_users_prompt_keeps_reading_the_recorded_messages(create_rule, score_spans, provider):
    prompt = "{{input[0].content}}|{{output}}|{{rules}}"
    create_rule(prompt=prompt, variableMapping={"rules": "system_prompt"})
    score_spans([build_chat_span(MESSAGES, FINAL_MESSAGE)])
    assert list_prompts(provider) == [
        f"{SYSTEM_PROMPT}|{json.dumps([FINAL_MESSAGE])}|{SYSTEM_PROMPT}"
    ]


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ({"input": "input", "output": "output"}, ANSWER),
        ({"output": "output[0].parts[0].content"}, "Let me think."),
    ],
)
def test_a_mapping_of_output_applies_to_a_managed_judge(
    create_rule, score_spans, provider, mapping, expected
):
    create_rule(HALLUCINATION, variableMapping=mapping)
    score_spans([build_chat_span(MESSAGES, FINAL_MESSAGE)])
    assert list_prompts(provider)[0].endswith(f"<output>\n{expected}\n</output>")


class TestHallucinationJudgeInExperiments:
    @pytest.fixture
    def run_experiment(self, api, connect, run_dispatcher):
        def run(input, on_request=lambda request: None):
            dataset = api.post("datasets", {"name": "orders"})
            api.post("dataset-items", {"datasetName": "orders", "input": input})
            with Endpoint(lambda request: {"answer": ANSWER}) as agent:
                webhook = api.post(
                    "webhooks", {"name": "agent", "url": agent.url, "outputPath": "answer"}
                )
                config = {
                    "datasetId": dataset["id"],
                    "webhookId": webhook["id"],
                    "evaluatorIds": [HALLUCINATION],
                    "evalConnectionId": connect()["id"],
                }
                api.post("jobs", {"type": "llm-experiment", "config": config})
                run_dispatcher()
                on_request(agent.requests[0])
            RunItem.objects.update(answered_at=F("answered_at") - 60)
            simulate_idle_time(run_dispatcher)

        return run

    def test_it_sees_the_agents_trace(self, api, run_experiment, provider):
        def send_trace(request):
            _, trace_id, span_id, _ = request.headers["traceparent"].split("-")
            api.send_spans(
                build_agent_trace(
                    trace_id=bytes.fromhex(trace_id), parent_span_id=bytes.fromhex(span_id)
                )
            )

        run_experiment(QUESTION, send_trace)
        [prompt] = list_prompts(provider)
        assert_has_all_evidence(prompt)

    @pytest.mark.parametrize(
        "input",
        [
            {"question": QUESTION, "context": DOCUMENT},
            {"messages": [{"role": "user", "content": QUESTION}], "context": DOCUMENT},
            [{"role": "system", "content": DOCUMENT}, {"role": "user", "content": QUESTION}],
        ],
    )
    def test_without_a_trace_it_sees_the_evidence_in_the_item(
        self, run_experiment, provider, input
    ):
        run_experiment(input)
        [prompt] = list_prompts(provider)
        assert QUESTION in prompt and DOCUMENT in prompt
