"""Adds events to stored spans: the content that instrumentations export as log records."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import F

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.traces.arrival import mark_traces_active
from evalhub.traces.ids import format_hex_id_list
from evalhub.traces.models import Span
from evalhub.traces.pins import summarize_pinned_traces
from evalhub.traces.selectors import filter_traces
from evalhub.traces.spans import TABLE, SpanData, build_trace_condition, load_spans

type Event = Mapping[str, Any]  # name, timeNs and attributes
type ContentListener = Callable[[int, list[SpanData]], None]

# Any number of requests can add to one span, which must still fit in memory.
MAX_SPAN_SIZE = 64 * 1024 * 1024

_listeners: list[ContentListener] = []


def register_content_listener(listener: ContentListener) -> None:
    """`listener(instance_id, spans)` runs in each transaction that adds events to stored spans."""
    _listeners.append(listener)


def find_span_row_ids(
    instance_id: int, trace_ids: Iterable[str], span_ids: Iterable[str]
) -> dict[tuple[str, str], int]:
    """By trace id and span id."""
    rows = bulk.fetch_rows(
        f"SELECT trace_id, span_id, id FROM {TABLE} "
        f"WHERE {build_trace_condition(instance_id, trace_ids)} "
        f"AND span_id IN {format_hex_id_list(span_ids)}"
    )
    return {(trace_id, span_id): row_id for trace_id, span_id, row_id in rows}


def append_span_events(instance_id: int, additions: Sequence[tuple[int, Sequence[Event]]]) -> None:
    """Adds each list of events to the span with that row id. Call it inside a transaction."""
    locked = Span.objects.select_for_update().filter(id__in={row_id for row_id, _ in additions})
    spans = load_spans(locked.order_by("id").values_list("id", flat=True))
    old_sizes = {span.id: span.size for span in spans.values()}
    changed = {
        row_id: spans[row_id]
        for row_id, events in additions
        if row_id in spans and _merge_events(spans[row_id], events)
    }
    if not changed:
        return
    rows = [
        (span.id, span.size, span.dropped_events_count, jsontext.dumps(span.events))
        for span in changed.values()
    ]
    bulk.update_rows(Span, ["size", "dropped_events_count", "events"], rows)
    trace_ids = {span.trace_id for span in changed.values()}
    mark_traces_active(instance_id, trace_ids)
    size_changes = Counter[str]()
    for span in changed.values():
        size_changes[span.trace_id] += span.size - old_sizes[span.id]
    for trace_id, size_change in size_changes.items():
        filter_traces(instance_id, [trace_id]).update(size=F("size") + size_change)
    for listener in _listeners:
        listener(instance_id, list(changed.values()))
    transaction.on_commit(partial(summarize_pinned_traces, instance_id, trace_ids))


def _merge_events(span: SpanData, events: Sequence[Event]) -> bool:
    """Returns whether the span changed, which a resent request does not cause."""
    # Counted, because a history can repeat a message within one tick of a coarse clock.
    stored = Counter(map(jsontext.dumps, span.events))
    new_events, added_size = [], 0
    for event in events:
        encoded = jsontext.dumps(event)
        stored[encoded] -= 1
        if stored[encoded] < 0:
            new_events.append(event)
            added_size += len(encoded)
    if span.size + added_size > MAX_SPAN_SIZE:
        span.dropped_events_count += len(new_events)
    else:
        # Each request keeps its own order, and time orders the requests among themselves.
        span.events = list(heapq.merge(span.events, new_events, key=itemgetter("timeNs")))
        span.size += added_size
    return bool(new_events)
