"""Code evaluators: a template's `evaluate(ctx)`, run in the sandbox."""

import json
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.dispatch.handlers import Limits, register_limits
from webhooks.endpoints.failures import Failure
from webhooks.scorers.base import (
    Evaluation,
    Overrides,
    Scorer,
    ScorerSpec,
    ScoreValue,
    TemplateField,
)
from webhooks.scorers.code.sandbox import params
from webhooks.scorers.code.sandbox.outcome import Categorical, Error, Outcome, Score
from webhooks.scorers.code.sandbox.pool import MAX_RUNNERS, get_pool
from webhooks.scorers.code.sandbox.source import check_source, find_parts_read
from webhooks.scorers.context import EVIDENCE_PARTS, EvaluationContext, Part, Scope
from webhooks.scorers.models import EvalTemplate

DESTINATION = "sandbox"
# Each template has slots of its own, so one that keeps timing out leaves runners for the rest.
RUNS_PER_TEMPLATE = MAX_RUNNERS // 3
STARTER_CODE = """def evaluate(ctx):
    answer = ctx.observation.output_text
    return EvaluationResult(scores=[
        Score(name="answered", value=bool(answer.strip())),
    ])
"""


class CodeScorer(Scorer):
    type, label, position = "code", "Code", 40
    description = "Your Python, run in a sandbox."
    editor_help = (
        "ctx has observation (input_text, output_text, system_prompt, history, tool_calls, "
        "documents, conversation, input, output, metadata), experiment (expected_output), "
        "trace (spans, tools_called()) and params. "
        "A server's first test is slow, since it builds the sandbox."
    )
    template_fields = (
        TemplateField(
            "source_code",
            is_exclusive=True,
            label="Python",
            help_text="Tab indents. Press Escape, then Tab, to leave the editor.",
            syntax="python",
            rows=12,
            initial=STARTER_CODE,
        ),
        TemplateField(
            "params",
            is_exclusive=True,
            label="Settings",
            help_text="Each rule fills them in, and the code reads them from ctx.params.",
            placeholder='e.g. [{"name": "min_length", "type": "integer", "default": 20}]',
        ),
    )
    uses_params = True

    def __init__(self, spec: ScorerSpec) -> None:
        super().__init__(spec)
        self.destination = f"{DESTINATION}:{spec.instance_id}:{spec.template_uid}"
        self.reads = find_parts_read(spec.settings["source"])
        self.requires_span_content = Part.METADATA not in self.reads

    @classmethod
    def validate_template(cls, template: EvalTemplate) -> None:
        if template.source_code_language not in ("", "python"):
            raise ValidationError({"source_code_language": "The only language is python."})
        try:
            check_source(template.source_code)
        except ValidationError as error:
            raise ValidationError({"source_code": error}) from None
        params.parse_specs(template.params)

    @classmethod
    def build_settings(cls, template: EvalTemplate, overrides: Overrides) -> dict[str, Any]:
        return {
            "source": template.source_code,
            "params": params.resolve_values(params.parse_specs(template.params), overrides.params),
        }

    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        return self._build_evaluation(self._run_sandbox(context))

    def run_test(self, context: EvaluationContext) -> tuple[Evaluation, dict[str, Any]]:
        outcome = self._run_sandbox(context)
        evaluation = self._build_evaluation(outcome)
        details: dict[str, Any] = {
            "scores": [_serialize_score(score) for score in evaluation.scores],
            "logs": outcome.logs,
        }
        if error := outcome.error:
            details["error"] = {
                "code": error.code,
                "message": _format_error(error),
                "line": error.line,
            }
        return evaluation, details

    def _run_sandbox(self, context: EvaluationContext) -> Outcome:
        experiment = {
            "expected_output": jsontext.parse_embedded_json(context.expected_output),
            "metadata": context.metadata or {},
        }
        request = {
            **self.spec.settings,
            "observation": _build_observation(context, self.reads),
            "experiment": experiment if context.scope == Scope.ITEM else None,
            "trace": {"spans": context.trajectory.steps, "state": context.trace_state},
        }
        return get_pool(settings.DATA_DIR).run(request)

    def _build_evaluation(self, outcome: Outcome) -> Evaluation:
        evaluation = Evaluation(duration_ms=outcome.duration_ms)
        if error := outcome.error:
            retryable = error.code == "SANDBOX_UNAVAILABLE"
            evaluation.failure = Failure(error.code.lower(), _format_error(error), retryable)
        elif not outcome.scores:
            evaluation.skipped = "The evaluator returned no scores."
        else:
            evaluation.scores = [self._to_score_value(score) for score in outcome.scores]
        return evaluation

    def _to_score_value(self, score: Score) -> ScoreValue:
        direction = score.higher_is_better
        return ScoreValue(
            name=jsontext.sanitize_text(score.name),
            data_type=str(score.__struct_config__.tag),
            value=None if isinstance(score, Categorical) else score.value,
            string_value=jsontext.sanitize_text(score.value)
            if isinstance(score, Categorical)
            else None,
            comment=score.comment and jsontext.sanitize_text(score.comment),
            metadata=score.metadata,
            higher_is_better=self.spec.higher_is_better if direction is None else direction,
        )


def _build_observation(context: EvaluationContext, reads: frozenset[Part]) -> dict[str, Any]:
    observation = {
        "input": jsontext.parse_embedded_json(context.input),
        "output": jsontext.parse_embedded_json(context.output),
        "metadata": context.attributes or context.metadata or {},
        **{
            part.value: context.get_part(part)
            for part in reads & {*EVIDENCE_PARTS, Part.CONVERSATION}
        },
    }
    for part, value in ((Part.INPUT_TEXT, context.question), (Part.OUTPUT_TEXT, context.answer)):
        if part in reads and value is not None:
            is_text = isinstance(value, str)
            observation[part.value] = value if is_text else json.dumps(value, ensure_ascii=False)
    return observation


def _format_error(error: Error) -> str:
    message = jsontext.sanitize_text(error.message)
    if error.line is None:
        return message[:1].upper() + message[1:]
    # The line of a timeout is the last that was new to the run, which may be a neighbour.
    return f"{'Near line' if error.code == 'TIMEOUT' else 'Line'} {error.line}: {message}"


def _serialize_score(score: ScoreValue) -> dict[str, Any]:
    values = {"BOOLEAN": bool(score.value), "CATEGORICAL": score.string_value}
    return {
        "name": score.name,
        "value": values.get(score.data_type, score.value),
        "data_type": score.data_type,
        "comment": score.comment,
        "higher_is_better": score.higher_is_better,
        "metadata": score.metadata,
    }


SCORERS = [CodeScorer]
register_limits(DESTINATION, lambda names: dict.fromkeys(names, Limits(RUNS_PER_TEMPLATE)))
