"""Reads an export request in OTLP's JSON."""

import json
import re
from collections.abc import Mapping
from typing import Any

from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from evalhub.ingest.errors import ExportError, RequestTooLargeError
from evalhub.ingest.otlp.export import (
    Export,
    InvalidItemError,
    build_event,
    encode_double,
    increment_depth,
)
from evalhub.ingest.otlp.logs import LogEvent, build_log_event, get_content_event_name
from evalhub.ingest.otlp.spans import Resource, SpanExport, build_link, build_resource
from evalhub.traces.conventions.reading import to_label

# Parsed, an empty object takes thirty times the memory of its text.
MAX_CONTAINERS = 4_000_000

Object = dict[str, Any]

_TYPE_NAMES = {dict: "an object", list: "an array", str: "a string", bool: "true or false"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_SPAN_KINDS, _STATUS_CODES = dict(Span.SpanKind.items()), dict(Status.StatusCode.items())


def read_spans(body: bytes) -> SpanExport:
    request = _parse_request(body)
    export = SpanExport()
    try:
        for r, group in enumerate(_read_objects(request, "resourceSpans")):
            _add_group(export, group, f"resourceSpans[{r}]")
    except InvalidItemError as error:
        raise ExportError(f"The body is not an ExportTraceServiceRequest: {error}.") from None
    return export


def read_logs(body: bytes) -> Export[LogEvent]:
    request = _parse_request(body)
    export = Export[LogEvent]()
    try:
        for r, group in enumerate(_read_objects(request, "resourceLogs")):
            for s, scoped in enumerate(_read_objects(group, "scopeLogs")):
                records = _read_field(scoped, "logRecords", list)
                export.count_items(len(records))
                for n, record in enumerate(records):
                    try:
                        _add_log_record(export, record)
                    except InvalidItemError as error:
                        path = f"resourceLogs[{r}].scopeLogs[{s}].logRecords[{n}]"
                        export.reject_items(1, path, error)
    except InvalidItemError as error:
        raise ExportError(f"The body is not an ExportLogsServiceRequest: {error}.") from None
    return export


def _parse_request(body: bytes) -> Object:
    if body.count(b"{") + body.count(b"[") > MAX_CONTAINERS:
        raise RequestTooLargeError(f"The body has more than {MAX_CONTAINERS:,} opening brackets.")
    try:
        # Not jsontext: it would refuse the whole batch for one NaN, NUL or lone surrogate.
        request = json.loads(body.decode("utf-8", "replace") or "{}", strict=False)
    except RecursionError:
        raise ExportError("The body is nested too deep to be read as JSON.") from None
    except ValueError as error:
        raise ExportError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(request, dict):
        raise ExportError("The body must be a JSON object.")
    # Ignored as an unknown field, it would get a 200 for items that were never stored.
    for name, expected in (("resource_spans", "resourceSpans"), ("resource_logs", "resourceLogs")):
        if name in request:
            raise ExportError(f"Keys are lowerCamelCase: {name} is spelled {expected}.")
    return request


def _add_group(export: SpanExport, group: Object, path: str) -> None:
    scopes = [
        (
            to_label(_read_text(_read_field(scoped, "scope", dict), "name")) or "",
            _read_field(scoped, "spans", list),
        )
        for scoped in _read_objects(group, "scopeSpans")
    ]
    try:
        resource = build_resource(_read_attributes(_read_field(group, "resource", dict)))
    except InvalidItemError as error:
        export.reject_items(sum(len(spans) for _, spans in scopes), f"{path}.resource", error)
        return
    for s, (scope_name, spans) in enumerate(scopes):
        export.count_spans(len(spans), resource)
        for n, span in enumerate(spans):
            try:
                _add_span(export, resource, scope_name, span)
            except InvalidItemError as error:
                export.reject_items(1, f"{path}.scopeSpans[{s}].spans[{n}]", error)


def _add_span(export: SpanExport, resource: Resource, scope_name: str, span: Any) -> None:
    if not isinstance(span, dict):
        raise InvalidItemError("a span must be an object")
    status = _read_field(span, "status", dict)
    export.add_span(
        resource,
        scope_name,
        _read_id(span, "traceId"),
        _read_id(span, "spanId"),
        _read_id(span, "parentSpanId"),
        _read_text(span, "name"),
        kind=_read_enum(span, "kind", _SPAN_KINDS),
        flags=_read_integer(span, "flags"),
        start_ns=_read_integer(span, "startTimeUnixNano"),
        end_ns=_read_integer(span, "endTimeUnixNano"),
        status=_read_enum(status, "code", _STATUS_CODES),
        status_message=_read_text(status, "message"),
        attributes=_read_attributes(span),
        events=[
            build_event(
                _read_text(each, "name"),
                _read_integer(each, "timeUnixNano"),
                _read_attributes(each),
            )
            for each in _read_objects(span, "events")
        ],
        links=[
            build_link(_read_id(each, "traceId"), _read_id(each, "spanId"), _read_attributes(each))
            for each in _read_objects(span, "links")
        ],
        dropped_attributes_count=_read_integer(span, "droppedAttributesCount"),
        dropped_events_count=_read_integer(span, "droppedEventsCount"),
    )


def _add_log_record(export: Export[LogEvent], record: Any) -> None:
    if not isinstance(record, dict):
        raise InvalidItemError("a log record must be an object")
    attributes = _read_attributes(record)
    if name := get_content_event_name(_read_text(record, "eventName"), attributes):
        time_ns = _read_integer(record, "timeUnixNano")
        log_event = build_log_event(
            name,
            trace_id=_read_id(record, "traceId"),
            span_id=_read_id(record, "spanId"),
            time_ns=time_ns or _read_integer(record, "observedTimeUnixNano"),
            attributes=attributes,
            body=_read_value(_read_field(record, "body", dict), 0),
        )
        export.items.append(log_event)


def _read_attributes(owner: Object, name: str = "attributes", depth: int = 0) -> Object:
    return {
        _read_text(pair, "key"): _read_value(_read_field(pair, "value", dict), depth)
        for pair in _read_objects(owner, name)
    }


def _read_value(value: Object, depth: int) -> Any:
    for name, content in value.items():
        match None if content is None else name:
            case "stringValue" | "bytesValue":
                return _read_text(value, name)
            case "intValue":
                return _read_integer(value, name)
            case "doubleValue":
                return _read_double(content)
            case "boolValue":
                return _read_field(value, name, bool)
            case "arrayValue":
                depth = increment_depth(depth)
                values = _read_objects(_read_field(value, name, dict), "values")
                return [_read_value(each, depth) for each in values]
            case "kvlistValue":
                return _read_attributes(
                    _read_field(value, name, dict), "values", increment_depth(depth)
                )
    return None


def _read_field[T](owner: Object, name: str, expected: type[T]) -> T:
    """An absent or null field has its type's empty value, as in protobuf."""
    value = owner.get(name)
    if isinstance(value, expected):
        return value
    if value is None:
        return expected()
    raise InvalidItemError(f"{name} must be {_TYPE_NAMES[expected]}")


def _read_objects(owner: Object, name: str) -> list[Object]:
    items: list[Any] = _read_field(owner, name, list)
    for item in items:
        if not isinstance(item, dict):
            raise InvalidItemError(f"{name} must hold objects")
    return items


def _read_text(owner: Object, name: str) -> str:
    text = _read_field(owner, name, str)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _read_id(owner: Object, name: str) -> bytes:
    try:
        return bytes.fromhex(_read_field(owner, name, str))
    except ValueError:
        raise InvalidItemError(f"{name} must be in hex, not base64") from None


def _read_integer(owner: Object, name: str) -> int:
    value = owner.get(name) or 0
    try:
        if type(value) in (int, str) or (type(value) is float and value.is_integer()):
            return int(value)
    except ValueError:
        pass
    raise InvalidItemError(f"{name} must be an integer")


def _read_enum(owner: Object, name: str, numbers: Mapping[str, int]) -> int:
    """OTLP asks for the number, but stock protobuf encoders write the name."""
    value = owner.get(name)
    return (
        numbers[value]
        if isinstance(value, str) and value in numbers
        else _read_integer(owner, name)
    )


def _read_double(value: Any) -> float | str:
    try:
        return encode_double(float(value))
    except TypeError, ValueError, OverflowError:
        raise InvalidItemError("doubleValue must be a number") from None
