from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webhooks", "0003_discover_scorer_types"),
    ]

    operations = [
        migrations.AlterField(
            model_name="rule",
            name="root_spans_only",
            field=models.BooleanField(
                default=False,
                help_text="Score each trace once, on its root span. Overrides generationSpansOnly.",
            ),
        ),
    ]
