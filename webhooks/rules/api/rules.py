from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import ListQuery
from evalhub.api.resources import AUDIT_FIELDS, Reference, ResourceView, build_id_field
from evalhub.api.serializers import Body, Boolean, Integer, ModelBody, Text, Unsupported
from evalhub.api.unknown_keys import EntryKeysValidator
from evalhub.api.views import ApiView
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.rules.models import Rule
from webhooks.rules.selectors import get_rule_counts
from webhooks.rules.services import delete_rule, save_rule
from webhooks.scorers.api.templates import MAPPING_VALIDATOR, TemplateType
from webhooks.scorers.models import EvalTemplate

FILTER_OPTIONS = {
    "filters": {"validators": [EntryKeysValidator("name", "type", "value", "multi_value")]}
}


class TargetType(serializers.ChoiceField):
    def get_attribute(self, instance: Any) -> str:
        return "trace"


class RuleSerializer(ModelBody[Rule]):
    ignored_keys = ("scoreInputRuleIds",)  # read-only in Oodle's API

    id = build_id_field()
    evaluator_id = Reference(EvalTemplate, source="template", help_text="The template's id.")
    llm_connection_id = Reference(
        LlmConnection,
        source="connection",
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="The LLM connection of a judge.",
    )
    target_type = TargetType(
        ["trace"], default="trace", allow_blank=True, help_text="Always trace."
    )
    generation_spans_only = Boolean(
        required=False,
        allow_null=True,
        help_text=Rule._meta.get_field("generation_spans_only").help_text,
    )
    evaluator_type = Text(source="template.type", read_only=True, help_text="The template's type.")
    higher_is_better = Boolean(source="template.higher_is_better", read_only=True)
    score_type = Text(source="template.score_type", read_only=True)
    clean_value = Text(source="template.clean_value", read_only=True)
    depends_on_rule_ids = Unsupported("rule chains")
    dataset_id = Unsupported("limiting a rule to a dataset")

    class Meta:
        model = Rule
        fields = [
            "id",
            "name",
            "evaluator_id",
            "enabled",
            "target_type",
            "generation_spans_only",
            "root_spans_only",
            "filters",
            "sampling_rate",
            "max_invocations_per_hour",
            "llm_connection_id",
            "variable_mapping",
            "model_params",
            "params",
            "depends_on_rule_ids",
            "dataset_id",
            "evaluator_type",
            "higher_is_better",
            "score_type",
            "clean_value",
            *AUDIT_FIELDS,
        ]
        extra_kwargs = {**FILTER_OPTIONS, "variable_mapping": {"validators": [MAPPING_VALIDATOR]}}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs.pop("target_type", None)
        return attrs


class RuleQuery(ListQuery):
    evaluator_type = TemplateType(required=False)


class RuleResource(ResourceView):
    queryset = Rule.objects.select_related("template", "connection")
    serializer_class = RuleSerializer
    save_service, delete_service = save_rule, delete_rule
    wire_names = {"template": "evaluatorId", "connection": "llmConnectionId"}


@extend_schema(tags=["evaluation-rules"])
class RulesView(RuleResource, generics.ListCreateAPIView[Rule]):
    operations = {
        "get": "List every rule.",
        "post": "Create a rule. It scores spans that arrive from now on.",
    }
    query_serializer_class = RuleQuery

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        template_type = self.filters.get("evaluator_type")
        return queryset.filter(template__type=template_type) if template_type else queryset


@extend_schema(tags=["evaluation-rules"])
class RuleView(RuleResource, generics.RetrieveUpdateDestroyAPIView[Rule]):
    operations = {
        "get": "Read a rule.",
        "patch": "Update a rule. Omitted fields keep their value.",
        "delete": "Delete a rule and cancel its queued work. Its scores and logs stay.",
    }


class RuleCounts(Body):
    seen = Integer()
    matched = Integer()
    sampled_out = Integer()
    experiment_traffic = Integer(help_text="Matches in traces that belong to a run or a test.")
    capped = Integer()
    skipped = Integer()
    waiting = Integer()
    cancelled = Integer()
    failed = Integer()
    scored = Integer()


class RuleCountsView(ApiView):
    @extend_schema(responses=RuleCounts, tags=["evaluation-rules"])
    def get(self, request: Request, id: str) -> Response:
        """What became of the spans that a rule has seen."""
        return Response(
            self.serialize(
                RuleCounts, get_rule_counts(self.get_or_404(self.filter_by_instance(Rule), uid=id))
            )
        )
