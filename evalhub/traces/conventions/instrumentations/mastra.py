"""Mastra, which records the content of agents, workflows and steps under keys of its own."""

from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions import GUARDRAIL, Convention
from evalhub.traces.conventions.sources import Derived

_SPAN_TYPES = ("agent_run", "workflow_run", "workflow_step", "model_generation", "model_step")


def _read_result(value: Any) -> Any:
    match value:
        case {"object": dict(structured) | list(structured)}:
            return {"role": "assistant", "content": jsontext.dumps(structured)}
        case {"text": str(text)}:
            return {"role": "assistant", "content": text, "tool_calls": value.get("toolCalls")}
    return None


CONVENTION = Convention(
    operations={"mastra.span.type": dict.fromkeys(("processor_run", "scorer_run"), GUARDRAIL)},
    input=[f"mastra.{span_type}.input" for span_type in _SPAN_TYPES],
    output=[f"mastra.{span_type}.output" for span_type in _SPAN_TYPES],
    output_messages=[
        Derived(f"mastra.{span_type}.output", _read_result)
        for span_type in ("agent_run", "model_generation", "model_step")
    ],
    joined_output_markers=["mastra.agent_run.output"],
    session_id=["mastra.metadata.sessionId", "mastra.metadata.threadId"],
    user_id=["mastra.metadata.userId", "mastra.metadata.resourceId"],
)
