import io
import json

import pytest
from django.core.management import call_command

from evalhub.accounts.models import Change
from tests.support.endpoint import Endpoint, Response
from tests.support.spans import build_span
from tests.support.waiting import wait_until
from webhooks.endpoints.models import Webhook

URL = "https://agent.example.com/run"
TOKEN = "tok-9f8e7d6c5b4a"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "X-Team": "support-emea"}


@pytest.fixture
def webhook(api):
    return api.post("webhooks", {"name": "agent", "url": URL, "headers": HEADERS}, status=201)


def test_a_new_webhook_has_the_defaults_and_masked_headers(api, webhook):
    expected = {
        "description": "",
        "timeoutSeconds": 60,
        "maxConcurrency": 10,
        "requestTemplate": "",
        "outputPath": "",
        "outputRegex": "",
        "protocol": "http",
        "agentName": "",
        "streamMode": "join",
        "headers": {"Authorization": "********", "X-Team": "********"},
        "headerNames": ["Authorization", "X-Team"],
        "signed": False,
    }
    assert {name: webhook[name] for name in expected} == expected
    assert api.get("webhooks") == {"data": [webhook]}
    api.post("webhooks", {"name": "agent", "url": URL}, status=409)


def test_get_then_put_changes_nothing(api, webhook):
    assert api.put(f"webhooks/{webhook['id']}", webhook) == webhook
    assert Webhook.objects.get().headers == HEADERS


@pytest.mark.parametrize(
    ("change", "stored"),
    [
        ({"description": " padded\n"}, HEADERS),
        ({"headers": None}, HEADERS),
        ({"url": f"{URL}/v2"}, HEADERS),
        ({"headers": {}}, {}),
        ({"headers": {"x-team": "********", "A": "b"}}, {"x-team": "support-emea", "A": "b"}),
        ({"url": "https://other.example.com", "headers": HEADERS}, HEADERS),
    ],
)
def test_an_update_keeps_what_it_does_not_name(api, webhook, change, stored):
    updated = api.put(f"webhooks/{webhook['id']}", change)

    assert Webhook.objects.get().headers == stored
    assert updated["description"] == change.get("description", "")
    assert updated["secretsRevision"] - webhook["secretsRevision"] == (stored != HEADERS)


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"url": "https://other.example.com"}, "headers", "enter the values again"),
        (
            {"url": "https://agent.example.com:8443", "headers": {"X-Team": "********"}},
            "headers",
            "again",
        ),
        (
            {"url": "http://agent.example.com/run", "headers": HEADERS},
            "url",
            "EVALHUB_OUTBOUND_ALLOW",
        ),
        (
            {"url": "https://billing.svc.cluster.local", "headers": {}},
            "url",
            "EVALHUB_OUTBOUND_ALLOW",
        ),
        ({"url": "https://me:pw@agent.example.com"}, "url", "header"),
        ({"url": "agent.example.com"}, "url", "http"),
        ({"headers": {"New": "********"}}, "headers", "no stored value"),
        ({"headers": {"Traceparent": "x"}}, "headers", "reserved"),
        ({"headers": {"A": "b\r\nC: d"}}, "headers", "line break"),
        ({"headers": {"A": 1}}, "headers.A", "string"),
        ({"signingSecret": "short"}, "signingSecret", "whsec_"),
        ({"timeoutSeconds": 601}, "timeoutSeconds", "600"),
        ({"timeoutSeconds": "60"}, "timeoutSeconds", "integer"),
        ({"timeout_seconds": 5}, "timeout_seconds", "timeoutSeconds"),
        ({"maxConcurrency": 0}, "maxConcurrency", "1"),
        ({"name": " "}, "name", "blank"),
        ({"name": "a\x00b"}, "name", "Null"),
        ({"name": ["a"]}, "name", "string"),
        ({"requestTemplate": '{"q": "{{input}}"}'}, "requestTemplate", "quotes"),
        ({"outputPath": "a[b"}, "outputPath", "path"),
        ({"outputRegex": "("}, "outputRegex", "regex"),
        ({"requestTemplate": "{{inptu.a}}"}, "requestTemplate", "Did you mean {{input}}?"),
        ({"url": f"{URL}/{{{{id}}}}"}, "url", "placeholder"),
        ({"headers": {"X-Id": "{{id}}"}}, "headers", "placeholder"),
        ({"protocol": "grpc"}, "protocol", "grpc"),
        ({"protocol": "adk"}, "agentName", "the app"),
        ({"protocol": "a2a", "outputPath": "answer"}, "outputPath", "Leave this empty"),
    ],
)
def test_a_bad_update_names_the_field_and_changes_nothing(api, webhook, change, field, cause):
    (error,) = api.put(f"webhooks/{webhook['id']}", change, status=400)["errors"]

    assert (error["field"], cause in error["message"]) == (field, True), error
    assert api.get(f"webhooks/{webhook['id']}") == webhook


