"""Decides, for every scorer type and flow, whether there is anything to score."""

from evalhub.traces.trajectory import COMPLETE
from webhooks.scorers.base import Scorer
from webhooks.scorers.context import EVIDENCE_PARTS, OUTPUT_PARTS, EvaluationContext, Part, Scope

# The field of EvaluationContext that is None if a span recorded nothing for the part.
_RECORDED_FIELDS = {
    Part.INPUT: "input",
    Part.INPUT_TEXT: "input",
    Part.OUTPUT: "output",
    Part.OUTPUT_TEXT: "output",
    Part.CONVERSATION: "output",
    Part.TOOL: "tool",
}


def get_skip_reason(scorer: Scorer, context: EvaluationContext) -> str | None:
    """Return why `scorer` must not score `context`, or None if it can."""
    if (
        context.scope == Scope.ITEM
        and context.output is None
        and not scorer.needs_trace(Scope.SPAN)
    ):
        return "The row was reported with no output."
    if scorer.requires_expected_output and _is_blank(context.expected_output):
        return "There is no expected output to compare with."
    if scorer.requires_complete_trace and context.trace_state != COMPLETE:
        return f"The trace is {context.trace_state}, and this scorer needs all of its steps."
    if context.scope != Scope.ITEM and (
        reason := _check_content(scorer, context) or _check_answer(scorer, context)
    ):
        return reason
    return scorer.find_missing_input(context)


def _check_content(scorer: Scorer, context: EvaluationContext) -> str | None:
    if not scorer.requires_span_content or scorer.needs_trace(Scope.SPAN):
        return None
    fields = {_RECORDED_FIELDS[part] for part in scorer.reads & _RECORDED_FIELDS.keys()}
    if evidence := scorer.reads & EVIDENCE_PARTS:
        # That no tool was called is a fact to score, but only if content was captured at all.
        fields |= {"input", "output"}
    if not fields or any(getattr(context, field) is not None for field in fields):
        return None
    if any(map(context.get_part, evidence)):
        return None
    if context.scope == Scope.TRACE and (reason := _check_answer(scorer, context)):
        return reason
    return (
        f"The {context.scope} has no {' or '.join(sorted(fields))}. "
        "Content capture is opt-in in most instrumentations."
    )


def _check_answer(scorer: Scorer, context: EvaluationContext) -> str | None:
    if context.answer is not None or scorer.reads.isdisjoint(OUTPUT_PARTS):
        return None
    reads_tool_span = Part.TOOL in scorer.reads and context.tool is not None
    if context.scope == Scope.SPAN and (reads_tool_span or not scorer.requires_span_answer):
        return None
    return context.no_answer_reason or f"The {context.scope} has no answer."


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
