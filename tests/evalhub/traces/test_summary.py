import time

import pytest
from django.db import transaction

from evalhub.traces import state, summary, summary_storage
from evalhub.traces.arrival import get_last_arrivals, mark_traces_active
from evalhub.traces.content import PARSER_VERSION, ToolCall
from evalhub.traces.context import generate_issued_ids, generate_trace_id
from evalhub.traces.models import Span, Trace
from evalhub.traces.pins import find_issued_traces, pin_traces
from evalhub.traces.spans import build_span
from evalhub.traces.state import get_trace_state
from evalhub.traces.storage import store_spans
from evalhub.traces.summary import load_trace, load_traces
from evalhub.traces.summary_storage import (
    store_summaries,
    summarize_next_batch,
    summarize_stale_traces,
)
from tests.evalhub.traces.builders import build_usage, format_span_id, format_trace_id, make_span
from tests.evalhub.traces.summaries import build_agent_spans, mark_outdated, summarize_all


def test_a_stored_summary_equals_the_computed_one_and_needs_no_spans(
    tenant, django_assert_num_queries
):
    store_spans(tenant.pk, [*build_agent_spans(1), *build_agent_spans(2)])
    trace_ids = [format_trace_id(1), format_trace_id(2), format_trace_id(3)]
    with django_assert_num_queries(2):
        computed = load_traces(tenant.pk, trace_ids)
    summarize_all()
    with django_assert_num_queries(1):
        assert load_traces(tenant.pk, trace_ids) == computed

    assert sorted(computed) == trace_ids[:2]
    trace = computed[format_trace_id(1)]
    assert (trace.content.input, trace.content.output) == ("Where?", "Here.")
    arguments = {"z": 9007199254740993, "a": "\x00"}
    assert trace.content.tool_calls == [ToolCall("lookup", arguments, "found")]
    assert (trace.name, trace.service_name, trace.root_span_id) == (
        "agent",
        "shop",
        format_span_id(1),
    )
    assert (trace.state, trace.span_count, trace.latency_ms) == ("complete", 3, 40)
    assert (trace.usage.total_tokens, trace.usage.cost_usd) == (11, pytest.approx(35e-6))


def test_arrival_keeps_times_counts_and_labels_current(tenant):
    for each in [*build_agent_spans(), *build_agent_spans()]:
        store_spans(tenant.pk, [each])
    store_spans(tenant.pk, [*build_agent_spans(), make_span(4, parent=1, start=1)])
    row = Trace.objects.get()
    assert (row.span_count, row.start_ns, row.end_ns) == (
        4,
        make_span().start_ns,
        make_span(end=40).end_ns,
    )
    assert row.size == sum(Span.objects.values_list("size", flat=True))
    labels = row.session_id, row.user_id, row.release, row.environment
    assert (labels, row.is_stale) == (("s1", "ana", "2.1", "prod"), True)


def test_a_late_span_is_in_the_next_read(tenant):
    *children, root = build_agent_spans()
    store_spans(tenant.pk, children)
    summarize_all()
    assert load_trace(tenant.pk, format_trace_id(1)).state == "partial"
    store_spans(tenant.pk, [root])
    trace = load_trace(tenant.pk, format_trace_id(1))
    assert (trace.state, trace.content.output) == ("complete", "Here.")


def test_a_summary_is_not_stored_if_a_span_arrived_while_it_was_computed(tenant):
    store_spans(tenant.pk, [make_span(1)])
    rows = list(Trace.objects.all())
    store_spans(tenant.pk, [make_span(2)])
    store_summaries(tenant.pk, rows)
    assert Trace.objects.get().is_stale


def test_marking_a_trace_active_invalidates_its_summary(tenant):
    store_spans(tenant.pk, [make_span(trace=1), make_span(trace=2)])
    summarize_all()
    marked_at = time.time()
    with transaction.atomic():
        mark_traces_active(tenant.pk, [format_trace_id(1)])
    assert Trace.objects.get(is_stale=True).trace_id == format_trace_id(1)
    assert get_last_arrivals(tenant.pk, [format_trace_id(1)])[format_trace_id(1)] >= marked_at


def test_the_job_leaves_active_traces_and_resumes_in_batches(tenant, neighbour, monkeypatch):
    monkeypatch.setattr(summary_storage, "BATCH_SPANS", 5)
    for instance in (tenant, neighbour):
        store_spans(instance.pk, [each for n in (1, 2, 3) for each in build_agent_spans(n)])
    assert summarize_next_batch() == 0
    Trace.objects.update(last_arrival=time.time() - 60)
    assert summarize_next_batch() == 2
    assert Trace.objects.filter(is_stale=True).count() == 4
    summarize_stale_traces()
    assert list(Trace.objects.values_list("is_stale", "state")) == [(False, "complete")] * 6


