"""Which spans a rule scores."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from opentelemetry.proto.trace.v1.trace_pb2 import Span as Proto

from evalhub.db import bulk
from evalhub.monitoring import rollups
from evalhub.traces.models import Trace
from tests.support.endpoint import Endpoint
from tests.support.spans import build_bare_span, build_span
from tests.webhooks.rules.helpers import get_counts, list_inputs, simulate_idle_time


def test_filters_are_all_required(api, run_dispatcher, scorer):
    filters = [
        {"name": "span::tier", "type": "eq", "value": "gold"},
        {"name": "resource::deployment.environment", "type": "!=", "value": "staging"},
    ]
    rule = api.webhook_rule(scorer.url, filters=filters)

    api.send_spans([build_span("a", attributes={"tier": "gold"}), build_span("b")])
    api.send_spans([build_span("c", attributes={"tier": "gold"})], deployment_environment="staging")
    run_dispatcher()

    assert list_inputs(scorer) == ["a"]
    assert get_counts(api, rule) == {"seen": 3, "matched": 1, "scored": 1}


def test_generation_spans_only_leaves_out_other_kinds(api, run_dispatcher, scorer):
    api.webhook_rule(scorer.url, generationSpansOnly=True)

    api.send_spans(
        [build_span("a"), build_span("b", attributes={"gen_ai.operation.name": "invoke_agent"})]
    )
    run_dispatcher()

    assert list_inputs(scorer) == ["a"]


def test_sampling_takes_or_leaves_a_trace_whole(api, run_dispatcher, scorer):
    rule = api.webhook_rule(scorer.url, samplingRate=0.25)
    never = api.webhook_rule(scorer.url, name="never", samplingRate=0)
    seeded = random.Random(1)
    roots = [build_span(str(n), trace_id=seeded.randbytes(16)) for n in range(400)]

    api.send_spans(roots)
    api.send_spans([build_span(str(n), parent=root) for n, root in enumerate(roots)])
    run_dispatcher()

    sampled = list_inputs(scorer)
    assert sampled[::2] == sampled[1::2]
    assert 70 < len(sampled) / 2 < 130
    assert get_counts(api, rule)["sampledOut"] == 800 - len(sampled)
    assert get_counts(api, never) == {"seen": 800, "matched": 800, "sampledOut": 800}


def test_the_hourly_cap_drops_the_excess_until_the_next_hour(
    api, run_dispatcher, scorer, monkeypatch
):
    rule = api.webhook_rule(scorer.url, maxInvocationsPerHour=3)
    monkeypatch.setattr(rollups, "get_current_hour", lambda: 500_000)
    api.send_spans([build_span(), build_span(), build_bare_span()])
    api.send_spans([build_span(), build_span()])
    monkeypatch.setattr(rollups, "get_current_hour", lambda: 500_001)
    api.send_spans([build_span()])
    run_dispatcher()

    assert get_counts(api, rule) == {
        "seen": 6,
        "matched": 6,
        "skipped": 1,
        "capped": 1,
        "scored": 4,
    }


def test_a_batch_takes_no_more_queries_for_more_rules(api, scorer):
    def count_queries(new_rules):
        for _ in range(new_rules):
            api.webhook_rule(scorer.url, name=f"rule {next(numbers)}", maxInvocationsPerHour=100)
        api.send_spans([build_span()])  # loads the rules
        with CaptureQueriesContext(connection) as captured, mock_bulk() as inserts:
            api.send_spans([build_span()])
        return len(captured), inserts.call_count

    def mock_bulk():  # it goes to the driver directly, where Django does not count
        return mock.patch.object(bulk, "insert_rows", wraps=bulk.insert_rows)

    numbers = count()
    assert count_queries(1) == count_queries(9)
    assert len(api.logs()) == 22


def test_the_cap_holds_under_concurrent_exporters(live, scorer):
    rule = live.webhook_rule(scorer.url, maxInvocationsPerHour=25)
    hour = rollups.get_current_hour()
    clients = [type(live)(live.key, live.instance, live.url) for _ in range(8)]
    senders = [
        threading.Thread(target=client.send_spans, args=[[build_span() for _ in range(10)]])
        for client in clients
    ]
    for sender in senders:
        sender.start()
    for sender in senders:
        sender.join()

    assert get_counts(live, rule)["seen"] == 80
    if rollups.get_current_hour() != hour:
        pytest.skip("The UTC hour changed, which resets the cap.")
    assert live.count("execution-logs") == 25


@pytest.mark.parametrize("change", ["disable", "delete"])
def test_switching_a_rule_off_cancels_its_queued_work(api, run_dispatcher, change):
    release = threading.Event()
    with Endpoint(lambda request: release.wait(30)) as scorer:
        rule = api.webhook_rule(scorer.url, webhook={"maxConcurrency": 2})
        api.send_spans([build_span() for _ in range(20)])
        run_dispatcher(until=lambda: len(scorer.requests) == 2)
        assert api.logs(status="running")

        if change == "disable":
            api.patch(f"evaluation-rules/{rule['id']}", {"enabled": False})
        else:
            api.delete(f"evaluation-rules/{rule['id']}")
        api.send_spans([build_span()])
        run_dispatcher(ticks=1)
        release.set()
        run_dispatcher(ticks=20)

    assert len(scorer.requests) == 2
    assert api.count("execution-logs", ruleId=rule["id"], status="cancelled") == 20
    assert (api.count("execution-logs"), api.scores()) == (20, [])


def test_prefetched_work_follows_an_edit(api, run_dispatcher, scorer):
    release = threading.Event()
    with Endpoint(lambda request: release.wait(30)) as old:
        rule = api.webhook_rule(old.url, webhook={"maxConcurrency": 1})
        api.send_spans([build_span() for _ in range(5)])
        run_dispatcher(until=lambda: len(old.requests) == 1)

        api.put(f"webhooks/{rule['webhookId']}", {"url": scorer.url})
        run_dispatcher(ticks=1)
        release.set()
        run_dispatcher()

    assert (len(old.requests), len(scorer.requests), len(api.scores())) == (1, 4, 5)


class TestOneScorePerTrace:
    def test_a_root_with_content_is_scored_at_once(self, api, run_dispatcher, scorer):
        rule = api.webhook_rule(scorer.url, rootSpansOnly=True)
        root, other = build_span("root"), build_span("other root")

        api.send_spans([build_span("child", parent=root)])
        run_dispatcher()
        assert "root span" in api.logs()[0]["waitingFor"]
        api.send_spans([root, other, build_span("child", parent=other)])
        run_dispatcher()
        api.send_spans(
            [build_span("late", parent=root), build_span("second root", trace_id=root.trace_id)]
        )
        run_dispatcher(skip_delays=True)

        assert list_inputs(scorer) == ["other root", "root"]
        assert get_counts(api, rule) == {"seen": 6, "matched": 2, "scored": 2}

    def test_an_http_span_takes_its_outermost_descendants_content(
        self, api, run_dispatcher, scorer
    ):
        api.webhook_rule(scorer.url, rootSpansOnly=True)
        root = build_bare_span(
            "POST /chat", parent_span_id=b"remote!!", kind=Proto.SPAN_KIND_SERVER
        )
        agent = build_span("agent", parent=root)

        api.send_spans([build_span("model", parent=agent), agent, root])
        run_dispatcher()
        assert (scorer.requests, api.logs()[0]["waitingFor"]) == (
            [],
            "Waiting for the rest of the trace.",
        )
        simulate_idle_time(run_dispatcher, 7)

        assert list_inputs(scorer) == ["agent"]
        assert api.scores()[0]["observationId"] == root.span_id.hex()

    def test_an_entry_span_gives_way_to_a_parent_that_arrives(self, api, run_dispatcher, scorer):
        api.webhook_rule(scorer.url, rootSpansOnly=True)
        root = build_span("caller")

        api.send_spans([build_span("callee", parent=root, kind=Proto.SPAN_KIND_SERVER)])
        run_dispatcher()
        api.send_spans([root])
        simulate_idle_time(run_dispatcher, 7)

        assert list_inputs(scorer) == ["caller"]

    def test_a_trace_with_no_root_span_is_skipped_after_fifteen_idle_minutes(
        self, api, run_dispatcher, scorer
    ):
        api.webhook_rule(scorer.url, rootSpansOnly=True)
        api.send_spans([build_span(parent=build_span())])

        simulate_idle_time(run_dispatcher, 14 * 60)
        assert api.logs()[0]["status"] == "pending"
        simulate_idle_time(run_dispatcher, 16 * 60)

        (log,) = api.logs()
        assert (log["status"], "root span" in log["error"]) == ("skipped", True)

    def test_a_skipped_trace_is_scored_when_its_paused_agent_finishes(
        self, api, run_dispatcher, scorer
    ):
        rule = api.webhook_rule(scorer.url, rootSpansOnly=True)
        root = build_span("agent")
        api.send_spans([build_bare_span(parent=root, kind=Proto.SPAN_KIND_SERVER)])
        simulate_idle_time(run_dispatcher, 7)
        assert api.logs()[0]["status"] == "skipped"

        api.send_spans([root])
        run_dispatcher()

        assert list_inputs(scorer) == ["agent"]
        assert get_counts(api, rule) == {"seen": 2, "matched": 1, "scored": 1}

    def test_a_root_that_arrives_while_its_trace_is_being_dropped_is_scored(
        self, api, run_dispatcher, scorer
    ):
        api.webhook_rule(
            scorer.url,
            rootSpansOnly=True,
            filters=[{"name": "span_name", "type": 0, "value": "chat"}],
        )
        root = build_span("agent")
        other_service = build_bare_span(parent=root, kind=Proto.SPAN_KIND_SERVER)
        api.send_spans([other_service, build_span(parent=other_service)])
        Trace.objects.update(last_arrival=time.time() - 7)
        run_dispatcher(
            ticks=1
        )  # decided that the root span does not match, but has not stored that

        api.send_spans([root])
        run_dispatcher()

        assert list_inputs(scorer) == ["agent"]

    def test_a_step_with_only_an_input_does_not_hide_the_answer(self, api, run_dispatcher, scorer):
        api.webhook_rule(scorer.url, rootSpansOnly=True)
        root = build_bare_span()
        chain, retriever = (
            build_bare_span(parent=root),
            build_bare_span(parent=root, attributes={"input.value": "q"}),
        )

        api.send_spans([root, chain, retriever, build_span("model", parent=chain)])
        simulate_idle_time(run_dispatcher, 7)

        assert list_inputs(scorer) == ["model"]

    def test_two_services_exporting_the_same_traces_at_once(self, live, scorer):
        rule = live.webhook_rule(scorer.url, rootSpansOnly=True, maxInvocationsPerHour=10_000)
        clients = [type(live)(live.key, live.instance, live.url) for _ in range(2)]
        with ThreadPoolExecutor(2) as services:
            for _ in range(10):
                roots = [build_span() for _ in range(20)]
                batches = (roots, [build_span(parent=root) for root in roots])
                list(services.map(type(live).send_spans, clients, batches))

        live.wait_for_scores(200)
        assert get_counts(live, rule) == {"seen": 400, "matched": 200, "scored": 200}

    def test_filters_and_the_cap_apply_to_the_root_span(self, api, run_dispatcher, scorer):
        filters = [{"name": "span_name", "type": "re", "value": "checkout.*"}]
        rule = api.webhook_rule(
            scorer.url, rootSpansOnly=True, filters=filters, maxInvocationsPerHour=1
        )
        roots = [build_bare_span(name) for name in ("health", "checkout 1", "checkout 2")]

        api.send_spans(
            [*roots, *(build_span(root.name, name="checkout step", parent=root) for root in roots)]
        )
        simulate_idle_time(run_dispatcher, 7)

        assert [text[:8] for text in list_inputs(scorer)] == ["checkout"]
        assert get_counts(api, rule) == {"seen": 6, "matched": 2, "capped": 1, "scored": 1}


def test_a_scorer_that_reads_the_trajectory_waits_for_the_trace(api, run_dispatcher, scorer):
    api.webhook_rule(
        scorer.url,
        template={"requestTemplate": "{{trajectory}}"},
        filters=[{"name": "span_name", "type": "eq", "value": "step"}],
    )
    root = build_span(name="agent")
    api.send_spans([build_span(name="step", parent=root)])
    simulate_idle_time(run_dispatcher, 60)
    api.send_spans([root])
    simulate_idle_time(run_dispatcher, 1)
    assert scorer.requests == []

    simulate_idle_time(run_dispatcher, 7)

    assert [step["name"] for step in scorer.requests[0].json] == ["agent", "step"]
