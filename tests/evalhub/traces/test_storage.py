import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction

from evalhub.traces import retention, storage, summary_storage
from evalhub.traces.arrival import get_last_arrivals
from evalhub.traces.models import Span, Trace
from evalhub.traces.pins import pin_traces, unpin_traces
from evalhub.traces.spans import (
    find_span,
    list_recent_spans,
    list_spans_between,
    load_spans,
    load_trace_spans,
)
from evalhub.traces.storage import store_spans
from tests.evalhub.traces.builders import build_usage, format_span_id, format_trace_id, make_span


@pytest.fixture
def listener_batches(monkeypatch):
    batches = []

    def record_batch(instance_id, spans):
        assert connection.in_atomic_block
        batches.append([each.id for each in spans])

    monkeypatch.setattr(storage, "_listeners", [record_batch])
    return batches


def run_concurrently(jobs):
    def run_job(job):
        try:
            job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(run_job, jobs))


def test_a_span_round_trips(tenant):
    attributes = {"z": 2**70, "a": "nul\x00 ü 😀", **build_usage("chat", 3, 4)}
    events = [{"name": "retry", "timeNs": 1, "attributes": {}}]
    sent = make_span(1, attributes, parent=2, events=events, status=2, resource={"host": "a"})
    store_spans(tenant.pk, [sent])
    loaded = load_spans([sent.id])[sent.id]
    assert loaded == sent
    assert list(loaded.attributes) == list(attributes)
    assert loaded.error is True


def test_a_repeated_span_is_stored_and_passed_to_listeners_once(tenant, listener_batches):
    store_spans(tenant.pk, [make_span(1, name="first"), make_span(1, name="second"), make_span(2)])
    store_spans(tenant.pk, [make_span(1, name="third")])
    assert [sorted(ids) for ids in listener_batches] == [
        sorted(Span.objects.values_list("id", flat=True))
    ]
    assert find_span(tenant.pk, format_trace_id(1), format_span_id(1)).name == "first"


@pytest.mark.django_db(transaction=True)
def test_concurrent_deliveries_of_the_same_spans_store_each_once(tenant, listener_batches):
    def build_delivery(seed):
        spans = [make_span(number, trace=number % 7 + 1) for number in range(1, 601)]
        random.Random(seed).shuffle(spans)
        return lambda: store_spans(tenant.pk, spans[:500])

    run_concurrently([build_delivery(seed) for seed in range(6)])
    ids = [row_id for batch in listener_batches for row_id in batch]
    assert len(ids) == len(set(ids)) == Span.objects.count() == 600


def test_a_large_request_is_split_by_count_and_by_size(tenant, listener_batches, monkeypatch):
    monkeypatch.setattr(storage, "BATCH_SPANS", 3)
    monkeypatch.setattr(storage, "BATCH_CHARACTERS", 1000)
    store_spans(
        tenant.pk, [make_span(1, {"a": "x" * 1000}), *(make_span(number) for number in range(2, 7))]
    )
    assert [len(batch) for batch in listener_batches] == [1, 3, 2]


def test_instances_keep_the_same_ids_apart(tenant, neighbour):
    store_spans(tenant.pk, [make_span(1, name="ours")])
    store_spans(neighbour.pk, [make_span(1, name="theirs"), make_span(2, trace=2)])
    assert [each.name for each in load_trace_spans(tenant.pk, format_trace_id(1))] == ["ours"]
    assert [each.name for each in list_recent_spans(tenant.pk, 9)] == ["ours"]
    assert find_span(tenant.pk, format_trace_id(2), format_span_id(2)) is None
    assert list(get_last_arrivals(tenant.pk, [format_trace_id(1), format_trace_id(2)])) == [
        format_trace_id(1)
    ]


