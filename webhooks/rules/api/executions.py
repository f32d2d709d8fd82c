from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import PageQuery
from evalhub.api.serializers import Body, Boolean, Integer, Text
from evalhub.api.views import ApiView
from webhooks.rules.models import Rule
from webhooks.rules.replay import retry_failures
from webhooks.rules.selectors import filter_log
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.selectors import build_log_entries


class ExecutionLog(Body):
    id = Text(source="execution.id")
    rule_id = Text(source="execution.rule_uid", help_text="Empty for an experiment's scorer.")
    evaluator_name = Text(source="execution.evaluator_name")
    trace_id = Text(source="execution.trace_id")
    span_id = Text(source="execution.span_id")
    status = serializers.ChoiceField(Status.choices)
    attempts = Integer()
    waiting_for = Text(help_text="Why a pending execution has not run yet.")
    status_code = Integer(source="execution.status_code", allow_null=True)
    duration_ms = Integer(source="execution.duration_ms", allow_null=True)
    error = Text(source="execution.error", help_text="Why it failed or was skipped.")
    error_class = Text(source="execution.error_kind")
    permanent = Boolean(source="execution.permanent")
    response_body = Text(
        source="execution.reply_start", help_text="The start of a failure's reply."
    )
    created_at = serializers.DateTimeField(source="execution.created_at")


class LogQuery(PageQuery):
    rule_id = Text(required=False)
    trace_id = Text(required=False)
    status = serializers.ChoiceField(Status.choices, required=False)


@extend_schema(tags=["execution-logs"])
class ExecutionLogsView(ApiView, generics.ListAPIView[Execution]):
    serializer_class, query_serializer_class = ExecutionLog, LogQuery
    operations = {
        "get": "List executions, newest first: one for each scorer and span, trace or run item."
    }

    def get_queryset(self) -> QuerySet[Execution]:
        names = self.filters.keys() - {"page", "limit"}
        return filter_log(self.instance.pk, **{name: self.filters[name] for name in names})

    def paginate_queryset(self, queryset: Any) -> Any:
        return build_log_entries(super().paginate_queryset(queryset) or ())


class Replay(Body):
    rule_id = Text()
    start = serializers.DateTimeField(required=False, help_text="Of when the spans arrived.")
    end = serializers.DateTimeField(required=False)


class Replayed(Body):
    queued = Integer()


@extend_schema(tags=["execution-logs"])
class ExecutionRetryView(ApiView):
    @extend_schema(request=Replay, responses=Replayed)
    def post(self, request: Request) -> Response:
        """Queue a rule's failures again."""
        body = self.parse_body(Replay)
        rule = self.get_or_404(self.filter_by_instance(Rule), uid=body["rule_id"])
        return Response({"queued": retry_failures(rule, body.get("start"), body.get("end"))})
