"""Strands Agents, which sends Bedrock's content blocks as JSON in OpenTelemetry's events."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import Convention
from evalhub.traces.conventions.instrumentations.opentelemetry_legacy import read_input_events
from evalhub.traces.conventions.sources import Derived, Events, InEvents

_OUTPUT_KEY = "gen_ai.output.messages"
_BLOCK_KEYS = ("text", "image", "document", "toolUse", "toolResult", "reasoningContent", "type")


def _read_input(events: Events) -> Any:
    messages = read_input_events(events) or ()
    return [
        {**message, "content": _parse_blocks(message.get("content"))} for message in messages
    ] or None


def _read_output(events: Events) -> Any:
    """An agent's result is its str(), also when it is a list of interrupts or structured output."""
    for event in events:
        attributes = event["attributes"]
        messages = jsontext.parse_embedded_json(attributes.get(_OUTPUT_KEY))
        if empty_message := _read_interrupt(messages or [attributes]):
            return empty_message
        if event["name"] == "gen_ai.choice" and isinstance(text := attributes.get("message"), str):
            result = jsontext.parse_embedded_json(text)
            if isinstance(result, dict) and result.keys().isdisjoint(("content", "tool_calls")):
                return {"role": "assistant", "content": text}
    return None


def _read_interrupt(messages: Any) -> Any:
    match messages:
        case [*_, {"finish_reason": "interrupt"}]:
            return {"role": "assistant", "content": None}
    return None


def _parse_blocks(content: Any) -> Any:
    """Other senders put plain text in the same attribute, and that text may be JSON."""
    match blocks := jsontext.parse_embedded_json(content):
        case [dict(first), *_] if not first.keys().isdisjoint(_BLOCK_KEYS):
            return blocks
    return content


CONVENTION = Convention(
    input_messages=[InEvents(_read_input)],
    output_messages=[Derived(_OUTPUT_KEY, _read_interrupt), InEvents(_read_output)],
    system_prompt=["system_prompt"],
    error_markers={"gen_ai.tool.status": "error"},
    control_flow=[r"InterruptException\b"],
)
