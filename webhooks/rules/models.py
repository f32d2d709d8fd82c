from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import MAX_NAME, build_range_validators
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.scorers.base import Overrides
from webhooks.scorers.models import EvalTemplate


class Rule(Resource):
    """Which live spans a template scores. The API also calls it an evaluator."""

    name = models.CharField(max_length=MAX_NAME, help_text="Shown on its scores and logs.")
    template = models.ForeignKey(EvalTemplate, models.PROTECT, related_name="rules")
    enabled = models.BooleanField(default=True, help_text="Disabling cancels its queued work.")
    sampling_rate = models.FloatField(
        default=1.0,
        validators=build_range_validators(0, 1),
        help_text="The share of traces to score, from 0 (none) to 1 (all).",
    )
    max_invocations_per_hour = models.IntegerField(
        default=0,
        validators=build_range_validators(0, 2**31 - 1),
        help_text="The most evaluations admitted in a UTC hour; the rest are dropped. 0 is no cap.",
    )
    generation_spans_only = models.BooleanField(
        default=False,
        help_text="Score model calls only. If omitted: false for a webhook template, else true.",
    )
    root_spans_only = models.BooleanField(
        default=False,
        help_text="Score each trace once, on its root span. Overrides generationSpansOnly.",
    )
    filters = JsonTextField(
        null=True, blank=True, help_text="A list of {name, type, value} that a span must all meet."
    )
    connection = models.ForeignKey(
        LlmConnection,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="rules",
        verbose_name="LLM connection",
    )
    variable_mapping = JsonTextField(
        null=True, blank=True, help_text="Where each of a judge's prompt variables comes from."
    )
    model_params = JsonTextField(
        null=True, blank=True, help_text="Settings that override the template's."
    )
    params = JsonTextField(
        null=True, blank=True, help_text="Values for a code template's settings."
    )

    class Meta(Resource.Meta):
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def overrides(self) -> Overrides:
        return Overrides(
            connection_uid=self.connection.uid if self.connection else "",
            model_params=self.model_params,
            variable_mapping=self.variable_mapping,
            params=self.params,
        )

    @property
    def source(self) -> str:
        """Its name in the work queue and in rollups."""
        return f"rule:{self.pk}"


class CapDecision(models.Model):
    """Whether a whole-trace rule's hourly cap admitted a trace, kept for its late spans."""

    rule_id = models.BigIntegerField()
    trace_id = models.CharField(max_length=32)
    is_admitted = models.BooleanField()
    hour = models.IntegerField(db_index=True)  # UTC hours since 1970

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trace_id", "rule_id"], name="cap_decision_once")
        ]
