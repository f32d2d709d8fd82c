from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.roles import Ability
from evalhub.api.paging import PageQuery, build_list_schema
from evalhub.api.serializers import Body, Boolean, Integer, Json, ModelBody, Text
from evalhub.api.views import ApiView
from evalhub.scores.models import Score
from evalhub.scores.selectors import ScoreFilter, list_failure_summaries, search_scores
from evalhub.scores.services import ScoreInput, create_score


def _build_text_field(max_length: int) -> Text:
    return Text(required=False, allow_blank=True, max_length=max_length)


class ScoreSerializer(ModelBody[Score]):
    id = Text(source="public_id", read_only=True)
    updated_at = serializers.DateTimeField(read_only=True, help_text="When the score was stored.")
    string_value = Text(allow_null=True, read_only=True)
    comment = Text(allow_null=True, read_only=True)
    label = Text(allow_null=True, read_only=True)  # type: ignore[assignment]
    model = Text(allow_null=True, read_only=True)

    class Meta:
        model = Score
        fields = [
            "id",
            "name",
            "data_type",
            "value",
            "string_value",
            "label",
            "comment",
            "metadata",
            "higher_is_better",
            "trace_id",
            "observation_id",
            "source",
            "evaluator_name",
            "template_uid",
            "template_version",
            "config_id",
            "environment",
            "model",
            "input_tokens",
            "output_tokens",
            "cost_usd",
            "latency_ms",
            "agrees_with_expected_output",
            "created_at",
            "updated_at",
        ]


def _build_count_field() -> Integer:
    return Integer(required=False, min_value=0, max_value=2**53)


class NewScore(Body):
    response_serializer = ScoreSerializer

    id = Text(source="uid", required=False, max_length=100, help_text="Makes a retry harmless.")
    trace_id = Text(max_length=100)
    name = Text(max_length=200)
    value = Json(required=False, help_text="A number, a boolean, or a category.")
    data_type = serializers.ChoiceField(Score.DataType.choices, required=False)
    source = serializers.ChoiceField(Score.Source.choices, required=False)  # type: ignore[assignment]
    string_value = _build_text_field(1000)
    label = _build_text_field(1000)  # type: ignore[assignment]
    comment = _build_text_field(100_000)
    metadata = Json(required=False)
    higher_is_better = Boolean(required=False)
    observation_id = _build_text_field(100)
    config_id = _build_text_field(100)
    environment = _build_text_field(100)
    model = _build_text_field(200)
    input_tokens = _build_count_field()
    output_tokens = _build_count_field()
    latency_ms = _build_count_field()
    agrees_with_expected_output = Boolean(required=False)


class ScoreQuery(PageQuery):
    max_limit = 2000

    start = serializers.DateTimeField(required=False)
    end = serializers.DateTimeField(required=False)
    name = Text(required=False)
    evaluator_name = Text(required=False, help_text="A rule's name.")
    trace_id = Text(required=False)
    score_value_min = serializers.FloatField(required=False)
    score_value_max = serializers.FloatField(required=False)


class FailureSummary(Body):
    evaluator_name = Text()
    count = Integer()
    permanent = Boolean(help_text="Whether every failure is of a kind that retrying cannot fix.")
    last_seen = serializers.DateTimeField()
    error_classes = serializers.DictField(child=Integer())


class ScorePage(build_list_schema(ScoreSerializer, paged=True)):  # type: ignore[misc]
    summary = FailureSummary(many=True)


@extend_schema(tags=["scores"], responses=ScorePage)
class ScoreListView(ApiView, generics.ListAPIView[Score]):
    serializer_class, query_serializer_class = ScoreSerializer, ScoreQuery
    operations = {
        "get": "List scores, newest first. Failures are never scores: `summary` counts them."
    }

    @property
    def criteria(self) -> ScoreFilter:
        return ScoreFilter(**{k: v for k, v in self.filters.items() if k not in ("page", "limit")})

    def get_queryset(self) -> QuerySet[Score]:
        return search_scores(self.instance.pk, self.criteria)

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        failures = list_failure_summaries(self.instance.pk, self.criteria)
        response.data["summary"] = self.serialize(FailureSummary, failures, many=True)
        return response


@extend_schema(tags=["scores"])
class ScoresView(ApiView):
    write_ability = Ability.EDIT

    @extend_schema(request=NewScore, responses={201: ScoreSerializer})
    def post(self, request: Request) -> Response:
        """Store a score of your own."""
        score = create_score(self.instance, ScoreInput(**self.parse_body(NewScore)))
        return Response(self.serialize(ScoreSerializer, score), status=201)


@extend_schema(tags=["scores"])
class ScoreView(ApiView, generics.RetrieveAPIView[Score]):
    queryset, serializer_class = Score.objects.all(), ScoreSerializer
    operations = {"get": "Read a score."}

    def get_object(self) -> Any:
        public_id = self.kwargs["id"]
        is_row_id = public_id.isascii() and public_id.isdigit() and len(public_id) < 19
        return self.get_or_404(self.get_queryset(), **{"id" if is_row_id else "uid": public_id})
