"""Where each instrumentation records what. `instrumentations/` has a module for each one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from evalhub.traces.conventions.sources import Source

AGENT, TOOL, LLM, OTHER = KINDS = ("agent", "tool", "llm", "other")
# An operation is a kind or one of these, which are stored as OTHER.
RETRIEVAL, INDEXING, GUARDRAIL = "retrieval", "indexing", "guardrail"


@dataclass(frozen=True, kw_only=True)
class Convention:
    """For each field, conventions are tried in order of `priority`, and sources from the left."""

    priority: int = 100

    # Attribute -> value -> operation. A value that is not listed means OTHER; None leaves it open.
    # A function of the value may stand in for the inner mapping.
    operations: Mapping[str, Mapping[str, str | None] | Callable[[str], str | None]] = field(
        default_factory=dict
    )
    # Attribute -> the operation that its presence suggests, when no attribute states one.
    operation_hints: Mapping[str, str] = field(default_factory=dict)
    # Pattern for the start of a span's name -> operation. It overrules the attributes.
    span_names: Mapping[str, str] = field(default_factory=dict)

    # The input and output as recorded.
    input: Sequence[Source] = ()
    output: Sequence[Source] = ()
    # The same as messages, where the recorded values are incomplete or in no message format.
    input_messages: Sequence[Source] = ()
    output_messages: Sequence[Source] = ()
    # The input and output of the whole trace, which any of its spans may declare.
    trace_input: Sequence[Source] = ()
    trace_output: Sequence[Source] = ()
    # Attributes of a span whose output also has what the model said before its tool calls.
    joined_output_markers: Sequence[str] = ()
    template_variables: Sequence[Source] = ()
    system_prompt: Sequence[Source] = ()
    documents: Sequence[Source] = ()

    tool_name: Sequence[Source] = ()
    tool_call_id: Sequence[Source] = ()
    # On a tool span these come before `input` and `output`.
    tool_arguments: Sequence[Source] = ()
    tool_result: Sequence[Source] = ()
    # Patterns for the names of tools that the model calls to give its final answer.
    output_tools: Sequence[str] = ()

    model: Sequence[Source] = ()
    provider: Sequence[Source] = ()

    # Attribute -> the value that marks a failure, or None if any value does.
    error_markers: Mapping[str, str | None] = field(default_factory=dict)
    error_message: Sequence[Source] = ()
    # Patterns for the start of an exception's type or message, if it only steers the framework.
    control_flow: Sequence[str] = ()

    # Attributes of a span, its events or its resource.
    session_id: Sequence[str] = ()
    user_id: Sequence[str] = ()
    release: Sequence[str] = ()
    environment: Sequence[str] = ()
