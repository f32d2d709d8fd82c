"""Azure's AI SDKs and Semantic Kernel, whose message events hold their body as JSON text."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import Convention
from evalhub.traces.conventions.instrumentations.opentelemetry_legacy import (
    read_choice_events,
    read_input_events,
)
from evalhub.traces.conventions.sources import Events, InEvents
from evalhub.traces.messages.types import get_first


def _parse_bodies(events: Events) -> list[dict[str, Any]]:
    parsed_events = []
    for event in events:
        if (text := get_first(event["attributes"], "gen_ai.event.content", "body")) is not None:
            body = jsontext.parse_embedded_json(text)
            attributes = body if isinstance(body, dict) else {"content": text}
            parsed_events.append({"name": event["name"], "attributes": attributes})
    return parsed_events


CONVENTION = Convention(
    priority=90,
    input_messages=[InEvents(lambda events: read_input_events(_parse_bodies(events)))],
    output_messages=[InEvents(lambda events: read_choice_events(_parse_bodies(events)))],
)
