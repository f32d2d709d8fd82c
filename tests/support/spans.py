"""OTLP spans for tests."""

import secrets
import time

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, ArrayValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span


def build_span(
    input="question", output="answer", *, name="chat", parent=None, attributes=None, **fields
):
    """A model call. `parent` is another span; `fields` are protobuf's, such as `kind`."""
    content = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": input,
        "gen_ai.output.messages": output,
        **(attributes or {}),
    }
    now = time.time_ns()
    defaults = {
        "trace_id": parent.trace_id if parent else secrets.token_bytes(16),
        "span_id": secrets.token_bytes(8),
        "parent_span_id": parent.span_id if parent else b"",
        "start_time_unix_nano": now - 5_000_000,
        "end_time_unix_nano": now,
    }
    return Span(name=name, attributes=_build_key_values(content), **{**defaults, **fields})


def build_bare_span(name="GET /", *, attributes=None, **fields):
    """A span with no GenAI content, as HTTP instrumentation makes."""
    attributes = {"gen_ai.operation.name": None, **(attributes or {})}
    return build_span(None, None, name=name, attributes=attributes, **fields)


def build_otlp_body(spans, **resource):
    request = ExportTraceServiceRequest()
    group = request.resource_spans.add()
    named = {name.replace("_", "."): value for name, value in resource.items()}
    group.resource.attributes.extend(_build_key_values({"service.name": "shop", **named}))
    group.scope_spans.add().spans.extend(spans)
    return request.SerializeToString()


def _build_key_values(values):
    return [
        KeyValue(key=key, value=_build_any_value(v)) for key, v in values.items() if v is not None
    ]


def _build_any_value(value):
    if isinstance(value, list):
        return AnyValue(array_value=ArrayValue(values=map(_build_any_value, value)))
    field = {str: "string_value", bool: "bool_value", int: "int_value", float: "double_value"}
    return AnyValue(**{field[type(value)]: value})
