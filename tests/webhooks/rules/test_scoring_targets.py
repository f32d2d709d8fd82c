"""A live score is of the real answer, of production traffic, and dated by that traffic."""

import threading
import time
from datetime import datetime
from itertools import permutations

import pytest
from django.db.models import Sum
from opentelemetry.proto.trace.v1.trace_pb2 import Span as Proto

from evalhub.monitoring.models import Rollup
from tests.experiments.factory import EXACT
from tests.support.endpoint import Response
from tests.support.spans import build_bare_span, build_span
from tests.webhooks.rules.helpers import get_counts, list_inputs, simulate_idle_time

SERVER = Proto.SPAN_KIND_SERVER
HOUR_NS = 3600 * 10**9
TEXT_TEMPLATE = {"requestTemplate": '{"input": {{input_text}}, "output": {{output_text}}}'}


def create_trace_rule(api, scorer, **fields):
    return api.webhook_rule(scorer.url, rootSpansOnly=True, template=TEXT_TEMPLATE, **fields)


def get_score_rollups():
    """The count and total of live scores, by hour. Hour 0 is all time, retracted ones included."""
    rollups = Rollup.objects.filter(event="score", source__startswith="rule:").values_list("hour")
    rows = rollups.annotate(Sum("count"), Sum("total"))
    return {hour: (count, total) for hour, count, total in rows if count or total}


def get_start_hour(span):
    return span.start_time_unix_nano // HOUR_NS


def send_log_record(api, span, event_name, text):
    def encode_entry(key, value):
        return {"kvlistValue": {"values": [{"key": key, "value": value}]}}

    body = encode_entry("content", {"stringValue": text})
    record = {
        "traceId": span.trace_id.hex(),
        "spanId": span.span_id.hex(),
        "timeUnixNano": str(time.time_ns()),
        "eventName": event_name,
        "body": encode_entry("message", body) if event_name == "gen_ai.choice" else body,
    }
    api.post("/v1/logs", {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]})


def start_backfill(api, rule):
    now = time.time_ns() // 1000
    window = {"startTime": now - 30 * 86_400 * 10**6, "endTime": now}
    api.post("v2/backfills", {"name": "history", "evaluatorIds": [rule["id"]], **window})


class TestAnswer:
    @pytest.mark.parametrize("cap", [0, 100])
    def test_a_root_without_output_takes_the_answer_below_it_in_any_order(
        self, api, run_dispatcher, scorer, cap
    ):
        rule = create_trace_rule(api, scorer, maxInvocationsPerHour=cap)
        orders = []
        for indexes in permutations(range(3)):
            root = build_bare_span(attributes={"input.value": "Where is it?"})
            step = build_bare_span(parent=root)
            spans = [root, step, build_span("Where is it?", "In Lyon.", parent=step)]
            orders.append([spans[index] for index in indexes])

        for batch in zip(*orders, strict=True):
            api.send_spans(batch)
            run_dispatcher()
        assert scorer.requests == []
        simulate_idle_time(run_dispatcher)

        expected = {"input": "Where is it?", "output": "In Lyon."}
        assert [request.json for request in scorer.requests] == [expected] * 6
        assert get_counts(api, rule) == {"seen": 18, "matched": 6, "scored": 6}

    def test_a_failed_call_is_skipped_unless_the_scorer_reads_no_output(
        self, api, run_dispatcher, scorer
    ):
        rule = create_trace_rule(api, scorer, maxInvocationsPerHour=1)
        question_only = {"requestTemplate": '{"input": {{input_text}}}'}
        api.webhook_rule(scorer.url, name="questions", rootSpansOnly=True, template=question_only)

        api.send_spans([build_span("failed", None, status={"code": 2, "message": "overloaded"})])
        simulate_idle_time(run_dispatcher)

        (log,) = api.logs(ruleId=rule["id"])
        assert (log["status"], "failed" in log["error"]) == ("skipped", True)
        assert [request.json for request in scorer.requests] == [{"input": "failed"}]
        api.send_spans([build_span("fits under the cap")])
        run_dispatcher()
        assert get_counts(api, rule) == {"seen": 2, "matched": 2, "skipped": 1, "scored": 1}

    def test_an_answer_that_arrives_while_a_skip_is_being_stored_is_scored(
        self, api, run_dispatcher, scorer
    ):
        rule = create_trace_rule(api, scorer)
        root = build_bare_span()
        api.send_spans([root])
        simulate_idle_time(run_dispatcher, ticks=1)

        api.send_spans([build_span("late", parent=root)])
        run_dispatcher()
        simulate_idle_time(run_dispatcher)

        assert list_inputs(scorer) == ["late"]
        assert get_counts(api, rule) == {"seen": 2, "matched": 1, "scored": 1}

    @pytest.mark.parametrize("root_spans_only", [False, True])
    def test_log_records_reopen_what_was_skipped(
        self, api, run_dispatcher, scorer, root_spans_only
    ):
        rule = api.webhook_rule(scorer.url, rootSpansOnly=root_spans_only, template=TEXT_TEMPLATE)
        call = build_span(None, None)
        api.send_spans([call])
        simulate_idle_time(run_dispatcher)
        assert get_counts(api, rule) == {"seen": 1, "matched": 1, "skipped": 1}

        send_log_record(api, call, "gen_ai.user.message", "Where is it?")
        run_dispatcher()
        send_log_record(api, call, "gen_ai.choice", "In Lyon.")
        simulate_idle_time(run_dispatcher)

        expected = {"input": "Where is it?", "output": "In Lyon."}
        assert [request.json for request in scorer.requests] == [expected]
        assert get_counts(api, rule) == {"seen": 1, "matched": 1, "scored": 1}


