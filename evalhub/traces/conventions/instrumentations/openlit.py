"""Older releases of OpenLIT. Newer ones follow the OpenTelemetry conventions."""

import re
from typing import Any

from evalhub.traces.conventions import Convention
from evalhub.traces.conventions.sources import Attributes, Computed, Derived, Events

_ROLE_PREFIX = re.compile(r"(?m)^(system|developer|user|assistant|tool): ")


def _parse_transcript(prompt: Any) -> Any:
    """The messages of a prompt that is one text, with a role at the start of each message."""
    if not isinstance(prompt, str) or not _ROLE_PREFIX.match(prompt):
        return None
    pieces = _ROLE_PREFIX.split(prompt)
    return [
        {"role": role, "content": text.strip()}
        for role, text in zip(pieces[1::2], pieces[2::2], strict=True)
        # In place of a message without text, it records the whole request as the user's.
        if not text.startswith("[{'role'")
    ]


def _read_tool_request(attributes: Attributes, events: Events) -> Any:
    call = {"name": attributes.get("gen_ai.tool.name"), "args": attributes["gen_ai.tool.args"]}
    if not call["name"] or attributes.get("gen_ai.operation.name") != "chat":
        return None
    return {
        "role": "assistant",
        "content": attributes.get("gen_ai.completion"),
        "tool_calls": [call],
    }


CONVENTION = Convention(
    input_messages=[Derived("gen_ai.prompt", _parse_transcript, "gen_ai.sdk.version")],
    output_messages=[Computed("gen_ai.tool.args", _read_tool_request)],
)
