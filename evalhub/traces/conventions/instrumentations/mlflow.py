"""MLflow Tracing, which encodes the value of every attribute as JSON."""

from evalhub.traces.conventions import AGENT, GUARDRAIL, INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import Derived, decode_json_string

_OPERATIONS = {
    "LLM": LLM,
    "CHAT_MODEL": LLM,
    "TOOL": TOOL,
    "AGENT": AGENT,
    "RETRIEVER": RETRIEVAL,
    "RERANKER": RETRIEVAL,
    "EMBEDDING": INDEXING,
    "GUARDRAIL": GUARDRAIL,
}

CONVENTION = Convention(
    operations={"mlflow.spanType": lambda value: _OPERATIONS.get(value.strip('"'))},
    input=[Derived("mlflow.spanInputs", decode_json_string)],
    output=[Derived("mlflow.spanOutputs", decode_json_string)],
    model=[Derived("mlflow.llm.model", decode_json_string)],
    provider=[Derived("mlflow.llm.provider", decode_json_string)],
)
