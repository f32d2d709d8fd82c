import time

import pytest

from evalhub.accounts.models import Change
from tests.experiments.factory import answer_correctly
from tests.support.endpoint import Response
from tests.support.token_server import CLIENT_SECRET, TokenServer
from webhooks.endpoints import oauth
from webhooks.endpoints.models import Webhook


@pytest.fixture(autouse=True)
def _clear_token_cache():
    oauth._get_cached_source.cache_clear()


@pytest.fixture
def issuer(serve):
    return TokenServer(serve)


@pytest.fixture
def agent(api, serve, issuer):
    endpoint = serve(issuer.protect(lambda request: "fine"))
    endpoint.id = api.post("webhooks", {"name": "a", "url": endpoint.url, **issuer.fields})["id"]
    return endpoint


def send_test(api, agent):
    return api.post("webhook-tests", {"webhookId": agent.id})


@pytest.mark.parametrize("method", ["basic", "post"])
def test_concurrent_agent_and_scorer_calls_share_one_token(factory, api, serve, method):
    issuer = TokenServer(serve, method)
    agent = factory.create_agent(issuer.protect(answer_correctly), **issuer.fields)
    scorer = factory.create_scorer(issuer.protect(lambda request: 1))
    api.put(f"webhooks/{scorer.webhook_id}", issuer.fields)
    run = factory.complete_run(factory.create_dataset(20), agent, scorer)
    assert (run["scores"][0]["count"], len(issuer.tokens)) == (20, 1)


def test_concurrent_401s_renew_the_token_once(factory, issuer):
    issuer.revoked.add("access-token-0-value")
    agent = factory.create_agent(issuer.protect(answer_correctly), **issuer.fields)
    run = factory.complete_run(factory.create_dataset(20), agent)
    assert (run["rows"]["completed"], len(issuer.tokens)) == (20, 2)


def test_second_401_fails_the_call(api, agent):
    agent.respond = lambda request: Response(401, request.headers["Authorization"])
    result = send_test(api, agent)
    assert (result["ok"], result["statusCode"], len(agent.requests)) == (False, 401, 2)
    assert "access-token" not in str(result)


def test_token_is_renewed_before_expiry_and_kept_if_that_fails(api, agent, issuer, monkeypatch):
    issuer.expires_in = "3600"

    def send_test_after(seconds):
        monkeypatch.setattr(oauth, "monotonic", lambda: time.monotonic() + seconds)
        monkeypatch.setattr(oauth, "get_remaining_seconds", lambda deadline: 5)
        return send_test(api, agent)["ok"], len(issuer.tokens)

    assert [send_test_after(each) for each in (0, 3500, 3560)] == [(True, 1), (True, 1), (True, 2)]
    issuer.endpoint.respond = lambda request: Response(503)
    assert [send_test_after(each)[0] for each in (3560 + 3570, 3560 + 3610)] == [True, False]


def test_echoed_token_and_secret_are_masked(factory, api, agent):
    agent.respond = lambda request: f"{request.headers['Authorization']} {CLIENT_SECRET}"
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(1), agent))
    assert row["output"] == '"Bearer ******** ********"'
    result = send_test(api, agent)
    assert result["requestHeaders"]["Authorization"] == "********"
    shown = str([result, api.get("webhooks"), list(Change.objects.values())])
    assert "access-token" not in shown
    assert "s3cret" not in shown


def test_rejected_client_fails_with_the_reason_and_no_secret(api, agent, issuer):
    issuer.endpoint.respond = lambda request: Response(
        400,
        {
            "error": "invalid_scope",
            "error_description": f"{request.headers['Authorization']} {request.body.decode()}",
        },
    )
    error = send_test(api, agent)["error"]
    assert error.startswith("The OAuth2 token request failed. It answered HTTP 400.")
    assert "invalid_scope: ******** grant_type" in error
    assert "s3cret" not in error
    assert agent.requests == []


