from django.db import models

from evalhub.accounts.models import Instance
from evalhub.db.fields import JsonTextField


class PendingEvents(models.Model):
    """One request's log records for one span, kept until they are joined to it."""

    instance = models.ForeignKey(
        Instance, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    received_at = models.FloatField(db_index=True)  # epoch seconds
    trace_id = models.CharField(max_length=32)
    span_id = models.CharField(max_length=16)
    payload = JsonTextField()  # {"version": 1, "events": [...]}

    class Meta:
        indexes = [models.Index(fields=["trace_id"], name="pendingevents_by_trace")]

    def __str__(self) -> str:
        return f"{self.trace_id}/{self.span_id}"
