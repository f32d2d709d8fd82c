"""The Langfuse SDKs."""

from evalhub.traces.conventions import AGENT, GUARDRAIL, INDEXING, LLM, RETRIEVAL, TOOL, Convention

CONVENTION = Convention(
    priority=10,
    operations={
        "langfuse.observation.type": {
            "generation": LLM,
            "tool": TOOL,
            "agent": AGENT,
            "retriever": RETRIEVAL,
            "embedding": INDEXING,
            "guardrail": GUARDRAIL,
            "evaluator": GUARDRAIL,
            "span": None,  # Python SDKs up to 3.3.0 can label a generation so
        }
    },
    operation_hints={"langfuse.observation.model.name": LLM},
    input=["langfuse.observation.input", "langfuse.trace.input"],
    output=["langfuse.observation.output", "langfuse.trace.output"],
    trace_input=["langfuse.trace.input"],
    trace_output=["langfuse.trace.output"],
    tool_call_id=["langfuse.observation.metadata.tool_call_id"],
    model=["langfuse.observation.model.name"],
    error_markers={"langfuse.observation.level": "ERROR"},
    error_message=["langfuse.observation.status_message"],
    session_id=["langfuse.session.id"],
    user_id=["langfuse.user.id"],
    release=["langfuse.release"],
    environment=["langfuse.environment"],
)
