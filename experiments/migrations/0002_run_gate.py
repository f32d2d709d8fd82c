from django.db import migrations

import evalhub.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="gate",
            field=evalhub.db.fields.JsonTextField(null=True),
        ),
    ]
