"""LangChain and LangGraph: LangSmith's exporter, and the exceptions that steer a graph."""

from typing import Any

from evalhub.traces.conventions import INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import Derived, by_pattern

_SPAN_KIND = "langsmith.span.kind"


def _read_text(value: Any, key: str, role: str) -> Any:
    """LangSmith wraps any value that is not a mapping."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get(key), str):
        return {"role": role, "content": value[key]}
    return None


CONVENTION = Convention(
    priority=35,
    operations={
        _SPAN_KIND: {"llm": LLM, "tool": TOOL, "retriever": RETRIEVAL, "embedding": INDEXING}
    },
    input_messages=[
        Derived("gen_ai.prompt", lambda value: _read_text(value, "input", "user"), _SPAN_KIND)
    ],
    output_messages=[
        Derived(
            "gen_ai.completion", lambda value: _read_text(value, "output", "assistant"), _SPAN_KIND
        )
    ],
    # Only the completion names the model that answered.
    model=[
        by_pattern("gen_ai.completion", r'"model_name": ?"([^"\\]+)"', "gen_ai.serialized.name")
    ],
    control_flow=[
        r"(?:GraphInterrupt|NodeInterrupt|GraphBubbleUp|ParentCommand)\b",
        r"[(\[]Interrupt\(value=|Command\((?:graph|update|goto)=",  # str() of the same
    ],
    session_id=[
        f"langsmith.metadata.{name}" for name in ("session_id", "thread_id", "conversation_id")
    ],
    user_id=["langsmith.metadata.user_id"],
)
