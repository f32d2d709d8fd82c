"""Deleting a run: it is hidden at once, and its rows are deleted in short transactions."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change
from evalhub.dispatch import queue
from evalhub.traces.pins import unpin_traces
from experiments.runs.models import Run, RunItem, RunTurn
from webhooks.scoring.models import ACTIVE, Status
from webhooks.scoring.retention import delete_run_history

BATCH_SIZE = 2000
ABANDONED_AFTER = timedelta(minutes=5)


def delete_run(run: Run, *, actor: Actor) -> None:
    """Call outside a transaction. Its traces stay, no longer kept from retention."""
    with transaction.atomic():
        run.jobs.filter(status__in=ACTIVE).update(status=Status.CANCELLED)
        if Run.objects.filter(pk=run.pk).update(deleted_at=timezone.now()):
            history.record_change(run, Change.Action.DELETED, actor)
    _purge_run(run)


def finish_deletions() -> None:
    """Complete the deletions that a crashed process left unfinished."""
    for run in Run.with_deleted.filter(deleted_at__lt=timezone.now() - ABANDONED_AFTER):
        _purge_run(run)


def _purge_run(run: Run) -> None:
    with transaction.atomic():
        queue.cancel_work(run.key)
    delete_run_history(run.pk)
    while batch := dict(run.rows.values_list("pk", "trace_id")[:BATCH_SIZE]):
        with transaction.atomic():
            unpin_traces(run.instance_id, run.key, set(batch.values()))
            RunTurn.objects.filter(row__in=batch).delete()
            RunItem.objects.filter(pk__in=batch).only("pk").delete()
    with transaction.atomic():
        unpin_traces(run.instance_id, run.key)
        Run.with_deleted.filter(pk=run.pk).delete()
