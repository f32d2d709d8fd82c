"""Deletes old traces."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from evalhub.traces.models import Trace, TracePin
from evalhub.traces.selectors import filter_spans, lock_traces

BATCH_TRACES = 200
BATCH_SPANS = 1000


def delete_expired_traces(cutoff: datetime) -> Iterator[int]:
    """Delete the unpinned traces whose last span arrived before `cutoff`, in every instance.

    Yields the number of spans deleted after each short transaction, so the caller can pause.
    """
    pins = TracePin.objects.filter(instance=OuterRef("instance"), trace_id=OuterRef("trace_id"))
    expired = Trace.objects.filter(~Exists(pins), last_arrival__lt=cutoff.timestamp())
    rows = Trace.objects.order_by("id").values_list("id", "span_count", "last_arrival", named=True)
    last_id = 0
    while True:
        # Ids rise with first arrival, so a batch without an old trace ends the search.
        batch = list(rows.filter(id__gt=last_id)[:BATCH_TRACES])
        if all(row.last_arrival >= cutoff.timestamp() for row in batch):
            return
        row_ids, span_count = [], 0
        for row in batch:
            if span_count < BATCH_SPANS:
                row_ids.append(row.id)
                span_count += row.span_count
        last_id = row_ids[-1]
        traces = expired.filter(id__in=row_ids)
        yield _delete_traces(traces) if traces.exists() else 0


@transaction.atomic
def _delete_traces(traces: QuerySet[Trace]) -> int:
    lock_traces(traces)
    rows = list(traces.only("instance", "trace_id"))
    Trace.objects.filter(id__in=[row.id for row in rows]).delete()
    span_count = 0
    for instance_id in {row.instance_id for row in rows}:
        trace_ids = [row.trace_id for row in rows if row.instance_id == instance_id]
        span_count += filter_spans(instance_id, trace_ids).delete()[0]
    return span_count
