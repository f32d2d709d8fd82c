"""Reads an export request in protobuf."""

from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from opentelemetry.proto.common.v1 import common_pb2
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.resource.v1 import resource_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from evalhub.ingest.errors import ExportError
from evalhub.ingest.otlp.export import (
    MAX_VALUE_DEPTH,
    Export,
    InvalidItemError,
    build_event,
    encode_double,
    increment_depth,
)
from evalhub.ingest.otlp.logs import LogEvent, build_log_event, get_content_event_name
from evalhub.ingest.otlp.spans import (
    MAX_RESOURCE_BYTES,
    Resource,
    SpanExport,
    build_link,
    build_resource,
)
from evalhub.traces.conventions.reading import to_label

_PARSED_SEPARATELY = (
    "ResourceSpans.resource",
    "ScopeSpans.spans",
    "ScopeLogs.log_records",
    "Span.attributes",
)
_MAX_CACHED_BYTES = 200


def _build_lenient_messages(*names: str) -> list[Any]:
    """OTLP's own messages, with text and the _PARSED_SEPARATELY fields left as bytes.

    The generated classes reject a whole request for one invalid character or too deep a span.
    """
    pool = DescriptorPool()
    for module in (common_pb2, resource_pb2, trace_pb2, logs_pb2):
        file = FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for outer in file.message_type:
            for message in (outer, *outer.nested_type):
                for field in message.field:
                    is_separate = f"{message.name}.{field.name}" in _PARSED_SEPARATELY
                    if is_separate or field.type == FieldDescriptorProto.TYPE_STRING:
                        field.type = FieldDescriptorProto.TYPE_BYTES
                        field.ClearField("type_name")
        pool.AddSerializedFile(file.SerializeToString())
    return [
        GetMessageClass(pool.FindMessageTypeByName(f"opentelemetry.proto.{name}")) for name in names
    ]


# TracesData and LogsData are the export requests under other names.
_KeyValue, _Resource, _TracesData, _Span, _LogsData, _LogRecord = _build_lenient_messages(
    "common.v1.KeyValue",
    "resource.v1.Resource",
    "trace.v1.TracesData",
    "trace.v1.Span",
    "logs.v1.LogsData",
    "logs.v1.LogRecord",
)


def read_spans(body: bytes) -> SpanExport:
    try:
        request = _TracesData.FromString(body)
    except DecodeError:
        raise ExportError("The body is not an ExportTraceServiceRequest in protobuf.") from None
    export = SpanExport()
    for r, group in enumerate(request.resource_spans):
        try:
            is_cacheable = len(group.resource) <= MAX_RESOURCE_BYTES
            resource = (_parse_cached_resource if is_cacheable else _parse_resource)(group.resource)
        except InvalidItemError as error:
            count = sum(len(scoped.spans) for scoped in group.scope_spans)
            export.reject_items(count, f"resourceSpans[{r}].resource", error)
            continue
        for s, scoped in enumerate(group.scope_spans):
            export.count_spans(len(scoped.spans), resource)
            scope_name = to_label(_decode_text(scoped.scope.name)) or ""
            for n, encoded in enumerate(scoped.spans):
                try:
                    _add_span(export, resource, scope_name, _parse_item(_Span, encoded))
                except InvalidItemError as error:
                    export.reject_items(1, f"resourceSpans[{r}].scopeSpans[{s}].spans[{n}]", error)
    return export


def read_logs(body: bytes) -> Export[LogEvent]:
    try:
        request = _LogsData.FromString(body)
    except DecodeError:
        raise ExportError("The body is not an ExportLogsServiceRequest in protobuf.") from None
    export = Export[LogEvent]()
    for r, group in enumerate(request.resource_logs):
        for s, scoped in enumerate(group.scope_logs):
            export.count_items(len(scoped.log_records))
            for n, encoded in enumerate(scoped.log_records):
                try:
                    _add_log_record(export, _parse_item(_LogRecord, encoded))
                except InvalidItemError as error:
                    path = f"resourceLogs[{r}].scopeLogs[{s}].logRecords[{n}]"
                    export.reject_items(1, path, error)
    return export


def _parse_item(message: Any, encoded: bytes) -> Any:
    try:
        return message.FromString(encoded)
    except DecodeError:
        raise InvalidItemError(
            f"it is malformed, or nested more than {MAX_VALUE_DEPTH} levels deep"
        ) from None


def _add_span(export: SpanExport, resource: Resource, scope_name: str, span: Any) -> None:
    status = span.status
    export.add_span(
        resource,
        scope_name,
        span.trace_id,
        span.span_id,
        span.parent_span_id,
        _decode_text(span.name),
        kind=span.kind,
        flags=span.flags,
        start_ns=span.start_time_unix_nano,
        end_ns=span.end_time_unix_nano,
        status=status.code,
        status_message=_decode_text(status.message),
        attributes=_read_span_attributes(span.attributes),
        events=[
            build_event(
                _decode_text(each.name), each.time_unix_nano, _read_attributes(each.attributes)
            )
            for each in span.events
        ],
        links=[
            build_link(each.trace_id, each.span_id, _read_attributes(each.attributes))
            for each in span.links
        ],
        dropped_attributes_count=span.dropped_attributes_count,
        dropped_events_count=span.dropped_events_count,
    )


def _add_log_record(export: Export[LogEvent], record: Any) -> None:
    attributes = _read_attributes(record.attributes)
    if name := get_content_event_name(_decode_text(record.event_name), attributes):
        log_event = build_log_event(
            name,
            trace_id=record.trace_id,
            span_id=record.span_id,
            time_ns=record.time_unix_nano or record.observed_time_unix_nano,
            attributes=attributes,
            body=_read_value(record.body, 0),
        )
        export.items.append(log_event)


def _read_span_attributes(encoded_pairs: Iterable[bytes]) -> dict[str, Any]:
    return dict(
        [
            _parse_attribute(pair)
            if len(pair) > _MAX_CACHED_BYTES
            else _parse_cached_attribute(pair)
            for pair in encoded_pairs
        ]
    )


def _parse_attribute(encoded: bytes) -> tuple[str, Any]:
    pair = _parse_item(_KeyValue, encoded)
    return pair.key.decode("utf-8", "replace"), _read_value(pair.value, 0)


def _parse_resource(encoded: bytes) -> Resource:
    return build_resource(_read_attributes(_parse_item(_Resource, encoded).attributes))


# Resources and most short attributes recur in span after span. Their values are then shared
# between requests, so nothing may modify them.
_parse_cached_attribute = lru_cache(maxsize=2048)(_parse_attribute)
_parse_cached_resource = lru_cache(maxsize=64)(_parse_resource)


def _read_attributes(pairs: Iterable[Any], depth: int = 0) -> dict[str, Any]:
    return {pair.key.decode("utf-8", "replace"): _read_value(pair.value, depth) for pair in pairs}


def _read_value(value: Any, depth: int) -> Any:
    if text := value.string_value:  # most values, and quicker than asking which field is set
        return text.decode("utf-8", "replace")
    match value.WhichOneof("value"):
        case "int_value":
            return value.int_value
        case "double_value":
            return encode_double(value.double_value)
        case "bool_value":
            return value.bool_value
        case "string_value":
            return ""
        case "array_value":
            depth = increment_depth(depth)
            return [_read_value(each, depth) for each in value.array_value.values]
        case "kvlist_value":
            return _read_attributes(value.kvlist_value.values, increment_depth(depth))
        case "bytes_value":
            return b64encode(value.bytes_value).decode()
    return None


def _decode_text(raw: bytes) -> str:
    return raw.decode("utf-8", "replace")
