from typing import Any

from django.db import migrations, models


def rename_periodic_function(apps: Any, schema_editor: Any) -> None:
    schedules = apps.get_model("django_q", "Schedule").objects
    schedules.filter(func="evalhub.dispatch.periodic.run").update(
        func="evalhub.dispatch.periodic.run_periodic_job"
    )
    # Queued tasks name functions too. None carries work, and each is enqueued again when needed.
    apps.get_model("django_q", "OrmQ").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("dispatch", "0001_initial"), ("django_q", "0018_task_success_index")]

    # Each table and column is pinned to its name first, so that no rename alters the schema.
    operations = [
        migrations.AlterModelTable("generation", "dispatch_generation"),
        migrations.RenameModel("Generation", "ConfigVersion"),
        migrations.AlterModelTable("share", "dispatch_share"),
        migrations.RenameModel("Share", "SlotAllocation"),
        migrations.AlterField("slotallocation", "held", models.IntegerField(db_column="held")),
        migrations.RenameField("slotallocation", "held", "held_slots"),
        migrations.AlterField("slotallocation", "wanted", models.IntegerField(db_column="wanted")),
        migrations.RenameField("slotallocation", "wanted", "requested_slots"),
        migrations.RunPython(rename_periodic_function),
    ]
