"""Scores by asking a model: LLM judges, and output comparers."""

from typing import Any

from django.core.exceptions import ValidationError

from evalhub.errors import attribute_errors_to
from evalhub.traces.context import format_traceparent, generate_evaluator_trace_id, generate_span_id
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.llm.chat import ChatModel, Completion, ModelSettings, check_params
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.responses import ResponseError
from webhooks.endpoints.templating import TextTemplate
from webhooks.endpoints.test_requests import TEST_TIMEOUT_CAP_SECONDS
from webhooks.scorers.base import (
    Evaluation,
    Overrides,
    Scorer,
    ScorerSpec,
    TemplateField,
)
from webhooks.scorers.context import EvaluationContext, Part
from webhooks.scorers.judge.managed import MANAGED_COMPARERS, MANAGED_JUDGES
from webhooks.scorers.judge.prompts import Prompt, quote_variables
from webhooks.scorers.judge.verdicts import VerdictSchema
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.score_schema import SCHEMA_FIELDS


class Judge(Scorer):
    type, label, position = "llm", "LLM judge", 20
    description = "A model grades the output, following your prompt."
    template_fields = (
        TemplateField(
            "prompt",
            is_exclusive=True,
            help_text="Type {{ for the variables. {{input_text}} is the question and "
            "{{output_text}} the answer.",
            syntax="text",
            rows=8,
            completions=tuple(Part),
        ),
        *SCHEMA_FIELDS,
        TemplateField(
            "model_params",
            label="Model settings",
            help_text="With no model here, the connection's default model judges.",
            placeholder='e.g. {"model": "gpt-4o-mini"}',
        ),
    )
    managed_templates = MANAGED_JUDGES
    uses_connection = True
    requires_span_answer = True
    # Appended to a prompt that has no variable. The input is as recorded, since such a prompt may
    # refer to instructions or context in it.
    default_variables: tuple[Part, ...] = (Part.INPUT, Part.OUTPUT_TEXT)

    def __init__(self, spec: ScorerSpec) -> None:
        super().__init__(spec)
        settings = spec.settings
        self._model = ChatModel.load(ModelSettings(**settings["model"]))
        self._prompt = Prompt(settings["prompt"], settings["variable_mapping"])
        self._verdict = VerdictSchema(settings["score_type"], settings["output_schema"])
        self.destination = self._model.destination
        self.reads = self._prompt.reads
        self.requires_complete_trace = settings["managed"] and Part.TRAJECTORY in self.reads

    @classmethod
    def validate_template(cls, template: EvalTemplate) -> None:
        with attribute_errors_to("prompt"):
            if not template.prompt.strip():
                raise ValidationError("A judge needs a prompt.")
            cls._add_default_variables(template.prompt)
        with attribute_errors_to("output_schema"):
            VerdictSchema(template.score_type, template.output_schema)
        with attribute_errors_to("model_params"):
            check_params(template.model_params)

    @classmethod
    def build_settings(cls, template: EvalTemplate, overrides: Overrides) -> dict[str, Any]:
        uid = overrides.connection_uid or overrides.fallback_connection_uid
        connection = LlmConnection.objects.filter(instance=template.instance_id, uid=uid).first()
        if connection is None:
            missing = f", and there is none with the id {uid!r}" if uid else ""
            message = f"The judge {template.name!r} needs an LLM connection{missing}."
            raise ValidationError({"connection": message})
        params = {**(template.model_params or {}), **(overrides.model_params or {})}
        prompt = cls._add_default_variables(template.prompt)
        with attribute_errors_to("variable_mapping"):
            Prompt(prompt, overrides.variable_mapping)
        return {
            "model": ModelSettings.from_connection(connection, overrides.model, params).to_json(),
            "prompt": prompt,
            "variable_mapping": overrides.variable_mapping,
            "score_type": template.score_type,
            "output_schema": template.output_schema,
            "managed": template.managed,
        }

    @classmethod
    def _add_default_variables(cls, prompt: str) -> str:
        if not TextTemplate(prompt, ()).unknown_roots:
            prompt += quote_variables(*cls.default_variables)
            TextTemplate(prompt, ())  # the addition counts towards the limit on length
        return prompt

    def find_missing_input(self, context: EvaluationContext) -> str | None:
        if names := self._prompt.find_missing_variables(context):
            return f"The {context.scope} has nothing for the prompt's {', '.join(names)}."
        return None

    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        return self._build_evaluation(self._request_verdict(self._prompt.render(context)), context)

    def run_test(self, context: EvaluationContext) -> tuple[Evaluation, dict[str, Any]]:
        prompt = self._prompt.render(context)
        completion = self._request_verdict(prompt, TEST_TIMEOUT_CAP_SECONDS)
        evaluation = self._build_evaluation(completion, context)
        failure = completion.failure
        details: dict[str, Any] = {
            "prompt": prompt,
            "unknownPaths": [],  # a test that has any is skipped
            "raw_output": failure.reply_start if failure else self._model.redact(completion.text),
            "model": completion.model,
            "input_tokens": completion.input_tokens,
            "output_tokens": completion.output_tokens,
            "cost_usd": completion.cost_usd,
        }
        return evaluation, {name: value for name, value in details.items() if value is not None}

    def _request_verdict(self, prompt: str, timeout_cap: float = float("inf")) -> Completion:
        return self._model.complete(
            [
                {"role": "system", "content": self._verdict.instructions},
                {"role": "user", "content": prompt},
            ],
            # A gateway that exports its traces here must not have the judge's calls judged.
            headers={
                "traceparent": format_traceparent(generate_evaluator_trace_id(), generate_span_id())
            },
            schema=self._verdict.json_schema,
            timeout_cap=timeout_cap,
        )

    def _build_evaluation(self, completion: Completion, context: EvaluationContext) -> Evaluation:
        evaluation = Evaluation(
            failure=completion.failure,
            status_code=completion.status_code,
            duration_ms=completion.duration_ms,
            model=completion.model,
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            cost_usd=completion.cost_usd,
        )
        if completion.failure:
            return evaluation
        try:
            score = self._verdict.parse_score(
                completion.text,
                self.spec.name,
                self.spec.higher_is_better,
                self._prompt.get_graded_text(context),
            )
        except ResponseError as error:
            redacted_text = self._model.redact(completion.text)
            evaluation.failure = Failure("bad_reply", error.message, reply_start=redacted_text)
        else:
            redact = self._model.redact_result
            score.comment = score.comment and redact(score.comment)
            score.string_value = score.string_value and redact(score.string_value)
            evaluation.scores = [score]
        return evaluation


class OutputComparer(Judge):
    type, label, position = "output_comparer", "Output comparer", 30
    description = "A model compares it with the expected output. Experiments only."
    managed_templates = MANAGED_COMPARERS
    scores_live_spans = False
    requires_expected_output = True
    default_variables = (Part.INPUT, Part.EXPECTED_OUTPUT, Part.OUTPUT_TEXT)


SCORERS = [Judge, OutputComparer]
