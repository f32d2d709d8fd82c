"""A dataset's schedule."""

import re
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.pages import admin_page, catch_form_errors
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import DescribedChoices, LongSelect
from experiments.datasets.admin.pages import DatasetAdmin
from experiments.datasets.models import Dataset
from experiments.runs.admin.forms import RunForm
from experiments.runs.config import RunConfig
from experiments.schedules.models import DatasetSchedule
from experiments.schedules.services import (
    ScheduleSettings,
    build_job_config,
    delete_schedule,
    set_schedule,
)
from experiments.schedules.timing import WEEKDAYS, Calendar, list_time_zones, parse_timing

UPCOMING_SHOWN = 5
_MODE_DESCRIPTIONS = {
    "calendar": "At set times of day",
    "interval": "Every so many minutes, hours or days",
}


class ListField(forms.CharField):
    """A list of strings, separated by commas or spaces."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return re.findall(r"[^\s,]+", super().clean(value))


class ScheduleForm(forms.Form):
    enabled = forms.BooleanField(required=False, initial=True, label="Start runs on this schedule")
    mode = forms.ChoiceField(
        choices=DatasetSchedule.Mode.choices,
        initial=DatasetSchedule.Mode.CALENDAR,
        widget=DescribedChoices(_MODE_DESCRIPTIONS),
    )
    times = ListField(required=False, initial=["09:00"], help_text="Such as 09:00, 17:30.")
    timezone = forms.ChoiceField(
        widget=LongSelect,
        label="Time zone",
        initial="UTC",
        choices=lambda: [(name, name.replace("_", " ")) for name in sorted(list_time_zones())],
    )
    weekdays = forms.MultipleChoiceField(
        required=False,
        choices=[(name, name[:3].title()) for name in WEEKDAYS],
        widget=forms.CheckboxSelectMultiple,
        help_text="None ticked means every day.",
    )
    days_of_month = ListField(
        label="Days of the month",
        required=False,
        help_text="Such as 1, 15. Empty means every day. With weekdays, a day must match both.",
    )
    interval_value = forms.IntegerField(label="Every", required=False, initial=6, min_value=0)
    interval_unit = forms.ChoiceField(
        label="Unit", choices=DatasetSchedule.Unit.choices, initial=DatasetSchedule.Unit.HOURS
    )

    def clean_times(self) -> list[str]:
        return [text.zfill(5) if ":" in text else text for text in self.cleaned_data["times"]]

    def build_settings(self) -> ScheduleSettings:
        """The hidden fields of the other mode get their defaults."""
        is_interval = self.cleaned_data["mode"] == DatasetSchedule.Mode.INTERVAL
        values = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in ("enabled", "mode") or name.startswith("interval") == is_interval
        }
        return ScheduleSettings(**values)


class ScheduleAdmin(DatasetAdmin):
    """The dataset pages, with the schedule's column, summary and editor."""

    list_display = ["title", "item_total", "run_total", "next_run", "changed"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return super().get_queryset(request).select_related("schedule")

    @admin.display(description="Next scheduled run", ordering="schedule__next_run_at")
    def next_run(self, dataset: Dataset) -> str:
        if not hasattr(dataset, "schedule"):
            return display.EMPTY_VALUE
        if not dataset.schedule.enabled:
            return display.render_badge("paused")
        if dataset.schedule.last_error:
            return display.render_badge("last launch failed", "bad")
        return display.render_time_ago(dataset.schedule.next_run_at)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        response = super().change_view(request, object_id)
        if schedule := getattr(response.context_data["dataset"], "schedule", None):
            response.context_data["timing"] = parse_timing(schedule)
        return response

    @admin_page("<int:pk>/schedule/", methods=["GET", "POST"])
    def schedule(self, request: HttpRequest, pk: int) -> HttpResponse:
        scope, dataset = get_scope(request), self.get_row_or_404(request, pk)
        stored: DatasetSchedule | None = getattr(dataset, "schedule", None)
        data = None
        if request.method == "POST":
            scope.require_ability(Ability.EDIT)
            data = request.POST
        form = ScheduleForm(data, initial=_get_initial_values(stored))
        config = None
        if stored:
            config = RunConfig.from_json(build_job_config(stored.experiment_config, dataset))
        run_form = RunForm(scope.instance, data, dataset=dataset, initial_config=config)
        if all([form.is_valid(), run_form.is_valid()]):
            with catch_form_errors(form):
                set_schedule(
                    dataset, form.build_settings(), run_form.build_config(), actor=scope.actor
                )
                messages.success(request, "Saved the schedule.")
                return HttpResponseRedirect(self.get_admin_url("schedule", pk))
        return self.render_dataset_page(
            request,
            dataset,
            "schedules/schedule.html",
            title="Schedule",
            form=form,
            run_form=run_form,
            media=run_form.media,
            schedule=stored,
            timing=stored and parse_timing(stored),
            upcoming=_list_upcoming_times(stored),
        )

    @admin_page("<int:pk>/schedule/remove/", Ability.EDIT, methods=["POST"])
    def delete_schedule(self, request: HttpRequest, pk: int) -> HttpResponse:
        if stored := getattr(self.get_row_or_404(request, pk), "schedule", None):
            delete_schedule(stored, actor=get_scope(request).actor)
            messages.success(request, "Deleted the schedule.")
        return HttpResponseRedirect(self.get_admin_url("change", pk))


def _get_initial_values(stored: DatasetSchedule | None) -> dict[str, Any]:
    if stored is None:
        return {}
    values = {name: getattr(stored, name) for name in ScheduleForm.base_fields}
    return {name: value for name, value in values.items() if value or name == "enabled"}


def _list_upcoming_times(stored: DatasetSchedule | None) -> list[tuple[datetime, str]]:
    """List the next firing times, each with its text in the schedule's time zone."""
    if stored is None or stored.next_run_at is None:
        return []
    timing, timestamps = parse_timing(stored), [stored.next_run_at]
    while len(timestamps) < UPCOMING_SHOWN:
        timestamps.append(timing.get_next_time(timestamps[-1]))
    zone = timing.zone if isinstance(timing, Calendar) else UTC
    return [
        (timestamp, f"{timestamp.astimezone(zone):%a %d %b %Y, %H:%M %Z}")
        for timestamp in timestamps
    ]
