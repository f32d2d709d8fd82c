"""How an agent got to its answer: the steps of its trace, as scorers read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from evalhub import jsontext
from evalhub.traces.content.spans import is_failed_mcp_call, reread_error
from evalhub.traces.conventions import OTHER, TOOL
from evalhub.traces.spans import MAX_TRACE_SPANS, SpanData, SpanOutline, get_start_order, iter_spans

COMPLETE, PARTIAL, MISSING = "complete", "partial", "missing"
MAX_VALUE_LENGTH = 2000
_TRANSPORT_KEYS = ("http.request.method", "http.method", "asgi.event.type")


@dataclass(frozen=True, slots=True)
class Trajectory:
    state: str = MISSING
    steps: list[dict[str, Any]] = field(default_factory=list)

    def as_text(self) -> str:
        return "\n".join(
            line for number, step in enumerate(self.steps, 1) for line in _format_step(number, step)
        )


def build_trajectory(spans: Sequence[SpanOutline], state: str) -> Trajectory:
    """`spans` may be outlines. They are loaded in batches, and only the steps are kept."""
    steps: dict[str | None, dict[str, Any]] = {}
    for span in iter_spans(sorted(spans, key=get_start_order)[:MAX_TRACE_SPANS]):
        parent = steps.get(span.parent_id)
        if parent and not parent["error"] and is_failed_mcp_call(span, parent["tool_name"]):
            parent.update(error=True, error_message=parent["output"])
        if not _is_transport(span):
            steps[span.span_id] = _build_step(span)
    return Trajectory(state, list(steps.values()))


def _is_transport(span: SpanData) -> bool:
    """A successful HTTP span without content is no step of the agent's."""
    return (
        span.kind == OTHER
        and not span.error
        and any(key in span.attributes for key in _TRANSPORT_KEYS)
        and not span.has_content
    )


def _build_step(span: SpanData) -> dict[str, Any]:
    failed, error_message = reread_error(span)
    return {
        "kind": span.kind,
        "name": span.name,
        "tool_name": span.tool_name,
        "model": span.model,
        "input": _truncate_value(span.input),
        "output": _truncate_value(span.output),
        "duration_ms": round(span.duration_ms),
        "error": failed,
        "error_message": _truncate_value(error_message),
    }


def build_tool_step(name: str, arguments: Any, result: Any, error: str | None) -> dict[str, Any]:
    """The step of a tool call that has no span, and so no duration."""
    return {
        "kind": TOOL,
        "name": name,
        "tool_name": name,
        "model": None,
        "input": _truncate_value(arguments),
        "output": _truncate_value(result),
        "duration_ms": 0,
        "error": error is not None,
        "error_message": _truncate_value(error),
    }


def _truncate_value(value: Any) -> str | None:
    return None if value is None else jsontext.to_text(value)[:MAX_VALUE_LENGTH]


def _format_step(number: int, step: dict[str, Any]) -> Iterator[str]:
    line = f"{number}. [{step['kind']}] {step['tool_name'] or step['name']}"
    if step["model"]:
        line += f" ({step['model']})"
    line += f" {step['duration_ms']}ms"
    if step["error"]:
        line += f" ERROR: {step['error_message']}" if step["error_message"] else " ERROR"
    yield _escape_line_breaks(line)
    if step["kind"] == TOOL:
        for name, value in (("in", step["input"]), ("out", step["output"])):
            if value is not None:
                suffix = "…" if len(value) == MAX_VALUE_LENGTH else ""
                yield f"   {name}: {_escape_line_breaks(value)}{suffix}"


def _escape_line_breaks(text: str) -> str:
    """So that a line of `text` cannot be mistaken for another step."""
    return "\\n".join(text.splitlines())
