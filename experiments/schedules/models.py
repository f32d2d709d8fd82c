from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from experiments.datasets.models import Dataset


class DatasetSchedule(Resource):
    """When to run a dataset, and the experiment to run on it."""

    class Mode(models.TextChoices):
        CALENDAR = "calendar"
        INTERVAL = "interval"

    class Unit(models.TextChoices):
        MINUTES = "minutes"
        HOURS = "hours"
        DAYS = "days"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="schedule", editable=False)
    enabled = models.BooleanField(default=True)
    experiment_config = JsonTextField()
    mode = models.CharField(max_length=10, choices=Mode.choices, default=Mode.CALENDAR)
    times = JsonTextField(default=list, blank=True)
    timezone = models.CharField("time zone", max_length=64, default="UTC")
    weekdays = JsonTextField(default=list, blank=True)
    days_of_month = JsonTextField(default=list, blank=True)
    interval_value = models.PositiveIntegerField(null=True, blank=True)
    interval_unit = models.CharField(max_length=10, choices=Unit.choices, blank=True)
    next_run_at = models.DateTimeField(null=True, editable=False, db_index=True)
    last_run_at = models.DateTimeField(null=True, editable=False)
    last_error = models.TextField(blank=True, editable=False)

    class Meta(Resource.Meta):
        verbose_name = "schedule"

    def __str__(self) -> str:
        return f"Schedule of {self.dataset}"
