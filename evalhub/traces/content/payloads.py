"""A recorded input or output, parsed."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from evalhub import jsontext
from evalhub.traces.messages import INLINE_REASONING, Message, parse_messages
from evalhub.traces.messages.calls import unwrap_call
from evalhub.traces.messages.types import build_message

_MESSAGES_START = re.compile(
    r'(?s)[\[{].{0,300}?"(?:messages|role|parts|choices|generations|candidates|contents)":'
)


@dataclass(frozen=True, slots=True)
class Payload:
    """Messages, a value in no message format, or neither."""

    messages: list[Message] = field(default_factory=list)
    value: Any = None
    is_truncated: bool = False  # `messages` then has only those before the cut

    @property
    def last_user_index(self) -> int:
        """The index of the latest user message, or -1."""
        indexes = reversed(range(len(self.messages)))
        return next((index for index in indexes if self.messages[index].role == "user"), -1)

    @property
    def current_turn(self) -> list[Message]:
        """The messages after the latest user message."""
        return self.messages[self.last_user_index + 1 :]


def parse_payload(recorded: Any, role: str) -> Payload:
    """`role` is `user` for an input and `assistant` for an output."""
    parsed = jsontext.parse_embedded_json(recorded)
    value = unwrap_call(parsed)
    if value is not parsed:
        if role == "user" and isinstance(value, dict) and len(value) == 1:
            (argument,) = value.values()
            if isinstance(argument, str) or parse_messages(argument, role):
                value = argument
        recorded = value
    if role == "assistant" and isinstance(value, str) and INLINE_REASONING.match(value):
        value = build_message(role, value)
    if messages := parse_messages(value, role):
        if role == "assistant" and messages[-1].role == "user":
            messages += _read_state_answer(value)
        return Payload(messages)
    if isinstance(parsed, str) and (truncated := _parse_truncated(parsed, role)):
        return truncated
    is_empty = value == "" or (role == "user" and value in ([], {}, "null"))
    return Payload(value=None if is_empty else recorded)


def _read_state_answer(state: Any) -> list[Message]:
    """The answer of a graph that keeps it beside its messages. A paused graph's may be stale."""
    match state:
        case {"final_answer": str(text)} | {"answer": str(text)} if "__interrupt__" not in state:
            return parse_messages(build_message("assistant", text), "assistant") or []
    return []


def _parse_truncated(text: str, role: str) -> Payload | None:
    """None unless `text` is the JSON of messages that an attribute length limit has cut."""
    if not _MESSAGES_START.match(text):
        return None
    try:
        value = unwrap_call(from_json(text, allow_partial="trailing-strings", allow_inf_nan=False))
    except ValueError:
        return None
    with suppress(ValueError):
        json.JSONDecoder().raw_decode(text)
        return None  # text that starts with complete JSON; `from_json` ignores what follows it
    items = value.get("messages") if isinstance(value, dict) else value
    complete_items = items[:-1] if isinstance(items, list) else None
    messages = parse_messages(value, role) or parse_messages(complete_items, role)
    return Payload(messages or [], is_truncated=True)
