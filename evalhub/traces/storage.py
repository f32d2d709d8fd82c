"""Stores spans, each once, and maintains the row of each one's trace."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from django.db import transaction

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.traces.content import PARSER_VERSION, read_trace_labels
from evalhub.traces.context import get_issued_parent_id
from evalhub.traces.conventions.reading import to_label
from evalhub.traces.models import LABELS, Span, Trace
from evalhub.traces.pins import summarize_pinned_traces
from evalhub.traces.spans import SPAN_COLUMNS, SpanData

# One transaction holds the write lock for no more than this much.
BATCH_SPANS = 1024
BATCH_CHARACTERS = 4 * 1024 * 1024

# The convention keeps a header's hyphens; Python's instrumentation does not.
EXPERIMENT_KEYS = (
    "http.request.header.x_oodle_experiment",
    "http.request.header.x-oodle-experiment",
)

_SPAN_COLUMNS = ["instance_id", "received_at", *SPAN_COLUMNS[1:]]
_get_plain_columns = attrgetter(*SPAN_COLUMNS[1:-4])
_get_identity = attrgetter("trace_id", "span_id")
_get_labels = attrgetter(*LABELS)

_TRACE_COLUMNS = [
    *("instance_id", "trace_id", "start_ns", "end_ns", "span_count", "size", "last_arrival"),
    *("parser_version", "is_stale", "experiment", *LABELS),
]
_OLD = Trace._meta.db_table
_UPDATE_TRACE = f"""(trace_id, instance_id) DO UPDATE SET
    start_ns = CASE WHEN excluded.start_ns < {_OLD}.start_ns
        THEN excluded.start_ns ELSE {_OLD}.start_ns END,
    end_ns = CASE WHEN excluded.end_ns > {_OLD}.end_ns THEN excluded.end_ns ELSE {_OLD}.end_ns END,
    span_count = {_OLD}.span_count + excluded.span_count,
    size = {_OLD}.size + excluded.size,
    last_arrival = excluded.last_arrival,
    is_stale = TRUE,
    experiment = COALESCE({_OLD}.experiment, excluded.experiment),
    session_id = COALESCE(excluded.session_id, {_OLD}.session_id),
    user_id = COALESCE(excluded.user_id, {_OLD}.user_id),
    "release" = COALESCE(excluded."release", {_OLD}."release"),
    environment = COALESCE(excluded.environment, {_OLD}.environment)
"""

type SpanListener = Callable[[int, Sequence[SpanData]], None]

_listeners: list[SpanListener] = []


def register_span_listener(listener: SpanListener) -> None:
    """`listener(instance_id, spans)` runs in the transaction that stores the spans.

    It gets each span once, with its row id, however often the span is delivered.
    """
    _listeners.append(listener)


def store_spans(instance_id: int, spans: Iterable[SpanData]) -> None:
    """Commit the spans that are new, setting their ids. After a failure, repeat the whole call."""
    distinct: dict[tuple[str, str], SpanData] = {}
    for span in spans:
        distinct.setdefault(_get_identity(span), span)
    # Two requests that share spans insert them in the same order, and so cannot deadlock.
    ordered = [distinct[identity] for identity in sorted(distinct)]
    for batch, rows in _build_batches(instance_id, ordered):
        # Built before the write lock is taken, and again only if some spans were stored before.
        trace_rows = _build_trace_rows(instance_id, batch)
        with transaction.atomic():
            inserted = bulk.insert_rows(
                Span,
                _SPAN_COLUMNS,
                rows,
                on_conflict="(trace_id, instance_id, span_id) DO NOTHING",
                returning=["id", "trace_id", "span_id"],
            )
            new_spans = []
            for row_id, trace_id, span_id in inserted:
                span = distinct[trace_id, span_id]
                span.id = row_id
                new_spans.append(span)
            if len(new_spans) < len(batch):
                trace_rows = _build_trace_rows(instance_id, sorted(new_spans, key=_get_identity))
            if new_spans:
                bulk.insert_rows(Trace, _TRACE_COLUMNS, trace_rows, on_conflict=_UPDATE_TRACE)
                for listener in _listeners:
                    listener(instance_id, new_spans)
    summarize_pinned_traces(instance_id, {trace_id for trace_id, _ in distinct})


def _build_batches(
    instance_id: int, spans: Sequence[SpanData]
) -> Iterator[tuple[Sequence[SpanData], list[bulk.Row]]]:
    """Slices of `spans` that fit one transaction, each with its rows."""
    dumps = jsontext.dumps
    resources: dict[int, str] = {}  # by the identity of the mapping, which many spans share
    rows: list[bulk.Row] = []
    size, now = 0, time.time()
    for end, span in enumerate(spans, start=1):
        resource = resources.get(id(span.resource))
        if resource is None:
            resource = resources[id(span.resource)] = dumps(span.resource)
        links = dumps(span.links) if span.links else None
        events = dumps(span.events) if span.events else None
        attributes = dumps(span.attributes)
        span.size = len(resource) + len(attributes) + len(events or "") + len(links or "")
        if span.parent_id == get_issued_parent_id(span.trace_id):
            span.is_entry = True
        plain = _get_plain_columns(span)
        rows.append((instance_id, now, *plain, resource, links, events, attributes))
        size += span.size
        if len(rows) == BATCH_SPANS or size >= BATCH_CHARACTERS or end == len(spans):
            yield spans[end - len(rows) : end], rows
            rows, size, now = [], 0, time.time()


def _build_trace_rows(instance_id: int, spans: Sequence[SpanData]) -> list[bulk.Row]:
    """`spans` must be sorted by trace id."""
    rows: list[bulk.Row] = []
    now = time.time()
    for trace_id, group in groupby(spans, attrgetter("trace_id")):
        members = list(group)
        start_ns, end_ns, size, experiment = members[0].start_ns, 0, 0, None
        for span in members:
            start_ns, end_ns = min(start_ns, span.start_ns), max(end_ns, span.end_ns)
            size += span.size
            experiment = experiment or _read_experiment(span)
        totals = start_ns, end_ns, len(members), size
        labels = experiment, *_get_labels(read_trace_labels(members))
        rows.append((instance_id, trace_id, *totals, now, PARSER_VERSION, True, *labels))
    return rows


def _read_experiment(span: SpanData) -> str | None:
    for key in EXPERIMENT_KEYS:
        if value := span.attributes.get(key):
            return to_label(value[0] if isinstance(value, list) else value)
    return None