@pytest.mark.parametrize("body", ["<html>", {"token": "other-name"}, {"access_token": "a\nb"}])
def test_response_without_a_token_fails(api, agent, issuer, body):
    issuer.endpoint.respond = lambda request: Response(200, body)
    assert send_test(api, agent)["error"].endswith("has no valid access_token.")


@pytest.mark.parametrize(("status", "score_count"), [(503, 1), (404, 0)])
def test_only_a_temporary_token_failure_is_retried(factory, api, issuer, status, score_count):
    responses = [Response(status)]
    issuer.endpoint.respond = lambda r: responses.pop() if responses else issuer.issue_token(r)
    scorer = factory.create_scorer(issuer.protect(lambda request: 1))
    api.put(f"webhooks/{scorer.webhook_id}", issuer.fields)
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), scorer)
    assert run["scores"][0]["count"] == score_count


def test_agent_call_is_retried_after_a_temporary_token_failure(factory, issuer):
    responses = [Response(503)]
    issuer.endpoint.respond = lambda r: responses.pop() if responses else issuer.issue_token(r)
    agent = factory.create_agent(issuer.protect(answer_correctly), **issuer.fields)
    assert factory.complete_run(factory.create_dataset(3), agent)["rows"]["completed"] == 3


def test_token_request_is_not_redirected_to_another_origin(api, agent, issuer, serve):
    other = serve(issuer.issue_token)
    issuer.endpoint.respond = lambda request: Response(307, headers={"Location": other.url})
    assert "redirected to another host or port" in send_test(api, agent)["error"]
    assert other.requests == []


@pytest.mark.parametrize(
    "change",
    [
        {"url": "https://other.example.com/"},
        {"oauthTokenUrl": "https://other.example.com/token"},
        {"allowedUrlPatterns": ["https://*.example.com/"]},
    ],
)
def test_client_secret_stays_with_its_hosts(api, agent, change):
    route = f"webhooks/{agent.id}"
    assert "enter the values again" in str(api.put(route, change, status=400))
    assert api.put(route, change | {"oauthClientSecret": "new"})["secretsRevision"] == 2


def test_test_request_cannot_move_the_client_secret(api, agent, serve):
    other = serve(lambda request: 1)
    for field in ("url", "oauthTokenUrl"):
        api.post("webhook-tests", {"webhookId": agent.id, field: other.url}, status=400)
    assert other.requests == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"oauthTokenUrl": ""}, "token endpoint"),
        ({"oauthClientId": ""}, "client's id"),
        ({"oauthClientSecret": ""}, "client's secret"),
        ({"oauthTokenUrl": "https://login.internal/token"}, "private"),
        ({"oauthTokenUrl": "http://example.com/token"}, "Plain HTTP"),
        ({"url": "http://example.com/run"}, "Plain HTTP"),
        ({"headers": {"authorization": "Bearer x"}}, "remove that header"),
    ],
)
def test_invalid_settings_are_refused(api, issuer, change, message):
    fields = {"name": "a", "url": "https://example.com/run", **issuer.fields, **change}
    assert message in str(api.post("webhooks", fields, status=400))


def test_admin_form_keeps_the_secret_until_another_scheme_is_chosen(owner, agent, issuer):
    webhook = Webhook.objects.get()
    page = f"/admin/webhooks/webhook/{webhook.pk}/change/"
    assert "s3cret" not in owner.get(page).text
    names = "name url timeout_seconds max_concurrency stream_mode"
    form = {
        name: getattr(webhook, name)
        for name in f"{names} oauth_token_url oauth_client_id oauth_scope".split()
    }
    form["allowed_url_patterns"] = f"{agent.url}/a\r\n{agent.url}/b\r\n"
    for scheme, expected in (("oauth", CLIENT_SECRET), ("none", "")):
        assert owner.post(page, form | {"authentication": scheme}).status_code == 302
        webhook.refresh_from_db()
        assert webhook.oauth_client_secret == expected
    assert webhook.allowed_url_patterns == [f"{agent.url}/a", f"{agent.url}/b"]
