"""Test runs and validation of a template, without storing anything."""

from collections.abc import Container
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.errors import list_problems
from evalhub.api.resources import Reference
from evalhub.api.serializers import Body, Boolean, Json, Number, StrictSerializer, Text, Unsupported
from evalhub.api.views import ApiView
from evalhub.traces.context import generate_span_id, generate_trace_id
from evalhub.traces.spans import SpanData, build_span, find_span, load_trace_spans
from evalhub.traces.tree import find_root_span
from webhooks.endpoints.api import ShownExchange
from webhooks.endpoints.models import Webhook
from webhooks.scorers.api.templates import (
    MAPPING_VALIDATOR,
    TemplateSerializer,
    TemplateType,
    flatten_model_params,
)
from webhooks.scorers.base import Overrides
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer_spec, get_scorer_classes
from webhooks.scorers.services import edit_template
from webhooks.scorers.test_requests import Sample, build_sample_span, run_template_test

DRAFT_ID = "test"
# The fields of a test run that edit the template's fields of the same name.
_EDITS = ("score_type", "webhook", "request_template", "source_code", "prompt", "output_schema")


def _build_optional_text(**options: Any) -> Text:
    return Text(required=False, allow_blank=True, **options)


class MadeUpSpan(StrictSerializer):
    trace_id = _build_optional_text(max_length=100)
    span_id = _build_optional_text(max_length=100)
    name = _build_optional_text(max_length=1000)
    tags = serializers.DictField(required=False, help_text="The span's attributes.")


class ItemForTest(StrictSerializer):
    expected_output = Json(required=False)
    metadata = Json(required=False)


class TestRun(Body):
    ignored_keys = ("startTimeUs", "endTimeUs")  # Oodle's hints for finding the span

    trace_id = _build_optional_text(
        help_text="A stored trace. With no span at all, a sample is sent."
    )
    span_id = _build_optional_text(help_text="One of its spans; its root span if omitted.")
    span_data = MadeUpSpan(required=False)
    experiment = ItemForTest(required=False, help_text="Score as in an experiment, with this item.")

    type = TemplateType(required=False, help_text="Of a draft.")
    score_type = serializers.ChoiceField(EvalTemplate.ScoreType.choices, required=False)
    webhook_id = Reference(Webhook, source="webhook", required=False)
    request_template = _build_optional_text()
    source_code = Text(required=False)
    param_specs = Json(required=False)
    prompt = Text(required=False)
    output_schema = Json(required=False)

    params = serializers.DictField(required=False)
    connection_id = _build_optional_text()
    model = _build_optional_text()
    model_params = serializers.DictField(required=False)
    variable_mapping = Json(required=False, validators=[MAPPING_VALIDATOR])

    scores = Unsupported("rule chains")
    libraries = Unsupported("code libraries")
    library_pins = Unsupported("code libraries")


class TestRunResult(ShownExchange):
    """A webhook's exchange is in camelCase. The rest keeps Oodle's snake_case."""

    def get_fields(self) -> dict[str, Any]:
        numbers = ("duration_ms", "input_tokens", "output_tokens", "cost_usd")
        texts = ("prompt", "raw_output", "model", "logs")
        return {
            **super().get_fields(),
            **{name: Number(required=False, allow_null=True) for name in numbers},
            **{name: Text(required=False, allow_null=True) for name in texts},
        }

    ok = Boolean()
    scores = serializers.ListField(child=serializers.DictField())
    score = Json(required=False, help_text="The value, when there is exactly one score.")
    reasoning = Text(required=False)
    skipped = Text(required=False)
    error = Json(required=False, help_text="Text, or {code, message} from a code evaluator.")