class TestLateRoot:
    @pytest.mark.parametrize("root_fields", [{}, {"parent_span_id": b"remote!!", "kind": SERVER}])
    @pytest.mark.parametrize("state", ["completed", "failed", "pending", "running"])
    def test_it_replaces_the_evaluation_of_a_sub_service(
        self, api, run_dispatcher, scorer, state, root_fields
    ):
        release = threading.Event()

        def respond(request):
            if request.json["input"] == "real":
                return 0.75
            if state == "running":
                release.wait(30)
            return {"failed": Response(400), "pending": Response(503)}.get(state, 0.25)

        scorer.respond = respond
        rule = create_trace_rule(api, scorer, maxInvocationsPerHour=1)
        root = build_span("real", **root_fields)
        api.send_spans([build_span("sub-service", parent=root, kind=SERVER)])
        simulate_idle_time(run_dispatcher, until=lambda: scorer.requests and api.logs(status=state))

        api.send_spans([root])
        release.set()
        simulate_idle_time(run_dispatcher, skip_delays=True)

        assert [(s["value"], s["observationId"]) for s in api.scores()] == [
            (0.75, root.span_id.hex())
        ]
        assert [log["status"] for log in api.logs()] == ["completed"]
        assert get_counts(api, rule) == {"seen": 2, "matched": 1, "scored": 1}
        all_time = (2, 1) if state == "completed" else (1, 0.75)
        assert get_score_rollups() == {0: all_time, get_start_hour(root): (1, 0.75)}

    def test_the_score_is_retracted_as_soon_as_the_span_s_parent_arrives(
        self, api, run_dispatcher, scorer
    ):
        rule = create_trace_rule(api, scorer)
        root = build_span("real")
        client = build_bare_span(parent=root)
        api.send_spans([build_span("sub-service", parent=client, kind=SERVER)])
        simulate_idle_time(run_dispatcher)

        api.send_spans([client])
        assert (api.scores(), get_counts(api, rule)) == ([], {"seen": 2, "waiting": 1})
        api.send_spans([root])
        run_dispatcher()

        assert [score["observationId"] for score in api.scores()] == [root.span_id.hex()]

    def test_a_root_that_fails_the_filters_leaves_no_score(self, api, run_dispatcher, scorer):
        rule = create_trace_rule(
            api, scorer, filters=[{"name": "span_name", "type": 0, "value": "chat"}]
        )
        root = build_span(name="batch job")
        api.send_spans([build_span(parent=root, kind=SERVER)])
        simulate_idle_time(run_dispatcher)
        assert len(api.scores()) == 1

        api.send_spans([root])
        simulate_idle_time(run_dispatcher)

        assert (api.scores(), get_counts(api, rule)) == ([], {"seen": 2})
        assert get_score_rollups() == {0: (1, 1)}
        metrics = api.request("GET", "metrics").content.decode()
        for series in ("count", "sum"):
            assert f'evalhub_score_{series}{{name="quality",source="live"}} 1.0' in metrics

    @pytest.mark.parametrize("order", list(permutations(range(3))))
    @pytest.mark.parametrize("root_fields", [{}, {"parent_span_id": b"remote!!", "kind": SERVER}])
    def test_a_trace_is_charged_and_counted_once_in_any_order(
        self, api, run_dispatcher, scorer, order, root_fields
    ):
        capped = create_trace_rule(api, scorer, maxInvocationsPerHour=1)
        sampled = create_trace_rule(api, scorer, name="sampled", samplingRate=0)
        roots = [build_span("real", **root_fields) for _ in range(2)]

        for root in roots:
            client = build_bare_span(parent=root)
            spans = [root, client, build_span("sub-service", parent=client, kind=SERVER)]
            for index in order:
                api.send_spans([spans[index]])
                simulate_idle_time(run_dispatcher)

        assert [score["observationId"] for score in api.scores()] == [roots[0].span_id.hex()]
        assert get_counts(api, capped) == {"seen": 6, "matched": 2, "capped": 1, "scored": 1}
        assert get_counts(api, sampled) == {"seen": 6, "matched": 2, "sampledOut": 2}


