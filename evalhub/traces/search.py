"""Lists traces, newest first.

Times, labels and the experiment header have indexes. Content has none, since every span would pay
for it on arrival. A search for content instead scans back from the newest trace until a timeout,
and returns the cursor at which the next one continues.
"""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, NamedTuple, Self

from django.db.models import Case, F, Q, QuerySet, When

from evalhub import jsontext
from evalhub.traces.content import PARSER_VERSION
from evalhub.traces.models import LABELS, Span, Trace
from evalhub.traces.selectors import filter_spans
from evalhub.traces.spans import MAX_TIME_NS, split_by_size, to_nanoseconds
from evalhub.traces.storage import EXPERIMENT_KEYS
from evalhub.traces.summary import TraceData, load_traces

MAX_FILTER_LENGTH = 500
MAX_ATTRIBUTE_FILTERS = 10
SCAN_TIMEOUT_SECONDS = 0.1
MAX_WINDOW_TRACES = 1024  # selected by one query
BATCH_SIZE = 1024 * 1024  # characters of spans that are read between two checks of the timeout

_IS_OUTDATED = ~Q(parser_version=PARSER_VERSION)
_IS_STALE = Q(is_stale=True) | _IS_OUTDATED


class Cursor(NamedTuple):
    """The sort key of the last trace that a list has passed."""

    start_ns: int
    id: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError unless `text` is the `str` of a cursor."""
        start_ns, row_id = (min(int(part), MAX_TIME_NS) for part in text.split("-"))
        return cls(start_ns, row_id)

    def __str__(self) -> str:
        return f"{self.start_ns}-{self.id}"


@dataclass(frozen=True, kw_only=True)
class TraceFilter:
    """A trace must meet every criterion. Different spans may meet different ones."""

    session_id: str = ""
    user_id: str = ""
    release: str = ""
    environment: str = ""
    started_from: datetime | None = None
    started_before: datetime | None = None
    state: str = ""
    failed: bool = False
    text: str = ""  # in the question or the answer
    span_text: str = ""  # in a span's name, service, error, events or attributes
    attributes: Sequence[str] = ()  # each `key` or `key=value`, of a span or its resource

    def get_labels(self) -> dict[str, str]:
        return {name: value for name in LABELS if (value := getattr(self, name))}

    def parse_attributes(self) -> list[tuple[str, str | None]]:
        parts = (text.partition("=") for text in self.attributes)
        return [(key.strip(), value.strip() if equals else None) for key, equals, value in parts]

    def matches_summary(self, trace: TraceData) -> bool:
        texts = (each for each in (trace.content.input, trace.content.output) if each is not None)
        return (
            all(getattr(trace, name) == value for name, value in self.get_labels().items())
            and self.state in ("", trace.state)
            and (trace.error_count > 0 or not self.failed)
            and (
                not self.text
                or any(self.text.lower() in jsontext.to_text(each).lower() for each in texts)
            )
        )


@dataclass
class SearchResult:
    traces: list[TraceData] = field(default_factory=list)
    cursor: Cursor | None = None  # None only if no older trace matches
    scanned_count: int = 0  # traces
    skipped_count: int = 0  # matches


class _Row(NamedTuple):
    start_ns: int
    id: int
    trace_id: str
    is_candidate: bool
    size: int  # of the spans that must be read to check and load it


class TraceSearch:
    def __init__(self, instance_id: int, criteria: TraceFilter) -> None:
        self._instance_id, self._criteria = instance_id, criteria
        # The traces that pass the indexed criteria, in order.
        self.rows = Trace.objects.filter(instance=instance_id).order_by("-start_ns", "-id")
        # Necessary conditions on a row, which spare loading most traces that do not match.
        self._prefilter = _build_summary_prefilter(criteria)
        self._attributes: list[tuple[str, str | None]] = []

        if criteria.started_from:
            self.rows = self.rows.filter(start_ns__gte=to_nanoseconds(criteria.started_from))
        if criteria.started_before:
            self.rows = self.rows.filter(start_ns__lt=to_nanoseconds(criteria.started_before))
        equalities = list(criteria.get_labels().items())
        if equalities and Trace.objects.filter(parser_version__lt=PARSER_VERSION).exists():
            self._prefilter &= Q(*equalities) | _IS_OUTDATED  # their labels may be absent
            equalities = []
        for key, value in criteria.parse_attributes():
            if key not in EXPERIMENT_KEYS:
                self._attributes.append((key, value))
            elif value is None:
                self._prefilter &= Q(experiment__isnull=False)
            else:
                equalities.insert(0, ("experiment", value))
        # Only the most selective uses its index: SQLite would choose among them blindly.
        self.rows = self.rows.filter(*equalities[:1])
        self._prefilter &= Q(*equalities[1:])

    @property
    def needs_scan(self) -> bool:
        """If not, `rows` are exactly the matches."""
        return bool(self._prefilter or self._criteria.text or self._reads_spans)

    @property
    def _reads_spans(self) -> bool:
        return bool(self._criteria.span_text or self._attributes)

    def scan_page(
        self, limit: int, cursor: Cursor | None = None, offset: int = 0, timeout_seconds: float = 0
    ) -> SearchResult:
        """Up to `limit` matches after `cursor`, less the first `offset`. Fewer after a timeout."""
        deadline = time.monotonic() + (timeout_seconds or SCAN_TIMEOUT_SECONDS)
        result = SearchResult(cursor=cursor)
        for batch in self._iter_batches(cursor, limit + 1):
            if result.scanned_count and time.monotonic() > deadline:
                return result
            trace_ids = self._match_spans({row.trace_id for row in batch if row.is_candidate})
            traces = load_traces(self._instance_id, trace_ids) if trace_ids else {}
            for row in batch:
                trace = traces.get(row.trace_id)
                if trace and self._criteria.matches_summary(trace):
                    if result.skipped_count < offset:
                        result.skipped_count += 1
                    elif len(result.traces) < limit:
                        result.traces.append(trace)
                    else:
                        return result
                result.cursor = Cursor(row.start_ns, row.id)
                result.scanned_count += 1
        result.cursor = None
        return result

    def _iter_batches(self, cursor: Cursor | None, window_size: int) -> Iterator[list[_Row]]:
        rows = self.rows.values_list(
            *("start_ns", "id", "trace_id"),
            Case(When(self._prefilter or Q(id__gt=0), then=True), default=False),
            F("size") if self._reads_spans else Case(When(_IS_STALE, then="size"), default=0),
        )
        while True:
            window = list(map(_Row._make, filter_after_cursor(rows, cursor)[:window_size]))
            yield from split_by_size(window, BATCH_SIZE)
            if len(window) < window_size:
                return
            cursor = Cursor(window[-1].start_ns, window[-1].id)
            window_size = min(window_size * 4, MAX_WINDOW_TRACES)

    def _match_spans(self, trace_ids: set[str]) -> set[str]:
        if trace_ids and (text := self._criteria.span_text):
            spans = filter_spans(self._instance_id, trace_ids).filter(_match_span_text(text))
            trace_ids = set(spans.values_list("trace_id", flat=True))
        for key, value in self._attributes:
            if trace_ids:
                trace_ids = _match_attribute(filter_spans(self._instance_id, trace_ids), key, value)
        return trace_ids


def filter_after_cursor[R](rows: QuerySet[Trace, R], cursor: Cursor | None) -> QuerySet[Trace, R]:
    if cursor is None:
        return rows
    rows = rows.filter(start_ns__lte=cursor.start_ns)
    return rows.exclude(start_ns=cursor.start_ns, id__gte=cursor.id)


def _build_summary_prefilter(criteria: TraceFilter) -> Q:
    prefilter = Q()
    if criteria.state:
        prefilter &= Q(state=criteria.state)
    if criteria.failed:
        prefilter &= Q(error_count__gt=0)
    if criteria.text and criteria.text.isascii():  # SQLite ignores the case of no other letter
        prefilter &= _match_any(["content"], {criteria.text, jsontext.escape_text(criteria.text)})
    return prefilter | _IS_STALE if prefilter else prefilter


def _match_span_text(text: str) -> Q:
    # Payloads are often JSON inside a JSON string, and then escaped twice.
    once = jsontext.escape_text(text)
    escaped = {once, jsontext.escape_text(once), jsontext.escape_text(json.dumps(text)[1:-1])}
    in_plain_text = _match_any(["name", "service_name", "error_message"], [text])
    return in_plain_text | _match_any(["attributes", "events"], escaped)


def _match_attribute(spans: QuerySet[Span], key: str, value: str | None) -> set[str]:
    """The traces in which a span or its resource has the attribute."""
    for fragment in filter(
        None, [f'"{jsontext.escape_text(key)}":', jsontext.escape_text(value or "")]
    ):
        spans = spans.filter(Q(attributes__contains=fragment) | Q(resource__contains=fragment))
    return {
        trace_id
        for trace_id, *mappings in spans.values_list("trace_id", "attributes", "resource").iterator(
            100
        )
        if any(_has_attribute(mapping, key, value) for mapping in mappings)
    }


def _has_attribute(attributes: Mapping[str, Any], key: str, value: str | None) -> bool:
    if key not in attributes:
        return False
    elements = attributes[key] if isinstance(attributes[key], list) else [attributes[key]]
    return value is None or value in map(jsontext.to_text, elements)


def _match_any(columns: Iterable[str], texts: Iterable[str]) -> Q:
    return reduce(or_, (Q((f"{column}__icontains", text)) for column in columns for text in texts))
