"""What a scorer is given, and the pure functions that build it for live rules, runs and tests."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from evalhub.jsontext import to_text
from evalhub.traces.content import Content, read_input_content, read_span_content
from evalhub.traces.spans import SpanData
from evalhub.traces.trajectory import MISSING, Trajectory


class Scope(StrEnum):
    """The unit that is scored."""

    SPAN = auto()
    TRACE = auto()
    ITEM = auto()  # a dataset item, with the output that it got in a run


class Part(StrEnum):
    """A value that a scorer can read. Each is a placeholder of the same name in templates."""

    INPUT = auto()
    OUTPUT = auto()
    INPUT_TEXT = auto()
    OUTPUT_TEXT = auto()
    SYSTEM_PROMPT = auto()
    MODEL_PROMPT = auto()
    HISTORY = auto()
    CONVERSATION = auto()
    TOOL_CALLS = auto()
    DOCUMENTS = auto()
    EXPECTED_OUTPUT = auto()
    METADATA = auto()
    TRACE_ID = auto()
    SPAN_ID = auto()
    SPAN_NAME = auto()
    TOOL = auto()
    TRAJECTORY = auto()


OUTPUT_PARTS = frozenset({Part.OUTPUT, Part.OUTPUT_TEXT, Part.CONVERSATION})
# What the agent had to go on. It may be recorded on any span of a trace.
EVIDENCE_PARTS = frozenset(
    {Part.SYSTEM_PROMPT, Part.MODEL_PROMPT, Part.HISTORY, Part.TOOL_CALLS, Part.DOCUMENTS}
)
_PARSED_PARTS = OUTPUT_PARTS | EVIDENCE_PARTS | {Part.INPUT_TEXT}


@dataclass(slots=True, kw_only=True)
class EvaluationContext:
    """One span, trace or dataset item. A part that its scorer does not read may be left unset."""

    scope: Scope = Scope.SPAN
    # As recorded, in the instrumentation's own message format.
    input: Any = None
    output: Any = None
    # Plain text, or the value as sent if it is in no known message format.
    question: Any = None
    answer: Any = None
    no_answer_reason: str | None = None
    system_prompt: str | None = None
    model_prompt: str | None = None  # the question as the model got it, if in a filled-in template
    history: Sequence[Mapping[str, Any]] = ()  # earlier turns: role, content
    tool_calls: Sequence[Mapping[str, Any]] = ()  # name, arguments, result, error
    documents: Sequence[str] = ()
    expected_output: Any = None
    # A span's attributes other than its payloads, or the dataset item's metadata.
    metadata: Any = None
    attributes: Mapping[str, Any] = field(default_factory=dict)  # all of a span's attributes
    trace_id: str | None = None
    span_id: str | None = None
    span_name: str | None = None
    tool: Mapping[str, Any] | None = None  # of a tool span: name, arguments, result
    trace_state: str = MISSING
    trajectory: Trajectory = field(default_factory=Trajectory)

    def get_part(self, part: str) -> Any:
        """The part as a JSON value."""
        match part:
            case Part.INPUT_TEXT:
                return _to_optional_text(self.question)
            case Part.OUTPUT_TEXT:
                return _to_optional_text(self.answer)
            case Part.HISTORY | Part.TOOL_CALLS | Part.DOCUMENTS:
                return list(getattr(self, part))
            case Part.CONVERSATION:
                latest = (("user", self.question), ("assistant", self.answer))
                return [
                    *self.history,
                    *({"role": r, "content": to_text(v)} for r, v in latest if v is not None),
                ]
            case Part.TRAJECTORY:
                return self.trajectory.steps
        return getattr(self, part)

    def add_trace(
        self, content: Content | None, state: str, trajectory: Trajectory | None = None
    ) -> None:
        """Add what the whole trace shows. The question and the answer stay as they are."""
        self.trace_state = state
        self.trajectory = trajectory or Trajectory(state)
        if content:
            self._add_evidence(content)

    def _add_evidence(self, content: Content) -> None:
        self.system_prompt = content.system_prompt or self.system_prompt
        self.model_prompt = content.model_prompt or self.model_prompt
        self.history = content.history or self.history
        self.documents = content.documents or self.documents
        self.tool_calls = [
            {
                "name": call.name,
                "arguments": call.arguments,
                "result": call.result,
                "error": call.error,
            }
            for call in content.tool_calls
        ] or self.tool_calls

    def _set_content(self, content: Content) -> None:
        self.question, self.answer = content.input, content.output
        self.no_answer_reason = content.no_answer_reason
        self._add_evidence(content)


def build_span_context(span: SpanData, reads: Set[Part] = frozenset(Part)) -> EvaluationContext:
    """One span alone. Its messages are parsed only if a part in `reads` needs them."""
    context = _build_recorded_context(Scope.SPAN, span, span)
    if not reads.isdisjoint(_PARSED_PARTS):
        context._set_content(read_span_content(span))
    return context


def build_trace_context(
    root: SpanData, spans: Iterable[SpanData], content: Content
) -> EvaluationContext:
    """A whole trace. `spans` must hold the span of `content.span_id`, unless that is `root`."""
    source = next((span for span in spans if span.span_id == content.span_id), root)
    context = _build_recorded_context(Scope.TRACE, root, source)
    context._set_content(content)
    return context


def build_item_context(
    *,
    input: Any,
    output: Any,
    expected_output: Any = None,
    metadata: Any = None,
    trace_id: str | None = None,
) -> EvaluationContext:
    """A dataset item. Its input may be a list of messages; the output is already the answer."""
    context = EvaluationContext(
        scope=Scope.ITEM,
        input=input,
        output=output,
        expected_output=expected_output,
        metadata=metadata,
        trace_id=trace_id,
    )
    context._set_content(read_input_content(input))
    context.answer, context.no_answer_reason = output, None
    if isinstance(input, dict) and len(input) > 1 and context.question != input:
        context.model_prompt = to_text(input)  # the fields beside the messages are evidence too
    return context


def _build_recorded_context(scope: Scope, span: SpanData, source: SpanData) -> EvaluationContext:
    """The ids are those of `span`, and the payloads those of `source`."""
    is_same = source is span
    return EvaluationContext(
        scope=scope,
        input=source.input,
        output=source.output,
        metadata=span.metadata if is_same else {**span.metadata, **source.metadata},
        attributes=span.attributes if is_same else {**span.attributes, **source.attributes},
        trace_id=span.trace_id,
        span_id=span.span_id,
        span_name=span.name,
        tool=source.tool,
    )


def _to_optional_text(value: Any) -> str | None:
    return None if value is None else to_text(value)
