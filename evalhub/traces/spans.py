"""A span as the rest of evalhub sees it, and the queries that load it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, Protocol

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.traces.conventions import OTHER, TOOL, reading
from evalhub.traces.ids import format_hex_id_list
from evalhub.traces.models import Span
from evalhub.traces.usage import USAGE_COLUMNS, read_usage

MAX_TRACE_SPANS = 10_000  # loaded of one trace at a time
MAX_BATCH_SIZE = 8 * 1024 * 1024  # characters of payload that are loaded at a time
MAX_TIME_NS = 2**63 - 1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class HasSize(Protocol):
    @property
    def size(self) -> int: ...


@dataclass(slots=True)
class SpanOutline:
    """A span without its wide columns."""

    id: int  # of the row; 0 until it is stored
    trace_id: str
    span_id: str
    parent_id: str | None = None
    is_entry: bool = False
    start_ns: int = 0
    end_ns: int = 0
    kind: str = OTHER
    error: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost_usd: float | None = None  # as reported
    size: int = 0  # characters of payload; known once it is stored
    model: str | None = None
    provider: str | None = None
    service_name: str = ""
    name: str = ""
    dropped_attributes_count: int = 0
    dropped_events_count: int = 0

    def __post_init__(self) -> None:
        # SQLite returns 0 and 1.
        self.is_entry, self.error = bool(self.is_entry), bool(self.error)

    @property
    def duration_ms(self) -> float:
        return (self.end_ns - self.start_ns) / 1e6

    @property
    def started_at(self) -> datetime:
        return to_datetime(self.start_ns)

    @property
    def ended_at(self) -> datetime:
        return to_datetime(self.end_ns)


@dataclass(slots=True)
class SpanData(SpanOutline):
    """A whole span. Input and output are parsed on first access; treat it all as read-only."""

    scope_name: str = ""
    error_message: str | None = None
    resource: Mapping[str, Any] = field(default_factory=dict)
    links: Sequence[Mapping[str, Any]] = ()
    events: Sequence[Mapping[str, Any]] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    _content: reading.RecordedContent | None = field(
        default=None, init=False, repr=False, compare=False
    )

    @property
    def input(self) -> Any:
        return self._read_content().input

    @property
    def output(self) -> Any:
        return self._read_content().output

    @property
    def has_content(self) -> bool:
        return self.input is not None or self.output is not None

    @property
    def tool_name(self) -> str | None:
        return reading.read_tool_name(self.attributes, self.name) if self.kind == TOOL else None

    @property
    def tool(self) -> dict[str, Any] | None:
        if self.kind != TOOL:
            return None
        return {"name": self.tool_name, "arguments": self.input, "result": self.output}

    @property
    def metadata(self) -> dict[str, Any]:
        """The attributes, less those that `input`, `output` and `tool` are read from."""
        return reading.remove_payloads(self.attributes)

    def _read_content(self) -> reading.RecordedContent:
        if self._content is None:
            self._content = reading.read_recorded_content(self.kind, self.attributes, self.events)
        return self._content


OUTLINE_COLUMNS = [column.name for column in fields(SpanOutline)]
SPAN_COLUMNS = [column.name for column in fields(SpanData) if column.init]
# What `build_span` reads from a span's attributes and events.
DERIVED_COLUMNS = (
    "kind",
    "error",
    "error_message",
    "model",
    "provider",
    *USAGE_COLUMNS,
)
TABLE = Span._meta.db_table


def to_datetime(nanoseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=nanoseconds // 1000)


def to_nanoseconds(value: datetime) -> int:
    """Clamped to the range that a span's time can have."""
    return min(max((value - _EPOCH) // timedelta(microseconds=1) * 1000, 0), MAX_TIME_NS)


def build_span(
    attributes: Mapping[str, Any],
    trace_id: str,
    span_id: str,
    name: str,
    *,
    events: Sequence[Mapping[str, Any]] = (),
    status: int = 0,
    status_message: str = "",
    **other_fields: Any,
) -> SpanData:
    """A span, not yet stored, read by the conventions. `other_fields` go to SpanData."""
    kind, model = reading.read_kind(attributes, name), reading.read_model(attributes)
    failed, error_message = reading.read_error(kind, status, status_message, attributes, events)
    usage = read_usage(attributes, model)
    return SpanData(
        0,
        trace_id,
        span_id,
        name=reading.to_label(name) or "",
        kind=kind,
        error=failed,
        error_message=error_message,
        attributes=attributes,
        events=events,
        model=model,
        provider=reading.read_provider(attributes),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        total_tokens=usage.total_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cost_usd=usage.cost_usd,
        **other_fields,
    )


def reparse_span(span: SpanData) -> SpanData:
    """A copy of a stored span with the DERIVED_COLUMNS that the current parser gives."""
    parsed = build_span(
        span.attributes,
        span.trace_id,
        span.span_id,
        span.name,
        events=span.events,
        # The status is not stored, only the earlier parser's conclusion from it.
        status=reading.STATUS_ERROR if span.error else reading.STATUS_OK,
        status_message=span.error_message or "",
    )
    return replace(span, **{name: getattr(parsed, name) for name in DERIVED_COLUMNS})


def load_spans(row_ids: Iterable[int]) -> dict[int, SpanData]:
    """A span that retention has deleted is absent from the result."""
    return {span.id: span for span in _select_spans(f"id IN {bulk.format_id_list(row_ids)}")}


def load_in_order(outlines: Sequence[SpanOutline]) -> list[SpanData]:
    spans = load_spans(span.id for span in outlines)
    return [spans[span.id] for span in outlines if span.id in spans]


def find_span(instance_id: int, trace_id: str, span_id: str) -> SpanData | None:
    spans = _select_spans(
        f"{build_trace_condition(instance_id, [trace_id])} "
        f"AND span_id IN {format_hex_id_list([span_id])}"
    )
    return spans[0] if spans else None


def list_recent_spans(instance_id: int, limit: int) -> list[SpanData]:
    """The latest to start, newest first."""
    return _select_spans(
        "instance_id = %s ORDER BY start_ns DESC, id DESC LIMIT %s", [instance_id, limit]
    )


def list_spans_between(
    instance_id: int, start: datetime, end: datetime, after_id: int, limit: int
) -> list[SpanData]:
    """A page of the spans that started in [start, end), in order of their start.

    Large spans make a page shorter than `limit`.
    `after_id` is 0 for the first page, then the id of the previous page's last span.
    """
    last_start = Span.objects.filter(id=after_id).values_list("start_ns", flat=True).first()
    position = (to_nanoseconds(start), 0) if last_start is None else (last_start, after_id)
    outlines = _select_outlines(
        "instance_id = %s AND (start_ns, id) > (%s, %s) AND start_ns < %s "
        "ORDER BY start_ns, id LIMIT %s",
        [instance_id, *position, to_nanoseconds(end), limit],
    )
    return load_in_order(next(split_by_size(outlines), []))


def iter_spans(outlines: Iterable[SpanOutline]) -> Iterator[SpanData]:
    """The whole spans in the same order, loaded a batch at a time."""
    for batch in split_by_size(outlines):
        missing = [span.id for span in batch if not isinstance(span, SpanData)]
        loaded = load_spans(missing) if missing else {}
        for span in batch:
            if full_span := span if isinstance(span, SpanData) else loaded.get(span.id):
                yield full_span


def split_by_size[T: HasSize](items: Iterable[T], max_size: int = 0) -> Iterator[list[T]]:
    """Batches that end with the item that reaches `max_size`, by default MAX_BATCH_SIZE."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += item.size
        if size >= (max_size or MAX_BATCH_SIZE):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def load_trace_spans(instance_id: int, trace_id: str) -> list[SpanData]:
    """The first MAX_TRACE_SPANS spans, in start order."""
    outlines = load_outlines_by_trace(instance_id, [trace_id]).get(trace_id.lower(), [])
    return load_in_order(outlines[:MAX_TRACE_SPANS])


def select_trace_spans(instance_id: int, trace_ids: Collection[str]) -> dict[str, list[SpanData]]:
    """Each trace's spans in start order, in one query. The caller bounds their size."""
    spans = _select_spans(build_trace_condition(instance_id, trace_ids)) if trace_ids else []
    return _group_by_trace(sorted(spans, key=get_start_order))


def load_outlines_by_trace(
    instance_id: int, trace_ids: Iterable[str]
) -> dict[str, list[SpanOutline]]:
    """Each trace's spans in order of their start; absent if it has none."""
    return _group_by_trace(
        sorted(_select_outlines(build_trace_condition(instance_id, trace_ids)), key=get_start_order)
    )


def get_start_order(span: SpanOutline) -> tuple[int, int, int]:
    """Of two spans that start together, the longer is the likelier parent."""
    return span.start_ns, -span.end_ns, span.id


def build_trace_condition(instance_id: int, trace_ids: Iterable[str]) -> str:
    """An SQL condition.

    Without the + 0, PostgreSQL may read a whole instance that its statistics take to be empty.
    """
    return f"trace_id IN {format_hex_id_list(trace_ids)} AND instance_id + 0 = {instance_id:d}"


def _group_by_trace[S: SpanOutline](spans: Iterable[S]) -> dict[str, list[S]]:
    traces: dict[str, list[S]] = {}
    for span in spans:
        traces.setdefault(span.trace_id, []).append(span)
    return traces


def _select_outlines(condition: str, params: Sequence[Any] = ()) -> list[SpanOutline]:
    rows = bulk.fetch_rows(
        f"SELECT {', '.join(OUTLINE_COLUMNS)} FROM {TABLE} WHERE {condition}", params
    )
    return [SpanOutline(*row) for row in rows]


def _select_spans(condition: str, params: Sequence[Any] = ()) -> list[SpanData]:
    rows = bulk.fetch_rows(
        f"SELECT {', '.join(SPAN_COLUMNS)} FROM {TABLE} WHERE {condition}", params
    )
    load = jsontext.load_stored
    spans = []
    for row in rows:
        span = SpanData(*row)
        resource, links, events, attributes = row[-4:]
        span.resource = _load_resource(resource)
        span.links = load(links) if links else ()
        span.events = load(events) if events else ()
        span.attributes = load(attributes)
        spans.append(span)
    return spans


# Every span of a process repeats its resource.
_load_resource = lru_cache(maxsize=64)(jsontext.load_stored)
