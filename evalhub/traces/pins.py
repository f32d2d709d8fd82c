"""Traces that a run links to: exempt from retention, with stored metrics that SQL can sort by."""

from collections.abc import Collection, Iterable
from functools import partial

from django.db import transaction

from evalhub.db import bulk
from evalhub.traces.context import has_issued_marker
from evalhub.traces.models import TracePin
from evalhub.traces.selectors import filter_traces
from evalhub.traces.spans import build_trace_condition
from evalhub.traces.summary import is_current
from evalhub.traces.summary_storage import store_summaries


def pin_traces(instance_id: int, holder: str, trace_ids: Collection[str]) -> None:
    """Pin traces, whether or not their spans have arrived. Call it inside a transaction."""
    rows = [(instance_id, holder, trace_id) for trace_id in sorted(trace_ids)]
    columns = ["instance_id", "holder", "trace_id"]
    bulk.insert_rows(TracePin, columns, rows, on_conflict="DO NOTHING")
    transaction.on_commit(partial(_summarize_traces, instance_id, trace_ids), robust=True)


def unpin_traces(instance_id: int, holder: str, trace_ids: Collection[str] | None = None) -> None:
    """Release some of the holder's traces, or all of them."""
    pins = TracePin.objects.filter(instance_id=instance_id, holder=holder)
    (pins if trace_ids is None else pins.filter(trace_id__in=trace_ids)).delete()


def find_issued_traces(instance_id: int, trace_ids: Collection[str]) -> set[str]:
    """Those of `trace_ids` that belong to a run or a test, even if no span has arrived.

    Ids that evalhub generated carry a marker. Pins cover reported rows and the runs of 0.1.0.
    """
    marked = set(filter(has_issued_marker, trace_ids))
    return marked | _find_pinned_traces(instance_id, set(trace_ids) - marked)


def summarize_pinned_traces(instance_id: int, trace_ids: Collection[str]) -> None:
    """Call it after committing spans. Of that commit and a pin's, the later one sees both."""
    if pinned := _find_pinned_traces(instance_id, trace_ids):
        _summarize_traces(instance_id, pinned)


def _summarize_traces(instance_id: int, trace_ids: Iterable[str]) -> None:
    rows = filter_traces(instance_id, trace_ids).defer("content")
    store_summaries(instance_id, [row for row in rows if not is_current(row)])


def _find_pinned_traces(instance_id: int, trace_ids: Collection[str]) -> set[str]:
    if not trace_ids:
        return set()
    # Every export runs this, and building it with the ORM would take longer than running it.
    condition = build_trace_condition(instance_id, trace_ids)
    rows = bulk.fetch_rows(f"SELECT trace_id FROM {TracePin._meta.db_table} WHERE {condition}")
    return {trace_id for (trace_id,) in rows}
