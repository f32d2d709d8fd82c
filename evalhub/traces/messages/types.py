"""The typed messages that every format is read into."""

from dataclasses import dataclass
from typing import Any, Literal

from evalhub import jsontext

type PartType = Literal["text", "reasoning", "media", "tool_call", "tool_result"]


@dataclass(frozen=True, slots=True)
class Part:
    type: PartType
    value: Any  # the text, the kind of media, a call's arguments or its result
    name: str | None = None  # of the tool
    call_id: str | None = None
    error: str | None = None  # of a tool result


@dataclass(frozen=True, slots=True)
class Message:
    role: str  # system, user, assistant or tool
    parts: list[Part]

    @property
    def text(self) -> str:
        pieces: list[str] = []
        for part in self.select_parts("text"):
            # A model's text can be split within a sentence, by streaming or at a citation.
            if pieces and (
                self.role != "assistant" or (pieces[-1][-1] in ".!?:" and part.value[0].isupper())
            ):
                pieces.append("\n")
            pieces.append(part.value)
        return "".join(pieces).lstrip("\n").rstrip()

    def select_parts(self, part_type: PartType) -> list[Part]:
        return [part for part in self.parts if part.type == part_type]


def build_tool_call(name: str, arguments: Any, call_id: Any = None) -> Part:
    parsed = {} if arguments in (None, "") else jsontext.parse_embedded_json(arguments)
    return Part("tool_call", parsed, name, to_identifier(call_id))


def build_message(role: str, content: Any) -> dict[str, Any]:
    """A message in the common form, to which the formats reduce theirs."""
    return {"role": role, "content": content}


def get_first(mapping: dict[str, Any], *keys: str) -> Any:
    return next((mapping[key] for key in keys if mapping.get(key) is not None), None)


def to_identifier(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) and value != "" else None
