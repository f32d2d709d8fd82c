"""The Vercel AI SDK's own attributes. Version 7 uses the OpenTelemetry conventions by default."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import AGENT, INDEXING, LLM, TOOL, Convention
from evalhub.traces.conventions.sources import Attributes, Computed, Derived, Events

_FUNCTIONS = ("ai.generateText", "ai.streamText", "ai.generateObject", "ai.streamObject")
_METADATA_PREFIXES = ("ai.telemetry.metadata", "ai.settings.context", "ai.settings.runtimeContext")


def _read_prompt(value: Any) -> Any:
    match value:
        case {"prompt": str(text)}:
            return {"system": value.get("system"), "messages": [{"role": "user", "content": text}]}
        case {"prompt": list(messages)}:
            return {"system": value.get("system"), "messages": messages}
    return None


def _read_response(attributes: Attributes, events: Events) -> Any:
    """The text and the tool calls are separate attributes of one message."""
    text, calls = (
        attributes.get(f"ai.response.{name}", attributes.get(f"ai.result.{name}"))
        for name in ("text", "toolCalls")
    )
    if not text and not calls:
        return None
    if text and attributes["ai.operationId"] in _FUNCTIONS:
        # From version 7, the outer span lists the calls of all steps beside the final text.
        calls = None if attributes.get("ai.response.finishReason") == "stop" else calls
    return {"role": "assistant", "content": text, "tool_calls": jsontext.parse_embedded_json(calls)}


CONVENTION = Convention(
    priority=60,
    operations={
        "ai.operationId": {
            **dict.fromkeys(_FUNCTIONS, AGENT),
            **{f"{name}.{step}": LLM for name in _FUNCTIONS for step in ("doGenerate", "doStream")},
            **dict.fromkeys(("ai.embed", "ai.embedMany"), INDEXING),
            "ai.toolCall": TOOL,
        }
    },
    input=["ai.prompt.messages", "ai.prompt"],
    output=[
        f"ai.{group}.{name}"
        for group in ("response", "result")
        for name in ("text", "object", "toolCalls")
    ],
    input_messages=[Derived("ai.prompt", _read_prompt)],
    output_messages=[Computed("ai.operationId", _read_response)],
    tool_name=["ai.toolCall.name"],
    tool_call_id=["ai.toolCall.id"],
    tool_arguments=["ai.toolCall.args", "ai.toolCall.input"],
    tool_result=["ai.toolCall.result", "ai.toolCall.output"],
    model=["ai.response.model", "ai.model.id"],
    provider=["ai.model.provider"],
    session_id=[
        f"{prefix}.{name}" for prefix in _METADATA_PREFIXES for name in ("sessionId", "session_id")
    ],
    user_id=[f"{prefix}.{name}" for prefix in _METADATA_PREFIXES for name in ("userId", "user_id")],
)
