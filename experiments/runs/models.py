"""Runs, the jobs that work on them, and their rows."""

from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.traces.selectors import TraceRelation
from experiments.datasets.models import Dataset, DatasetItem
from webhooks.scoring.models import ACTIVE, Status

MAX_REPETITIONS = 20
MAX_SCORERS = 50
MAX_PROMPT_CHARACTERS = 256 * 1024
STATUSES = [choice for choice in Status.choices if choice[0] != Status.SKIPPED]


class RunManager(models.Manager["Run"]):
    def get_queryset(self) -> models.QuerySet[Run]:
        return super().get_queryset().filter(deleted_at=None)


class Run(Resource):
    """A dataset's items with the outputs and scores that they got. The API says `experiment`."""

    class Source(models.TextChoices):
        LAUNCHED = "oodle"  # the word that Oodle's clients know for a run that the server made
        REPORTED = "api"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs", db_index=False)
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    metadata = JsonTextField(null=True, blank=True)
    source = models.CharField(max_length=10, choices=Source.choices)
    dataset_version = models.DateTimeField()
    repetitions = models.PositiveSmallIntegerField(default=1)
    planned_rows = models.PositiveIntegerField(default=0)
    # The settings at launch, without secrets: see `snapshots`. A reported run has no target.
    target = JsonTextField(null=True)
    scorers = JsonTextField(default=list)
    # What retries changed in those two: see `setting_changes`.
    setting_changes = JsonTextField(null=True)
    # Null until a gate evaluates the run: see `comparison.gate.record_gate_result`.
    gate = JsonTextField(null=True)
    # Incremented by every change to the rows, their scores or their traces.
    revision = models.BigIntegerField(default=0)
    # Set while the rows of a deleted run are removed in batches.
    deleted_at = models.DateTimeField(null=True)

    objects: ClassVar[RunManager] = RunManager()
    with_deleted: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta(Resource.Meta):
        constraints = [
            *Resource.Meta.constraints,
            models.UniqueConstraint(fields=["dataset", "number"], name="run_unique_number"),
        ]

    def __str__(self) -> str:
        return f"Run {self.name}" if self.name.isdigit() else self.name

    @property
    def key(self) -> str:
        """The run's name in lower layers: its work's partition and source, and its pins' holder."""
        return f"run:{self.pk}"

    @property
    def is_local(self) -> bool:
        """Whether a client calls the agent: see `local_jobs`."""
        return bool(self.target and self.target["type"] == "local")

    @property
    def target_url(self) -> str:
        target = self.target or {}
        return str((target.get("webhook") or target.get("model") or target).get("url", ""))

    @property
    def gate_outcome(self) -> str | None:
        return self.gate["outcome"] if self.gate else None

    @property
    def is_rejected(self) -> bool:
        """Whether a criterion of the run's gate failed, or could not be decided."""
        return bool(self.gate and self.gate["unresolved"])


class StoredSummary(models.Model):
    """A run's aggregates as of one revision, so that a list never reads the runs' rows."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    revision = models.BigIntegerField(default=-1)
    computed_at = models.FloatField(default=0)  # epoch seconds
    figures = JsonTextField(null=True)


class Job(Resource):
    """One pass over a run. Its counters cover only the rows that it processes."""

    class Action(models.TextChoices):
        RUN = "run"
        RETRY = "retry"
        RESCORE = "rescore"

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    action = models.CharField(max_length=10, choices=Action.choices)
    status = models.CharField(max_length=10, choices=STATUSES, default=Status.PENDING)
    config = JsonTextField()  # as the client sent it
    scorer_keys = JsonTextField(default=list)  # which of the run's scorers it applies
    error = models.TextField(blank=True)
    total = models.PositiveIntegerField(default=0)
    completed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    # The last dataset position whose rows were queued; null once all are.
    fed_to = models.BigIntegerField(null=True, default=-1)
    # Epoch seconds. Set while a client has calls to make for the job.
    heartbeat_at = models.FloatField(null=True)

    class Meta(Resource.Meta):
        constraints = [
            *Resource.Meta.constraints,
            models.UniqueConstraint(
                fields=["run"], condition=Q(status__in=ACTIVE), name="job_one_at_a_time"
            ),
        ]

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def awaits_client(self) -> bool:
        return self.is_active and self.heartbeat_at is not None

    @property
    def ended_count(self) -> int:
        return self.completed + self.failed

    def includes_work_of(self, earlier: Job) -> bool:
        """A rescore makes no calls, and applies only its own scorers."""
        return self.action != self.Action.RESCORE or (
            earlier.action == self.action and set(earlier.scorer_keys) <= set(self.scorer_keys)
        )


class RunItem(models.Model):
    """One call for one item: a row of the run.

    `status` is the call's. `running` is never stored: it is a pending row whose work is claimed.
    """

    run = models.ForeignKey(
        Run, models.DO_NOTHING, related_name="rows", db_index=False, db_constraint=False
    )
    # One immutable version, which is how a row keeps what it ran with.
    item = models.ForeignKey(
        DatasetItem, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    position = models.BigIntegerField()  # the item's, which all its versions share
    repetition = models.SmallIntegerField()  # from 1
    status = models.CharField(max_length=10, choices=STATUSES, db_default=Status.PENDING.value)
    created_at = models.DateTimeField(default=timezone.now)
    answered_at = models.FloatField(null=True)  # epoch seconds
    trace_id = models.CharField(max_length=100, db_default="")
    parent_span_id = models.CharField(max_length=16, db_default="")  # as sent in `traceparent`
    observation_id = models.CharField(max_length=100, db_default="")
    trace_state = models.CharField(max_length=10, db_default="")  # only if a scorer waited for it
    duration_ms = models.BigIntegerField(null=True)
    # Reported by a bare model. An agent's metrics come from its trace.
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cost_usd = models.FloatField(null=True)
    error = models.TextField(db_default="")
    output = JsonTextField(null=True)  # a string, kept as JSON so that any text survives
    # A versioned `Conversation`: the state between steps, and then the turns and tool calls.
    conversation = JsonTextField(null=True)
    trace = TraceRelation()

    class Meta:
        verbose_name = "row"
        constraints = [
            models.UniqueConstraint(fields=["run", "position", "repetition"], name="runitem_once")
        ]
        indexes = [models.Index(fields=["trace_id"], name="runitem_of_trace")]


class RunTurn(models.Model):
    """Links a row of several turns to each turn's trace, so that SQL can sum their metrics."""

    run = models.ForeignKey(Run, models.DO_NOTHING, related_name="+", db_constraint=False)
    row = models.ForeignKey(RunItem, models.DO_NOTHING, related_name="+", db_constraint=False)
    trace_id = models.CharField(max_length=32)
    trace = TraceRelation()
