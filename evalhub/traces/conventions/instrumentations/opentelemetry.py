"""OpenTelemetry's GenAI conventions in their current form, and its general attributes."""

from evalhub.traces.conventions import AGENT, INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import Source, in_event


def _list_sources(key: str) -> list[Source]:
    return [key, in_event("gen_ai.client.inference.operation.details", key)]


CONVENTION = Convention(
    priority=40,
    operations={
        "gen_ai.operation.name": {
            "chat": LLM,
            "text_completion": LLM,
            "generate_content": LLM,
            "execute_tool": TOOL,
            "invoke_agent": AGENT,
            "retrieval": RETRIEVAL,
            "embeddings": INDEXING,
        }
    },
    operation_hints={
        "gen_ai.tool.name": TOOL,
        "gen_ai.tool.call.id": TOOL,
        "gen_ai.agent.name": AGENT,
        "gen_ai.request.model": LLM,
        "gen_ai.response.model": LLM,
    },
    input=[*_list_sources("gen_ai.input.messages"), "gen_ai.retrieval.query.text"],
    output=_list_sources("gen_ai.output.messages"),
    system_prompt=_list_sources("gen_ai.system_instructions"),
    documents=["gen_ai.retrieval.documents"],
    tool_name=["gen_ai.tool.name"],
    tool_call_id=["gen_ai.tool.call.id"],
    tool_arguments=["gen_ai.tool.call.arguments"],
    tool_result=["gen_ai.tool.call.result"],
    model=["gen_ai.response.model", "gen_ai.request.model"],
    provider=["gen_ai.provider.name"],
    error_markers={"error.type": None},
    error_message=[
        in_event("exception", "exception.message"),
        "error.type",
        in_event("exception", "exception.type"),
        "exception.type",
    ],
    session_id=["gen_ai.conversation.id"],
    user_id=["enduser.id"],
    release=["service.version"],
    environment=["deployment.environment.name", "deployment.environment"],
)
