"""Reads typed messages out of the formats that model providers and frameworks use."""

import pkgutil
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import groupby
from typing import Any

from evalhub import jsontext
from evalhub.traces.messages import formats
from evalhub.traces.messages.tool_results import build_tool_result
from evalhub.traces.messages.types import Message, Part, build_tool_call, get_first

__all__ = ["INLINE_REASONING", "Message", "Part", "parse_messages"]

MAX_ENVELOPE_DEPTH = 12

_FORMATS = [
    import_module(f"{formats.__name__}.{module.name}")
    for module in pkgutil.iter_modules(formats.__path__)
]
_UNWRAPPERS: list[Callable[[Any], Any]] = [
    module.unwrap_messages for module in _FORMATS if hasattr(module, "unwrap_messages")
]
_PART_READERS: list[Callable[[dict[str, Any]], Part | None]] = [
    module.read_part for module in _FORMATS if hasattr(module, "read_part")
]
_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "chatbot", "agent", "tool-call"), "assistant"),
    **dict.fromkeys(("tool", "function", "tool-response"), "tool"),
}
_MESSAGE_KEYS = ("content", "parts", "tool_calls", "function_call", "finish_reason", "tool_call_id")
INLINE_REASONING = re.compile(r"(?s)\s*<(think|thinking)>(.*?)(?:</\1>\s*|$)")
# Text that agent loops send under the user's role: ReAct observations, what another agent of
# Google's ADK said, and Pydantic AI's retry prompts and captions of files that a tool returned.
_GENERATED_USER_TEXT = re.compile(
    r"Observation:|<tool_response>|For context:\s*(?:\[|$|below is a transcript)"
    r"|Validation feedback:|\d+ validation errors?:|This is file \w+:"
)


def parse_messages(value: Any, default_role: str) -> list[Message] | None:
    """None unless all of `value` is in a known format. Parts outside a message get `default_role`.

    Tool results are moved to messages of their own with the role `tool`, however they were sent.
    """
    if isinstance(value, dict) and value.keys() == {"role"}:
        return None
    messages = _parse_value(value, default_role, MAX_ENVELOPE_DEPTH)
    return messages and list(_separate_tool_results(messages))


def _parse_value(value: Any, default_role: str, depth: int) -> list[Message] | None:
    if not value or not depth or not isinstance(value, dict | list):
        return None
    if message := _parse_message(value):
        return [message]
    for unwrap_messages in _UNWRAPPERS:
        if (inner := unwrap_messages(value)) is not None:
            return _parse_value(inner, default_role, depth - 1)
    if isinstance(value, dict):
        return None
    parts = [_read_known_part(item) for item in value]
    if all(parts):
        if all(part and part.type == "media" for part in parts):
            return None  # an application's own list of files looks the same
        return [Message(default_role, _read_content(parts, default_role))]
    messages: list[Message] = []
    for item, part in zip(value, parts, strict=True):
        # The Responses API lists tool calls, results and reasoning between the messages.
        found = (
            [Message("assistant", [part])] if part else _parse_value(item, default_role, depth - 1)
        )
        if found is None:
            return None
        messages += found
    return messages


def _parse_message(value: Any) -> Message | None:
    if not isinstance(value, dict) or not (role := _ROLES.get(str(value.get("role")).lower())):
        return None
    if len(value) > 1 and value.keys().isdisjoint(_MESSAGE_KEYS):
        return None
    content = get_first(value, "parts", "content")
    if role == "tool":
        return Message(role, _read_tool_message(value, content))
    reasoning = get_first(value, "reasoning_content", "reasoning")
    parts = [Part("reasoning", reasoning)] if reasoning and isinstance(reasoning, str) else []
    parts += _read_content(content or value.get("refusal"), role)
    calls = jsontext.parse_embedded_json(
        value.get("tool_calls") or value.get("function_call") or []
    )
    # LangChain repeats the calls that a provider returns as content.
    if not any(part.type == "tool_call" for part in parts):
        parts += filter(None, map(_read_tool_call, calls if isinstance(calls, list) else [calls]))
    return Message(role, parts)


def _read_content(content: Any, role: str) -> list[Part]:
    parts: list[Part] = []
    for entry in content if isinstance(content, list) else [content]:
        part = entry if isinstance(entry, Part) else _read_known_part(entry)
        match part or entry:
            case (
                Part(type="text", value=text)
                | str(text)
                | {"text": str(text)}
                | {"content": str(text)}
            ):
                if role == "assistant" and (inline := INLINE_REASONING.match(text)):
                    parts.append(Part("reasoning", inline[2].strip()))
                    text = text[inline.end() :]
                if text:
                    parts.append(Part("text", text))
            case Part() as other:
                parts.append(other)
            case dict() | int() | float() if entry is content:  # structured output
                parts.append(Part("text", jsontext.dumps(entry)))
    return parts


def _read_known_part(value: Any) -> Part | None:
    if not isinstance(value, dict) or "role" in value:
        return None
    return next(filter(None, (read_part(value) for read_part in _PART_READERS)), None)


def _read_tool_call(value: Any) -> Part | None:
    match value:
        case {"function": {"name": str(name)} as call} | ({"name": str(name)} as call):
            return build_tool_call(name, get_first(call, "arguments", "args"), value.get("id"))
    return _read_known_part(value)


def _read_tool_message(message: dict[str, Any], content: Any) -> list[Part]:
    match content:
        case {"type": "function", "function": _} | {"input_schema": _}:
            return []  # Langfuse lists the tools' definitions as messages
    parts = filter(None, map(_read_known_part, content if isinstance(content, list) else ()))
    if tool_parts := [part for part in parts if part.type in ("tool_result", "tool_call")]:
        return tool_parts
    call_id = get_first(message, "tool_call_id", "id")
    failed = message.get("status") == "error"
    return [build_tool_result(content, call_id, message.get("name"), failed)]


def _separate_tool_results(messages: list[Message]) -> Iterator[Message]:
    has_question = False
    for message in messages:
        if not message.parts:
            yield message
        for is_result, parts in groupby(message.parts, lambda part: part.type == "tool_result"):
            each = Message("tool" if is_result else message.role, list(parts))
            if each.role == "user" and has_question and _GENERATED_USER_TEXT.match(each.text):
                each = Message("tool", each.parts)
            has_question = has_question or each.role == "user"
            yield each