@pytest.mark.parametrize("text", ["", "') OR ('1' = '1", "\x00", "%s", "é"])
def test_text_that_is_no_id_finds_nothing(tenant, text):
    store_spans(tenant.pk, [make_span()])
    assert load_trace_spans(tenant.pk, text) == []
    assert find_span(tenant.pk, format_trace_id(1), text) is None


def test_paging_through_a_window_gives_each_span_once(tenant):
    spans = [make_span(number, start=number // 3) for number in range(1, 16)]
    store_spans(tenant.pk, spans[::-1])
    window, seen = (spans[2].started_at, spans[11].started_at), []
    while page := list_spans_between(tenant.pk, *window, seen[-1].id if seen else 0, 2):
        seen += page
    assert seen == spans[2:11]


@pytest.mark.django_db(transaction=True)
def test_a_pin_follows_spans_that_come_before_and_after_it(tenant, neighbour):
    store_spans(tenant.pk, [make_span(2, build_usage("chat", 10, 1), parent=1)])
    pin_traces(tenant.pk, "run:1", [format_trace_id(1), format_trace_id(2)])
    metrics = (
        Trace.objects.filter(instance=tenant)
        .order_by("trace_id")
        .values_list("span_count", "total_tokens")
    )
    assert list(metrics.all()) == [(1, 11)]

    store_spans(
        tenant.pk, [make_span(1, build_usage("invoke_agent", 10, 1)), make_span(1, trace=2)]
    )
    store_spans(neighbour.pk, [make_span(7)])
    assert list(metrics.all()) == [(2, 11), (1, None)]
    assert metrics.values_list("cost_usd", flat=True)[0] == pytest.approx(35e-6)


def test_pin_listeners_are_called_only_for_new_spans_of_pinned_traces(tenant, monkeypatch):
    notifications = []
    pin_traces(tenant.pk, "run:1", [format_trace_id(1)])
    monkeypatch.setattr(summary_storage, "_pin_listeners", [notifications.append])
    for trace in (1, 1, 2):
        store_spans(tenant.pk, [make_span(trace=trace)])
    assert notifications == [{"run:1"}]


@pytest.mark.django_db(transaction=True)
def test_pins_miss_no_span_that_arrives_while_they_are_made(tenant):
    traces = range(1, 41)

    def build_sender(number):
        return lambda: [
            store_spans(tenant.pk, [make_span(number, trace=trace)]) for trace in traces
        ]

    def pin_each_trace():
        for trace in traces:
            with transaction.atomic():
                pin_traces(tenant.pk, "run:1", [format_trace_id(trace)])

    run_concurrently([build_sender(1), build_sender(2), pin_each_trace])
    assert list(Trace.objects.values_list("span_count", "is_stale")) == [(2, False)] * len(traces)


def test_retention_deletes_only_whole_old_unpinned_traces(tenant, neighbour, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SPANS", 2)
    pinned, old, still_growing, new = 1, 2, 3, 4
    for instance in (tenant, neighbour):
        store_spans(instance.pk, [make_span(n, trace=t) for t in (pinned, old) for n in (1, 2, 3)])
    store_spans(tenant.pk, [make_span(1, trace=still_growing)])
    Trace.objects.update(last_arrival=time.time() - 7200)
    store_spans(tenant.pk, [make_span(2, trace=still_growing), make_span(1, trace=new)])
    for holder in ("run:1", "run:2"):
        pin_traces(tenant.pk, holder, [format_trace_id(pinned)])
    unpin_traces(tenant.pk, "run:1")

    cutoff = datetime.now(UTC) - timedelta(hours=1)
    assert sum(retention.delete_expired_traces(cutoff)) == 9
    remaining = {(tenant.pk, format_trace_id(trace)) for trace in (pinned, still_growing, new)}
    assert set(Span.objects.values_list("instance", "trace_id")) == remaining
    assert set(Trace.objects.values_list("instance", "trace_id")) == remaining

    unpin_traces(tenant.pk, "run:2", [format_trace_id(pinned)])
    assert sum(retention.delete_expired_traces(cutoff)) == 3
