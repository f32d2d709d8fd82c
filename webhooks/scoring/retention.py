"""Deletes live history older than EVALHUB_RETENTION_DAYS. Runs, and their traces, are kept."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evalhub.accounts.models import Instance
from evalhub.db import bulk
from evalhub.monitoring.rollups import filter_expired_rollups
from evalhub.scores.models import Score
from evalhub.traces.retention import delete_expired_traces
from webhooks.scoring.models import Execution, Status

log = logging.getLogger(__name__)

BATCH_SIZE = 500
# The job shares a worker with schedules, and runs again in a minute.
SECONDS_PER_RUN = 20

_sweep: Iterator[int] | None = None


def delete_expired_history() -> None:
    """Continue the sweep for SECONDS_PER_RUN. Restarting would reread all that is kept."""
    global _sweep
    if settings.RETENTION_DAYS is None:
        return
    _sweep = _sweep or _start_sweep(min(settings.RETENTION_DAYS, 36_500))
    deleted, deadline = 0, time.monotonic() + SECONDS_PER_RUN
    for rows in _sweep:
        deleted += rows
        if time.monotonic() > deadline:
            break
    else:
        _sweep = None
    if deleted:
        log.info("Deleted expired history", extra={"rows": deleted})


def _start_sweep(days: int) -> Iterator[int]:
    cutoff = timezone.now() - timedelta(days=days)
    sweeps = [delete_expired_traces(cutoff)]
    for instance_id in Instance.objects.values_list("id", flat=True):
        sweeps += [
            sweep(instance_id, cutoff)
            for sweep in (_delete_executions, _delete_api_scores, _delete_rollups)
        ]
    for batches in zip_longest(*sweeps, fillvalue=0):
        yield sum(batches)


def _delete_executions(instance_id: int, cutoff: datetime) -> Iterator[int]:
    """With their scores. Ids rise with time, so a batch with nothing old ends the search."""
    live = Execution.objects.filter(instance=instance_id, run_id=None).order_by("id")
    after = 0
    while True:
        rows = list(live.filter(id__gt=after).values_list("id", "created_at")[:BATCH_SIZE])
        old = [pk for pk, created_at in rows if created_at < cutoff]
        if not old:
            return
        after = rows[-1][0]
        with transaction.atomic():
            ended = bulk.fetch_rows(
                f"DELETE FROM webhooks_execution WHERE id IN {bulk.format_id_list(old)} "
                "AND status <> %s RETURNING id",
                [Status.PENDING.value],
            )
            scores = Score.objects.filter(execution_id__in=[pk for (pk,) in ended]).delete()[0]
        yield len(ended) + scores


def _delete_api_scores(instance_id: int, cutoff: datetime) -> Iterator[int]:
    scores = Score.objects.filter(instance=instance_id, created_at__lt=cutoff, evaluator_name="")
    return _delete_in_batches(scores.filter(execution_id=None, run_id=None))


def _delete_rollups(instance_id: int, cutoff: datetime) -> Iterator[int]:
    return _delete_in_batches(filter_expired_rollups(instance_id, cutoff))


def delete_run_history(run_id: int) -> None:
    """Delete a run's executions and their scores. Call outside a transaction."""
    scores = Score.objects.filter(run_id=run_id)
    # A score that a program wrote belongs to its trace, so it is only unlinked.
    while ids := list(scores.filter(execution_id=None).values_list("id", flat=True)[:BATCH_SIZE]):
        with transaction.atomic():
            Score.objects.filter(id__in=ids).update(run_id=None, run_item_id=None)
    sum(_delete_in_batches(scores))
    sum(_delete_in_batches(Execution.objects.filter(run_id=run_id)))


def _delete_in_batches(rows: QuerySet[Any]) -> Iterator[int]:
    while ids := list(rows.values_list("id", flat=True)[:BATCH_SIZE]):
        with transaction.atomic():
            deleted, _ = rows.model.objects.filter(id__in=ids).delete()
        yield deleted
