"""Google's Agent Development Kit. Newer releases also follow the OpenTelemetry conventions."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import AGENT, LLM, OTHER, TOOL, Convention
from evalhub.traces.conventions.sources import Attributes, Computed, Derived, Events, in_event

_PREFIX = "gcp.vertex.agent"
# These stand in on spans of another kind, and for content that was not captured.
_PLACEHOLDERS: tuple[Any, ...] = (
    {},
    "N/A",
    {"result": "<not specified>"},
    {"result": "<not serializable>"},
)
_OUTPUT_KEY = "gen_ai.output.messages"
_LOGGED_OUTPUT = in_event("gen_ai.client.inference.operation.details", _OUTPUT_KEY)


def _discard_placeholder(value: Any) -> Any:
    return None if value in _PLACEHOLDERS else value


def _mark_thoughts(attributes: Attributes, events: Events) -> Any:
    """In OpenTelemetry's format, the ADK records thoughts as text parts before the answer's."""
    if not attributes.get("gen_ai.usage.reasoning.output_tokens"):
        return None
    recorded = attributes.get(_OUTPUT_KEY) or _LOGGED_OUTPUT.read_value(attributes, events)
    match jsontext.parse_embedded_json(recorded):
        case [{"parts": [{"type": "text"} as thought, {"type": "text"} as answer]} as message]:
            return {**message, "parts": [{**thought, "type": "reasoning"}, answer]}
    return None


CONVENTION = Convention(
    operation_hints={f"{_PREFIX}.tool_call_args": TOOL, f"{_PREFIX}.llm_request": LLM},
    span_names={
        # These repeat the results of other tool spans.
        r"execute_tool \(merged|tool_response \[": OTHER,
        "execute_tool ": TOOL,  # the span of a tool that raised has no attributes
        r"agent_run \[": AGENT,
    },
    input=[Derived(f"{_PREFIX}.llm_request", _discard_placeholder)],
    output=[Derived(f"{_PREFIX}.llm_response", _discard_placeholder)],
    output_messages=[Computed(f"{_PREFIX}.invocation_id", _mark_thoughts)],
    tool_arguments=[Derived(f"{_PREFIX}.tool_call_args", _discard_placeholder)],
    tool_result=[Derived(f"{_PREFIX}.tool_response", _discard_placeholder)],
    output_tools=["set_model_response"],
    session_id=[f"{_PREFIX}.session_id"],
)
