from datetime import datetime
from functools import partial

from rest_framework import serializers

from evalhub.api.paging import PageQuery
from evalhub.api.serializers import Body, Json, Query
from evalhub.traces.conventions import KINDS
from evalhub.traces.search import MAX_ATTRIBUTE_FILTERS, MAX_FILTER_LENGTH, Cursor
from evalhub.traces.spans import SpanData, to_datetime
from evalhub.traces.state import COMPLETE, PARTIAL
from evalhub.traces.trace_usage import get_span_usage

PAGE_SPANS = 1000

_build_text_filter = partial(serializers.CharField, required=False, max_length=MAX_FILTER_LENGTH)


class TraceListQuery(PageQuery):
    cursor = serializers.CharField(required=False, help_text="From the previous response.")
    session_id = _build_text_filter()
    user_id = _build_text_filter()
    release = _build_text_filter()
    environment = _build_text_filter()
    state = serializers.ChoiceField([COMPLETE, PARTIAL], required=False)
    failed = serializers.BooleanField(default=False, help_text="Only traces with a failed span.")
    text = _build_text_filter(help_text="Text in the question or the answer, in any case.")
    q = _build_text_filter(
        source="span_text", help_text="Text in a span's name, service, error, events or attributes."
    )
    where = serializers.ListField(
        child=serializers.CharField(max_length=MAX_FILTER_LENGTH),
        max_length=MAX_ATTRIBUTE_FILTERS,
        required=False,
        source="attributes",
        help_text="`key=value` or `key`: an attribute of a span or its resource. Repeatable.",
    )
    from_timestamp = serializers.DateTimeField(
        required=False, source="started_from", help_text="Started at or after this time."
    )
    to_timestamp = serializers.DateTimeField(
        required=False, source="started_before", help_text="Started before this time."
    )
    before = serializers.DateTimeField(
        required=False, source="started_before", help_text="The admin's name for toTimestamp."
    )

    def validate_cursor(self, text: str) -> Cursor:
        try:
            return Cursor.parse(text)
        except ValueError:
            raise serializers.ValidationError("Pass a cursor that this list returned.") from None


class TraceQuery(Query):
    page = serializers.IntegerField(
        min_value=1, default=1, help_text=f"A page holds {PAGE_SPANS:,} spans."
    )


class Usage(Body):
    input_tokens = serializers.IntegerField(allow_null=True)
    output_tokens = serializers.IntegerField(allow_null=True)
    total_tokens = serializers.IntegerField(allow_null=True)


class ToolCall(Body):
    name = serializers.CharField()
    arguments = Json()
    result = Json()


class SpanEvent(Body):
    name = serializers.CharField()
    time = serializers.SerializerMethodField()
    attributes = serializers.DictField(child=Json())

    def get_time(self, event: dict[str, int]) -> datetime:
        return to_datetime(event["timeNs"])


class SpanLink(Body):
    traceId = serializers.CharField()
    spanId = serializers.CharField()
    attributes = serializers.DictField(child=Json())


class Span(Usage):
    trace_id = serializers.CharField()
    span_id = serializers.CharField()
    parent_span_id = serializers.CharField(source="parent_id", allow_null=True)
    name = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    service_name = serializers.CharField()
    scope_name = serializers.CharField()
    start_time = serializers.DateTimeField(source="started_at")
    end_time = serializers.DateTimeField(source="ended_at")
    duration_ms = serializers.FloatField()
    input = Json()
    output = Json()
    tool = ToolCall(allow_null=True)
    model = serializers.CharField(allow_null=True)
    provider = serializers.CharField(allow_null=True)
    cost_usd = serializers.SerializerMethodField(help_text="As reported, else at list price.")
    error = serializers.BooleanField()
    error_message = serializers.CharField(allow_null=True)
    dropped_attributes_count = serializers.IntegerField()
    dropped_events_count = serializers.IntegerField()
    attributes = serializers.DictField(child=Json())
    resource = serializers.DictField(child=Json())
    events = SpanEvent(many=True)
    links = SpanLink(many=True)

    def get_cost_usd(self, span: SpanData) -> float | None:
        return get_span_usage(span).cost_usd


class TraceToolCall(ToolCall):
    error = serializers.CharField(allow_null=True)


class TraceSummary(Body):
    trace_id = serializers.CharField()
    name = serializers.CharField(help_text="Of the root span.")
    service_name = serializers.CharField(help_text="Of the root span.")
    start_time = serializers.DateTimeField(source="started_at")
    state = serializers.ChoiceField([COMPLETE, PARTIAL])
    input = Json(source="content.input", help_text="The latest user message.")
    output = Json(source="content.output", help_text="The final answer.")
    no_answer_reason = serializers.CharField(source="content.no_answer_reason", allow_null=True)
    system_prompt = serializers.CharField(source="content.system_prompt", allow_null=True)
    tool_calls = TraceToolCall(source="content.tool_calls", many=True)
    documents = serializers.ListField(source="content.documents", child=serializers.CharField())
    session_id = serializers.CharField(allow_null=True)
    user_id = serializers.CharField(allow_null=True)
    release = serializers.CharField(allow_null=True)
    environment = serializers.CharField(allow_null=True)
    root_span_id = serializers.CharField(allow_null=True)
    span_count = serializers.IntegerField()
    error_count = serializers.IntegerField(help_text="The number of spans that failed.")
    latency_ms = serializers.FloatField()
    input_tokens = serializers.IntegerField(source="usage.input_tokens", allow_null=True)
    output_tokens = serializers.IntegerField(source="usage.output_tokens", allow_null=True)
    total_tokens = serializers.IntegerField(source="usage.total_tokens", allow_null=True)
    cost_usd = serializers.FloatField(source="usage.cost_usd", allow_null=True)


class Trace(Body):
    trace_id = serializers.CharField()
    spans = Span(many=True, help_text="In order of their start.")
    summary = TraceSummary(help_text="Of the whole trace, with tokens and cost counted once.")


class TraceListMeta(Body):
    total_items = serializers.IntegerField(allow_null=True, help_text="Null if not yet known.")
    page = serializers.IntegerField()
    limit = serializers.IntegerField()
    total_pages = serializers.IntegerField(allow_null=True)


class TracePage(Body):
    data = TraceSummary(many=True)  # type: ignore[assignment]
    cursor = serializers.CharField(
        allow_null=True, help_text="Continues the list. Null only if no older trace matches."
    )
    meta = TraceListMeta()
