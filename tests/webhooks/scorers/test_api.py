import pytest

from tests.support.endpoint import Response
from tests.support.spans import build_span


def test_a_webhook_template_reads_back_in_both_forms(api, template, webhook_id):
    assert (template["webhookId"], template["modelParams"]) == (
        webhook_id,
        {"webhookId": webhook_id},
    )
    assert (template["version"], template["higherIsBetter"], template["params"]) == (1, True, None)
    page = api.get("eval-templates", limit=1)
    assert (page["data"], page["codeEvalEnabled"]) == ([template], True)


@pytest.mark.parametrize("form", ["plain", "nested"])
def test_either_form_can_be_edited_and_sent_back(api, template, form):
    route = f"eval-templates/{template['id']}"
    for version, body in enumerate(["{{input}}", "{{output}}"], start=2):
        (template if form == "plain" else template["modelParams"])["requestTemplate"] = body

        template = api.patch(route, template)

        assert template["requestTemplate"] == template["modelParams"]["requestTemplate"] == body
        assert template["version"] == version


def test_naming_only_the_webhook_keeps_the_body(api, template, webhook_id):
    route = f"eval-templates/{template['id']}"
    api.patch(route, {"requestTemplate": "{{output}}"})

    assert (
        api.patch(route, {"modelParams": {"webhookId": webhook_id}})["requestTemplate"]
        == "{{output}}"
    )


def test_patch_keeps_empty_fields_and_put_clears_them(api, template):
    route = f"eval-templates/{template['id']}"
    api.patch(route, {"scoreType": "boolean"})

    assert (
        api.patch(route, {"name": "", "scoreType": "", "modelParams": None})["scoreType"]
        == "boolean"
    )
    assert api.put(route, {"scoreType": ""})["scoreType"] == ""


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"type": "code"}, "type"),
        ({"webhookId": "nope"}, "webhookId"),
        ({"requestTemplate": "{"}, "requestTemplate"),
        ({"modelParams": {"temperature": 0}}, "modelParams"),
        ({"prompt": "Grade it"}, "prompt"),
        ({"scoreType": "stars"}, "scoreType"),
        ({"libraryPins": {"util": 1}}, "libraryPins"),
    ],
)
def test_a_bad_template_edit_names_its_field(api, template, change, field):
    error_body = api.patch(f"eval-templates/{template['id']}", change, status=400)

    assert error_body["errors"][0]["field"] == field


def test_a_scorer_on_plain_http_is_rejected(api):
    plain = api.post("webhooks", {"name": "plain", "url": "http://scorer.example.com"})
    fields = {"name": "t", "type": "webhook", "webhookId": plain["id"]}

    assert api.post("eval-templates", fields, status=400)["errors"][0]["field"] == "webhookId"
    verdict = api.post("eval-templates/validate", fields)
    assert (verdict["valid"], verdict["problems"][0]["field"]) == (False, "webhookId")


def test_managed_templates_cannot_be_changed(api):
    route = "eval-templates/evalhub-exact-match-v1"

    assert api.get(route)["managed"] is True
    api.patch(route, {"name": "mine"}, status=400)
    api.delete(route, status=400)


def test_a_test_run_scores_a_sample_or_a_stored_span_and_stores_nothing(api, template, scorer):
    scorer.respond = lambda request: {"score": 0.4, "reason": "curt"}
    route, stored = f"eval-templates/{template['id']}/test-run", build_span("stored")
    api.send_spans([stored])

    sample = api.post(route, {})
    real = api.post(route, {"traceId": stored.trace_id.hex(), "spanId": stored.span_id.hex()})

    assert (sample["ok"], sample["score"], sample["reasoning"]) == (True, 0.4, "curt")
    assert sample["requestBody"] == scorer.requests[0].json
    assert (real["requestBody"]["input"], real["statusCode"]) == ("stored", 200)
    assert api.scores() == api.logs() == []
    api.post(route, {"traceId": "0" * 32, "spanId": "1" * 16}, status=404)


def test_a_draft_can_be_tested_and_its_failure_is_a_result(api, webhook_id, scorer):
    scorer.respond = lambda request: Response(200, "7")
    draft = {
        "webhookId": webhook_id,
        "requestTemplate": "{{metadata.a}}",
        "spanData": {"tags": {"a": 1}},
    }

    result = api.post("eval-templates/test/test-run", draft, status=200)

    assert (result["ok"], result["requestBody"], result["responseBody"]) == (False, 1, "7")
    assert "above 1" in result["error"]


@pytest.mark.parametrize(
    ("before", "after"), [({"a": 1}, {"a": True}), ({"a": 1, "b": 2}, {"b": 2, "a": 1})]
)
def test_an_edit_that_python_takes_for_equal_is_stored(api, before, after):
    judge = {"name": "t", "type": "llm", "prompt": "{{output}}", "modelParams": before}
    route = f"eval-templates/{api.post('eval-templates', judge)['id']}"

    api.patch(route, {"modelParams": after})
    api.patch(route, {"modelParams": after})

    stored = api.get(route)
    assert (repr(stored["modelParams"]), stored["version"]) == (repr(after), 2)


@pytest.mark.parametrize(("score_type", "valid"), [("categorical", True), ("boolean", False)])
def test_validation_agrees_with_saving_on_a_judges_verdict(api, score_type, valid):
    verdict = {"scoreType": score_type, "outputSchema": {"categories": ["polite", "rude"]}}
    judge = {"name": "t", "type": "llm", "prompt": "{{output}}", **verdict}

    assert api.post("eval-templates/validate", judge)["valid"] is valid
    api.post("eval-templates", judge, status=201 if valid else 400)


def test_a_template_that_was_read_back_is_valid(api, template):
    for form in (template, {"type": "webhook", "modelParams": template["modelParams"]}):
        assert api.post("eval-templates/validate", form)["problems"] == []