class TestExperimentTraffic:
    def test_a_run_s_trace_is_counted_and_not_scored(self, api, factory, scorer):
        by_trace, by_span = (
            create_trace_rule(api, scorer),
            api.webhook_rule(scorer.url, name="spans"),
        )
        responded = threading.Event()
        agent = factory.create_agent(lambda request: responded.wait(30) and {"answer": "a0"})
        job = factory.launch_run(factory.create_dataset(1), agent, EXACT)
        factory.run_dispatcher(lambda: agent.requests)

        _, trace_id, parent_id, _ = agent.requests[0].headers["traceparent"].split("-")
        root = build_span(trace_id=bytes.fromhex(trace_id), parent_span_id=bytes.fromhex(parent_id))
        api.send_spans([build_span(parent=root, kind=SERVER)])
        api.send_spans([root])
        responded.set()
        factory.finish_job(job)

        assert get_counts(api, by_trace) == {"seen": 2, "matched": 1, "experimentTraffic": 1}
        assert get_counts(api, by_span) == {"seen": 2, "matched": 2, "experimentTraffic": 2}
        metrics = api.request("GET", "metrics").content.decode()
        assert 'evalhub_spans_dropped_total{reason="experiment_traffic"} 3.0' in metrics
        start_backfill(api, by_trace)
        factory.run_dispatcher(skip_delays=True)
        assert get_counts(api, by_trace) == {"seen": 2, "matched": 1, "experimentTraffic": 1}
        assert scorer.requests == []

    @pytest.mark.parametrize("report_time", ["before", "while_waiting", "after"])
    def test_a_reported_row_s_trace_leaves_the_production_mean(
        self, api, factory, scorer, report_time
    ):
        rule = create_trace_rule(api, scorer)
        (item,) = factory.list_items(factory.create_dataset(1))
        root = build_span(parent_span_id=b"remote!!", kind=SERVER)

        def report_if(moment):
            if moment == report_time:
                row = {
                    "datasetItemId": item["id"],
                    "traceId": root.trace_id.hex(),
                    "runName": "local",
                }
                api.post("dataset-run-items", row)

        report_if("before")
        api.send_spans([root])
        report_if("while_waiting")
        simulate_idle_time(factory.run_dispatcher)
        report_if("after")

        assert (api.scores(), api.logs()) == ([], [])
        assert get_score_rollups() == ({0: (1, 1)} if report_time == "after" else {})
        assert get_counts(api, rule) == {"seen": 1, "matched": 1, "experimentTraffic": 1}


class TestDate:
    @pytest.mark.parametrize("path", ["live", "backfill", "replay"])
    def test_a_score_is_dated_by_its_span(self, api, run_dispatcher, scorer, path):
        start_ns = (time.time_ns() - 72 * HOUR_NS) // 10**9 * 10**9
        span = build_span(start_time_unix_nano=start_ns, end_time_unix_nano=start_ns + 10**9)
        scorer.respond = lambda request: Response(400) if path == "replay" else 1
        rule = api.webhook_rule(scorer.url, enabled=path != "backfill")
        api.send_spans([span])
        run_dispatcher()

        scorer.respond = lambda request: 1
        if path == "backfill":
            start_backfill(api, rule)
        elif path == "replay":
            api.post("execution-logs/retry", {"ruleId": rule["id"]})
        run_dispatcher(skip_delays=True)

        (score,) = api.scores()
        assert datetime.fromisoformat(score["createdAt"]).timestamp() == start_ns // 10**9
        assert datetime.fromisoformat(score["updatedAt"]).timestamp() > start_ns / 10**9 + 71 * 3600
        assert get_score_rollups() == {0: (1, 1), get_start_hour(span): (1, 1)}

    @pytest.mark.parametrize("start_ns", [0, 5 * 10**9, 9 * 10**18])
    def test_an_impossible_clock_gives_the_time_of_scoring(
        self, api, run_dispatcher, scorer, start_ns
    ):
        api.webhook_rule(scorer.url)
        before = time.time()
        api.send_spans([build_span(start_time_unix_nano=start_ns, end_time_unix_nano=start_ns)])
        run_dispatcher()

        created_at = datetime.fromisoformat(api.scores()[0]["createdAt"]).timestamp()
        assert before - 0.001 <= created_at <= time.time()
        assert get_score_rollups() == {0: (1, 1), created_at // 3600: (1, 1)}

    def test_the_cap_counts_by_the_time_of_admission(self, api, run_dispatcher, scorer):
        rule = api.webhook_rule(scorer.url, maxInvocationsPerHour=2)
        starts = [time.time_ns() - hours * HOUR_NS for hours in (2, 4, 6)]

        api.send_spans([build_span(start_time_unix_nano=start) for start in starts])
        run_dispatcher()

        assert get_counts(api, rule) == {"seen": 3, "matched": 3, "capped": 1, "scored": 2}
