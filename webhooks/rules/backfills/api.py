import math
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import MAX_LIMIT, PageQuery, build_list_schema
from evalhub.api.serializers import Body, Integer, ModelBody, Text
from evalhub.api.views import ApiView
from evalhub.traces.spans import MAX_TIME_NS, to_datetime, to_nanoseconds
from webhooks.rules.api.rules import FILTER_OPTIONS
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.backfills.services import (
    MAX_ACTIVE,
    cancel_backfill,
    create_backfill,
    delete_backfill,
)
from webhooks.scoring.models import ACTIVE


class Microseconds(Integer):
    def __init__(self, source: str) -> None:
        super().__init__(source=source, help_text="Microseconds since 1970.")

    def to_internal_value(self, data: Any) -> Any:
        nanoseconds = super().to_internal_value(data) * 1000
        if not 0 <= nanoseconds <= MAX_TIME_NS:
            raise serializers.ValidationError("Must be a time in microseconds since 1970.")
        return to_datetime(nanoseconds)

    def to_representation(self, value: datetime) -> int:  # type: ignore[override]
        return to_nanoseconds(value) // 1000


class BackfillConfig(ModelBody[Backfill]):
    evaluator_ids = serializers.ListField(
        source="rule_uids", child=Text(), max_length=200, help_text="The ids of rules."
    )
    start_time = Microseconds("start")
    end_time = Microseconds("end")

    class Meta:
        model = Backfill
        fields = [
            "name",
            "evaluator_ids",
            "start_time",
            "end_time",
            "sample_rate",
            "bucket_seconds",
            "filters",
        ]
        extra_kwargs = FILTER_OPTIONS


class BackfillSerializer(ModelBody[Backfill]):
    id = Text(source="uid", read_only=True)
    config = BackfillConfig(source="*", read_only=True)
    total_buckets = serializers.SerializerMethodField()

    class Meta:
        model = Backfill
        fields = [
            "id",
            "status",
            "config",
            "total_buckets",
            "spans_read",
            "queued",
            "error",
            "created_at",
            "updated_at",
        ]

    def get_total_buckets(self, backfill: Backfill) -> int:
        return math.ceil((backfill.end - backfill.start).total_seconds() / backfill.bucket_seconds)


class BackfillQuery(PageQuery):
    limit = serializers.IntegerField(min_value=1, default=MAX_LIMIT)


class BackfillList(build_list_schema(BackfillSerializer, paged=True)):  # type: ignore[misc]
    active = Integer()
    max_concurrent = Integer()


class Deleted(Body):
    id = Text()


@extend_schema(tags=["backfills"])
class _BackfillBaseView(ApiView):
    queryset, serializer_class = Backfill.objects.all(), BackfillSerializer


class BackfillsView(_BackfillBaseView, generics.ListAPIView[Backfill]):
    query_serializer_class = BackfillQuery
    wire_names = {"rule_uids": "evaluatorIds", "end": "endTime"}

    @extend_schema(responses=BackfillList)
    def get(self, request: Request) -> Response:
        """List the latest backfills."""
        response = self.list(request)
        response.data["active"] = self.get_queryset().filter(status__in=ACTIVE).count()
        response.data["maxConcurrent"] = MAX_ACTIVE
        return response

    @extend_schema(request=BackfillConfig)
    def post(self, request: Request) -> Response:
        """Score the stored spans that started in a window, leaving those already scored."""
        backfill = create_backfill(
            self.instance, actor=self.actor, **self.parse_body(BackfillConfig)
        )
        return Response(self.get_serializer(backfill).data)


class BackfillView(_BackfillBaseView, generics.RetrieveAPIView[Backfill]):
    operations = {
        "get": "Read a backfill.",
        "delete": "Delete a backfill that has ended. Its scores stay.",
    }

    @extend_schema(responses={200: Deleted})
    def delete(self, request: Request, id: str) -> Response:
        delete_backfill(self.get_object())
        return Response({"id": id})


class BackfillCancelView(_BackfillBaseView):
    body_methods = ()

    @extend_schema(request=None)
    def post(self, request: Request, id: str) -> Response:
        """Stop a backfill and cancel its queued work."""
        backfill = self.get_object()
        cancel_backfill(backfill)
        return Response(self.get_serializer(backfill).data)
