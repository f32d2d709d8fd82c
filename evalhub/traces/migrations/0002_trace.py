import django.db.models.deletion
from django.db import migrations, models

import evalhub.db.fields

PIN_METRICS = ("input_tokens", "output_tokens", "total_tokens", "cost_usd")

# Reads no span content. Parser version 0 leaves the summaries to the background job.
INSERT_TRACES = """
INSERT INTO traces_trace (
    instance_id, trace_id, start_ns, end_ns, span_count, size, last_arrival, parser_version, is_stale,
    experiment
)
SELECT instance_id, trace_id, MIN(start_ns), MAX(end_ns), COUNT(*), SUM(size), MAX(received_at), 0, TRUE,
    MAX(experiment)
FROM traces_span GROUP BY trace_id, instance_id ORDER BY MIN(id)
"""
# Runs keep their metrics until that job reaches their traces.
COPY_PIN_METRICS = f"""
UPDATE traces_trace SET {", ".join(f"{name} = pin.{name}" for name in PIN_METRICS)}
FROM traces_tracepin AS pin
WHERE pin.trace_id = traces_trace.trace_id AND pin.instance_id = traces_trace.instance_id
"""


def add_span_counter(name: str) -> migrations.RunSQL:
    """On SQLite, AddField would copy the whole table."""
    return migrations.RunSQL(
        f"ALTER TABLE traces_span ADD COLUMN {name} bigint DEFAULT 0 NOT NULL",
        state_operations=[migrations.AddField("span", name, models.BigIntegerField(db_default=0))],
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("traces", "0001_initial")]

    operations = [
        add_span_counter("dropped_attributes_count"),
        add_span_counter("dropped_events_count"),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("input_tokens", models.BigIntegerField(null=True)),
                ("output_tokens", models.BigIntegerField(null=True)),
                ("total_tokens", models.BigIntegerField(null=True)),
                ("cache_read_tokens", models.BigIntegerField(null=True)),
                ("cache_write_tokens", models.BigIntegerField(null=True)),
                ("cost_usd", models.FloatField(null=True)),
                ("trace_id", models.CharField(max_length=32)),
                ("start_ns", models.BigIntegerField()),
                ("end_ns", models.BigIntegerField()),
                ("span_count", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                ("last_arrival", models.FloatField()),
                ("parser_version", models.IntegerField()),
                ("is_stale", models.BooleanField()),
                ("session_id", models.TextField(null=True)),
                ("user_id", models.TextField(null=True)),
                ("release", models.TextField(null=True)),
                ("environment", models.TextField(null=True)),
                ("experiment", models.TextField(null=True)),
                ("state", models.CharField(max_length=8, null=True)),
                ("error_count", models.IntegerField(null=True)),
                ("root_span_id", models.CharField(max_length=16, null=True)),
                ("service_name", models.TextField(null=True)),
                ("name", models.TextField(null=True)),
                ("content", evalhub.db.fields.JsonTextField(null=True)),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.instance",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["instance", "start_ns", "id"], name="trace_by_start"),
                    models.Index(
                        fields=["parser_version", "is_stale", "id"], name="trace_by_staleness"
                    ),
                    models.Index(
                        condition=models.Q(("session_id__isnull", False)),
                        fields=["instance", "session_id", "start_ns", "id"],
                        name="trace_by_session_id",
                    ),
                    models.Index(
                        condition=models.Q(("user_id__isnull", False)),
                        fields=["instance", "user_id", "start_ns", "id"],
                        name="trace_by_user_id",
                    ),
                    models.Index(
                        condition=models.Q(("release__isnull", False)),
                        fields=["instance", "release", "start_ns", "id"],
                        name="trace_by_release",
                    ),
                    models.Index(
                        condition=models.Q(("environment__isnull", False)),
                        fields=["instance", "environment", "start_ns", "id"],
                        name="trace_by_environment",
                    ),
                    models.Index(
                        condition=models.Q(("experiment__isnull", False)),
                        fields=["instance", "experiment", "start_ns", "id"],
                        name="trace_by_experiment",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("trace_id", "instance"), name="trace_unique")
                ],
            },
        ),
        migrations.RunSQL(INSERT_TRACES),
        migrations.RunSQL(COPY_PIN_METRICS),
        migrations.RemoveIndex("span", "span_by_experiment"),
        # The nullable column stays, unused: on SQLite, dropping it would rewrite the whole table.
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.RemoveField("span", "experiment")]
        ),
        *(
            migrations.RemoveField("tracepin", name)
            for name in ("span_count", "latency_ms", *PIN_METRICS)
        ),
    ]
