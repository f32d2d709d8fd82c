"""Test runs of a template: one real evaluation, with nothing stored."""

from dataclasses import asdict, dataclass
from typing import Any

from django.core.exceptions import ValidationError

from evalhub.traces.content import read_trace_content
from evalhub.traces.context import generate_span_id, generate_trace_id
from evalhub.traces.spans import SpanData, build_span, load_trace_spans
from evalhub.traces.state import get_trace_state
from evalhub.traces.trajectory import build_trajectory
from evalhub.traces.tree import find_root_span
from webhooks.endpoints.test_requests import SAMPLE_INPUT, acquire_test_slot
from webhooks.scorers.base import Overrides, Scorer
from webhooks.scorers.context import (
    EvaluationContext,
    Scope,
    build_span_context,
    build_trace_context,
)
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer, build_scorer_spec
from webhooks.scorers.skip_reasons import get_skip_reason


def build_sample_span() -> SpanData:
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "sample-model",
        "gen_ai.system_instructions": "You are the assistant of an online shop.",
        "gen_ai.input.messages": [_build_message("user", SAMPLE_INPUT["question"])],
        "gen_ai.output.messages": [
            _build_message("assistant", "You can return any item for 30 days.")
        ],
    }
    return build_span(attributes, generate_trace_id(), generate_span_id(), "chat sample-model")


@dataclass(frozen=True)
class Sample:
    """What a test run scores: a stored or unsaved span, or its whole trace if it is the root."""

    instance_id: int
    span: SpanData
    # These make it a row of an experiment.
    is_item: bool = False
    expected_output: Any = None
    item_metadata: Any = None

    def build_context(self, scorer: Scorer | None = None) -> EvaluationContext:
        """Build the context that the pipeline would give `scorer`. A preview passes none."""
        span = self.span
        spans = load_trace_spans(self.instance_id, span.trace_id) if span.id else [span]
        root, content = find_root_span(spans), read_trace_content(spans)
        if root and root.span_id == span.span_id and span.id:
            context = build_trace_context(root, spans, content)
        else:
            context = build_span_context(span)
        if self.is_item:
            context.scope, context.expected_output = Scope.ITEM, self.expected_output
            if self.item_metadata is not None:
                context.metadata = self.item_metadata
        state = get_trace_state(spans)
        needs_trace = scorer is not None and scorer.needs_trace(context.scope)
        context.add_trace(content if needs_trace else None, state, build_trajectory(spans, state))
        return context


def run_template_test(
    template: EvalTemplate, sample: Sample, overrides: Overrides | None = None
) -> dict[str, Any]:
    """`template` may be unsaved or edited; validate it with `edit_template`."""
    try:
        scorer = build_scorer(build_scorer_spec(template, overrides))
    except ValidationError as error:
        if not template.scorer_class.uses_params:
            raise
        params_error = {"code": "INVALID_PARAMS", "message": " ".join(error.messages)}
        return {"ok": False, "scores": [], "error": params_error}
    context = sample.build_context(scorer)
    if reason := get_skip_reason(scorer, context):
        return {"ok": False, "scores": [], "skipped": reason}
    with acquire_test_slot():
        evaluation, details = scorer.run_test(context)
    result: dict[str, Any] = {
        "ok": bool(evaluation.scores),
        "scores": [asdict(score) for score in evaluation.scores],
        "duration_ms": evaluation.duration_ms or 0,
    }
    if evaluation.failure:
        result["error"] = evaluation.failure.message
    elif evaluation.skipped:
        result["skipped"] = evaluation.skipped
    elif len(evaluation.scores) == 1:
        score = evaluation.scores[0]
        result["score"] = score.string_value if score.value is None else score.value
        result["reasoning"] = score.comment or ""
    return {**result, **details}


def _build_message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
