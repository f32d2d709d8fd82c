"""Google's Gemini API and Agent Development Kit, in snake case and in camel case."""

from typing import Any

from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Part, build_message, build_tool_call, get_first


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"contents": [dict(), *_] as contents} | {
            "contents": str(contents) | list(contents),
            "model": _,
        }:
            config = value["config"] if isinstance(value.get("config"), dict) else value
            system = get_first(config, "system_instruction", "systemInstruction")
            if isinstance(system, dict):
                system = system.get("parts")
            if isinstance(contents, str) or all(isinstance(entry, str) for entry in contents):
                contents = [build_message("user", contents)]
            return [build_message("system", system), *contents]
        case {"candidates": [{"content": dict(content)}, *_]}:
            return {**content, "role": "assistant"}
        case [{"candidates": list()}, *_]:
            return build_message(
                "assistant", [part for chunk in value for part in _get_parts(chunk)]
            )
        case {"content": {"parts": list()} as content} if "role" not in value:
            return content  # a response or an event of the ADK
        case {"new_message": {"parts": list(parts)}}:
            return build_message("user", parts)
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"text": str(text), "thought": True}:
            return Part("reasoning", text)
        case {"function_call": {"name": str()} as call} | {"functionCall": {"name": str()} as call}:
            return build_tool_call(call["name"], call.get("args"), call.get("id"))
        case {"function_response": dict(result)} | {"functionResponse": dict(result)}:
            response = result.get("response")
            # The API reserves the key `error` for a failure.
            failed = isinstance(response, dict) and response.keys() == {"error"}
            return build_tool_result(response, result.get("id"), result.get("name"), failed)
    if isinstance(
        media := get_first(part, "inline_data", "inlineData", "file_data", "fileData"), dict
    ):
        is_image = str(get_first(media, "mime_type", "mimeType")).startswith("image")
        return Part("media", "image" if is_image else "file")
    return None


def _get_parts(chunk: Any) -> list[Any]:
    match chunk:
        case {"candidates": [{"content": {"parts": list(parts)}}, *_]}:
            return parts
    return []
