"""LlamaIndex, whose instrumentations name a span for the class and method that it covers."""

from evalhub.traces.conventions import INDEXING, OTHER, Convention

CONVENTION = Convention(
    span_names={
        r"\w+\._prepare_chat_with_tools": OTHER,  # labelled a model call, but it makes none
        r"[A-Z]\w*(?:Splitter|NodeParser)\.": INDEXING,
    },
    control_flow=[r"WaitingForEvent\b"],
)
