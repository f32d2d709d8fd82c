"""Registers the pages. Schedules extend the dataset pages, and comparison the run pages."""

from django.contrib import admin

from experiments.comparison.admin.pages import ComparisonAdmin
from experiments.datasets.models import Dataset
from experiments.runs.models import Run
from experiments.schedules.admin import ScheduleAdmin

admin.site.register(Dataset, ScheduleAdmin)
admin.site.register(Run, ComparisonAdmin)
