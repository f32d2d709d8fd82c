from base64 import b64encode

import pytest

from evalhub.accounts.models import Change
from tests.support.endpoint import Endpoint
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook

WEBHOOKS = "/admin/webhooks/webhook/"
SIGNING_SECRET = "whsec_" + b64encode(b"s" * 32).decode()
STORED = {"authorization": "Bearer stored-token", "X-Team": "stored-team"}


def build_form(url, **fields):
    defaults = {"timeout_seconds": 60, "max_concurrency": 10, "stream_mode": "join"}
    return {"name": "agent", "url": url, "authentication": "none", **defaults, **fields}


@pytest.fixture
def webhook(api, endpoint):
    fields = {"headers": STORED, "signingSecret": SIGNING_SECRET}
    api.post("webhooks", {"name": "agent", "url": endpoint.url, **fields})
    return Webhook.objects.get()


def build_unchanged_form(webhook, **fields):
    stored_fields = {"authentication": "bearer", "headers_name": ["X-Team"], "headers_value": [""]}
    return build_form(webhook.url) | stored_fields | fields


@pytest.mark.parametrize(
    ("data", "header"),
    [
        ({"authentication": "bearer", "token": "abc"}, "Bearer abc"),
        ({"authentication": "bearer", "token": "Bearer abc"}, "Bearer abc"),
        ({"authentication": "basic", "user": "ann", "password": "p:w"}, "Basic YW5uOnA6dw=="),
        ({"authentication": "none", "token": "left in a hidden field"}, None),
    ],
)
def test_authentication_becomes_the_authorization_header(owner, endpoint, data, header):
    owner.post(f"{WEBHOOKS}add/", build_form(endpoint.url, **data))
    assert Webhook.objects.get().headers.get("Authorization") == header


def test_saving_an_untouched_form_changes_nothing(owner, webhook):
    assert (
        owner.post(f"{WEBHOOKS}{webhook.pk}/change/", build_unchanged_form(webhook)).status_code
        == 302
    )
    assert Webhook.objects.get().headers == STORED
    assert Webhook.objects.get().signing_secret == SIGNING_SECRET
    assert Change.objects.filter(action="updated").count() == 0


def test_a_secret_can_be_replaced_or_removed_alone(owner, webhook):
    data = build_unchanged_form(webhook, headers_value=["new-team"], signing_secret_remove="on")
    owner.post(f"{WEBHOOKS}{webhook.pk}/change/", data)
    saved = Webhook.objects.get()
    assert (saved.headers, saved.signing_secret) == (STORED | {"X-Team": "new-team"}, "")


def test_another_scheme_is_an_ordinary_header_row(owner, api, endpoint):
    api.post("webhooks", {"name": "a", "url": endpoint.url, "headers": {"Authorization": "Key k"}})
    rendered_form = owner.get(f"{WEBHOOKS}{Webhook.objects.get().pk}/change/").context["form"]
    assert rendered_form["authentication"].value() == "none"
    assert 'value="Authorization"' in str(rendered_form["headers"])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({"url": "https://elsewhere.example/"}, "enter the values again"),
        ({"authentication": "basic"}, "Enter a value"),
        ({"authentication": "basic", "password": "typed-secret"}, "Enter a user name"),
        ({"headers_name": ["X-New"]}, "no stored value"),
        ({"headers_name": ["Host"], "headers_value": ["typed-secret"]}, "reserved"),
        ({"headers_name": ["Authorization"], "headers_value": ["typed-secret"]}, "Remove one"),
        ({"headers_name": ["X-Key: typed-secret"]}, "no space or colon"),
        ({"signing_secret": "typed-secret"}, "whsec_ followed by"),
        ({"token": "typed-secret", "request_template": '{"a": "{{input}}"}'}, "inside quotes"),
        ({"token": "typed-secret", "timeout_seconds": "soon"}, "whole number"),
    ],
)
def test_a_rejected_form_says_why_and_shows_no_secret(owner, webhook, data, reason):
    page = owner.post(f"{WEBHOOKS}{webhook.pk}/change/", build_unchanged_form(webhook, **data)).text
    assert reason in page
    for secret in ("typed-secret", "stored-token", "stored-team", SIGNING_SECRET):
        assert secret not in page
    assert Webhook.objects.get().headers == STORED


def test_a_test_uses_the_submitted_form_saves_nothing_and_masks_echoes(owner, webhook, endpoint):
    endpoint.respond = lambda request: {"said": request.headers["Authorization"]}
    data = build_unchanged_form(
        webhook, request_template='{"q": {{input.q}}}', sample='{"q": "Hi"}', name=""
    )

    page = owner.post(f"{WEBHOOKS}{webhook.pk}/test/", data).text

    (request,) = endpoint.requests
    assert (request.json, request.headers["Authorization"]) == ({"q": "Hi"}, "Bearer stored-token")
    assert "HTTP 200" in page
    assert "stored-token" not in page
    assert Webhook.objects.get().request_template == ""


def test_a_test_cannot_send_stored_secrets_to_another_port(owner, webhook):
    with Endpoint() as other:
        page = owner.post(
            f"{WEBHOOKS}{webhook.pk}/test/", build_unchanged_form(webhook, url=other.url)
        ).text
    assert "enter the values again" in page
    assert other.requests == []


def test_the_trace_check_stops_after_its_deadline(owner):
    check = f"{WEBHOOKS}trace-check/{'a' * 32}/?until="
    assert "hx-get" in owner.get(f"{check}99999999999").text
    expired_page = owner.get(f"{check}1").text
    assert "No trace arrived" in expired_page
    assert "hx-get" not in expired_page


@pytest.mark.parametrize("next_url", ["https://elsewhere.example/", "//elsewhere.example/"])
def test_next_never_leaves_the_site(owner, endpoint, next_url):
    assert owner.post(f"{WEBHOOKS}add/?next={next_url}", build_form(endpoint.url)).url.startswith(
        WEBHOOKS
    )


def test_a_webhook_in_use_is_not_deleted(owner, api, endpoint):
    api.webhook_rule(endpoint.url)
    page = owner.post(f"{WEBHOOKS}{Webhook.objects.get().pk}/delete/").text
    assert "is used by these templates" in page
    assert Webhook.objects.exists()


def test_a_connection_keeps_its_key_hidden(owner, endpoint):
    data = build_form(endpoint.url, provider="openai", base_url=endpoint.url)
    owner.post("/admin/webhooks/llmconnection/add/", data | {"api_key": "sk-typed"})
    url = f"/admin/webhooks/llmconnection/{LlmConnection.objects.get().pk}/change/"

    rejected = owner.post(url, data | {"api_key": "sk-typed", "default_params": "{"})
    owner.post(url, data | {"default_model": "small"})

    saved = LlmConnection.objects.get()
    assert (saved.api_key, saved.default_model) == ("sk-typed", "small")
    assert "not valid JSON" in rejected.text
    assert "sk-typed" not in rejected.text + owner.get(url).text


def test_choosing_a_protocol_previews_its_body_and_clears_the_hidden_fields(owner, endpoint):
    form = build_form(endpoint.url, protocol="adk", agent_name="support", output_path="answer")
    assert b"newMessage" in owner.post(f"{WEBHOOKS}preview/", form).content
    owner.post(f"{WEBHOOKS}add/", form)
    stored = Webhook.objects.values_list("protocol", "agent_name", "output_path").get()
    assert stored == ("adk", "support", "")
