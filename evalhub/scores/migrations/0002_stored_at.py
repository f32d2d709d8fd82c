from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scores", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="stored_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
