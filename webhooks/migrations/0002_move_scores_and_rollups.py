"""The scores and monitoring apps have taken over these tables. The database is unchanged."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0001_initial"),
        ("scores", "0001_initial"),
        ("webhooks", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("Score"), migrations.DeleteModel("Tally")]
        ),
        migrations.CreateModel(
            name="Score",
            fields=[],
            options={"proxy": True, "indexes": [], "constraints": []},
            bases=("scores.score",),
        ),
    ]
