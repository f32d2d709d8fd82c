"""The OpenAI Agents SDK, as OpenInference records it."""

from evalhub.traces.conventions import OTHER, Convention

# A hand-off's span is labelled a tool. The model's message has the call itself, under its own name.
CONVENTION = Convention(span_names={"handoff to ": OTHER})
