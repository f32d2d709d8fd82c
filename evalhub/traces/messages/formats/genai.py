"""OpenTelemetry GenAI: `{role, parts}`."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_message, build_tool_call, get_first


def unwrap_messages(value: Any) -> Any:
    match value:
        # A stream recorded as one message for each chunk. Alternative choices would all finish.
        case [{"role": "assistant", "finish_reason": "" | None}, _, *_] if all(
            isinstance(chunk, dict) and isinstance(chunk.get("parts"), list) for chunk in value
        ):
            return build_message("assistant", [part for chunk in value for part in chunk["parts"]])
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"type": "text", "content": str(text)}:
            return Part("text", text)
        case {"type": "reasoning" | "thinking", "content": str(text)}:
            return Part("reasoning", text)
        case {"type": "tool_call" | "server_tool_call", "name": str(name)}:
            arguments = get_first(part, "arguments", "args", "server_tool_call")
            return build_tool_call(name, arguments, part.get("id"))
        case {"type": "tool_call_response" | "server_tool_call_response"}:
            result = get_first(part, "response", "result", "server_tool_call_response")
            return build_tool_result(result, part.get("id"), part.get("name"))
        case {"type": "blob" | "uri" | "file", "modality": str(modality)}:
            return Part("media", modality)
        case {"type": "blob" | "uri" | "binary"}:
            return Part("media", "file")
    return None
