"""Builds spans from the fields that either encoding gives."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.ingest.errors import RequestTooLargeError
from evalhub.ingest.otlp.export import ZERO_IDS, Export, InvalidItemError, format_id
from evalhub.traces.conventions.reading import to_label
from evalhub.traces.spans import MAX_TIME_NS, SpanData, build_span

MAX_RESOURCE_BYTES = 64 * 1024
# A resource is stored with each of its spans, so a small request could otherwise fill the disk.
MAX_REPEATED_BYTES = 256 * 1024 * 1024

_MAX_UINT32 = 2**32 - 1
_ENTRY_KINDS = (2, 5)  # server and consumer
_REMOTE_PARENT_FLAG = 0x200


class Resource(NamedTuple):
    attributes: Mapping[str, Any]
    service_name: str
    size: int


def build_resource(attributes: Mapping[str, Any]) -> Resource:
    size = len(jsontext.dump_bytes(attributes))
    if size > MAX_RESOURCE_BYTES:
        raise InvalidItemError(f"its attributes are larger than {MAX_RESOURCE_BYTES >> 10} KB")
    return Resource(attributes, to_label(attributes.get("service.name")) or "", size)


def build_link(trace_id: bytes, span_id: bytes, attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {"traceId": trace_id.hex(), "spanId": span_id.hex(), "attributes": attributes}


@dataclass
class SpanExport(Export[SpanData]):
    _repeated_bytes: int = 0

    def count_spans(self, count: int, resource: Resource) -> None:
        self.count_items(count)
        self._repeated_bytes += count * resource.size
        if self._repeated_bytes > MAX_REPEATED_BYTES:
            raise RequestTooLargeError(
                f"The resource attributes total more than {MAX_REPEATED_BYTES >> 20} MB "
                "when counted once for each span."
            )

    def add_span(
        self,
        resource: Resource,
        scope_name: str,
        trace_id: bytes,
        span_id: bytes,
        parent_id: bytes,
        name: str,
        *,
        kind: int,
        flags: int,
        start_ns: int,
        end_ns: int,
        status: int,
        status_message: str,
        attributes: Mapping[str, Any],
        events: Sequence[Mapping[str, Any]],
        links: Sequence[Mapping[str, Any]],
        dropped_attributes_count: int,
        dropped_events_count: int,
    ) -> None:
        if not (0 <= start_ns <= MAX_TIME_NS and 0 <= end_ns <= MAX_TIME_NS):
            raise InvalidItemError(
                "startTimeUnixNano and endTimeUnixNano must be from 0 to 2^63 - 1"
            )
        start_ns = start_ns or end_ns or time.time_ns()
        has_parent = parent_id and parent_id != ZERO_IDS[8]
        span = build_span(
            attributes,
            format_id(trace_id, 16, "traceId"),
            format_id(span_id, 8, "spanId"),
            name,
            events=events,
            status=status,
            status_message=status_message,
        )
        # Assigned, because passing these on as **kwargs is measurably slower.
        span.parent_id = format_id(parent_id, 8, "parentSpanId") if has_parent else None
        span.is_entry = kind in _ENTRY_KINDS or flags & _REMOTE_PARENT_FLAG != 0
        span.start_ns, span.end_ns = start_ns, max(start_ns, end_ns)
        span.service_name, span.resource = resource.service_name, resource.attributes
        span.scope_name, span.links = scope_name, links
        if dropped_attributes_count or dropped_events_count:
            span.dropped_attributes_count = _clamp_count(dropped_attributes_count)
            span.dropped_events_count = _clamp_count(dropped_events_count)
        self.items.append(span)


def _clamp_count(count: int) -> int:
    """JSON can hold numbers outside the range of the field."""
    return min(max(count, 0), _MAX_UINT32)
