"""Just enough tracing for the sample agent, so that the demo needs no OpenTelemetry SDK."""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from evalhub import jsontext

_SERVER, _INTERNAL = 2, 1


@dataclass
class Span:
    name: str
    trace_id: str
    parent_id: str
    finished: list[dict[str, Any]]  # the trace's spans so far, as OTLP JSON
    attributes: dict[str, Any] = field(default_factory=dict)
    output: Any = None
    error: str = ""
    span_id: str = field(default_factory=lambda: secrets.token_hex(8))
    start_ns: int = field(default_factory=time.time_ns)

    @contextmanager
    def start_child(self, name: str, operation: str, span_input: Any) -> Iterator[Span]:
        span = Span(name, self.trace_id, self.span_id, self.finished)
        span.attributes["gen_ai.operation.name"] = operation
        yield span
        if operation == "execute_tool":
            span.attributes |= {
                "gen_ai.tool.name": name.removeprefix("execute_tool "),
                "gen_ai.tool.call.arguments": span_input,
                "gen_ai.tool.call.result": span.output,
            }
        else:
            span.attributes |= {
                "gen_ai.input.messages": _build_messages("user", span_input),
                "gen_ai.output.messages": _build_messages("assistant", span.output),
            }
        span.end_span(_INTERNAL)

    def start_tool_call(self, name: str, arguments: dict[str, Any]) -> AbstractContextManager[Span]:
        return self.start_child(f"execute_tool {name}", "execute_tool", arguments)

    def end_span(self, kind: int = _SERVER) -> None:
        self.finished.append(
            {
                "traceId": self.trace_id,
                "spanId": self.span_id,
                "parentSpanId": self.parent_id,
                "name": self.name,
                "kind": kind,
                "startTimeUnixNano": self.start_ns,
                "endTimeUnixNano": time.time_ns(),
                "attributes": _encode_attributes(self.attributes),
                "status": {"code": 2, "message": self.error} if self.error else {},
            }
        )


def continue_trace(name: str, traceparent: str | None) -> Span:
    trace_id, parent_id = (
        traceparent.split("-")[1:3] if traceparent else (secrets.token_hex(16), "")
    )
    return Span(name, trace_id, parent_id, [])


def build_export_request(root: Span, resource: dict[str, str]) -> dict[str, Any]:
    group = {
        "resource": {"attributes": _encode_attributes(resource)},
        "scopeSpans": [{"spans": root.finished}],
    }
    return {"resourceSpans": [group]}


def _build_messages(role: str, text: str) -> list[dict[str, Any]]:
    return [{"role": role, "parts": [{"type": "text", "content": text}]}]


def _encode_attributes(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "key": key,
            "value": {"intValue": v}
            if isinstance(v, int)
            else {"stringValue": jsontext.to_text(v)},
        }
        for key, v in values.items()
        if v is not None
    ]
