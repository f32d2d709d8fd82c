from django.db import models
from django.db.models import Q
from django.utils import timezone

from evalhub.db.shared_fields import MAX_NAME
from evalhub.scores.models import HistoryRow


class Status(models.TextChoices):
    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"


ACTIVE = (Status.PENDING, Status.RUNNING)


class Execution(HistoryRow):
    """One scorer applied to one span, trace or run item.

    `running` is never stored: a pending execution is running while its work row is claimed.
    """

    status = models.CharField(max_length=10, choices=Status.choices)
    created_at = models.DateTimeField(default=timezone.now)
    trace_id = models.CharField(max_length=100)
    span_id = models.CharField(max_length=100, db_default="")

    rule_id = models.BigIntegerField(null=True)
    scope = models.CharField(max_length=16, db_default="")  # the span's id; "" for a whole trace
    span_row = models.BigIntegerField(null=True)
    content_row = models.BigIntegerField(null=True)  # the span that supplied a trace's answer
    backfill_id = models.BigIntegerField(null=True)

    run_id = models.BigIntegerField(null=True)
    run_item_id = models.BigIntegerField(null=True)
    scorer_key = models.CharField(max_length=100, db_default="")  # which of the run's scorers

    attempts = models.IntegerField(db_default=0)
    status_code = models.IntegerField(null=True)
    duration_ms = models.BigIntegerField(null=True)
    permanent = models.BooleanField(db_default=False)  # a failure that no retry could fix
    error_kind = models.CharField(max_length=50, db_default="")
    rule_uid = models.CharField(max_length=100, db_default="")
    evaluator_name = models.CharField(max_length=MAX_NAME)
    template_name = models.CharField(max_length=MAX_NAME, db_default="")
    error = models.TextField(db_default="")  # why it failed or was skipped
    reply_start = models.TextField(db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["trace_id", "scope", "rule_id"], name="execution_once_per_span"
            ),
            models.UniqueConstraint(
                fields=["run_item_id", "scorer_key"],
                condition=Q(run_item_id__isnull=False),
                name="execution_once_per_item",
            ),
        ]
        indexes = [
            models.Index(fields=["instance", "id"], name="execution_newest"),
            models.Index(
                fields=["rule_id", "id"],
                condition=Q(rule_id__isnull=False),
                name="execution_of_rule",
            ),
            models.Index(
                fields=["instance", "status", "id", "rule_id"], name="execution_by_status"
            ),
            models.Index(
                fields=[
                    "instance",
                    "status",
                    "evaluator_name",
                    "error_kind",
                    "permanent",
                    "created_at",
                ],
                condition=Q(status="failed"),
                name="execution_failures",
            ),
            models.Index(
                fields=["run_id", "scorer_key", "status"],
                condition=Q(run_id__isnull=False),
                name="execution_of_run",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.evaluator_name} on {self.trace_id}"
