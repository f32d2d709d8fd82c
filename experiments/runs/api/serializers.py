"""Serializers for jobs, runs and rows."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    SerializerMethodField,
)

from evalhub import jsontext
from evalhub.api.names import build_admin_url, to_camel_case
from evalhub.api.paging import PageQuery
from evalhub.api.serializers import Body, Json, Query, Text, Unsupported
from evalhub.dispatch.queue import get_throttle_reason
from evalhub.scores.api import ScoreSerializer
from evalhub.scores.models import Score
from experiments.runs.api.config_serializers import (
    LocalAgentSerializer,
    RunConfigField,
    build_text_field,
)
from experiments.runs.models import STATUSES, Job, Run
from experiments.runs.rows import STATUS_FILTERS, RowResult
from experiments.runs.setting_changes import SettingChange, list_setting_changes
from experiments.runs.summary import RunOverview

JOB_TYPE = "llm-experiment"
TRACE_STATES = ("complete", "partial", "missing")


def build_run_url(serializer: Body, page: str, run: Run) -> str:
    view = serializer.context["view"]
    return build_admin_url(view.request, view.instance.name, f"experiments_run_{page}", run.pk)


class JobQuery(PageQuery):
    dataset_run_id = CharField(required=False, help_text="Without it: the active jobs.")


class SettingChangeSerializer(Body):
    """A connection setting that a retry took from the webhook or the LLM connection."""

    job_id = CharField()
    changed_at = DateTimeField()
    scorer = CharField(allow_blank=True, help_text="Empty for the run's agent or model.")
    setting = SerializerMethodField()
    before = CharField(allow_blank=True)
    after = CharField(allow_blank=True)

    def get_setting(self, change: SettingChange) -> str:
        return to_camel_case(change.setting)


class JobSerializer(Body):
    id = CharField(source="uid")
    type = SerializerMethodField()
    action = ChoiceField(Job.Action.choices)
    status = ChoiceField(STATUSES, help_text="Completed once every output and score is stored.")
    config = Json()
    dataset_run_id = CharField(source="run.uid")
    total = IntegerField(help_text="The rows that the job works on.")
    completed = IntegerField(help_text="Rows with an output, whose scorers have all ended.")
    failed = IntegerField(help_text="Rows whose call failed.")
    error = CharField(allow_blank=True)
    waiting_for = SerializerMethodField(help_text="Why the job cannot advance; else empty.")
    awaits_client = BooleanField(help_text="Whether a local agent's client has rows to report.")
    setting_changes = SerializerMethodField()
    admin_url = SerializerMethodField()
    created_at = DateTimeField()
    updated_at = DateTimeField()

    def get_type(self, job: Job) -> str:
        return JOB_TYPE

    @extend_schema_field(SettingChangeSerializer(many=True))
    def get_setting_changes(self, job: Job) -> Any:
        changes = [each for each in list_setting_changes(job.run) if each.job_id == job.uid]
        return SettingChangeSerializer(changes, many=True).data

    def get_waiting_for(self, job: Job) -> str:
        if not job.is_active:
            return ""
        return str(self.context["view"].blocking_reason) or get_throttle_reason(job.run.key)

    def get_admin_url(self, job: Job) -> str:
        return build_run_url(self, "change", job.run)


class NewJob(Body):
    response_serializer = JobSerializer

    type = ChoiceField([JOB_TYPE])
    config = RunConfigField(allow_null=False)
    local_agent = LocalAgentSerializer(required=False)
    dataset_run_id = Unsupported("adding a job to a run; use experiments/{id}/retry or rescore")


class Retry(Body):
    local_agent = LocalAgentSerializer(required=False)


class JobCancel(Body):
    response_serializer = JobSerializer

    status = ChoiceField(["cancelled"])
    error = Text(required=False, allow_blank=True, max_length=2000, help_text="Why.")


class RunQuery(PageQuery):
    dataset_id = CharField(required=False)
    name = CharField(required=False, trim_whitespace=False)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "source": CharField(required=False)}


class RowCounts(Body):
    total = IntegerField()
    pending = IntegerField()
    completed = IntegerField(help_text="Rows with an output.")
    failed = IntegerField(help_text="Rows whose call failed.")
    cancelled = IntegerField()
    with_errors = IntegerField(help_text="Rows whose call, or one of whose scorers, failed.")


class TraceCounts(Body):
    def get_fields(self) -> dict[str, Any]:
        # Serializers have a `partial` attribute of their own.
        return {state: IntegerField() for state in TRACE_STATES}


class ScoreAggregate(Body):
    name = CharField()
    evaluator_name = CharField(allow_blank=True)
    data_type = ChoiceField(Score.DataType.choices)
    higher_is_better = BooleanField()
    average = FloatField(allow_null=True)
    values = DictField(child=IntegerField(), help_text="Rows by category, or by true and false.")
    count = IntegerField(help_text="Rows that were scored. Only these are in the average.")
    failed = IntegerField(help_text="Rows on which the scorer failed.")
    skipped = IntegerField(help_text="Rows that had nothing for the scorer to grade.")
    cancelled = IntegerField(help_text="Rows on which a cancel stopped the scorer.")
    no_output = IntegerField(help_text="Rows whose call failed, so that no scorer ran.")
    input_tokens = IntegerField(allow_null=True)
    output_tokens = IntegerField(allow_null=True)
    cost_usd = FloatField(allow_null=True, help_text="What the scorer itself cost.")


class MetricAggregate(Body):
    name = CharField()
    unit = CharField()
    average = FloatField()
    total = FloatField()
    count = IntegerField(help_text="Completed rows for which it is known.")


class RunTarget(Body):
    type = ChoiceField(["webhook", "model", "local"])
    id = CharField(allow_blank=True, help_text="The webhook's or the connection's.")
    name = CharField(help_text="The webhook's or the model's.")
    url = SerializerMethodField(help_text="What the run calls.")

    def get_url(self, target: dict[str, Any]) -> str:
        return Run(target=target).target_url


class RunSerializer(Body):
    id = CharField(source="run.uid")
    name = CharField(source="run.name")
    description = CharField(source="run.description", allow_blank=True)
    metadata = Json(source="run.metadata")
    dataset_id = CharField(source="run.dataset.uid")
    dataset_name = CharField(source="run.dataset.name")
    dataset_version = DateTimeField(source="run.dataset_version")
    project_id = SerializerMethodField()
    repetitions = IntegerField(source="run.repetitions")
    target = RunTarget(source="run.target", allow_null=True)
    setting_changes = SerializerMethodField()
    latest_job_id = CharField(source="job.uid", allow_null=True)
    latest_job_status = SerializerMethodField(help_text="A rescore does not undo a cancellation.")
    latest_job_config = Json(source="job.config")
    gate_outcome = CharField(source="run.gate_outcome", allow_null=True)
    is_baseline_candidate = BooleanField(help_text="Finished, with no failed or undecided check.")
    rows = RowCounts()
    traces = TraceCounts(source="summary.traces", help_text="Rows whose trace a scorer awaited.")
    scores = ScoreAggregate(source="summary.scores", many=True)
    metrics = MetricAggregate(source="summary.metrics", many=True)
    admin_url = SerializerMethodField()
    created_by = CharField(source="run.created_by", allow_blank=True)
    created_at = DateTimeField(source="run.created_at")
    updated_at = DateTimeField(source="run.updated_at")

    def get_fields(self) -> dict[str, Any]:
        # Serializers have a `source` attribute of their own.
        source = ChoiceField(Run.Source.choices, source="run.source")
        return {**super().get_fields(), "source": source}

    @extend_schema_field(SettingChangeSerializer(many=True))
    def get_setting_changes(self, view: RunOverview) -> Any:
        return SettingChangeSerializer(list_setting_changes(view.run), many=True).data

    def get_latest_job_status(self, view: RunOverview) -> str | None:
        return view.status if view.job else None

    def get_project_id(self, view: RunOverview) -> str:
        return ""

    def get_admin_url(self, view: RunOverview) -> str:
        return build_run_url(self, "change", view.run)


class ScoreError(Body):
    evaluator_name = CharField()
    error_class = CharField(source="error_kind")
    error_message = CharField(source="error")
    status_code = IntegerField(allow_null=True)
    attempts = IntegerField()


class ScoreSkip(Body):
    evaluator_name = CharField()
    reason = CharField(source="error")


def build_metrics_field(**options: Any) -> DictField:
    return DictField(child=Json(), help_text="Numbers, or null where unknown.", **options)


class RowTurn(Body):
    input = CharField()
    output = CharField(allow_null=True, help_text="Null if the turn is unfinished, or failed.")
    trace_id = CharField()
    latency_ms = IntegerField(allow_null=True)


class RowToolCall(Body):
    name = CharField()
    arguments = Json()
    result = Json()
    error = CharField(allow_null=True)


class RunItemSerializer(Body):
    id = CharField(source="stored.pk")
    dataset_run_id = SerializerMethodField()
    dataset_item_id = CharField(source="stored.item.uid")
    repetition = IntegerField(source="stored.repetition")
    status = ChoiceField(STATUSES, help_text="The call's. Scorers may still be running.")
    waiting_for = CharField(allow_blank=True)
    input = Json(source="stored.item.input")
    expected = Json(source="stored.item.expected_output")
    expected_output = Json(source="stored.item.expected_output")
    metadata = Json(source="stored.item.metadata")
    output = SerializerMethodField()
    turns = RowTurn(many=True, help_text="The transcript, if the item was sent turn by turn.")
    tool_calls = RowToolCall(many=True, help_text="Those that the agent's responses revealed.")
    error_message = CharField(source="stored.error", allow_blank=True)
    trace_id = CharField(source="stored.trace_id", allow_blank=True)
    observation_id = CharField(source="stored.observation_id", allow_blank=True)
    trace_state = ChoiceField(TRACE_STATES, source="stored.trace_state", allow_blank=True)
    metrics = build_metrics_field()
    scores = ScoreSerializer(many=True)
    score_errors = ScoreError(many=True)
    score_skips = ScoreSkip(source="skipped", many=True)
    created_at = DateTimeField(source="stored.created_at")
    updated_at = DateTimeField()

    def get_dataset_run_id(self, row: RowResult) -> str:
        return str(self.context["view"].run.uid)

    def get_output(self, row: RowResult) -> str:
        return row.stored.output or ""


def build_query_field(help_text: str) -> CharField:
    return CharField(required=False, max_length=500, trim_whitespace=False, help_text=help_text)


class RowFilterQuery(Query):
    status = ChoiceField(
        STATUS_FILTERS, required=False, help_text="`failed` includes rows with scoreErrors."
    )
    trace_state = ChoiceField(TRACE_STATES, required=False)
    search = build_query_field("Text in the input, the output or the error.")
    score = build_query_field(
        "Only rows that have this score, within min and max or of this category."
    )
    min = FloatField(required=False)
    max = FloatField(required=False)
    category = build_query_field("A value of a categorical score.")
    sort = build_query_field(
        "`score:<name>`, or a key of `metrics`; with `-` first for descending."
    )


class RunItemQuery(PageQuery):
    dataset_run_id = CharField()


class Output(Json):
    def to_internal_value(self, data: Any) -> str:
        return jsontext.to_text(data)


class NewRunItem(Body):
    response_serializer = RunItemSerializer

    dataset_item_id = Text(max_length=100)
    trace_id = Text(max_length=100)
    run_name = build_text_field(
        "The run is created on first use. Default: a new numbered run.", 200
    )
    run_description = build_text_field("Read when the run is created.", 10_000)
    observation_id = build_text_field("The span that gave the output.", 100)
    output = Output(required=False, allow_null=False, help_text="Stored as text.")
    status = ChoiceField(["completed", "failed"], required=False, allow_blank=True)
    error_message = build_text_field("With it, the status defaults to failed.", 10_000)
