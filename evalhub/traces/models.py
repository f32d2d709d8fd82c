from django.db import models

from evalhub.accounts.models import Instance
from evalhub.db.fields import JsonTextField

LABELS = ("session_id", "user_id", "release", "environment")  # the most selective first


class UsageColumns(models.Model):
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    total_tokens = models.BigIntegerField(null=True)
    cache_read_tokens = models.BigIntegerField(null=True)
    cache_write_tokens = models.BigIntegerField(null=True)
    cost_usd = models.FloatField(null=True)  # on a span, only a cost that the sender reported

    class Meta:
        abstract = True


class Span(UsageColumns):
    """A span as it arrived, with the columns that the parser derived from its attributes.

    Wide columns come last, so that SQLite reaches the narrow ones without reading past them.
    """

    instance = models.ForeignKey(
        Instance, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    received_at = models.FloatField()  # epoch seconds
    trace_id = models.CharField(max_length=32)
    span_id = models.CharField(max_length=16)
    parent_id = models.CharField(max_length=16, null=True)
    is_entry = models.BooleanField()  # where a request entered a service
    start_ns = models.BigIntegerField()
    end_ns = models.BigIntegerField()
    kind = models.CharField(max_length=5)
    error = models.BooleanField()
    size = models.BigIntegerField()  # characters in the wide columns
    model = models.TextField(null=True)
    provider = models.TextField(null=True)
    service_name = models.TextField()
    name = models.TextField()
    scope_name = models.TextField()
    error_message = models.TextField(null=True)
    resource = JsonTextField()
    links = JsonTextField(null=True)
    events = JsonTextField(null=True)
    attributes = JsonTextField()
    dropped_attributes_count = models.BigIntegerField(db_default=0)  # by the sender or by ingest
    dropped_events_count = models.BigIntegerField(db_default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trace_id", "instance", "span_id"], name="span_unique")
        ]
        indexes = [models.Index(fields=["instance", "start_ns", "id"], name="span_by_start")]

    def __str__(self) -> str:
        return self.name


class Trace(UsageColumns):
    """One row per trace that has a span. Read it through `summary.load_traces`.

    Ingest maintains the times, counts and labels. The other columns are the summary, which is valid
    only while `is_stale` is false and `parser_version` is the current one.
    """

    instance = models.ForeignKey(
        Instance, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    trace_id = models.CharField(max_length=32)
    start_ns = models.BigIntegerField()
    end_ns = models.BigIntegerField()
    span_count = models.BigIntegerField()
    size = models.BigIntegerField()  # the sum over its spans
    last_arrival = models.FloatField()  # epoch seconds
    parser_version = models.IntegerField()  # that read its spans' columns, labels and summary
    is_stale = models.BooleanField()  # something arrived after the summary was stored
    session_id = models.TextField(null=True)
    user_id = models.TextField(null=True)
    release = models.TextField(null=True)
    environment = models.TextField(null=True)
    experiment = models.TextField(null=True)  # the captured X-Oodle-Experiment header
    state = models.CharField(max_length=8, null=True)
    error_count = models.IntegerField(null=True)
    root_span_id = models.CharField(max_length=16, null=True)
    service_name = models.TextField(null=True)
    name = models.TextField(null=True)
    content = JsonTextField(null=True)  # a `content.Content`, in the format of `parser_version`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trace_id", "instance"], name="trace_unique")
        ]
        indexes = [
            models.Index(fields=["instance", "start_ns", "id"], name="trace_by_start"),
            models.Index(fields=["parser_version", "is_stale", "id"], name="trace_by_staleness"),
            *(
                models.Index(
                    fields=["instance", label, "start_ns", "id"],
                    condition=models.Q((f"{label}__isnull", False)),
                    name=f"trace_by_{label}",
                )
                for label in (*LABELS, "experiment")
            ),
        ]

    def __str__(self) -> str:
        return self.trace_id


class TracePin(models.Model):
    """Exempts a trace from retention, and has its summary stored as soon as spans arrive."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+", db_index=False)
    holder = models.CharField(max_length=100)  # opaque here, such as "run:12"
    trace_id = models.CharField(max_length=32)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["trace_id", "instance", "holder"], name="tracepin_unique"
            )
        ]
        indexes = [models.Index(fields=["holder"], name="tracepin_of_holder")]

    def __str__(self) -> str:
        return f"{self.trace_id} for {self.holder}"
