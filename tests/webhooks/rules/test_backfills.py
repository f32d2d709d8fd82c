import threading
import time

import pytest

from tests.support.endpoint import Endpoint, Response
from tests.support.spans import build_span
from webhooks.rules.backfills import services


def build_backfill(*rules, **fields):
    now = time.time_ns() // 1000
    window = {"startTime": now - 86_400_000_000, "endTime": now}
    return {"name": "history", "evaluatorIds": [rule["id"] for rule in rules], **window, **fields}


def test_stored_spans_are_scored_and_scored_ones_are_left(api, run_dispatcher, scorer, monkeypatch):
    monkeypatch.setattr(services, "PAGE", 4)
    api.send_spans([build_span("stored") for _ in range(10)])
    api.send_spans([build_span("too old", start_time_unix_nano=10**18, end_time_unix_nano=10**18)])
    scorer.respond = lambda request: Response(400) if request.json["input"] == "failed" else 1
    rule = api.webhook_rule(scorer.url, maxInvocationsPerHour=2)
    api.send_spans([build_span("scored"), build_span("failed")])
    run_dispatcher()
    scorer.respond = lambda request: 1

    created = api.post("v2/backfills", build_backfill(rule), status=200)
    run_dispatcher(skip_delays=True)

    sent = sorted(request.json["input"] for request in scorer.requests)
    assert sent == ["failed", "failed", "scored", *["stored"] * 10]
    done = api.get(f"v2/backfills/{created['id']}")
    assert (done["status"], done["queued"], done["totalBuckets"]) == ("completed", 11, 24)
    assert len(api.scores()) == 12
    assert api.delete(f"v2/backfills/{created['id']}", status=200) == {"id": created["id"]}


def test_a_disabled_whole_trace_rule_can_be_backfilled_with_filters(api, run_dispatcher, scorer):
    root = build_span("root", attributes={"tier": "gold"})
    api.send_spans([root, build_span("child", parent=root), build_span("other")])
    rule = api.webhook_rule(scorer.url, rootSpansOnly=True, enabled=False)

    api.post(
        "v2/backfills",
        build_backfill(rule, filters=[{"name": "span::tier", "type": 0, "value": "gold"}]),
    )
    run_dispatcher(skip_delays=True)

    assert [request.json["input"] for request in scorer.requests] == ["root"]


def test_live_work_goes_first_and_a_cancel_withdraws_the_rest(api, run_dispatcher):
    semaphore = threading.Semaphore(0)
    with Endpoint(lambda request: semaphore.acquire(timeout=30)) as scorer:
        api.send_spans([build_span("stored") for _ in range(30)])
        rule = api.webhook_rule(scorer.url, webhook={"maxConcurrency": 1})
        backfill = api.post("v2/backfills", build_backfill(rule))
        run_dispatcher(until=lambda: scorer.requests)
        live = build_span("live")
        api.send_spans([live])
        run_dispatcher(until=lambda: api.logs(traceId=live.trace_id.hex(), status="running"))
        semaphore.release()
        run_dispatcher(until=lambda: len(scorer.requests) == 2)
        api.delete(f"v2/backfills/{backfill['id']}", status=400)

        assert api.post(f"v2/backfills/{backfill['id']}/cancel")["status"] == "cancelled"
        run_dispatcher(ticks=1)
        semaphore.release()
        run_dispatcher()

    assert [request.json["input"] for request in scorer.requests] == ["stored", "live"]
    assert api.logs(status="pending") == []
    api.post(f"v2/backfills/{backfill['id']}/cancel", status=400)


def test_a_cancel_leaves_earlier_failures_as_they_were(api, run_dispatcher, scorer):
    scorer.respond = lambda request: Response(400)
    rule = api.webhook_rule(scorer.url)
    api.send_spans([build_span(), build_span()])
    run_dispatcher()
    before = api.logs(), api.get(f"evaluation-rules/{rule['id']}/counts")
    backfill = api.post("v2/backfills", build_backfill(rule))
    run_dispatcher(until=lambda: api.logs(status="pending"))

    api.post(f"v2/backfills/{backfill['id']}/cancel")

    assert (api.logs(), api.get(f"evaluation-rules/{rule['id']}/counts")) == before


def test_a_page_of_large_spans_is_short(api, run_dispatcher, scorer, monkeypatch):
    monkeypatch.setattr("evalhub.traces.spans.MAX_BATCH_SIZE", 15_000)
    api.send_spans([build_span("x" * 10_000) for _ in range(5)])
    backfill = api.post("v2/backfills", build_backfill(api.webhook_rule(scorer.url)))
    route = f"v2/backfills/{backfill['id']}"

    run_dispatcher(until=lambda: api.get(route)["spansRead"])
    assert api.get(route)["spansRead"] == 2
    run_dispatcher(skip_delays=True)
    assert len(api.scores()) == 5


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"evaluatorIds": ["nope"]}, "evaluatorIds"),
        ({"evaluatorIds": []}, "evaluatorIds"),
        ({"startTime": 0}, "endTime"),
        ({"startTime": 10**30}, "startTime"),
        ({"sampleRate": 0}, "sampleRate"),
        ({"filters": [{"name": "a.b", "type": 0, "value": "c"}]}, "filters"),
    ],
)
def test_bad_requests_name_their_field(api, scorer, fields, field):
    response = api.post(
        "v2/backfills", build_backfill(api.webhook_rule(scorer.url), **fields), status=400
    )

    assert response["errors"][0]["field"] == field
