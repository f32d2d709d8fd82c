"""The Vercel AI SDK, and Mastra, which is built on it."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_tool_call, get_first


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"type": "reasoning", "text": str(text)}:
            return Part("reasoning", text)
        case {"type": "tool-result" | "tool-error", "toolCallId": call_id}:
            failed = part["type"] == "tool-error" or part.get("isError") is True
            result = get_first(part, "output", "result", "error")
            return build_tool_result(result, call_id, part.get("toolName"), failed)
        case {"toolName": str(name), "toolCallId": call_id}:
            return build_tool_call(name, get_first(part, "input", "args"), call_id)
    return None
