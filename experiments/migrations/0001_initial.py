import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import evalhub.accounts.models
import evalhub.db.fields
import experiments.datasets.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=evalhub.accounts.models.new_uid,
                        editable=False,
                        max_length=100,
                        verbose_name="ID",
                    ),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                ("metadata", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                (
                    "source",
                    models.CharField(
                        choices=[("oodle", "Launched"), ("api", "Reported")], max_length=10
                    ),
                ),
                ("dataset_version", models.DateTimeField()),
                ("repetitions", models.PositiveSmallIntegerField(default=1)),
                ("planned_rows", models.PositiveIntegerField(default=0)),
                ("target", evalhub.db.fields.JsonTextField(null=True)),
                ("scorers", evalhub.db.fields.JsonTextField(default=list)),
                ("revision", models.BigIntegerField(default=0)),
                ("deleted_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=evalhub.accounts.models.new_uid,
                        editable=False,
                        max_length=100,
                        verbose_name="ID",
                    ),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "name",
                    models.CharField(
                        help_text="Unique in the instance. Slashes are allowed, as in support/refunds.",
                        max_length=200,
                        validators=[experiments.datasets.models.check_dataset_name],
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=10000)),
                (
                    "metadata",
                    evalhub.db.fields.JsonTextField(blank=True, help_text="Any JSON.", null=True),
                ),
                (
                    "item_count",
                    models.PositiveIntegerField(default=0, editable=False, verbose_name="items"),
                ),
                ("next_position", models.BigIntegerField(default=0, editable=False)),
                (
                    "latest_version",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("deleted_at", models.DateTimeField(editable=False, null=True)),
                (
                    "instance",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.instance",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DatasetImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("staged_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("published_at", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="experiments.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DatasetItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=evalhub.accounts.models.new_uid,
                        editable=False,
                        max_length=100,
                        verbose_name="ID",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("position", models.BigIntegerField(editable=False)),
                ("created_at", models.DateTimeField(editable=False)),
                ("valid_from", models.DateTimeField(editable=False)),
                ("valid_to", models.DateTimeField(editable=False, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("ACTIVE", "Active"), ("ARCHIVED", "Archived")],
                        default="ACTIVE",
                        help_text="Archived items are left out of runs.",
                        max_length=10,
                    ),
                ),
                (
                    "source_trace_id",
                    models.CharField(blank=True, max_length=100, verbose_name="source trace"),
                ),
                (
                    "source_observation_id",
                    models.CharField(blank=True, max_length=100, verbose_name="source span"),
                ),
                ("size", models.PositiveIntegerField(default=0, editable=False)),
                ("input", evalhub.db.fields.JsonTextField()),
                ("expected_output", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                ("metadata", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.dataset",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.instance",
                    ),
                ),
                (
                    "source_import",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.datasetimport",
                    ),
                ),
            ],
            options={
                "verbose_name": "item",
            },
        ),
        migrations.CreateModel(
            name="DatasetSchedule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=evalhub.accounts.models.new_uid,
                        editable=False,
                        max_length=100,
                        verbose_name="ID",
                    ),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("enabled", models.BooleanField(default=True)),
                ("experiment_config", evalhub.db.fields.JsonTextField()),
                (
                    "mode",
                    models.CharField(
                        choices=[("calendar", "Calendar"), ("interval", "Interval")],
                        default="calendar",
                        max_length=10,
                    ),
                ),
                ("times", evalhub.db.fields.JsonTextField(blank=True, default=list)),
                (
                    "timezone",
                    models.CharField(default="UTC", max_length=64, verbose_name="time zone"),
                ),
                ("weekdays", evalhub.db.fields.JsonTextField(blank=True, default=list)),
                ("days_of_month", evalhub.db.fields.JsonTextField(blank=True, default=list)),
                ("interval_value", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "interval_unit",
                    models.CharField(
                        blank=True,
                        choices=[("minutes", "Minutes"), ("hours", "Hours"), ("days", "Days")],
                        max_length=10,
                    ),
                ),
                ("next_run_at", models.DateTimeField(db_index=True, editable=False, null=True)),
                ("last_run_at", models.DateTimeField(editable=False, null=True)),
                ("last_error", models.TextField(blank=True, editable=False)),
                (
                    "dataset",
                    models.OneToOneField(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedule",
                        to="experiments.dataset",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.instance",
                    ),
                ),
            ],
            options={
                "verbose_name": "schedule",
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredSummary",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="experiments.run",
                    ),
                ),
                ("revision", models.BigIntegerField(default=-1)),
                ("computed_at", models.FloatField(default=0)),
                ("figures", evalhub.db.fields.JsonTextField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="experiments.dataset",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="instance",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="accounts.instance",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=evalhub.accounts.models.new_uid,
                        editable=False,
                        max_length=100,
                        verbose_name="ID",
                    ),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "action",
                    models.CharField(
                        choices=[("run", "Run"), ("retry", "Retry"), ("rescore", "Rescore")],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("config", evalhub.db.fields.JsonTextField()),
                ("scorer_keys", evalhub.db.fields.JsonTextField(default=list)),
                ("error", models.TextField(blank=True)),
                ("total", models.PositiveIntegerField(default=0)),
                ("completed", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("fed_to", models.BigIntegerField(default=-1, null=True)),
                (
                    "instance",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.instance",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="experiments.run",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RunItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.BigIntegerField()),
                ("repetition", models.SmallIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_default="pending",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answered_at", models.FloatField(null=True)),
                ("trace_id", models.CharField(db_default="", max_length=100)),
                ("parent_span_id", models.CharField(db_default="", max_length=16)),
                ("observation_id", models.CharField(db_default="", max_length=100)),
                ("trace_state", models.CharField(db_default="", max_length=10)),
                ("duration_ms", models.BigIntegerField(null=True)),
                ("input_tokens", models.BigIntegerField(null=True)),
                ("output_tokens", models.BigIntegerField(null=True)),
                ("cost_usd", models.FloatField(null=True)),
                ("error", models.TextField(db_default="")),
                ("output", evalhub.db.fields.JsonTextField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="experiments.datasetitem",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="rows",
                        to="experiments.run",
                    ),
                ),
            ],
            options={
                "verbose_name": "row",
            },
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                fields=("instance", "uid"), name="dataset_unique_uid"
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)),
                fields=("instance", "name"),
                name="dataset_unique_name",
            ),
        ),
        migrations.AddIndex(
            model_name="datasetitem",
            index=models.Index(
                fields=["dataset", "position", "valid_from", "valid_to", "source_import", "status"],
                name="datasetitem_in_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="datasetitem",
            constraint=models.UniqueConstraint(
                fields=("instance", "uid", "version"), name="datasetitem_unique_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="datasetschedule",
            constraint=models.UniqueConstraint(
                fields=("instance", "uid"), name="datasetschedule_unique_uid"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("instance", "uid"), name="run_unique_uid"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("dataset", "number"), name="run_unique_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("instance", "uid"), name="job_unique_uid"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("pending", "running"))),
                fields=("run",),
                name="job_one_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="runitem",
            index=models.Index(fields=["trace_id"], name="runitem_of_trace"),
        ),
        migrations.AddConstraint(
            model_name="runitem",
            constraint=models.UniqueConstraint(
                fields=("run", "position", "repetition"), name="runitem_once"
            ),
        ),
    ]
