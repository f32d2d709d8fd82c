"""Haystack's `ChatMessage`, and the output of a generator or of a pipeline that ends in one."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_tool_call


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"replies": [dict(reply), *_]}:
            return reply
        case dict() if len(value) == 1:
            (output,) = value.values()
            return output if isinstance(output, dict) and "replies" in output else None
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"tool_call": {"tool_name": str(name)} as call}:
            return build_tool_call(name, call.get("arguments"), call.get("id"))
        case {"tool_call_result": {"origin": dict(call)} as result}:
            failed = result.get("error") is True
            return build_tool_result(
                result.get("result"), call.get("id"), call.get("tool_name"), failed
            )
        case {"reasoning": {"reasoning_text": str(text)}}:
            return Part("reasoning", text)
    return None
