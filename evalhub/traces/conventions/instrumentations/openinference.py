"""OpenInference, whose `input.value` and `output.value` applications also set by hand."""

from functools import partial
from typing import Any

from evalhub.traces.conventions import AGENT, GUARDRAIL, INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import (
    Attributes,
    Computed,
    Events,
    Indexed,
    decode_json_string,
    in_json,
)


def _read_json_string(prefix: str, role: str, attributes: Attributes, events: Events) -> Any:
    """Text that was recorded as JSON, in quotes."""
    if attributes.get(f"{prefix}.mime_type") != "application/json":
        return None
    text = decode_json_string(value := attributes[f"{prefix}.value"])
    return None if text is value else {"role": role, "content": text}


CONVENTION = Convention(
    priority=20,
    operations={
        "openinference.span.kind": {
            "LLM": LLM,
            "TOOL": TOOL,
            "AGENT": AGENT,
            "RETRIEVER": RETRIEVAL,
            "RERANKER": RETRIEVAL,
            "EMBEDDING": INDEXING,
            "GUARDRAIL": GUARDRAIL,
            "EVALUATOR": GUARDRAIL,
        }
    },
    operation_hints={"llm.model_name": LLM},
    input=["input.value", Indexed("llm.input_messages")],
    output=["output.value", Indexed("llm.output_messages")],
    input_messages=[Computed("input.value", partial(_read_json_string, "input", "user"))],
    output_messages=[Computed("output.value", partial(_read_json_string, "output", "assistant"))],
    template_variables=["llm.prompt_template.variables"],
    documents=[Indexed("retrieval.documents"), Indexed("reranker.output_documents")],
    tool_name=["tool.name"],
    tool_call_id=["tool.id", "tool_call.id", in_json("metadata", "lc_tool_call_id")],
    model=["llm.response.model_name", "llm.model_name", "llm.request.model_name"],
    provider=["llm.provider", "llm.system"],
    error_message=["exception.message"],
    session_id=["session.id"],
    user_id=["user.id"],
)
