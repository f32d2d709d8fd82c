"""Scores by posting the evaluation context to the user's own endpoint."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError

from evalhub.errors import attribute_errors_to
from evalhub.jsontext import parse_embedded_json
from evalhub.outbound.addresses import check_url
from evalhub.traces.context import format_traceparent, generate_evaluator_trace_id, generate_span_id
from webhooks.endpoints.client import Exchange, WebhookClient, WebhookSettings
from webhooks.endpoints.protocols.registry import HTTP
from webhooks.endpoints.responses import ResponseError
from webhooks.endpoints.templating import BodyTemplate
from webhooks.scorers.base import (
    Evaluation,
    Overrides,
    Scorer,
    ScorerSpec,
    TemplateField,
)
from webhooks.scorers.context import EvaluationContext, Part, Scope
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.score_schema import CONSTRAINT_KEYS, SCHEMA_FIELDS, ScoreSchema
from webhooks.scorers.webhook.responses import ScoreParser

TIMEOUT_CAP_SECONDS = 30

DEFAULT_BODY = """{
  "input": {{input}},
  "output": {{output}},
  "expected_output": {{expected_output}},
  "metadata": {{metadata}},
  "trace_id": {{trace_id}},
  "span_id": {{span_id}},
  "span_name": {{span_name}},
  "tool": {{tool}}
}"""

# Instrumentations often record these as the text of their JSON.
_EMBEDDED_JSON_PARTS = {Part.INPUT, Part.OUTPUT, Part.EXPECTED_OUTPUT, Part.METADATA}


def parse_scorer_body(request_template: str) -> BodyTemplate:
    text = request_template if request_template.strip() else DEFAULT_BODY
    return BodyTemplate(text, tuple(Part), parse_embedded=True)


def build_placeholder_values(
    context: EvaluationContext, parts: Iterable[Part] = Part
) -> dict[str, Any]:
    return {part.value: _get_placeholder_value(context, part) for part in parts}


def _get_placeholder_value(context: EvaluationContext, part: Part) -> Any:
    value = context.get_part(part)
    if part == Part.TOOL and value:
        return {name: parse_embedded_json(inner) for name, inner in value.items()}
    return parse_embedded_json(value) if part in _EMBEDDED_JSON_PARTS else value


class WebhookScorer(Scorer):
    type, label, position = "webhook", "Webhook", 10
    description = "An endpoint that you host gives the score."
    editor_help = (
        "It answers with a number, true or false, an object with a score and a reason, or one "
        "with a list of scores. A number is from 0 to 1 unless you set a range below."
    )
    template_fields = (
        TemplateField("webhook", is_exclusive=True),
        TemplateField(
            "request_template",
            is_exclusive=True,
            help_text="Type {{ for the placeholders. Each becomes a JSON value, so leave out the "
            "quotes. Empty sends the body shown.",
            syntax="json",
            rows=10,
            placeholder=DEFAULT_BODY,
            completions=tuple(Part),
        ),
        *SCHEMA_FIELDS,
    )
    generation_spans_only = False

    def __init__(self, spec: ScorerSpec) -> None:
        super().__init__(spec)
        settings = WebhookSettings(**spec.settings["webhook"])
        self._client = WebhookClient.load(settings)
        self._body = parse_scorer_body(spec.settings["request_template"])
        self._score_parser = ScoreParser(
            spec, self._client.redact_result, self._client.parser.selects_part
        )
        self.destination = settings.destination
        self.reads = frozenset(map(Part, self._body.roots_used))

    @classmethod
    def validate_template(cls, template: EvalTemplate) -> None:
        if template.webhook is None:
            raise ValidationError({"webhook": "A webhook template needs a webhook."})
        if (protocol := template.webhook.protocol) != HTTP:
            message = f"A scorer's webhook needs the protocol {HTTP}, and this one has {protocol}."
            raise ValidationError({"webhook": message})
        if template.model_params:
            raise ValidationError(
                {"model_params": "A webhook template takes only webhookId and requestTemplate."}
            )
        with attribute_errors_to("webhook"):
            check_url(template.webhook.url, sensitive=True)
        with attribute_errors_to("request_template"):
            parse_scorer_body(template.request_template).check_roots()
        _validate_output_schema(template)

    @classmethod
    def build_settings(cls, template: EvalTemplate, overrides: Overrides) -> dict[str, Any]:
        assert template.webhook is not None
        model_params = dict(overrides.model_params or {})
        body = model_params.pop("requestTemplate", None) or template.request_template
        with attribute_errors_to("model_params"):
            if model_params not in ({}, {"webhookId": template.webhook.uid}) or not isinstance(
                body, str
            ):
                raise ValidationError(
                    "Of a webhook template, only requestTemplate can be overridden."
                )
            parsed_body = parse_scorer_body(body)
            if body != template.request_template:
                parsed_body.check_roots()
        return {
            "webhook": WebhookSettings.from_webhook(template.webhook).to_json(),
            "request_template": body,
            # None when unset, so that the scorer equals one in a snapshot without these keys.
            "output_schema": _select_constraints(template.output_schema),
            "is_categorical": template.score_type == "categorical" or None,
        }

    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        return self._build_evaluation(self._send_request(context, delivery_id))

    def run_test(self, context: EvaluationContext) -> tuple[Evaluation, dict[str, Any]]:
        exchange = self._send_request(context, f"test_{generate_span_id()}")
        unknown_paths = self._body.find_unknown_paths(build_placeholder_values(context, self.reads))
        return self._build_evaluation(exchange), {
            **self._client.describe_exchange(exchange),
            "unknownPaths": unknown_paths,
        }

    def _send_request(self, context: EvaluationContext, delivery_id: str) -> Exchange:
        exchange = self._client.send_request(
            self._body.render(build_placeholder_values(context, self.reads)),
            # The marked id keeps a scorer that exports its traces here from being scored for them.
            {"traceparent": format_traceparent(generate_evaluator_trace_id(), generate_span_id())},
            delivery_id=delivery_id,
            timeout_cap=TIMEOUT_CAP_SECONDS,
            carries_spans=context.scope != Scope.ITEM,
        )
        return self._client.poll_result(exchange, timeout_cap=TIMEOUT_CAP_SECONDS)

    def _build_evaluation(self, exchange: Exchange) -> Evaluation:
        response = exchange.response
        evaluation = Evaluation(failure=exchange.failure)
        if response is None:
            return evaluation
        evaluation.status_code, evaluation.duration_ms = response.status, response.duration_ms
        if exchange.failure is None:
            try:
                text = self._client.parser.extract_output(response)
                evaluation.scores = self._score_parser.parse_scores(text)
                if not evaluation.scores:
                    evaluation.skipped = "The scorer returned no scores."
            except ResponseError as error:
                evaluation.failure = self._client.build_parse_failure(response, str(error))
        return evaluation


def _validate_output_schema(template: EvalTemplate) -> None:
    try:
        ScoreSchema(template.score_type, template.output_schema)
    except ValidationError as error:
        # 0.1.0 stored any JSON here. Such a value must not block edits to other fields.
        stored = EvalTemplate.objects.filter(pk=template.pk or 0)
        current = (template.score_type, template.output_schema)
        if current not in stored.values_list("score_type", "output_schema"):
            raise ValidationError({"output_schema": error}) from None


def _select_constraints(output_schema: Any) -> dict[str, Any] | None:
    """The range and categories of a stored schema, if it has valid ones."""
    options = output_schema if isinstance(output_schema, dict) else {}
    constraints = {key: options[key] for key in CONSTRAINT_KEYS if key in options}
    try:
        ScoreSchema("", constraints)
    except ValidationError:
        return None
    return constraints or None


SCORERS = [WebhookScorer]
