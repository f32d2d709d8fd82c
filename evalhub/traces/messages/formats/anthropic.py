"""Anthropic's Messages API."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_message, build_tool_call


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"system": system, "messages": list(messages)}:  # also Bedrock and the Vercel AI SDK
            return [build_message("system", system), *messages]
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"type": "thinking" | "redacted_thinking"}:
            return Part("reasoning", str(part.get("thinking") or ""))
        case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use", "name": str(name)}:
            return build_tool_call(name, part.get("input"), part.get("id"))
        case {"tool_use_id": call_id}:
            failed = part.get("is_error") is True
            return build_tool_result(part.get("content"), call_id, failed=failed)
    return None
