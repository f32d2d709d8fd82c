"""Takes over a table of the webhooks app. The database is unchanged."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import evalhub.db.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [("accounts", "0001_initial"), ("webhooks", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Score",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("execution_id", models.BigIntegerField(blank=True, null=True)),
                        ("run_id", models.BigIntegerField(blank=True, null=True)),
                        ("run_item_id", models.BigIntegerField(blank=True, null=True)),
                        ("name", models.CharField(max_length=200)),
                        (
                            "data_type",
                            models.CharField(
                                choices=[
                                    ("NUMERIC", "Numeric"),
                                    ("BOOLEAN", "Boolean"),
                                    ("CATEGORICAL", "Categorical"),
                                ],
                                max_length=12,
                            ),
                        ),
                        ("value", models.FloatField(blank=True, null=True)),
                        ("higher_is_better", models.BooleanField(default=True)),
                        (
                            "source",
                            models.CharField(
                                choices=[
                                    ("EVAL", "Evaluator"),
                                    ("API", "API"),
                                    ("ANNOTATION", "Annotation"),
                                ],
                                max_length=12,
                            ),
                        ),
                        ("trace_id", models.CharField(max_length=100)),
                        (
                            "observation_id",
                            models.CharField(blank=True, db_default="", max_length=100),
                        ),
                        (
                            "evaluator_name",
                            models.CharField(blank=True, db_default="", max_length=200),
                        ),
                        (
                            "template_uid",
                            models.CharField(blank=True, db_default="", max_length=100),
                        ),
                        ("template_version", models.IntegerField(blank=True, null=True)),
                        ("latency_ms", models.BigIntegerField(blank=True, null=True)),
                        ("input_tokens", models.BigIntegerField(blank=True, null=True)),
                        ("output_tokens", models.BigIntegerField(blank=True, null=True)),
                        ("cost_usd", models.FloatField(blank=True, null=True)),
                        ("agrees_with_expected_output", models.BooleanField(blank=True, null=True)),
                        ("uid", models.CharField(blank=True, max_length=100, null=True)),
                        ("config_id", models.CharField(blank=True, db_default="", max_length=100)),
                        (
                            "environment",
                            models.CharField(blank=True, db_default="", max_length=100),
                        ),
                        ("model", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                        ("string_value", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                        ("label", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                        ("comment", evalhub.db.fields.JsonTextField(blank=True, null=True)),
                        ("metadata", evalhub.db.fields.JsonTextField(blank=True, null=True)),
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
                        "db_table": "webhooks_score",
                        "indexes": [
                            models.Index(
                                fields=[
                                    "instance",
                                    "created_at",
                                    "id",
                                    "name",
                                    "evaluator_name",
                                    "value",
                                ],
                                name="score_newest",
                            ),
                            models.Index(fields=["trace_id", "instance"], name="score_of_trace"),
                            models.Index(
                                condition=models.Q(("run_id__isnull", False)),
                                fields=["run_id", "name", "run_item_id", "value"],
                                name="score_of_run",
                            ),
                        ],
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("execution_id", "name"), name="score_once"
                            ),
                            models.UniqueConstraint(
                                condition=models.Q(("uid__isnull", False)),
                                fields=("instance", "uid"),
                                name="score_unique_uid",
                            ),
                        ],
                    },
                ),
            ]
        )
    ]
