"""Takes over a table of the webhooks app. The database is unchanged."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("accounts", "0001_initial"), ("webhooks", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Rollup",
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
                        ("hour", models.IntegerField()),
                        ("source", models.CharField(max_length=50)),
                        ("event", models.CharField(max_length=20)),
                        ("name", models.CharField(max_length=200)),
                        ("count", models.BigIntegerField()),
                        ("total", models.FloatField()),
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
                        "db_table": "webhooks_tally",
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("instance", "hour", "source", "event", "name"),
                                name="tally_once",
                            )
                        ],
                    },
                ),
            ]
        )
    ]
