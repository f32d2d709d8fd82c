from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import MAX_NAME, build_range_validators
from webhooks.scoring.models import ACTIVE, Status


class Backfill(Resource):
    """Applies rules to spans that are already stored."""

    name = models.CharField(max_length=MAX_NAME)
    rule_uids = JsonTextField(default=list)
    start = models.DateTimeField()
    end = models.DateTimeField()
    sample_rate = models.FloatField(default=1.0, validators=build_range_validators(0, 1))
    bucket_seconds = models.IntegerField(
        default=3600, validators=build_range_validators(3600, 90 * 86400)
    )
    filters = JsonTextField(null=True, blank=True)
    status = models.CharField(
        max_length=10, choices=Status.choices, default=Status.PENDING, editable=False
    )
    error = models.TextField(blank=True, editable=False)
    last_span_row = models.BigIntegerField(default=0, editable=False)
    spans_read = models.BigIntegerField(default=0, editable=False)
    queued = models.BigIntegerField(default=0, editable=False)

    class Meta(Resource.Meta):
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> str:
        return f"backfill:{self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE
