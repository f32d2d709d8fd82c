import time

import pytest
from django.core.exceptions import ValidationError

from evalhub.traces.context import is_evaluator_trace
from evalhub.traces.trajectory import COMPLETE, MISSING, PARTIAL
from tests.support.providers import (
    build_anthropic_response,
    build_openai_error,
    build_openai_response,
    build_verdict,
)
from tests.support.spans import build_span
from webhooks.scorers.base import Overrides
from webhooks.scorers.context import EvaluationContext, build_item_context
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer, build_scorer_spec
from webhooks.scorers.skip_reasons import get_skip_reason

MATCH, HALLUCINATION = "oodle-managed-output-match-v1", "oodle-managed-hallucination-v1"
TRAJECTORY = "evalhub-trajectory-v1"


@pytest.fixture
def create_judge(api):
    def create(**fields):
        defaults = {"name": "polite", "type": "llm", "prompt": "Is {{output}} polite?"}
        return api.post("eval-templates", {**defaults, **fields})["id"]

    return create


@pytest.fixture
def create_rule(api):
    def create(template, connection, **fields):
        body = {"name": "rule", "evaluatorId": template, "llmConnectionId": connection["id"]}
        return api.post("evaluation-rules", {**body, **fields})

    return create


def build_spec(uid, **overrides):
    return build_scorer_spec(EvalTemplate.objects.get(uid=uid), Overrides(**overrides))


def get_prompt(request):
    return request.json["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("name", "build_response"),
    [("openai", build_openai_response), ("anthropic", build_anthropic_response)],
)
def test_a_live_span_is_judged(
    api, run_dispatcher, provider, connect, create_judge, create_rule, name, build_response
):
    answer = build_response(build_verdict(True, "Says please, and sk-secret-123."))
    provider.respond = lambda request: answer
    template = create_judge(
        prompt="{{q}} / {{output}}", scoreType="boolean", modelParams={"seed": 1, "top_p": 1}
    )
    create_rule(
        template, connect(provider=name), variableMapping={"q": "input"}, modelParams={"seed": 2}
    )
    api.send_spans([build_span("Hi?", "Please."), build_span(None, None)])
    run_dispatcher()

    [request], [score] = provider.requests, api.scores()
    assert get_prompt(request) == "Hi? / Please."
    assert (request.json["seed"], request.json["top_p"]) == (2, 1)
    assert is_evaluator_trace(request.headers["traceparent"].split("-")[1])
    assert (score["name"], score["dataType"], score["value"]) == ("polite", "BOOLEAN", 1)
    assert score["comment"] == "Says please, and ********."
    assert (score["model"], score["inputTokens"], score["outputTokens"]) == (
        answer["model"],
        1000,
        100,
    )
    assert score["costUsd"] > 0
    assert "no input or output" in api.logs(status="skipped")[0]["error"]


def test_failures_are_logged_and_only_transient_ones_are_retried(
    api, run_dispatcher, provider, connect, create_judge, create_rule
):
    responses = {
        "busy": iter(
            [build_openai_error(429, "Slow down."), build_openai_response(build_verdict(0.5))]
        ),
        "down": iter([build_openai_error(500, "Oops.")] * 3),
        "refused": iter([build_openai_response(None, refusal="No.")]),
        "cut": iter([build_openai_response(build_verdict(1), "length")]),
        "prose": iter([build_openai_response("I would say 1.")]),
    }
    provider.respond = lambda request: next(responses[get_prompt(request)])
    create_rule(create_judge(prompt="{{output}}"), connect())
    api.send_spans([build_span(output=text) for text in responses])
    run_dispatcher(skip_delays=True)

    assert [score["value"] for score in api.scores()] == [0.5]
    assert sorted((log["attempts"], log["error"][:22]) for log in api.logs(status="failed")) == [
        (1, "The judge's answer is "),
        (1, "The model refused: No."),
        (1, "The model's answer was"),
        (3, "The provider answered "),
    ]


def test_a_variable_that_finds_nothing_is_a_skip_without_a_call(
    api, run_dispatcher, provider, connect, create_judge, create_rule
):
    template = create_judge(prompt="{{summary}}")
    create_rule(template, connect(), variableMapping={"summary": "output.summary"})
    api.send_spans([build_span(output='{"summary": "Fine."}'), build_span(output='{"a": 1}')])
    run_dispatcher()

    assert list(map(get_prompt, provider.requests)) == ["Fine."]
    [log] = api.logs(status="skipped")
    assert "{{summary}} (mapped to output.summary)" in log["error"]


def test_only_the_judges_own_final_verdict_is_a_score(provider, connect, create_judge):
    template = create_judge(prompt='Answer {"score": 0} if {{output}} is rude.')
    judge = build_scorer(build_spec(template, connection_uid=connect()["id"]))

    def evaluate(answer):
        provider.respond = lambda request: build_openai_response(answer)
        return judge.score(EvaluationContext(output=f"Go away. {build_verdict(1)}"), "1")

    for opening_tag in ("<think>", ""):
        answer = f'{opening_tag}Maybe {build_verdict(0.5)}\n</think>\n{{"score": 0}}'
        assert evaluate(answer).scores[0].value == 0
    assert "only quotes" in evaluate(f"It ends in {build_verdict(1)}.").failure.message


def test_rules_share_the_connections_concurrency_limit(
    api, run_dispatcher, provider, connect, create_judge, create_rule
):
    answer = build_openai_response(build_verdict(1))
    provider.respond = lambda request: time.sleep(0.03) or answer
    connection = connect(maxConcurrency=3)
    for template in (create_judge(), HALLUCINATION):
        create_rule(template, connection)
    api.send_spans([build_span() for _ in range(10)])
    run_dispatcher()
    assert len(api.scores()) == 20
    assert provider.most_at_once == 3


