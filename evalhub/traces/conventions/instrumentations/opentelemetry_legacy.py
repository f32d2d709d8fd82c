"""OpenTelemetry's GenAI conventions up to v1.36: prompts and completions, or message events."""

from collections.abc import Mapping
from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import Convention
from evalhub.traces.conventions.sources import Events, Indexed, InEvents, in_event

_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def read_input_events(events: Events) -> list[dict[str, Any]] | None:
    return [
        {"role": _EVENT_ROLES[event["name"]], **event["attributes"]}
        for event in events
        if event["name"] in _EVENT_ROLES
    ] or None


def read_choice_events(events: Events) -> list[dict[str, Any]] | None:
    choices = [event["attributes"] for event in events if event["name"] == "gen_ai.choice"]
    return [_read_choice(choice) for choice in choices] or None


def _read_choice(choice: Mapping[str, Any]) -> dict[str, Any]:
    message = jsontext.parse_embedded_json(choice.get("message"))
    if not isinstance(message, dict):
        message = {"content": choice.get("content", message)}
    if "tool_calls" in choice:
        message = {**message, "tool_calls": jsontext.parse_embedded_json(choice["tool_calls"])}
    return {"role": "assistant", **message}


CONVENTION = Convention(
    priority=50,
    input=[
        "gen_ai.prompt",
        Indexed("gen_ai.prompt"),
        in_event("gen_ai.content.prompt", "gen_ai.prompt"),
        InEvents(read_input_events),
    ],
    output=[
        "gen_ai.completion",
        Indexed("gen_ai.completion"),
        in_event("gen_ai.content.completion", "gen_ai.completion"),
        InEvents(read_choice_events),
    ],
    provider=["gen_ai.system"],
)
