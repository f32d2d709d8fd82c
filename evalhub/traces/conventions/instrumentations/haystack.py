"""Haystack's own tracing."""

from evalhub.traces.conventions import AGENT, INDEXING, LLM, RETRIEVAL, TOOL, Convention
from evalhub.traces.conventions.sources import by_pattern

_COMPONENT, _AGENT = "haystack.component", "haystack.agent"
_MODEL_STEP, _TOOL_STEP = f"{_AGENT}.step.llm", f"{_AGENT}.step.tool"
_PREFIXES = (_COMPONENT, _AGENT, _MODEL_STEP, _TOOL_STEP)
_CLASS_SUFFIXES = {"Generator": LLM, "Retriever": RETRIEVAL, "Ranker": RETRIEVAL} | dict.fromkeys(
    ("Embedder", "Splitter", "DocumentWriter"), INDEXING
)


def _classify_component(class_name: str) -> str | None:
    return next((value for key, value in _CLASS_SUFFIXES.items() if class_name.endswith(key)), None)


CONVENTION = Convention(
    operations={f"{_COMPONENT}.type": _classify_component},
    span_names={rf"{_AGENT}\.run$": AGENT, f"{_MODEL_STEP}$": LLM, f"{_TOOL_STEP}$": TOOL},
    input=["haystack.pipeline.input_data", *(f"{prefix}.input" for prefix in _PREFIXES)],
    output=["haystack.pipeline.output_data", *(f"{prefix}.output" for prefix in _PREFIXES)],
    tool_name=["haystack.tool.name"],
    model=[
        by_pattern(f"{prefix}.output", r'"meta": \{"model": "([^"]+)"')
        for prefix in (_COMPONENT, _MODEL_STEP)
    ],
)
