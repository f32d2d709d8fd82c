"""Pydantic AI and Logfire."""

from typing import Any

from evalhub.traces.conventions import AGENT, Convention
from evalhub.traces.conventions.instrumentations.opentelemetry_legacy import (
    read_choice_events,
    read_input_events,
)
from evalhub.traces.conventions.sources import Derived, Events

_CONVERSATION_KEYS = ("pydantic_ai.all_messages", "all_messages_events")


def _select_answer(conversation: Any) -> Any:
    match conversation:
        case [*_, {"role": "assistant"} as last]:
            return [last]
    return None


def _remove_answer(conversation: Any) -> Any:
    return conversation[:-1] if _select_answer(conversation) else conversation


def _convert_events(entries: Any) -> Events:
    """Older releases put the events of a model call in one JSON array."""
    return [
        {
            "name": entry["event.name"],
            "attributes": {key: value for key, value in entry.items() if key != "event.name"},
        }
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict) and isinstance(entry.get("event.name"), str)
    ]


CONVENTION = Convention(
    priority=70,
    operation_hints=dict.fromkeys(("final_result", *_CONVERSATION_KEYS), AGENT),
    input=[
        *(Derived(key, _remove_answer) for key in _CONVERSATION_KEYS),
        Derived("events", lambda entries: read_input_events(_convert_events(entries))),
    ],
    output=[
        "final_result",
        *(Derived(key, _select_answer) for key in _CONVERSATION_KEYS),
        Derived("events", lambda entries: read_choice_events(_convert_events(entries))),
    ],
    tool_arguments=["tool_arguments"],
    tool_result=["tool_response"],
    output_tools=[r"final_result(?:_\w+)?"],
    model=["model_name"],
    control_flow=[r"(?:CallDeferred|ApprovalRequired)\b"],
)
