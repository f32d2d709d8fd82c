"""OpenAI's Chat Completions and Responses APIs, which many other providers and libraries copy."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_message, build_tool_call, get_first

_HOSTED_TOOL_CALLS = ("web_search_call", "file_search_call", "code_interpreter_call", "mcp_call")


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"choices": [{"message": dict(message)}, *_]}:
            return {**message, "role": "assistant"}
        case {"choices": [{"text": str(text), "index": _}, *_]}:
            return build_message("assistant", text)
        case {"message": {"role": _} as message} | [{"message": {"role": _} as message}, *_]:
            return message  # a choice, or Ollama's response
        case [{"choices": list()}, *_]:
            return _join_chunks(value)
        case {"object": "response", "output": list(items)}:
            return items or build_message("assistant", None)
        case {"input": str(items) | list(items)} if "model" in value or "instructions" in value:
            messages = [build_message("user", items)] if isinstance(items, str) else items
            return [build_message("system", value.get("instructions")), *messages]
        case {"type": str(item_type)} if item_type in _HOSTED_TOOL_CALLS:
            name = str(value.get("name") or item_type.removesuffix("_call"))
            arguments = get_first(value, "arguments", "action", "queries", "code")
            result = get_first(value, "error", "output", "results", "outputs")
            failed = bool(value.get("error")) or value.get("status") == "failed"
            parts = [
                build_tool_call(name, arguments, value.get("id")),
                build_tool_result(result, value.get("id"), name, failed),
            ]
            return build_message("assistant", parts)
        case {"type": "item_reference" | "mcp_list_tools" | "compaction"}:
            return build_message("assistant", None)
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"type": "text" | "input_text" | "output_text", "text": str(text)}:
            return Part("text", text)
        case {"type": "refusal", "refusal": str(text)}:
            return Part("text", text)
        case {"type": "reasoning", "summary": list(summary)}:
            texts = (str(entry.get("text", "")) for entry in summary if isinstance(entry, dict))
            return Part("reasoning", "\n".join(texts))
        case {"function": {"name": str(name), "arguments": arguments}}:
            return build_tool_call(name, arguments, part.get("id"))
        case {"type": "function_call" | "custom_tool_call", "name": str(name)}:
            arguments = get_first(part, "arguments", "input")
            return build_tool_call(name, arguments, get_first(part, "call_id", "callId", "id"))
        case {"type": "function_call_output" | "custom_tool_call_output" | "function_call_result"}:
            return build_tool_result(part.get("output"), get_first(part, "call_id", "callId"))
        case {"type": "image_url" | "input_image" | "image-url" | "image"}:
            return Part("media", "image")
        case {"type": "input_audio" | "audio" | "audio-url"}:
            return Part("media", "audio")
        case {"type": "file" | "input_file" | "document" | "document-url"}:
            return Part("media", "file")
    return None


def _join_chunks(chunks: list[Any]) -> dict[str, Any] | None:
    """The message that a streamed completion adds up to."""
    texts: list[str] = []
    calls: list[tuple[Any, str, list[str]]] = []
    for chunk in chunks:
        match chunk:
            case {"choices": [{"delta": {"tool_calls": [{"function": dict(function)} as call]}}]}:
                if function.get("name"):
                    calls.append((call.get("id"), str(function["name"]), []))
                if calls:
                    calls[-1][2].append(str(function.get("arguments") or ""))
            case {"choices": [{"delta": {"content": str(text)}}]}:
                texts.append(text)
    parts = [build_tool_call(name, "".join(pieces), call_id) for call_id, name, pieces in calls]
    return build_message("assistant", ["".join(texts), *parts]) if texts or parts else None
