import json

from evalhub.accounts.instances import create_instance
from tests.support.spans import build_bare_span, build_span
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook
from webhooks.scorers.models import EvalTemplate

TEMPLATES = "/admin/webhooks/evaltemplate/"


def test_only_the_chosen_types_fields_are_saved(owner):
    data = {"name": "judge", "type": "llm", "prompt": "Grade\r\n{{output}}\r\n"}
    owner.post(f"{TEMPLATES}add/", data | {"source_code": "left over", "params": "{"})
    saved = EvalTemplate.objects.get(managed=False)
    assert (saved.prompt, saved.source_code) == ("Grade\n{{output}}\n", "")


def test_another_instances_webhook_cannot_be_picked(owner, endpoint):
    foreign_webhook = Webhook.objects.create(
        instance=create_instance("other"), name="x", url=endpoint.url
    )
    data = {"name": "quality", "type": "webhook", "webhook": foreign_webhook.pk}
    for path in ("add/", "0/test/"):
        assert "Select a valid choice" in owner.post(TEMPLATES + path, data).text
    assert endpoint.requests == []


def test_a_recent_span_can_be_previewed_and_tested(owner, api, endpoint):
    api.webhook_rule(endpoint.url, enabled=False)
    api.send_spans([build_span("Where is it?", "On its way.")])
    template = EvalTemplate.objects.get(managed=False)
    test_form = owner.get(f"{TEMPLATES}{template.pk}/change/").context["test_form"]
    data = {
        "webhook": template.webhook_id,
        "request_template": '{"a": {{output}}, "b": {{output.nothing}}}',
        "test-span": test_form.fields["span"].widget.choices[1][0],
    }

    preview = owner.post(f"{TEMPLATES}preview/", data).context["preview"]
    result = owner.post(f"{TEMPLATES}{template.pk}/test/", data).text

    assert preview["body"] == endpoint.requests[0].json == {"a": "On its way.", "b": None}
    assert preview["unknown"] == ["output.nothing"]
    assert "0.75" in result
    assert "Mostly right" in result


def test_a_root_without_content_previews_its_whole_trace(owner, api):
    root = build_bare_span()
    api.send_spans(
        [root, build_span("Where is it?", "On its way.", parent=root), build_bare_span()]
    )
    choices = owner.get(f"{TEMPLATES}add/").context["test_form"].fields["span"].widget.choices
    [value] = [value for value, label in choices if label.endswith("the whole trace")]

    data = {"request_template": "[{{input_text}}, {{output_text}}]", "test-span": value}
    preview = owner.post(f"{TEMPLATES}preview/", data).context["preview"]

    assert preview["body"] == ["Where is it?", "On its way."]
    assert {"system_prompt", "tool_calls", "documents"} < set(json.loads(preview["placeholders"]))


def test_a_managed_judge_can_be_tested_and_copied_but_not_changed(owner, api, endpoint):
    verdict = json.dumps({"reasoning": "Supported", "score": 0.25})
    endpoint.respond = lambda request: {"choices": [{"message": {"content": verdict}}]}
    provider = {"provider": "openai", "baseUrl": endpoint.url, "defaultModel": "small"}
    api.post("llm-connections", {"name": "gateway", **provider})
    judge = EvalTemplate.objects.get(uid="oodle-managed-hallucination-v1")

    chosen = {"test-connection": LlmConnection.objects.get().pk}
    result = owner.post(f"{TEMPLATES}{judge.pk}/test/", chosen).text

    assert "Supported" in result
    assert owner.get(f"{TEMPLATES}add/?copy={judge.pk}").context["form"]["prompt"].value() == (
        judge.prompt
    )
    for path in ("change/", "delete/"):
        assert owner.post(f"{TEMPLATES}{judge.pk}/{path}", {"name": "mine"}).status_code == 403


def test_a_built_in_check_is_tested_with_an_expected_output(owner):
    check = EvalTemplate.objects.get(name="contains")
    response = owner.post(f"{TEMPLATES}{check.pk}/test/", {"test-expected_output": "30 days"})
    assert [score["value"] for score in response.context["result"]["scores"]] == [1]
