"""LangChain's messages, in each of their serializations, and LangGraph's state."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.messages.types import Part, build_message, get_first

_MESSAGE_TYPES = ("human", "ai", "system", "tool", "function")


def unwrap_messages(value: Any) -> Any:
    match value:
        case {"lc": 1, "id": [*_, str(class_name)], "kwargs": dict(fields)}:
            return {**fields, "type": class_name} if "Message" in class_name else fields
        case {"type": str(), "data": {"content": _} as fields}:
            return {"type": value["type"], **fields}
        case {"type": str(name), "content": _} if "role" not in value:
            role = name.removesuffix("Chunk").removesuffix("Message").lower()
            return {**value, "role": role} if role in _MESSAGE_TYPES else None
        case {"generations": [[dict(generation), *_], *_]}:
            return generation.get("message") or build_message("assistant", generation.get("text"))
        case {"messages": list(messages)} if (
            response := get_first(value, "structured_response", "structuredResponse")
        ) is not None:
            return [*messages, build_message("assistant", jsontext.to_text(response))]
        case {"messages": list(inner) | dict(inner)} | {"update": dict(inner), "goto": _}:
            return inner
        case {"resume": _, "goto": _} | {"__interrupt__": _} | [*_, {"__interrupt__": _}]:
            # A command or a paused graph's update, which holds no message.
            return build_message("assistant", None)
        case {"output": inner} | {"input": inner} if len(value) == 1:
            return inner
        case ["user" | "human" | "assistant" | "ai" | "system" as role, str(text)]:
            return build_message(role, text)
    return None


def read_part(part: dict[str, Any]) -> Part | None:
    match part:
        case {"type": "reasoning", "reasoning": str(text)}:
            return Part("reasoning", text)
    return None