class TemplateTestRunView(ApiView):
    wire_names = {"webhook": "webhookId", "connection": "connectionId"}

    @extend_schema(request=TestRun, responses=TestRunResult, tags=["eval-templates"])
    def post(self, request: Request, id: str) -> Response:
        """Score one span, storing nothing. The id `test` tries a draft. A failed run is 200."""
        body = self.parse_body(TestRun)
        template = self._load_template(id, body)
        item = body.get("experiment") or {}
        sample = Sample(
            self.instance.pk,
            self._load_span(body),
            bool(item),
            item.get("expected_output"),
            item.get("metadata"),
        )
        overrides = Overrides(
            connection_uid=body.get("connection_id", ""),
            model=body.get("model", ""),
            model_params=body.get("model_params"),
            variable_mapping=body.get("variable_mapping"),
            params=body.get("params"),
        )
        return Response(run_template_test(template, sample, overrides))

    def _load_template(self, uid: str, body: dict[str, Any]) -> EvalTemplate:
        changes = {name: body[name] for name in _EDITS if name in body}
        if "param_specs" in body:
            changes["params"] = body["param_specs"]
        if uid == DRAFT_ID:
            template = EvalTemplate(instance=self.instance, name="test")
            changes["type"] = body.get("type") or _infer_type(changes)
        else:
            template = self.get_or_404(self.filter_by_instance(EvalTemplate), uid=uid)
        if changes:
            edit_template(template, **changes)
        return template

    def _load_span(self, body: dict[str, Any]) -> SpanData:
        trace_id, span_id = body.get("trace_id"), body.get("span_id")
        if trace_id:
            if span_id:
                span = find_span(self.instance.pk, trace_id, span_id)
            else:
                span = find_root_span(load_trace_spans(self.instance.pk, trace_id))
            if span is None:
                description = f"span {span_id!r}" if span_id else "root span"
                raise Http404(f"There is no {description} in a trace {trace_id!r}.")
            return span
        if span_id:
            raise ValidationError({"trace_id": "A spanId needs its traceId."})
        if span_data := body.get("span_data"):
            return build_span(
                span_data.get("tags", {}),
                span_data.get("trace_id") or generate_trace_id(),
                span_data.get("span_id") or generate_span_id(),
                span_data.get("name") or "test",
            )
        return build_sample_span()


def _infer_type(field_names: Container[str]) -> str:
    for scorer_class in get_scorer_classes().values():
        if any(field.name in field_names for field in scorer_class.template_fields[:1]):
            return scorer_class.type
    raise ValidationError("A draft needs a webhookId, sourceCode or prompt.")


class Draft(Body):
    response_serializer = TemplateSerializer

    type = TemplateType()
    description = _build_optional_text()
    higher_is_better = Boolean(required=False)
    clean_value = _build_optional_text()
    vars = serializers.ListField(child=Text(), required=False)
    score_type = _build_optional_text()
    webhook_id = Reference(Webhook, source="webhook", required=False, allow_blank=True)
    request_template = _build_optional_text()
    prompt = _build_optional_text()
    output_schema = Json(required=False)
    model_params = Json(required=False)
    source_code = _build_optional_text()
    source_code_language = _build_optional_text()
    params = Json(required=False)
    rule_params = serializers.DictField(required=False)
    libraries = Unsupported("code libraries")
    library_pins = Unsupported("code libraries")

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(flatten_model_params(data))


class Validity(Body):
    valid = Boolean()
    problems = inline_serializer("Problem", {"field": Text(), "message": Text()}, many=True)
    score_inputs = serializers.ListField(max_length=0)
    libraries = serializers.ListField(max_length=0)
    notes = serializers.ListField(child=Text())


class TemplateValidationView(ApiView):
    @extend_schema(request=Draft, responses=Validity, tags=["eval-templates"])
    def post(self, request: Request) -> Response:
        """Say whether a draft could be saved, and a rule could use it with `ruleParams`."""
        body = self.parse_body(Draft)
        rule_params = body.pop("rule_params", None)
        template = EvalTemplate(instance=self.instance, name="draft")
        problems = []
        try:
            edit_template(template, **body)
            if rule_params is not None:
                build_scorer_spec(template, Overrides(params=rule_params))
        except ValidationError as error:
            problems = [
                {"field": "", **each} for each in list_problems(error, {"webhook": "webhookId"})
            ]
        return Response(
            {
                "valid": not problems,
                "problems": problems,
                "scoreInputs": [],
                "libraries": [],
                "notes": [],
            }
        )
