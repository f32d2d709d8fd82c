"""What the endpoint is sent, and what becomes of its reply."""

import base64
import json
import threading
import time

import pytest
from standardwebhooks import Webhook as Verifier

from evalhub.dispatch import destination
from evalhub.dispatch.models import Work
from tests.support.endpoint import Endpoint, Raw, Response
from tests.support.server import find_free_port
from tests.support.spans import build_bare_span, build_span
from webhooks.scorers.webhook import scorer as webhook_scorer


def test_the_default_body_has_every_field(api, run_dispatcher, scorer):
    api.webhook_rule(scorer.url)
    sent = build_span('[{"role": "user"}]', "Hello", attributes={"user.tier": "gold"})

    api.send_spans([sent])
    run_dispatcher()

    assert scorer.requests[0].json == {
        "input": [{"role": "user"}],
        "output": "Hello",
        "expected_output": None,
        "metadata": {"gen_ai.operation.name": "chat", "user.tier": "gold"},
        "trace_id": sent.trace_id.hex(),
        "span_id": sent.span_id.hex(),
        "span_name": "chat",
        "tool": None,
    }
    assert scorer.requests[0].headers["Content-Type"] == "application/json"


def test_a_body_of_ones_own_reads_the_tool_call(api, run_dispatcher, scorer):
    body = (
        '{"n": {{tool.name}}, "id": {{tool.arguments.id}}, "r": {{tool.result}}, "x": {{input.no}}}'
    )
    api.webhook_rule(scorer.url, template={"requestTemplate": body})
    call = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "lookup",
        "gen_ai.tool.call.arguments": '{"id": 42}',
        "gen_ai.tool.call.result": "{{tool.name}}",
    }

    api.send_spans([build_bare_span(attributes=call)])
    run_dispatcher()

    assert scorer.requests[0].json == {"n": "lookup", "id": 42, "r": "{{tool.name}}", "x": None}


def test_big_integers_key_order_and_any_text_reach_the_scorer_unchanged(
    api, run_dispatcher, scorer
):
    api.webhook_rule(scorer.url, template={"requestTemplate": "[{{input}},{{output}}]"})
    document = '{"z":123456789012345678901234567890,"a":"żółć 🙂 \\u0000"}'

    api.send_spans([build_span(document, "nul \x00 kept")])
    run_dispatcher()

    assert scorer.requests[0].body.decode() == f'[{document},"nul \\u0000 kept"]'


@pytest.mark.parametrize(
    ("reply", "webhook", "expected"),
    [
        (0.75, {}, {"value": 0.75, "dataType": "NUMERIC", "comment": None}),
        (0, {}, {"value": 0, "dataType": "NUMERIC"}),
        (False, {}, {"value": 0, "dataType": "BOOLEAN"}),
        ({"score": True, "reasoning": "ok"}, {}, {"value": 1, "comment": "ok"}),
        (
            {"score": 1, "metadata": {"b": "\x00", "a": 2**70}},
            {},
            {"metadata": {"b": "\x00", "a": 2**70}},
        ),
        ({"r": [{"text": "0.8"}]}, {"outputPath": "r[0].text"}, {"value": 0.8}),
        ({"t": "Grade: 0.3."}, {"outputPath": "t", "outputRegex": r"(\d\.\d)"}, {"value": 0.3}),
    ],
)
def test_replies_that_are_scores(api, run_dispatcher, scorer, reply, webhook, expected):
    scorer.respond = lambda request: reply
    api.webhook_rule(scorer.url, webhook=webhook)

    api.send_spans([build_span()])
    run_dispatcher()

    (score,) = api.scores()
    assert {name: score[name] for name in expected} == expected
    assert api.get(f"scores/{score['id']}") == score
    (log,) = api.logs()
    assert (log["status"], log["attempts"], log["statusCode"]) == ("completed", 1, 200)


