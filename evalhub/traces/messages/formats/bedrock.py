"""Amazon Bedrock's Converse API, which Strands Agents uses for every provider."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_tool_call


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"output": {"message": {"role": _} as message}}:
            return message
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"toolUse": {"name": str(name)} as call}:
            return build_tool_call(name, call.get("input"), call.get("toolUseId"))
        case {"toolResult": dict(result)}:
            failed = result.get("status") == "error"
            return build_tool_result(result.get("content"), result.get("toolUseId"), failed=failed)
        case {"reasoningContent": {"reasoningText": {"text": str(text)}}}:
            return Part("reasoning", text)
        case {"image": {"source": _}}:
            return Part("media", "image")
        case {"document": {"source": _}} | {"video": {"source": _}}:
            return Part("media", "file")
    return None