@pytest.mark.parametrize("reader", ["job", "api"])
def test_an_earlier_parser_s_span_columns_are_corrected(tenant, tenant_api, reader):
    failed = make_span(4, parent=1, status=2, status_message="No route")
    store_spans(tenant.pk, [*build_agent_spans(), failed])
    columns = Span.objects.order_by("id").values()
    expected_spans, expected_trace = list(columns.all()), load_trace(tenant.pk, format_trace_id(1))
    mark_outdated()
    Span.objects.update(kind="other", model=None, input_tokens=99, total_tokens=99)
    assert load_trace(tenant.pk, format_trace_id(1)) == expected_trace

    summarize_all() if reader == "job" else tenant_api.get(f"traces/{format_trace_id(1)}")
    assert list(columns.all()) == expected_spans
    assert Trace.objects.values_list("parser_version", "user_id").get() == (PARSER_VERSION, "ana")
    assert load_trace(tenant.pk, format_trace_id(1)) == expected_trace


def test_a_new_span_does_not_hide_that_a_trace_is_outdated(tenant):
    store_spans(tenant.pk, [make_span(1)])
    mark_outdated()
    store_spans(tenant.pk, [make_span(2)])
    assert Trace.objects.get().parser_version == 0


def test_a_parser_error_affects_only_its_trace(tenant, monkeypatch):
    read_content = summary.read_trace_content

    def fail_on_first_trace(spans):
        if spans[0].trace_id == format_trace_id(1):
            raise KeyError
        return read_content(spans)

    monkeypatch.setattr(summary, "read_trace_content", fail_on_first_trace)
    store_spans(tenant.pk, [*build_agent_spans(1), *build_agent_spans(2)])
    summarize_all()
    failed, parsed = (load_trace(tenant.pk, format_trace_id(n)).content for n in (1, 2))
    assert (failed.output, parsed.output) == (None, "Here.")
    assert failed.no_answer_reason == "The trace's content could not be parsed."


@pytest.mark.parametrize(
    ("spans", "parent_span_id", "expected"),
    [
        ([], "", "missing"),
        ([make_span(1), make_span(2, parent=1)], "", "complete"),
        ([make_span(2, parent=1)], "", "partial"),
        ([make_span(2, parent=1, is_entry=True)], "", "complete"),
        ([make_span(2, parent=1)], format_span_id(1), "complete"),
        ([make_span(3, parent=2, is_entry=True)], format_span_id(1), "partial"),
        ([make_span(1), make_span(2, parent=1, dropped_attributes_count=1)], "", "partial"),
        ([make_span(1, dropped_events_count=1)], "", "partial"),
    ],
)
def test_state(spans, parent_span_id, expected):
    assert get_trace_state(spans, parent_span_id) == expected


def test_a_trace_over_the_span_limit_is_partial_and_counts_all_usage(tenant, monkeypatch):
    for module in (state, summary):
        monkeypatch.setattr(module, "MAX_TRACE_SPANS", 3)
    calls = [make_span(n, build_usage("chat", 10, 1), parent=1, start=n * 100) for n in range(2, 5)]
    store_spans(tenant.pk, [make_span(1), *calls[:2]])
    assert load_trace(tenant.pk, format_trace_id(1)).state == "complete"
    store_spans(tenant.pk, calls[2:])
    trace = load_trace(tenant.pk, format_trace_id(1))
    assert (trace.state, trace.span_count, trace.usage.total_tokens) == ("partial", 4, 33)


def test_issued_ids_are_recognized_before_their_spans_arrive(tenant, neighbour):
    marked_id, _ = generate_issued_ids()
    pin_traces(tenant.pk, "run:1", [format_trace_id(1)])
    pin_traces(neighbour.pk, "run:2", [format_trace_id(2)])
    trace_ids = [marked_id, format_trace_id(1), format_trace_id(2), generate_trace_id()]
    assert find_issued_traces(tenant.pk, trace_ids) == {marked_id, format_trace_id(1)}


def test_the_child_of_an_issued_parent_id_is_the_root_span(tenant):
    issued_id, parent_id = generate_issued_ids()
    store_spans(
        tenant.pk, [build_span({}, issued_id, format_span_id(1), "agent", parent_id=parent_id)]
    )
    trace = load_trace(tenant.pk, issued_id)
    assert (trace.state, trace.root_span_id) == ("complete", format_span_id(1))