@pytest.mark.parametrize(
    ("reply", "attempts", "cause"),
    [
        (Response(200, ""), 1, "empty"),
        (Response(200, "1.5"), 1, "above 1"),
        (Response(200, "NaN"), 1, "not JSON"),
        (Response(200, "looks good\x00"), 1, "not JSON"),
        (Response(200, {"label": "pass"}), 1, "without"),
        (Response(400, "no"), 1, "HTTP 400"),
        (Response(302, "", {"Location": "/login"}), 1, "/login"),
        (Response(429, "slow down"), 3, "HTTP 429"),
        (Response(500, "oops"), 3, "HTTP 500"),
    ],
)
def test_a_failure_is_logged_and_never_a_score(api, run_dispatcher, scorer, reply, attempts, cause):
    scorer.respond = lambda request: reply
    rule = api.webhook_rule(scorer.url)

    api.send_spans([build_span()])
    run_dispatcher(skip_delays=True)

    (log,) = api.logs(ruleId=rule["id"], status="failed")
    assert cause in log["error"]
    assert log["attempts"] == len(scorer.requests) == attempts
    page = api.get("v2/scores")
    assert page["data"] == []
    assert [(each["count"], each["permanent"]) for each in page["summary"]] == [(1, attempts == 1)]
    assert api.get("v2/scores", name="another")["summary"] == []


def test_a_refused_connection_is_tried_three_times(api, run_dispatcher):
    api.webhook_rule(f"http://127.0.0.1:{find_free_port()}")

    api.send_spans([build_span()])
    run_dispatcher(skip_delays=True)

    (log,) = api.logs()
    assert (log["status"], log["attempts"], log["errorClass"]) == ("failed", 3, "connection")


def test_the_scorers_cap_shortens_a_longer_timeout(api, run_dispatcher, scorer, monkeypatch):
    monkeypatch.setattr(webhook_scorer, "TIMEOUT_CAP_SECONDS", 0.2)
    scorer.respond = lambda request: time.sleep(2) or 1
    api.webhook_rule(scorer.url, webhook={"timeoutSeconds": 600})

    api.send_spans([build_span()])
    run_dispatcher(skip_delays=True)

    assert [(log["attempts"], log["errorClass"]) for log in api.logs()] == [(3, "timeout")]


@pytest.mark.parametrize(("headers", "waits"), [({}, [1, 2]), ({"Retry-After": "900"}, [60, 60])])
def test_waits_double_and_retry_after_lengthens_them(api, run_dispatcher, scorer, headers, waits):
    calls = []
    scorer.respond = lambda request: calls.append(time.time()) or Response(503, "busy", headers)
    api.webhook_rule(scorer.url)
    api.send_spans([build_span()])

    for tries, wait in enumerate(waits, start=1):
        run_dispatcher(until=Work.objects.filter(attempts=tries).exists)
        assert calls[-1] + wait <= Work.objects.get().due_at <= time.time() + wait * 1.25
        Work.objects.update(due_at=time.time() + 60)
        (log,) = api.logs(status="pending")
        assert (log["attempts"], "HTTP 503" in log["waitingFor"]) == (tries, True)
        Work.objects.update(due_at=0)


def test_retries_share_an_id_and_each_is_signed(api, run_dispatcher, scorer):
    replies = [Raw([]), Response(502), 0.5]
    scorer.respond = lambda request: replies.pop(0) if replies else 1
    secret = "whsec_" + base64.b64encode(bytes(range(32))).decode()
    api.webhook_rule(scorer.url, webhook={"signingSecret": secret})

    for _ in range(2):
        api.send_spans([build_span()])
        run_dispatcher(skip_delays=True)

    ids = [request.headers["webhook-id"] for request in scorer.requests]
    assert ids[0] == ids[1] == ids[2] != ids[3]
    for request in scorer.requests:
        assert Verifier(secret).verify(request.body, dict(request.headers)) == request.json
    assert [score["value"] for score in api.scores()] == [1, 0.5]


def test_an_echoed_secret_is_masked_in_failures_and_scores(api, run_dispatcher, scorer):
    def echo(request):
        token = request.headers["Authorization"]
        if request.json["input"] == "fail":
            return Response(401, f"{'.' * 990}{token}")
        return {"score": 1, "reason": token, "metadata": {"headers": [token]}}

    scorer.respond = echo
    api.webhook_rule(scorer.url, webhook={"headers": {"Authorization": "Bearer hunter2hunter2"}})

    api.send_spans([build_span("fail"), build_span("pass")])
    run_dispatcher()

    shown = json.dumps([api.logs(), api.scores()])
    assert shown.count("********") == 3
    assert "hun" not in shown


