"""Outages and rate limits of live scorers, through real dispatchers and sockets."""

import time
from itertools import count, pairwise

import pytest

from evalhub.dispatch import policy, states
from evalhub.dispatch.dispatcher import Dispatcher
from evalhub.dispatch.models import StoredState, Work
from tests.support.endpoint import Response
from tests.support.spans import build_span
from tests.support.waiting import wait_until
from tests.webhooks.rules.helpers import get_counts
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook
from webhooks.rules.models import Rule
from webhooks.scoring import retries
from webhooks.scoring.models import Execution


@pytest.fixture(autouse=True)
def _shorten_delays(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(policy, "MIN_PROBE_SECONDS", 0.1)


@pytest.fixture
def rule(api, scorer):
    return api.webhook_rule(scorer.url)


def send_spans(api, span_count):
    api.send_spans([build_span(str(number)) for number in range(span_count)])


def is_paused():
    return any(state.is_open for state in states.load_states().values())


def start_outage(api, scorer, run_dispatcher, span_count=30):
    scorer.respond = lambda request: Response(503)
    send_spans(api, span_count)
    run_dispatcher(until=lambda: is_paused() and not Work.objects.exclude(worker_id=None).exists())


def test_an_outage_pauses_the_scorer_and_loses_nothing(api, scorer, run_dispatcher, rule):
    scorer.respond = lambda request: Response(500)
    api.send_spans([build_span("first")])
    run_dispatcher(skip_delays=True)
    assert [(log["status"], log["attempts"]) for log in api.logs()] == [("failed", 3)]

    start_outage(api, scorer, run_dispatcher, 100)
    call_count = len(scorer.requests)
    run_dispatcher(until=lambda: len(scorer.requests) >= call_count + 3)

    assert call_count < 40
    reasons = [log["waitingFor"] for log in api.logs(status="pending")]
    assert len(reasons) >= 99
    assert all("HTTP 503" in reason for reason in reasons)
    assert sum("paused" in reason for reason in reasons) >= 95

    scorer.respond = lambda request: 1
    run_dispatcher(skip_delays=True)

    assert get_counts(api, rule) == {"seen": 101, "matched": 101, "scored": 101}
    assert not is_paused()


def test_a_failure_is_queued_again_only_once(api, scorer, run_dispatcher, rule):
    scorer.respond = lambda request: Response(503) if request.json["input"] == "bad" else 1

    for text in ("bad", "good", "good", "good"):
        api.send_spans([build_span(text)])
        run_dispatcher(skip_delays=True)

    assert [request.json["input"] for request in scorer.requests].count("bad") == 6
    assert get_counts(api, rule) == {"seen": 4, "matched": 4, "scored": 3, "failed": 1}


def test_one_span_does_not_pause_a_scorer_that_many_rules_share(api, scorer, run_dispatcher, rule):
    scorer.respond = lambda request: Response(500)
    for number in range(5):
        api.post("evaluation-rules", {"name": str(number), "evaluatorId": rule["evaluatorId"]})

    send_spans(api, 1)
    run_dispatcher(skip_delays=True, timeout=10)

    assert [(log["status"], log["attempts"]) for log in api.logs()] == [("failed", 3)] * 6


def test_work_fails_with_the_reason_after_24_hours(api, scorer, run_dispatcher, rule):
    start_outage(api, scorer, run_dispatcher)
    old_ids = list(Work.objects.order_by("id").values_list("id", flat=True)[:20])
    day_ago = time.time() - 24 * 3600
    Work.objects.filter(id__in=old_ids).update(created_at=day_ago, due_at=day_ago)
    with states.edit_state(StoredState.objects.get().destination) as state:
        state.opened_at = day_ago

    run_dispatcher(until=lambda: Work.objects.count() == 10)

    failures = {(log["errorClass"], log["error"]) for log in api.logs(status="failed")}
    reason = "The endpoint was unavailable for 24 hours. The endpoint answered HTTP 503."
    assert failures == {("unavailable", reason)}
    assert get_counts(api, rule) == {"seen": 30, "matched": 30, "failed": 20, "waiting": 10}


def test_a_429_spends_no_attempt_while_other_calls_are_served(api, scorer, run_dispatcher, rule):
    send_spans(api, 1)
    run_dispatcher()
    calls = count()
    scorer.respond = lambda request: Response(429) if next(calls) < 6 else 1

    send_spans(api, 10)
    run_dispatcher(skip_delays=True)

    assert [(log["status"], log["attempts"]) for log in api.logs()] == [("completed", 1)] * 11


def test_the_configured_rate_holds_over_all_workers(api, scorer, transactional_db):
    starts = []
    scorer.respond = lambda request: starts.append(time.time()) or 1
    api.webhook_rule(scorer.url, webhook={"maxRequestsPerSecond": 10})
    dispatchers = [Dispatcher() for _ in range(3)]

    send_spans(api, 15)
    started_at = time.time()
    wait_until(
        lambda: [each.tick() for each in dispatchers] and not Work.objects.exists(), pause=0.005
    )

    assert Execution.objects.filter(status="completed").count() == 15
    assert all(start - started_at > index / 10 - 0.05 for index, start in enumerate(starts))
    assert sum(b - a < 0.02 for a, b in pairwise(starts)) < 5


def test_the_api_the_pages_and_the_metrics_show_a_pause(api, scorer, run_dispatcher, rule, owner):
    def list_pages():
        paths = [
            "/admin/",
            f"/admin/webhooks/webhook/{Webhook.objects.get().pk}/change/",
            f"/admin/webhooks/rule/{Rule.objects.get().pk}/",
        ]
        return [owner.get(path, follow=True).content.decode() for path in paths]

    route, gauge = f"webhooks/{rule['webhookId']}", 'paused{name="quality",type="webhook"} '
    start_outage(api, scorer, run_dispatcher)

    status = api.get(route)["endpointStatus"]
    assert (status["state"], "HTTP 503" in status["reason"]) == ("paused", True)
    assert f"{gauge}1.0" in api.request("GET", "metrics").content.decode()
    assert [status["reason"] in page for page in list_pages()] == [True] * 3

    scorer.respond = lambda request: 1
    run_dispatcher(skip_delays=True)

    assert api.get(route)["endpointStatus"]["state"] == "healthy"
    assert f"{gauge}0.0" in api.request("GET", "metrics").content.decode()
    assert [status["reason"] in page for page in list_pages()] == [False] * 3


def test_a_connection_shows_its_rate_limit(api, run_dispatcher, provider, connect, owner):
    provider.respond = lambda request: Response(429, headers={"Retry-After": 30})
    judge = {"evaluatorId": "oodle-managed-hallucination-v1", "llmConnectionId": connect()["id"]}
    api.post("evaluation-rules", {"name": "judge", **judge})

    send_spans(api, 1)
    run_dispatcher()

    (connection,) = api.get("llm-connections")["data"]
    assert connection["endpointStatus"]["state"] == "rate_limited"
    path = f"/admin/webhooks/llmconnection/{LlmConnection.objects.get().pk}/change/"
    for page in (owner.get(path), owner.get("/admin/")):
        assert b"Calls are slowed" in page.content


def test_an_edit_resets_the_state_and_queues_the_failures(
    api, scorer, endpoint, run_dispatcher, rule
):
    scorer.respond = lambda request: Response(503)
    send_spans(api, 1)
    run_dispatcher(skip_delays=True)
    start_outage(api, scorer, run_dispatcher)

    edited = api.put(f"webhooks/{rule['webhookId']}", {"url": endpoint.url})

    assert edited["endpointStatus"]["state"] == "healthy"
    assert get_counts(api, rule)["waiting"] == 31
    run_dispatcher(skip_delays=True)
    assert get_counts(api, rule)["scored"] == 31


def test_retry_delays_have_jitter_and_honour_retry_after():
    delays = [retries.get_retry_delay(2, None) for _ in range(100)]

    assert 2 <= min(delays) < 2.25 < max(delays) <= 2.5
    assert retries.get_retry_delay(2, 10) == 10


def test_a_configured_rate_is_validated_and_can_be_removed(api, webhook_id, connect):
    for route in (f"webhooks/{webhook_id}", f"llm-connections/{connect()['id']}"):
        for rate in (0.5, None):
            assert api.put(route, {"maxRequestsPerSecond": rate})["maxRequestsPerSecond"] == rate
        for rate in (-1, 10_001, "5", True):
            api.put(route, {"maxRequestsPerSecond": rate}, status=400)
