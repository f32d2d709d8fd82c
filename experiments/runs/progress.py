"""Job progress counters. They change with every stored batch, so the updates are raw SQL."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils import timezone

from evalhub.db import bulk
from evalhub.dispatch import queue, workers
from evalhub.monitoring.rollups import acquire_rollup_lock
from experiments.runs.models import Job
from webhooks.scoring.models import ACTIVE, Status
from webhooks.scoring.selectors import find_rows_being_scored


def advance_job(run_id: int, *, completed: int = 0, failed: int = 0) -> None:
    acquire_rollup_lock()
    bulk.execute_sql(
        "UPDATE experiments_job SET completed = completed + %s, failed = failed + %s, "
        "updated_at = %s, status = CASE WHEN status IN ('pending', 'running') AND fed_to IS NULL "
        "AND completed + failed + %s >= total THEN 'completed' ELSE status END "
        "WHERE id = (SELECT MAX(id) FROM experiments_job WHERE run_id = %s)",
        [completed, failed, bulk.format_timestamp(), completed + failed, run_id],
    )
    bump_run_revisions([run_id])


def count_scored_rows(runs_by_row: Mapping[int, int]) -> None:
    """An execution of each row has just ended. Count the rows for which it was the last."""
    acquire_rollup_lock()
    unfinished = find_rows_being_scored(runs_by_row)
    completed = Counter(run for row, run in runs_by_row.items() if row not in unfinished)
    for run_id in set(runs_by_row.values()):
        advance_job(run_id, completed=completed[run_id])


def bump_run_revisions(run_ids: Iterable[int]) -> None:
    """Invalidate the runs' stored summaries and cached comparisons."""
    for run_id in sorted(set(run_ids)):
        bulk.execute_sql(
            "UPDATE experiments_run SET revision = revision + 1, updated_at = %s WHERE id = %s",
            [bulk.format_timestamp(), run_id],
        )


def bump_pin_holder_revisions(holders: Iterable[str]) -> None:
    for holder in sorted(holders):
        kind, _colon, run_id = holder.partition(":")
        if kind == "run":
            bump_run_revisions([int(run_id)])


def get_blocking_reason() -> str:
    """Return the reason why no job can advance, or an empty string."""
    return "" if workers.list_live_workers().exists() else "No worker is running."


def set_job_errors(run_ids: Iterable[int], error: str) -> None:
    """Say on the runs' active jobs why rows were given up."""
    acquire_rollup_lock()
    Job.objects.filter(run__in=set(run_ids), status__in=ACTIVE).update(error=error)


def stop_job(job: Job, status: str, error: str) -> bool:
    """End a job early and cancel its queued work. Return False if it had already ended."""
    with transaction.atomic():
        active = Job.objects.filter(pk=job.pk, status__in=ACTIVE)
        if stopped := active.update(status=status, error=error, updated_at=timezone.now()):
            if job.run.is_local:  # its pending rows have no queued work to cancel
                job.run.rows.filter(status=Status.PENDING).update(status=Status.CANCELLED)
            bump_run_revisions([job.run_id])
            queue.cancel_work(job.run.key)
    return bool(stopped)