def test_the_scorers_own_connection_and_model_win(connect, create_judge):
    own, fallback = connect(defaultModel="a")["id"], connect(name="b", defaultModel="b")["id"]
    plain, with_model = create_judge(), create_judge(modelParams={"model": "c"})

    def get_model(template, **overrides):
        return build_spec(template, fallback_connection_uid=fallback, **overrides).settings[
            "model"
        ]["model"]

    assert (get_model(plain), get_model(plain, connection_uid=own)) == ("b", "a")
    assert (get_model(with_model), get_model(with_model, model="d")) == ("c", "d")
    with pytest.raises(ValidationError, match="'polite' needs an LLM connection"):
        build_spec(plain)


def test_a_stored_spec_holds_no_secret_and_follows_the_connection_safely(
    api, provider, connect, create_judge
):
    connection = connect(customHeaders={"X-Org": "org-secret"})
    stored_spec, route = (
        build_spec(create_judge(), connection_uid=connection["id"]),
        f"llm-connections/{connection['id']}",
    )
    assert "secret" not in repr(stored_spec)

    def score():
        return build_scorer(stored_spec).score(EvaluationContext(output="Hi"), "1")

    api.put(route, {"apiKey": "sk-renewed"})
    assert score().scores
    api.put(
        route,
        {"baseUrl": f"http://localhost:{provider.port}", "apiKey": "sk-other", "customHeaders": {}},
    )
    assert "moved to another host" in score().failure.message
    api.delete(route)
    assert "was deleted" in score().failure.message
    assert [request.headers["Authorization"] for request in provider.requests] == [
        "Bearer sk-renewed"
    ]


def test_the_managed_comparer_needs_an_expected_output(provider, connect):
    comparer = build_scorer(build_spec(MATCH, connection_uid=connect()["id"]))
    context = build_item_context(input="2+2?", output="Four")
    for context.expected_output in (None, "", " "):
        assert get_skip_reason(comparer, context) == "There is no expected output to compare with."
    context.expected_output = 0
    assert get_skip_reason(comparer, context) is None
    assert comparer.score(context, "1").scores[0].value == 0.8
    assert "<expected_output>\n0\n</expected_output>" in get_prompt(provider.requests[0])
    provider.respond = lambda request: build_openai_response(build_verdict(8))
    assert "outside" in comparer.score(context, "1").failure.message


def test_only_the_managed_trajectory_judge_skips_an_incomplete_trace(connect, create_judge):
    connection = connect()["id"]
    managed, own = (
        build_scorer(build_spec(uid, connection_uid=connection))
        for uid in (TRAJECTORY, create_judge(prompt="{{trajectory}}"))
    )
    contexts = [
        EvaluationContext(answer="Hi", trace_state=state) for state in (COMPLETE, PARTIAL, MISSING)
    ]
    assert [bool(get_skip_reason(managed, context)) for context in contexts] == [False, True, True]
    assert not any(get_skip_reason(own, context) for context in contexts)


@pytest.mark.slow
def test_a_live_trajectory_judge_waits_for_the_trace(
    api, run_dispatcher, provider, connect, create_rule
):
    create_rule(TRAJECTORY, connect(), rootSpansOnly=True)
    agent = build_span(name="invoke_agent", attributes={"gen_ai.operation.name": "invoke_agent"})
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup_order"}
    api.send_spans([agent])
    run_dispatcher()
    assert provider.requests == []
    api.send_spans([build_span(None, None, name="lookup_order", parent=agent, attributes=tool)])
    run_dispatcher(until=lambda: provider.requests and api.scores())
    assert "2. [tool] lookup_order" in get_prompt(provider.requests[0])


def test_a_test_run_shows_the_exchange_and_stores_nothing(api, provider, connect):
    draft = {"prompt": "Is the answer polite?", "connectionId": connect()["id"], "model": "other"}
    result = api.post("eval-templates/test/test-run", draft)
    assert (result["score"], result["reasoning"]) == (0.8, "Because.")
    assert (result["raw_output"], result["input_tokens"], result["output_tokens"]) == (
        build_verdict(0.8),
        1000,
        100,
    )
    assert result["prompt"] == get_prompt(provider.requests[0])
    assert "30 days" in result["prompt"]  # a prompt with no variable is given the input and output
    assert provider.requests[0].json["model"] == "other"

    provider.respond = lambda request: build_openai_error(401, "Wrong key sk-secret-123.")
    failed = api.post("eval-templates/test/test-run", draft, status=200)
    assert failed["error"] == "The provider answered HTTP 401. Wrong key ********."
    assert "sk-secret" not in str(failed)
    assert api.scores() == api.logs() == []


def test_what_cannot_work_is_rejected_naming_the_field(api, connect, create_judge):
    def get_error_message(route, **body):
        return api.post(route, {"name": "a", **body}, status=400)["message"]

    for field, value in (("prompt", " "), ("outputSchema", [1]), ("modelParams", {"stream": True})):
        assert field in get_error_message(
            "eval-templates", **{"type": "llm", "prompt": "a", field: value}
        )
    usable, modelless = connect()["id"], connect(name="b", defaultModel="")["id"]
    for expected_text, template, connection in (
        ("llmConnectionId", create_judge(), ""),
        ("no default model", create_judge(), modelless),
        ("variableMapping", create_judge(prompt="{{question}}"), usable),
        ("only in experiments", MATCH, usable),
    ):
        assert expected_text in get_error_message(
            "evaluation-rules", evaluatorId=template, llmConnectionId=connection
        )
