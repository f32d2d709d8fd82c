from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils import timezone

from evalhub.accounts.models import Instance
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import MAX_NAME

MAX_VALUE = 1e100  # far above any real score, and low enough that sums cannot overflow


class HistoryRow(models.Model):
    """A row that outlives the rules, templates and runs that made it, so it holds plain ids."""

    instance = models.ForeignKey(
        Instance, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )

    class Meta:
        abstract = True


class Score(HistoryRow):
    class DataType(models.TextChoices):
        NUMERIC = "NUMERIC"
        BOOLEAN = "BOOLEAN"
        CATEGORICAL = "CATEGORICAL"

    class Source(models.TextChoices):
        EVAL = "EVAL", "Evaluator"
        API = "API", "API"
        ANNOTATION = "ANNOTATION"

    created_at = models.DateTimeField(default=timezone.now)  # of a live score: its traffic's time
    stored_at = models.DateTimeField(null=True, blank=True)  # only if it is not `created_at`
    execution_id = models.BigIntegerField(null=True, blank=True)
    run_id = models.BigIntegerField(null=True, blank=True)
    run_item_id = models.BigIntegerField(null=True, blank=True)
    name = models.CharField(max_length=MAX_NAME)
    data_type = models.CharField(max_length=12, choices=DataType.choices)
    value = models.FloatField(null=True, blank=True)
    higher_is_better = models.BooleanField(default=True)
    # True if its template sets a range other than 0 to 1, where a 1 need not be the best.
    has_custom_range = models.BooleanField(null=True, blank=True)
    source = models.CharField(max_length=12, choices=Source.choices)
    trace_id = models.CharField(max_length=100)
    observation_id = models.CharField(max_length=100, blank=True, db_default="")
    evaluator_name = models.CharField(max_length=MAX_NAME, blank=True, db_default="")
    template_uid = models.CharField(max_length=100, blank=True, db_default="")
    template_version = models.IntegerField(null=True, blank=True)
    latency_ms = models.BigIntegerField(null=True, blank=True)
    input_tokens = models.BigIntegerField(null=True, blank=True)
    output_tokens = models.BigIntegerField(null=True, blank=True)
    cost_usd = models.FloatField(null=True, blank=True)
    agrees_with_expected_output = models.BooleanField(null=True, blank=True)
    uid = models.CharField(max_length=100, null=True, blank=True)  # only if a client chose the id
    config_id = models.CharField(max_length=100, blank=True, db_default="")
    environment = models.CharField(max_length=100, blank=True, db_default="")
    # JSON text, like the metadata, so that whatever a scorer wrote comes back unchanged.
    model = JsonTextField(null=True, blank=True)
    string_value = JsonTextField(null=True, blank=True)
    label = JsonTextField(null=True, blank=True)
    comment = JsonTextField(null=True, blank=True)
    metadata = JsonTextField(null=True, blank=True)

    class Meta:
        db_table = "webhooks_score"
        constraints = [
            models.UniqueConstraint(fields=["execution_id", "name"], name="score_once"),
            models.UniqueConstraint(
                fields=["instance", "uid"], condition=Q(uid__isnull=False), name="score_unique_uid"
            ),
        ]
        indexes = [
            # Holds every column that the list filters on, so counting never reads the table.
            models.Index(
                fields=["instance", "created_at", "id", "name", "evaluator_name", "value"],
                name="score_newest",
            ),
            models.Index(fields=["trace_id", "instance"], name="score_of_trace"),
            models.Index(
                fields=["run_id", "name", "run_item_id", "value"],
                condition=Q(run_id__isnull=False),
                name="score_of_run",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def updated_at(self) -> datetime:
        return self.stored_at or self.created_at

    @property
    def public_id(self) -> str:
        return self.uid or str(self.pk)
