"""A conversation as a page shows it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.admin.display import format_json, truncate_text
from evalhub.traces import messages

_LABELS = {"reasoning": "Reasoning", "media": "Attachment", "tool_result": "Tool result"}


class Part(NamedTuple):
    body: str
    label: str = ""  # set for anything but plain text, such as a tool call


class Message(NamedTuple):
    role: str
    parts: list[Part]


def format_conversation(value: Any) -> list[Message]:
    return format_messages(messages.parse_messages(value, "assistant") or ())


def format_messages(conversation: Iterable[messages.Message]) -> list[Message]:
    """Each part's body is text, cut to a length that a page can hold."""
    return [
        Message(message.role, [_format_part(part) for part in message.parts])
        for message in conversation
    ]


def format_last_message(value: Any) -> Any:
    """The text of a conversation's last message. Any other value is returned as it is."""
    conversation = format_conversation(jsontext.parse_embedded_json(value))
    if not conversation:
        return value
    return " ".join(f"{part.label} {part.body}".strip() for part in conversation[-1].parts)


def _format_part(part: messages.Part) -> Part:
    body = part.value if isinstance(part.value, str) else format_json(part.value)
    label = f"Calls {part.name}" if part.type == "tool_call" else _LABELS.get(part.type, "")
    return Part(truncate_text(body), label)