def test_a_header_that_is_no_credential_leaves_scores_alone(api, run_dispatcher, scorer):
    scorer.respond = lambda request: {"score": 1, "label": "production-ready"}
    api.webhook_rule(scorer.url, webhook={"headers": {"X-Env": "production", "X-Key": "ready"}})

    api.send_spans([build_span()])
    run_dispatcher()

    assert api.scores()[0]["label"] == "production-ready"


def test_queued_work_takes_the_limit_of_the_webhook_that_its_template_moves_to(
    api, run_dispatcher, scorer
):
    scorer.respond = lambda request: time.sleep(0.01) or 1
    rule = api.webhook_rule(scorer.url, webhook={"maxConcurrency": 20})
    narrow = api.post("webhooks", {"name": "narrow", "url": scorer.url, "maxConcurrency": 1})
    api.send_spans([build_span() for _ in range(20)])

    api.patch(f"eval-templates/{rule['evaluatorId']}", {"webhookId": narrow["id"]})
    run_dispatcher()

    assert (len(api.scores()), scorer.most_at_once) == (20, 1)


def test_large_spans_are_prefetched_by_their_size(api, run_dispatcher, monkeypatch):
    monkeypatch.setattr(destination, "MAX_PREFETCH_SIZE", 25_000)
    release = threading.Event()
    with Endpoint(lambda request: release.wait(30)) as scorer:
        api.webhook_rule(scorer.url, webhook={"maxConcurrency": 10})
        api.send_spans([build_span("x" * 10_000) for _ in range(40)])

        run_dispatcher(until=lambda: len(scorer.requests) == 10)
        run_dispatcher(ticks=5)

        assert Work.objects.exclude(worker_id=None).count() == 13
        release.set()
        run_dispatcher()
    assert len(api.scores()) == 40


def test_a_span_sent_twice_is_scored_once(api, run_dispatcher, scorer):
    api.webhook_rule(scorer.url)
    sent = build_span()

    for _ in range(2):
        api.send_spans([sent, sent])
        run_dispatcher()

    assert len(scorer.requests) == len(api.scores()) == 1


def test_a_span_without_the_content_that_the_body_reads_is_skipped(api, run_dispatcher, scorer):
    api.webhook_rule(scorer.url, template={"requestTemplate": '{"a": {{output}}}'})
    api.webhook_rule(scorer.url, name="names", template={"requestTemplate": "{{span_name}}"})

    api.send_spans([build_span(output=None)])
    run_dispatcher()

    (skipped,) = api.logs(status="skipped")
    assert "no output" in skipped["error"]
    assert [request.json for request in scorer.requests] == ["chat"]


def test_a_scorer_is_not_scored_for_its_own_trace(api, run_dispatcher, scorer):
    api.webhook_rule(scorer.url)
    api.send_spans([build_span()])
    run_dispatcher()
    trace_id = scorer.requests[0].headers["traceparent"].split("-")[1]

    api.send_spans([build_span(trace_id=bytes.fromhex(trace_id))])
    run_dispatcher()

    assert len(api.logs()) == 1
    assert len(api.get(f"traces/{trace_id}")["spans"]) == 1


def test_failures_can_be_queued_again(api, run_dispatcher, scorer):
    scorer.respond = lambda request: Response(404) if request.json["input"] != "fine" else 1
    rule = api.webhook_rule(scorer.url)
    api.send_spans([build_span("early"), build_span("fine")])
    run_dispatcher()
    api.send_spans([build_span("late")])
    run_dispatcher()
    scorer.respond = lambda request: 0.5
    late = api.logs()[0]["createdAt"]

    assert api.post("execution-logs/retry", {"ruleId": rule["id"], "start": late}) == {"queued": 1}
    assert api.post("execution-logs/retry", {"ruleId": rule["id"], "end": late}) == {"queued": 1}
    assert api.post("execution-logs/retry", {"ruleId": rule["id"]}) == {"queued": 0}
    run_dispatcher()

    assert sorted(score["value"] for score in api.scores()) == [0.5, 0.5, 1]
    counts = api.get(f"evaluation-rules/{rule['id']}/counts")
    assert (counts["failed"], counts["scored"]) == (0, 3)
