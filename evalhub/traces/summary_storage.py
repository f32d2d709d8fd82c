"""Stores the summaries of traces, so that reads need not compute them."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter

from django.db import transaction

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.traces import arrival
from evalhub.traces.content import PARSER_VERSION
from evalhub.traces.models import LABELS, Span, Trace
from evalhub.traces.selectors import filter_pins, filter_traces, lock_traces
from evalhub.traces.spans import DERIVED_COLUMNS, MAX_TRACE_SPANS
from evalhub.traces.summary import (
    TraceData,
    load_row_spans,
    load_trace,
    summarize_spans,
)
from evalhub.traces.usage import USAGE_COLUMNS

BATCH_TRACES = 100
BATCH_SPANS = 1000
# The job runs every minute, on the worker process that also fires schedules.
MAX_RUN_SECONDS = 20

_PLAIN_COLUMNS = (
    *("last_arrival", "parser_version", *LABELS),
    *("state", "error_count", "root_span_id", "service_name", "name"),
)
_COLUMNS = (*_PLAIN_COLUMNS, *USAGE_COLUMNS, "is_stale", "content")
_get_values = attrgetter(*_PLAIN_COLUMNS, *(f"usage.{name}" for name in USAGE_COLUMNS))
_get_span_values = attrgetter("id", *DERIVED_COLUMNS)
# Rewriting a span that needs no correction would copy its attributes too.
_SPAN_DIFFERS = "({})".format(
    " OR ".join(
        f"{name} IS DISTINCT FROM given.column{n}" for n, name in enumerate(DERIVED_COLUMNS, 2)
    )
)

type PinListener = Callable[[set[str]], None]

_pin_listeners: list[PinListener] = []


def register_pin_listener(listener: PinListener) -> None:
    """`listener(holders)` runs in the transaction that stores summaries of their pinned traces."""
    _pin_listeners.append(listener)


def summarize_stale_traces() -> None:
    """The periodic job. Its only state is in the rows, so the next run resumes where it stopped."""
    deadline = time.monotonic() + MAX_RUN_SECONDS
    while (started := time.monotonic()) < deadline and summarize_next_batch():
        # Leaves the processor and SQLite's write lock to ingest and scoring half of the time.
        time.sleep(min(time.monotonic() - started, 1))


def summarize_next_batch() -> int:
    """Summarize a batch of stale traces and one of an earlier parser. Returns their number."""
    idle = Trace.objects.filter(last_arrival__lte=time.time() - arrival.IDLE_TIMEOUT_SECONDS)
    newest_first = idle.defer("content").order_by("-parser_version", "-is_stale", "-id")
    rows_by_instance = defaultdict(list)
    for candidates in (
        # SQLite uses the index for IN, but not for a bare boolean.
        newest_first.filter(parser_version=PARSER_VERSION, is_stale__in=[True]),
        newest_first.filter(parser_version__lt=PARSER_VERSION),
    ):
        span_count = 0
        for row in candidates[:BATCH_TRACES]:
            if span_count < BATCH_SPANS:
                rows_by_instance[row.instance_id].append(row)
                span_count += row.span_count
    return sum(store_summaries(*each) for each in rows_by_instance.items())


def store_summaries(instance_id: int, rows: Sequence[Trace]) -> int:
    """Compute and store the summaries of `rows`, and return the number computed.

    A trace that has received data since its row was read stays stale.
    """
    summaries: list[TraceData] = []
    span_rows: list[bulk.Row] = []
    for row, spans in load_row_spans(instance_id, rows):
        summaries.append(summarize_spans(row, spans))
        if row.parser_version != PARSER_VERSION:
            span_rows += map(_get_span_values, spans[:MAX_TRACE_SPANS])
    if not summaries:
        return 0
    trace_ids = [trace.trace_id for trace in summaries]
    trace_rows = [(t.id, *_get_values(t), False, jsontext.dumps(t.content)) for t in summaries]
    with transaction.atomic():
        bulk.update_rows(Span, DERIVED_COLUMNS, span_rows, where=_SPAN_DIFFERS)
        lock_traces(filter_traces(instance_id, trace_ids))
        bulk.update_rows(Trace, _COLUMNS, trace_rows, where="last_arrival = given.column2")
        if holders := set(filter_pins(instance_id, trace_ids).values_list("holder", flat=True)):
            for listener in _pin_listeners:
                listener(holders)
    return len(summaries)


def load_upgraded_trace(instance_id: int, trace_id: str) -> TraceData | None:
    """`load_trace` for a caller that also shows the spans: it first corrects outdated ones."""
    outdated = filter_traces(instance_id, [trace_id]).filter(parser_version__lt=PARSER_VERSION)
    store_summaries(instance_id, list(outdated))
    return load_trace(instance_id, trace_id)
