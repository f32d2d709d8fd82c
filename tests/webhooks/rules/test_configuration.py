import uuid

import pytest

from tests.support.spans import build_bare_span, build_span
from tests.webhooks.rules.helpers import simulate_idle_time
from webhooks.endpoints.models import Webhook
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate


def test_a_rule_has_the_defaults_and_a_chosen_id(api, template):
    fields = {"id": str(uuid.uuid4()), "name": "r", "evaluatorId": template["id"]}

    rule = api.post("evaluation-rules", fields, status=201)

    expected = {
        **fields,
        "enabled": True,
        "samplingRate": 1,
        "maxInvocationsPerHour": 0,
        "generationSpansOnly": False,
        "targetType": "trace",
        "filters": None,
        "evaluatorType": "webhook",
    }
    assert {name: rule[name] for name in expected} == expected
    assert api.get("evaluation-rules", evaluatorType="webhook")["data"] == [rule]
    assert api.get("evaluation-rules", evaluatorType="code")["data"] == []
    assert api.patch(f"evaluation-rules/{rule['id']}", rule) == rule
    api.post("evaluation-rules", fields, status=409)
    api.get("evaluation-rules/r", status=404)


def test_the_zero_values_that_oodles_provider_sends_are_accepted(api, template):
    zeroes = {"enabled": False, "samplingRate": 0, "llmConnectionId": "", "dependsOnRuleIds": []}
    filters = [{"name": "service_name", "type": "neq", "value": "x"}]
    fields = {
        "name": "r",
        "evaluatorId": template["id"],
        "params": {},
        "datasetId": "",
        "filters": filters,
    }

    rule = api.post("evaluation-rules", {**fields, **zeroes})

    assert (rule["enabled"], rule["samplingRate"], rule["params"]) == (False, 0, None)
    assert rule["filters"] == [{"name": "service_name", "type": 1, "value": "x"}]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"samplingRate": 1.5}, "less than or equal to 1"),
        ({"sampleRate": 0.5}, "samplingRate"),
        ({"filter": []}, "filters"),
        ({"enabled": "yes"}, "boolean"),
        ({"filters": {"name": "x"}}, "list"),
        ({"dependsOnRuleIds": ["a"]}, "does not support"),
        ({"datasetId": "a"}, "does not support"),
        ({"params": {"a": 1}}, "code template"),
        ({"evaluatorId": "evalhub-exact-match-v1"}, "fixed"),
    ],
)
def test_a_bad_rule_edit_names_its_field(api, template, change, cause):
    rule = api.post("evaluation-rules", {"name": "r", "evaluatorId": template["id"]})

    (error,) = api.patch(f"evaluation-rules/{rule['id']}", change, status=400)["errors"]

    assert ([error["field"]], cause in error["message"]) == (list(change), True), error


class TestOneStepEvaluator:
    def test_it_scores_each_trace_once_with_strings_and_the_custom_config(
        self, api, run_dispatcher, scorer
    ):
        scorer.respond = lambda request: {"score": 0.85, "label": "pass", "reasoning": "Specific."}
        custom = {"rubric": {"text": "Quote {{input}} back", "nested": {"a": {}}}, "none": None}
        config = {"url": scorer.url, "headers": {"X-Key": "k3y!"}, "timeout_ms": 1500, **custom}
        created = api.post(
            "evaluators", {"name": "check", "type": "WEBHOOK", "config": config}, status=201
        )
        root = build_span('{"q": 1}', "Yes.")

        api.send_spans([root, build_span(parent=root), build_bare_span(parent=root)])
        simulate_idle_time(run_dispatcher)

        (request,) = scorer.requests
        assert request.json == {
            "traceId": root.trace_id.hex(),
            "input": '{"q": 1}',
            "output": "Yes.",
            "config": custom,
        }
        assert request.headers["X-Key"] == "k3y!"
        assert [(s["name"], s["value"], s["comment"]) for s in api.scores()] == [
            ("check", 0.85, "Specific.")
        ]
        assert api.get(f"webhooks/{created['webhookId']}")["timeoutSeconds"] == 2

    def test_it_takes_the_rules_limits(self, api, scorer):
        limits = {"samplingRate": 0.1, "maxInvocationsPerHour": 5, "filters": [], "enabled": False}

        rule = api.post(
            "evaluators", {"name": "c", "type": "WEBHOOK", "config": {"url": scorer.url}, **limits}
        )

        assert {name: rule[name] for name in limits} == limits

    def test_defaults(self, api, scorer):
        api.post("evaluators", {"name": "c", "type": "WEBHOOK", "config": {"url": scorer.url}})

        assert list(Webhook.objects.values_list("timeout_seconds", "max_concurrency")) == [(10, 10)]

    @pytest.mark.parametrize(
        ("config", "field"),
        [
            ({"url": "http://scorer.example.com"}, "config.url"),
            ({"url": "https://scorer.example.com", "timeout_ms": 0}, "config.timeout_ms"),
            ({"url": "https://scorer.example.com", "Headers": {"A": "b"}}, "config.Headers"),
            ({"url": "https://scorer.example.com", "header": {"A": "b"}}, "config.header"),
            ({}, "config.url"),
        ],
    )
    def test_an_error_creates_nothing(self, api, config, field):
        error_body = api.post(
            "evaluators", {"name": "c", "type": "WEBHOOK", "config": config}, status=400
        )

        assert error_body["errors"][0]["field"] == field
        assert not (
            Webhook.objects.all()
            or Rule.objects.all()
            or EvalTemplate.objects.filter(managed=False)
        )
