"""Enqueueing, cancelling and inspecting work."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from django.db import transaction
from django.db.models import Count, Min

from evalhub.db import bulk
from evalhub.db.locks import get_lock_clause
from evalhub.dispatch.config_version import bump_config_version
from evalhub.dispatch.handlers import create_handler
from evalhub.dispatch.models import Work
from evalhub.dispatch.states import Health, load_statuses

# A destination's partitions are served round-robin. This one gets only the slots left over.
BACKGROUND = "background"
CANCEL_BATCH_SIZE = 2000

_COLUMNS = (
    "subject_id",
    "size",
    "kind",
    "instance_id",
    "queue",
    "source",
    "created_at",
    "due_at",
    "waiting_for",
)


@dataclass(frozen=True, slots=True)
class WorkBatch:
    """Work of one kind for one partition."""

    kind: str
    # By subject. They keep a dispatcher from prefetching more bytes than its limit.
    sizes: Mapping[int, int]
    _: KW_ONLY
    instance_id: int
    destination: str
    partition: str
    source: str
    due_at: float | None = None  # epoch seconds; by default now
    waiting_for: str = ""  # shown until `due_at`


def enqueue_work(*batches: WorkBatch) -> None:
    """Call in the transaction that causes the work. A subject already queued is left as it is."""
    now, rows = time.time(), []
    for batch in batches:
        name = f"{batch.destination}|{batch.partition}"
        shared = (
            batch.kind,
            batch.instance_id,
            name,
            batch.source,
            now,
            batch.due_at or now,
            batch.waiting_for,
        )
        rows += [(*subject, *shared) for subject in batch.sizes.items()]
    bulk.insert_rows(Work, _COLUMNS, rows, on_conflict="DO NOTHING")


def cancel_work(source: str) -> None:
    """Delete a source's work once the caller's transaction commits.

    That takes several short transactions, so the handler must also end work whose source was
    cancelled. The result of a call in flight is discarded.
    """
    bump_config_version()
    transaction.on_commit(partial(_delete_cancelled_work, source), robust=True)


def _delete_cancelled_work(source: str) -> None:
    remaining = Work.objects.filter(source=source).order_by("id").select_for_update()
    last_id = 0
    while True:
        with transaction.atomic():
            rows = list(remaining.filter(id__gt=last_id)[:CANCEL_BATCH_SIZE])
            if not rows:
                return
            last_id = rows[-1].id
            Work.objects.filter(id__in=[row.id for row in rows]).delete()
            for kind in sorted({row.kind for row in rows}):
                create_handler(kind).store_cancellations(
                    [row.subject_id for row in rows if row.kind == kind]
                )


def wake_work(kind: str, subject_ids: Sequence[int]) -> None:
    """Make waiting rows due now. A locked row keeps its due time."""
    if subject_ids:
        bulk.execute_sql(
            "UPDATE dispatch_work SET due_at = %s WHERE id IN (SELECT id FROM dispatch_work "
            f"WHERE kind = %s AND subject_id IN {bulk.format_id_list(subject_ids)} "
            f"{get_lock_clause(skip_locked=True)})",
            [time.time(), kind],
        )


def count_work(source: str) -> int:
    return Work.objects.filter(source=source).count()


def find_work(kinds: Sequence[str], subject_ids: Sequence[int]) -> dict[int, Work]:
    rows = Work.objects.filter(kind__in=kinds, subject_id__in=subject_ids)
    statuses = load_statuses({work.destination for work in rows})
    for work in rows:
        if status := statuses.get(work.destination):
            work.throttle_reason = status.reason
    return {work.subject_id: work for work in rows}


def get_waiting_reason(work: Work, *, worker_alive: bool) -> str:
    if not worker_alive:
        return "No worker is running."
    if work.is_claimed:
        return ""
    if work.due_at > time.time() and work.waiting_for:
        return work.waiting_for
    return work.throttle_reason or "Waiting for a free slot."


def get_throttle_reason(partition: str) -> str:
    """Why a partition's rows wait at a paused or rate-limited destination, if any do."""
    for name, status in load_statuses().items():
        waiting = Work.objects.filter(worker_id=None, queue=f"{name}|{partition}")
        if status.state != Health.HEALTHY and waiting.exists():
            return status.reason
    return ""


@dataclass(frozen=True)
class Backlog:
    rows: int
    oldest_seconds: float


def get_backlog(instance_id: int) -> Backlog:
    found = Work.objects.filter(instance_id=instance_id).aggregate(
        rows=Count("id"), oldest=Min("created_at")
    )
    return Backlog(found["rows"], max(0.0, time.time() - found["oldest"]) if found["rows"] else 0.0)
