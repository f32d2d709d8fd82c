"""An unknown key or query parameter is a 400 that names it and the nearest known one."""

import re

import pytest
from urllib3 import encode_multipart_formdata

from experiments.schedules.models import DatasetSchedule
from tests.evalhub.api.test_access import CALLS, REQUIRED_PARAMETERS, ROUTES, SENDERS
from webhooks.rules.models import Rule

# OTLP requires a receiver to ignore unknown fields.
API_CALLS = [(method, route) for method, route in CALLS if ROUTES[route][method] != SENDERS]
FILTER = {"name": "kind", "type": "oneof", "multi_value": ["llm"]}


def build_path(route, ids):
    kind = route.partition("/*")[0]
    return route.replace("*", ids[kind]) if "*" in route else route


def list_unknown_fields(response):
    errors = response.json()["errors"] if response.status_code == 400 else []
    return [error["field"] for error in errors if error["code"] == "unknown"]


def test_every_route_rejects_an_unknown_query_parameter(api, ids):
    for method, route in API_CALLS:
        for value in ("1", ""):
            response = api.request(method, build_path(route, ids), colour=value)
            assert list_unknown_fields(response) == ["colour"], (method, route)


def test_every_route_rejects_an_unknown_body_key(api, ids):
    for method, route in API_CALLS:
        query = dict.fromkeys(REQUIRED_PARAMETERS.get((method, route), ()), "1")
        for value in ("red", "", None):
            body, headers = {"colour": value}, None
            if method == "POST" and re.search("/import(s|-jobs)$", route):
                body, content_type = encode_multipart_formdata({"colour": value or ""})
                headers = {"Content-Type": content_type}
            response = api.request(method, build_path(route, ids), body, headers=headers, **query)
            assert list_unknown_fields(response) == ["colour"], (method, route)


@pytest.mark.parametrize(
    ("route", "body", "field", "nearest"),
    [
        ("evaluation-rules", {"samplingRatio": 0.01}, "samplingRatio", "samplingRate"),
        ("evaluation-rules", {"sampling_rate": 0.01}, "sampling_rate", "samplingRate"),
        ("evaluation-rules", {"filters": [FILTER, {"vaule": 1}]}, "filters[1].vaule", "value"),
        ("evaluators", {"filters": [{"values": []}]}, "filters[0].values", "value"),
        ("v2/backfills", {"filters": [{"multiValue": []}]}, "filters[0].multiValue", "multi_value"),
        (
            "evaluation-rules",
            {"variableMapping": [{"selector": "$.a"}]},
            "variableMapping[0].selector",
            "jsonSelector",
        ),
        ("jobs", {"config": {"url": "https://a.example"}}, "config.url", "webhookUrl"),
        (
            "jobs",
            {"config": {"evaluatorRules": [{"parameters": {}}]}},
            "config.evaluatorRules[0].parameters",
            "params",
        ),
        ("eval-templates/test/test-run", {"spanData": {"tag": {}}}, "spanData.tag", "tags"),
        (
            "eval-templates/test/test-run",
            {"experiment": {"expectedOutput": 1}},
            "experiment.expectedOutput",
            "expected_output",
        ),
    ],
)
def test_the_error_names_the_key_and_the_nearest_known_one(api, route, body, field, nearest):
    message = api.post(route, body, status=400)["message"]

    assert f"{field}: Unknown key. The nearest known one is {nearest}." in message


def test_a_parameter_unlike_any_known_one_gets_the_whole_list(api):
    message = api.get("v2/scores", userId="ann", status=400)["message"]

    assert message.startswith("userId: Unknown query parameter.")
    assert "evaluatorName, traceId" in message


def test_a_parameter_with_two_values_is_rejected(api):
    message = api.get("v2/scores", name=["tone", "length"], status=400)["message"]

    assert message == "name: Send this query parameter once."


def test_a_complete_list_has_pages_on_request(api):
    for name in "abc":
        api.post("webhooks", {"name": name, "url": "https://agent.example.com"})

    assert api.get("webhooks").keys() == {"data"}
    page = api.get("webhooks", limit=2, page=2, projectId="default")
    assert ([each["name"] for each in page["data"]], page["meta"]["totalPages"]) == (["c"], 2)


def test_every_resource_accepts_what_its_get_returned(api, ids):
    for method, route in API_CALLS:
        if method in ("PUT", "PATCH") and route != "jobs/*":
            path = build_path(route, ids)
            stored = api.get(path)
            response = api.request(method, path, stored)
            assert response.status_code == 200, (route, response.content)
            assert response.json() | {"updatedAt": None} == stored | {"updatedAt": None}
    job = api.post("jobs", api.get(f"jobs/{ids['jobs']}") | {"datasetRunId": None})
    assert api.put(f"jobs/{job['id']}", job | {"status": "cancelled"})["status"] == "cancelled"
    assert api.post("eval-templates/validate", api.get(build_path("eval-templates/*", ids)))[
        "valid"
    ]


def test_fields_of_oodles_clients_are_accepted(api, ids):
    rule = {"scoreInputRuleIds": [], "dependsOnRuleIds": [], "datasetId": "", "filters": [FILTER]}
    api.patch(build_path("evaluation-rules/*", ids), rule)
    api.post(build_path("eval-templates/*/test-run", ids), {"startTimeUs": 1, "endTimeUs": 2})
    config = {
        "datasetId": ids["dataset"],
        "webhookId": ids["webhooks"],
        "promptLabel": "production",
    }
    api.post("jobs", {"type": "llm-experiment", "config": config})
    judge = {"name": "judge", "type": "llm", "prompt": "{{output}}", "model": "small"}
    assert api.post("eval-templates", judge)["modelParams"] == {"model": "small"}


def test_stored_unknown_keys_can_be_sent_back_but_not_added(api, ids):
    schedule_path, rule_path = (
        build_path(route, ids) for route in ("datasets/*/schedule", "evaluation-rules/*")
    )
    config = {"webhookId": ids["webhooks"], "owner": "qa"}
    DatasetSchedule.objects.update(experiment_config=config)
    Rule.objects.update(filters=[{**FILTER, "type": 4, "note": "models only"}])

    schedule = api.put(schedule_path, api.get(schedule_path) | {"enabled": True})
    api.patch(rule_path, api.get(rule_path) | {"enabled": False})
    edited = schedule | {"experimentConfig": config | {"repetitions": 2}}
    assert list_unknown_fields(api.request("PUT", schedule_path, edited)) == [
        "experimentConfig.owner"
    ]


def test_a_row_and_a_webhook_can_be_posted_as_they_were_read(factory):
    api, agent = factory.api, factory.create_agent()
    [item] = factory.list_items(factory.create_dataset(1))
    fields = {"datasetItemId": item["id"], "traceId": "ab" * 16, "output": "a0"}
    row = api.post("dataset-run-items", fields)

    assert api.post("dataset-run-items", row | {"runName": "copy"})["output"] == "a0"
    result = api.post("webhook-tests", api.get(f"webhooks/{agent.id}") | {"input": {"n": 7}})
    assert result["output"] == "a7"
