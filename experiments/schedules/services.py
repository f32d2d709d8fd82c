"""Setting and deleting a dataset's schedule."""

from collections.abc import Mapping
from copy import copy, replace
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change
from experiments.datasets.extensions import DatasetExtension
from experiments.datasets.models import Dataset
from experiments.datasets.services import lock_dataset
from experiments.errors import nest_errors_under
from experiments.runs.config import RunConfig
from experiments.runs.resolution import resolve_config
from experiments.schedules.models import DatasetSchedule
from experiments.schedules.timing import parse_timing


@dataclass(frozen=True, kw_only=True)
class ScheduleSettings:
    """When a schedule fires. Only the fields of its `mode` take effect."""

    enabled: bool
    mode: str = DatasetSchedule.Mode.CALENDAR
    times: list[str] = field(default_factory=list)
    timezone: str = "UTC"
    weekdays: list[str] = field(default_factory=list)
    days_of_month: list[str] = field(default_factory=list)
    interval_value: int | None = None
    interval_unit: str = ""


def set_schedule(
    dataset: Dataset,
    settings: ScheduleSettings,
    config: RunConfig,
    *,
    actor: Actor,
    config_json: object = None,
) -> DatasetSchedule:
    """Create or replace the schedule. `config_json` is the config as a client sent it."""
    with transaction.atomic():
        locked = lock_dataset(dataset)
        old = DatasetSchedule.objects.filter(dataset=locked).first()
        new = copy(old) or DatasetSchedule(instance=locked.instance, created_by=actor.name)
        new.dataset, new.experiment_config = locked, config_json or config.to_json()
        for name, value in vars(settings).items():
            setattr(new, name, value)
        new.clean_fields()
        timing = parse_timing(new)
        # A schedule whose webhook was deleted can still be paused.
        if new.enabled or old is None or old.experiment_config != new.experiment_config:
            with nest_errors_under("experiment_config"):
                resolve_config(locked.instance, replace(config, dataset_id=locked.uid))
        if not new.enabled:
            new.next_run_at = None
        elif old is None or not old.enabled or timing != parse_timing(old):
            new.next_run_at = timing.get_next_time(timezone.now())
        new.save()
        if changed := history.diff_fields(old, new):
            action = Change.Action.UPDATED if old else Change.Action.CREATED
            history.record_change(new, action, actor, changed)
    return new


def delete_schedule(schedule: DatasetSchedule, *, actor: Actor) -> None:
    with transaction.atomic():
        lock_dataset(schedule.dataset)
        history.record_change(schedule, Change.Action.DELETED, actor)
        schedule.delete()


class SchedulesExtension(DatasetExtension):
    def before_delete(self, locked: Dataset, *, force: bool) -> None:
        DatasetSchedule.objects.filter(dataset=locked).delete()


def build_job_config(experiment_config: Mapping[str, Any], dataset: Dataset) -> dict[str, Any]:
    """Return the JSON config of a scheduled job, which sets its own dataset and run name."""
    config = {**experiment_config, "datasetId": dataset.uid}
    config.pop("runName", None)
    return config
