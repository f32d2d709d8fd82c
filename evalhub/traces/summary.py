"""A trace as scorers, pages and datasets read it, and its loader."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

import msgspec

from evalhub.traces.content import PARSER_VERSION, Content, read_trace_content, read_trace_labels
from evalhub.traces.models import LABELS, Trace
from evalhub.traces.selectors import filter_traces
from evalhub.traces.spans import (
    MAX_TRACE_SPANS,
    SpanData,
    SpanOutline,
    load_in_order,
    load_outlines_by_trace,
    reparse_span,
    select_trace_spans,
    split_by_size,
    to_datetime,
)
from evalhub.traces.state import get_trace_state
from evalhub.traces.trace_usage import sum_trace_usage
from evalhub.traces.tree import find_root_span
from evalhub.traces.usage import USAGE_COLUMNS, Usage

log = logging.getLogger(__name__)

_get_usage_columns = attrgetter(*USAGE_COLUMNS)


@dataclass(frozen=True, slots=True)
class TraceData:
    """A trace with a current summary. The fields are named as the columns of `Trace`."""

    id: int
    trace_id: str
    start_ns: int
    end_ns: int
    span_count: int
    size: int
    last_arrival: float
    parser_version: int
    session_id: str | None
    user_id: str | None
    release: str | None
    environment: str | None
    state: str
    error_count: int
    root_span_id: str | None
    service_name: str  # of the root span, else of the first span
    name: str  # likewise
    content: Content
    usage: Usage

    @property
    def latency_ms(self) -> float:
        return (self.end_ns - self.start_ns) / 1e6

    @property
    def started_at(self) -> datetime:
        return to_datetime(self.start_ns)


_get_plain_columns = attrgetter(*TraceData.__match_args__[:-2])


def load_trace(instance_id: int, trace_id: str) -> TraceData | None:
    return load_traces(instance_id, [trace_id]).get(trace_id.lower())


def load_traces(instance_id: int, trace_ids: Iterable[str]) -> dict[str, TraceData]:
    """By lower-case trace id; a trace without spans is absent.

    A stale summary is computed from the spans, and nothing is written.
    """
    return read_trace_rows(instance_id, list(filter_traces(instance_id, trace_ids)))


def read_trace_rows(instance_id: int, rows: Sequence[Trace]) -> dict[str, TraceData]:
    """`load_traces` for rows that the caller has selected."""
    traces = {row.trace_id: _read_stored_summary(row) for row in rows if is_current(row)}
    for row, spans in load_row_spans(instance_id, [row for row in rows if not is_current(row)]):
        traces[row.trace_id] = summarize_spans(row, spans)
    return traces


def is_current(row: Trace) -> bool:
    return not row.is_stale and row.parser_version == PARSER_VERSION


def load_row_spans(
    instance_id: int, rows: Sequence[Trace]
) -> Iterator[tuple[Trace, Sequence[SpanOutline]]]:
    """Each trace's spans in start order, as the current parser reads them.

    The first MAX_TRACE_SPANS are `SpanData`, and the rest outlines.
    """
    for batch in split_by_size(rows):
        small_ids = [row.trace_id for row in batch if row.span_count <= MAX_TRACE_SPANS]
        small_traces = select_trace_spans(instance_id, small_ids)
        for row in batch:
            spans = small_traces.get(row.trace_id) or _load_large_trace(instance_id, row.trace_id)
            if row.parser_version != PARSER_VERSION:
                spans = [reparse_span(s) if isinstance(s, SpanData) else s for s in spans]
            if spans:  # retention may have deleted them
                yield row, spans


def summarize_spans(row: Trace, spans: Sequence[SpanOutline]) -> TraceData:
    whole_spans = [span for span in spans[:MAX_TRACE_SPANS] if isinstance(span, SpanData)]
    labels = read_trace_labels(whole_spans)
    root = find_root_span(spans)
    return TraceData(
        id=row.id,
        trace_id=row.trace_id,
        start_ns=spans[0].start_ns,
        end_ns=max(span.end_ns for span in spans),
        span_count=len(spans),
        size=row.size,
        last_arrival=row.last_arrival,
        parser_version=PARSER_VERSION,
        **{name: getattr(labels, name) or getattr(row, name) for name in LABELS},
        state=get_trace_state(spans),
        error_count=sum(span.error for span in spans),
        root_span_id=root.span_id if root else None,
        service_name=(root or spans[0]).service_name,
        name=(root or spans[0]).name,
        content=_read_content(whole_spans),
        usage=Usage(*_get_usage_columns(sum_trace_usage(spans))),
    )


def _read_content(spans: Sequence[SpanData]) -> Content:
    try:
        return read_trace_content(spans)
    except Exception:
        # One trace must not fail the list or the batch that it is in.
        log.exception("A trace could not be parsed", extra={"trace_id": spans[0].trace_id})
        return Content(no_answer_reason="The trace's content could not be parsed.")


def _read_stored_summary(row: Trace) -> TraceData:
    content, usage = msgspec.convert(row.content, Content), Usage(*_get_usage_columns(row))
    return TraceData(*_get_plain_columns(row), content, usage)  # type: ignore[call-arg]


def _load_large_trace(instance_id: int, trace_id: str) -> Sequence[SpanOutline]:
    outlines = load_outlines_by_trace(instance_id, [trace_id]).get(trace_id, [])
    return [*load_in_order(outlines[:MAX_TRACE_SPANS]), *outlines[MAX_TRACE_SPANS:]]
