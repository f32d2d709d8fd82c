"""LlamaIndex's `ChatMessage`, whose content is a list of blocks."""

from typing import Any

from evalhub.traces.messages.types import Part, build_tool_call


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"role": role, "blocks": list(blocks)}:
            options = value.get("additional_kwargs")
            call_id = options.get("tool_call_id") if isinstance(options, dict) else None
            return {"role": role, "content": blocks, "tool_call_id": call_id}
        case {"response": {"role": _} as message}:
            return message
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"block_type": "thinking"}:
            return Part("reasoning", str(part.get("content") or ""))
        case {"block_type": "tool_call", "tool_name": str(name)}:
            return build_tool_call(name, part.get("tool_kwargs"), part.get("tool_call_id"))
        case {"block_type": "image" | "audio" | "document" as media_type}:
            return Part("media", media_type)
    return None
