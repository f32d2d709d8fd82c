"""Traceloop's OpenLLMetry. Its model calls follow the OpenTelemetry conventions."""

from typing import Any

from evalhub.traces.conventions import AGENT, INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import Derived, decode_json_string

_SPAN_KIND = "traceloop.span.kind"
_PROPERTIES = "traceloop.association.properties"


def _unwrap_arguments(value: Any) -> Any:
    match value:
        case {"args": [], "kwargs": dict(named)}:
            return named
        case {"args": [only], "kwargs": named} if not named:
            return only
        case {"input_str": text, "kwargs": _}:
            return value.get("inputs") or text
    return value


def _unwrap_result(value: Any) -> Any:
    match value:
        case {"output": output, "kwargs": _}:
            return output
    return decode_json_string(value)


CONVENTION = Convention(
    priority=30,
    operations={
        "llm.request.type": {
            "chat": LLM,
            "completion": LLM,
            "embedding": INDEXING,
            "rerank": RETRIEVAL,
        },
        _SPAN_KIND: {"agent": AGENT, "tool": TOOL, "unknown": None},
    },
    input=[Derived("traceloop.entity.input", _unwrap_arguments)],
    output=[Derived("traceloop.entity.output", _unwrap_result)],
    tool_name=["traceloop.entity.name"],
    tool_arguments=[Derived("gen_ai.tool.call.arguments", _unwrap_arguments, _SPAN_KIND)],
    tool_result=[Derived("gen_ai.tool.call.result", _unwrap_result, _SPAN_KIND)],
    session_id=[f"{_PROPERTIES}.{name}" for name in ("session_id", "thread_id", "chat_id")],
    user_id=[f"{_PROPERTIES}.user_id"],
)
