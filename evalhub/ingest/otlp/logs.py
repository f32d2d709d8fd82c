"""Selects the log records that hold GenAI content, and turns them into span events."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evalhub.ingest.otlp.export import build_event, format_id
from evalhub.traces.span_events import Event

_DETAILS_EVENT = "gen_ai.client.inference.operation.details"
_CONTENT_KEYS = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions")
_match_content_event = re.compile(
    rf"gen_ai\.(\w+\.message|choice|content\.\w+)|{re.escape(_DETAILS_EVENT)}"
).fullmatch


class LogEvent(NamedTuple):
    trace_id: str
    span_id: str
    event: Event


def get_content_event_name(event_name: str, attributes: Mapping[str, Any]) -> str | None:
    """The record's event name if it holds GenAI content, else None."""
    name = event_name or str(attributes.get("event.name") or "")  # the attribute is the older form
    if _match_content_event(name):
        return name
    return (name or _DETAILS_EVENT) if any(key in attributes for key in _CONTENT_KEYS) else None


def build_log_event(
    name: str,
    *,
    trace_id: bytes,
    span_id: bytes,
    time_ns: int,
    attributes: Mapping[str, Any],
    body: Any,
) -> LogEvent:
    if body is not None:
        attributes = {**attributes, **(body if isinstance(body, dict) else {"body": body})}
    return LogEvent(
        format_id(trace_id, 16, "traceId"),
        format_id(span_id, 8, "spanId"),
        build_event(name, time_ns, attributes),
    )
