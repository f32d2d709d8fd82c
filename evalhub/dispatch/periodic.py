"""Short jobs that django-q2's scheduler runs every minute, on one worker."""

import logging
from collections.abc import Callable

from django.db import transaction
from django.utils import timezone
from django_q.models import Schedule

from evalhub.db.snapshots import release_read_snapshot

log = logging.getLogger(__name__)

_jobs: dict[str, Callable[[], object]] = {}


def register_periodic_job(name: str, job: Callable[[], object]) -> None:
    """Register from `AppConfig.ready`. A job may run twice or be missed, and must be brief."""
    _jobs[name] = job


def run_periodic_job(name: str) -> None:
    try:
        _jobs[name]()
    except Exception:
        # Raising would store the exception's text in django-q2's table.
        log.exception("A periodic job failed", extra={"job": name})
    finally:
        release_read_snapshot()


def store_schedules(**_: object) -> None:
    function = f"{__name__}.run_periodic_job"  # stored: renaming it needs a migration
    with transaction.atomic():
        Schedule.objects.filter(func=function).exclude(name__in=_jobs).delete()
        for name in _jobs:
            Schedule.objects.get_or_create(
                name=name,
                func=function,
                defaults={
                    "args": repr(name),
                    "schedule_type": Schedule.MINUTES,
                    "minutes": 1,
                    "next_run": timezone.now().replace(second=0, microsecond=0),
                },
            )
