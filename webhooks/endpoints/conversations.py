"""The messages that a dataset item's input stands for, and the stored state of sending them."""

from collections.abc import Mapping
from typing import Any

import msgspec

from evalhub import jsontext
from webhooks.endpoints.payloads import as_object, extract_text, list_objects
from webhooks.endpoints.protocols.answers import AgentError, AgentToolCall
from webhooks.endpoints.protocols.base import Message

STATE_VERSION = 1
MAX_TURNS = 100
MESSAGE_KEYS = ("message", "question", "query", "prompt", "input", "text")

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}


class TurnRecord(msgspec.Struct):
    message: str  # empty if a template sent the item's fields instead
    traceparent: str
    started_at: float  # epoch seconds
    answer: str | None = None  # None until the turn has finished
    tool_calls: list[AgentToolCall] = []
    duration_ms: int | None = None

    @property
    def trace_id(self) -> str:
        return self.traceparent[3:35]

    @property
    def parent_span_id(self) -> str:
        return self.traceparent[36:52]


class Conversation(msgspec.Struct):
    """One item's progress. An input without `turns` is a conversation of one turn."""

    version: int = STATE_VERSION
    id: str = ""
    is_multi_turn: bool = False
    turns: list[TurnRecord] = []  # those that have started
    is_polling: bool = False
    poll_url: str = ""  # a 202's Location; empty if the protocol builds its own poll
    protocol_state: dict[str, Any] = {}

    @property
    def duration_ms(self) -> int | None:
        durations = [turn.duration_ms for turn in self.turns if turn.duration_ms is not None]
        return sum(durations) if durations else None

    def copy_transcript(self) -> Conversation:
        """A copy without the state that only resumes a turn."""
        return Conversation(id=self.id, is_multi_turn=self.is_multi_turn, turns=self.turns)

    def list_messages(self) -> list[Message]:
        return [
            Message(role=role, content=content)
            for turn in self.turns
            for role, content in (("user", turn.message), ("assistant", turn.answer))
            if content is not None
        ]


def parse_conversation(stored: str | bytes) -> Conversation:
    """The inverse of `jsontext.dumps(conversation)`."""
    return convert_conversation(jsontext.load_stored(stored))


def convert_conversation(fields: Mapping[str, Any]) -> Conversation:
    if fields["version"] > STATE_VERSION:
        raise AgentError(f"A newer evalhub stored this row, as version {fields['version']}.")
    return msgspec.convert(fields, Conversation)


def has_turns(item_input: Any) -> bool:
    return isinstance(as_object(item_input).get("turns"), list)


def list_turns(item_input: Any) -> list[str]:
    """The user's messages in an input for which `has_turns` is true."""
    turns = item_input["turns"]
    if not 1 <= len(turns) <= MAX_TURNS:
        raise AgentError(f"The input has {len(turns)} turns. It needs from 1 to {MAX_TURNS}.")
    messages = [_parse_message(turn) if _is_message(turn) else None for turn in turns]
    if any(message and message["role"] != "user" for message in messages):
        raise AgentError("The input's turns must hold only the user's messages.")
    return [
        message["content"] if message else _find_message_text(turn)
        for message, turn in zip(messages, turns, strict=True)
    ]


def list_input_messages(item_input: Any) -> list[Message]:
    """The messages in an input without turns. The last one is the user's."""
    values = as_object(item_input).get("messages", item_input)
    values = values if isinstance(values, list) else [values]
    if not (values and all(map(_is_message, values))):
        return [Message(role="user", content=_find_message_text(item_input))]
    messages = [_parse_message(value) for value in values]
    if messages[-1]["role"] != "user":
        raise AgentError("The last of the input's messages must have the role user.")
    return messages


def _is_message(value: Any) -> bool:
    fields = as_object(value)
    return "role" in fields and ("content" in fields or "parts" in fields)


def _parse_message(value: dict[str, Any]) -> Message:
    content = value.get("content", value.get("parts"))
    if isinstance(content, list):  # OpenTelemetry's parts name their text `content`
        content = [
            {"text": part.get("text", part.get("content") if part.get("type") == "text" else None)}
            for part in list_objects(content)
        ]
    text, role = extract_text(content), _ROLES.get(str(value["role"]).lower())
    if not (role and text) or any(part["text"] is None for part in list_objects(content)):
        raise AgentError(
            "The input's messages must be text, with the role user, assistant or system. "
            "To send others, use the protocol http with {{input}}."
        )
    return Message(role=role, content=text)


def _find_message_text(value: Any) -> str:
    fields = {key.lower(): inner for key, inner in as_object(value).items()}
    candidates = [*fields.values()] if len(fields) == 1 else map(fields.get, MESSAGE_KEYS)
    text = jsontext.to_text(next((each for each in candidates if isinstance(each, str)), value))
    if value is None or not text.strip():
        raise AgentError("The input holds an empty message.")
    return text
