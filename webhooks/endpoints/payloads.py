"""Reading JSON of unknown shape from an endpoint: its objects, text and errors."""

import re
from collections.abc import Sequence
from typing import Any

from evalhub import jsontext

type JsonObject = dict[str, Any]

_ERROR_KEYS = ("error", "__error__", "errorMessage")
_REASON_KEYS = ("errorText", "errorMessage", "error", "__error__", "message", "detail")
_ERROR_TYPE = re.compile(r"((run|response|stream|workflow|agent)[._-]?)?(error|failed|exception)")
_TOOL_TYPE = re.compile(r"tool|[._]call")


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def list_objects(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def list_after_user_message(messages: Sequence[JsonObject]) -> Sequence[JsonObject]:
    """The messages that follow the last one from the user."""
    for index in reversed(range(len(messages))):
        role = messages[index].get("role") or messages[index].get("type")
        if str(role).lower() in ("user", "human", "role_user"):
            return messages[index + 1 :]
    return messages


def extract_text(content: Any) -> str:
    """The text of a message's content: a string, or parts among which reasoning is left out."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (
        part.get("text") if part.get("type", "text") in ("text", "output_text") else None
        for part in (as_object(each) or {"text": each} for each in content)
    )
    return "".join(text for text in texts if isinstance(text, str))


def list_event_types(name: str, value: Any) -> list[str]:
    """An event's name, and the types that its data declares, in lower case."""
    fields = as_object(value)
    types = (name, fields.get("type"), fields.get("event"))
    return [each.lower() for each in types if each and isinstance(each, str)]


def is_tool_event(name: str, value: Any) -> bool:
    return any(map(_TOOL_TYPE.search, list_event_types(name, value)))


def is_error_event(name: str, value: Any) -> bool:
    """Whether the event reports that the call failed. An agent can recover from a tool's error."""
    if any(map(_ERROR_TYPE.fullmatch, list_event_types(name, value))):
        return True
    return any(map(as_object(value).get, _ERROR_KEYS)) and not is_tool_event(name, value)


def find_error_reason(error: Any) -> str:
    """The explanation in an error of any usual shape, or else the error as text."""
    if as_object(as_object(error).get("response")).get("error"):
        error = error["response"]
    while key := next((key for key in _REASON_KEYS if as_object(error).get(key)), None):
        # An `error` beside a `message` is usually the exception's class or a status phrase.
        label, message = error[key], error.get("message")
        if key == "error" and isinstance(label, str) and isinstance(message, str):
            return f"{label} ({message})"
        error = label if label is not True else {**error, key: None}
    return extract_text(error) or jsontext.to_text(error or "no reason given")