def test_a_scorer_has_no_protocol_and_no_unknown_placeholder(api):
    scorer_id = api.webhook_rule(URL)["webhookId"]
    agent_id = api.post("webhooks", {"name": "a2a", "url": URL, "protocol": "a2a"})["id"]
    template = {"name": "new", "type": "webhook", "webhookId": scorer_id}

    responses = [
        api.put(f"webhooks/{scorer_id}", {"protocol": "a2a"}, status=400),
        api.post("eval-templates", template | {"webhookId": agent_id}, status=400),
        api.post("eval-templates", template | {"requestTemplate": "{{ouput}}"}, status=400),
    ]

    fields = [response["errors"][0]["field"] for response in responses]
    assert fields == ["protocol", "webhookId", "requestTemplate"]


def test_a_scorer_cannot_be_moved_to_plain_http(api):
    rule = api.webhook_rule(URL)

    api.put(f"webhooks/{rule['webhookId']}", {"url": "http://agent.example.com"}, status=400)


def test_a_webhook_or_template_in_use_is_not_deleted(api):
    rule = api.webhook_rule(URL)
    routes = [
        f"webhooks/{rule['webhookId']}",
        f"eval-templates/{rule['evaluatorId']}",
        f"evaluation-rules/{rule['id']}",
    ]

    assert api.delete(routes[0], status=409)["dependents"] == [
        {"id": rule["evaluatorId"], "name": "quality"}
    ]
    assert api.delete(routes[1], status=409)["dependents"] == [
        {"id": rule["id"], "name": "quality"}
    ]
    for route in reversed(routes):
        assert api.delete(route, status=204) is None
        api.get(route, status=404)


def test_dumps_and_history_hold_no_secret(api, webhook):
    api.put(
        f"webhooks/{webhook['id']}", {"headers": {"Authorization": f"{TOKEN}-2"}, "name": "new"}
    )
    dump = io.StringIO()
    call_command("dumpdata", stdout=dump)

    assert URL in dump.getvalue()
    assert TOKEN not in dump.getvalue()
    change = Change.objects.latest("id")
    assert change.fields == {"name": ["agent", "new"], "headers": ["********", "********"]}
    assert (change.action, change.interface) == ("updated", "api")


def test_no_file_of_a_working_server_holds_a_secret(start_server):
    server = start_server(database_url="")
    with Endpoint(lambda request: Response(403, str(request.headers))) as scorer:
        server.api.webhook_rule(scorer.url, webhook={"headers": HEADERS})
        server.api.send_spans([build_span()])
        wait_until(lambda: server.api.logs(status="failed"))

    file_bytes = b"".join(
        path.read_bytes() for path in server.directory.rglob("*") if path.is_file()
    )
    assert scorer.url.encode() in file_bytes
    for secret in (TOKEN, server.api.key, server.password):
        assert secret.encode() not in file_bytes


class TestSendTest:
    def test_it_shows_the_request_the_response_and_the_output(self, api, scorer):
        scorer.respond = lambda request: {"answer": "Yes", "echo": request.headers["Authorization"]}
        saved = api.post("webhooks", {"name": "a", "url": scorer.url, "headers": HEADERS})
        body = '{"q": {{input.question}}, "run": {{run.name}}, "x": {{metadata.absent}}}'

        result = api.post(
            "webhook-tests",
            {
                "webhookId": saved["id"],
                "requestTemplate": body,
                "outputPath": "answer",
                "input": {"question": "Slow?"},
            },
        )

        (request,) = scorer.requests
        assert result["requestBody"] == request.json == {"q": "Slow?", "run": "test", "x": None}
        assert (result["ok"], result["output"], result["statusCode"]) == (True, "Yes", 200)
        assert result["unknownPaths"] == ["metadata.absent"]
        assert result["requestHeaders"]["traceparent"] == request.headers["traceparent"]
        assert request.headers["traceparent"].startswith(f"00-{result['traceId']}-")
        assert request.headers["Authorization"] == HEADERS["Authorization"]
        assert TOKEN not in json.dumps(result)
        assert api.get(f"webhooks/{saved['id']}") == saved

    def test_a_failed_call_is_a_result(self, api, scorer):
        scorer.respond = lambda request: Response(500, "x" * 100_000)

        result = api.post("webhook-tests", {"url": scorer.url}, status=200)

        assert (result["ok"], result["responseBodyTruncated"]) == (False, True)
        assert "HTTP 500" in result["error"]

    def test_it_does_not_carry_stored_headers_to_another_host(self, api, webhook, scorer):
        api.post("webhook-tests", {"webhookId": webhook["id"], "url": scorer.url}, status=400)

        assert scorer.requests == []

    @pytest.mark.parametrize(("body", "status"), [({}, 400), ({"webhookId": "x"}, 404)])
    def test_it_needs_a_target(self, api, body, status):
        api.post("webhook-tests", body, status=status)
