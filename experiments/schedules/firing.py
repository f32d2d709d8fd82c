"""Starting the runs that are due. Any number of workers may do this at once."""

import logging
from contextlib import suppress
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from evalhub import jsontext
from evalhub.accounts.models import Actor
from evalhub.db.database_errors import is_outage
from evalhub.errors import Busy, Conflict
from experiments.datasets.services import lock_dataset
from experiments.runs.config import RunConfig
from experiments.runs.services import launch_run
from experiments.schedules.models import DatasetSchedule
from experiments.schedules.services import build_job_config
from experiments.schedules.timing import parse_timing

log = logging.getLogger(__name__)

SCHEDULER = Actor("schedule", "server")


def fire_due_schedules(now: datetime | None = None) -> None:
    now = now or timezone.now()
    due = DatasetSchedule.objects.filter(next_run_at__lte=now).select_related("dataset")
    for candidate in due.order_by("next_run_at"):
        # The run and the next due time commit together, under the dataset's lock: a second
        # worker finds nothing due, and after a crash the schedule is still due.
        with suppress(Conflict), transaction.atomic():
            lock_dataset(candidate.dataset)
            for schedule in due.filter(pk=candidate.pk):
                _fire_schedule(schedule, now)


def _fire_schedule(schedule: DatasetSchedule, now: datetime) -> None:
    schedule.last_error = _launch_scheduled_run(schedule)
    if not schedule.last_error:
        schedule.last_run_at = now
    # Counting from now is what collapses missed firings into this one.
    schedule.next_run_at = parse_timing(schedule).get_next_time(now, schedule.next_run_at)
    schedule.save(update_fields=["last_error", "last_run_at", "next_run_at"])


def _launch_scheduled_run(schedule: DatasetSchedule) -> str:
    """Launch the run. Return the error message, or an empty string on success."""
    try:
        with transaction.atomic():
            config_json = build_job_config(schedule.experiment_config, schedule.dataset)
            config = RunConfig.from_json(config_json)
            launch_run(schedule.instance, config, actor=SCHEDULER, config_json=config_json)
    except ValidationError as error:
        return jsontext.sanitize_text(" ".join(error.messages))
    except (Conflict, Busy) as error:
        return str(error)
    except Exception as error:
        if is_outage(error):
            raise
        log.exception("A schedule could not start its run", extra={"schedule": schedule.uid})
        return "evalhub failed to start the run. Its log says where."
    return ""
