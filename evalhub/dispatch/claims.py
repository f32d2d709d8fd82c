"""Claiming work rows, and ending claims."""

import random
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.db.locks import get_lock_clause
from evalhub.dispatch.handlers import Claim, Done, Failed, Handler, Outcome, create_handler
from evalhub.dispatch.models import Work
from evalhub.dispatch.policy import DestinationState

type Result = tuple[Claim, Outcome]

EXPIRY_BATCH_SIZE = 200
PROBE_SAMPLE_SIZE = 50

_CLAIM_COLUMNS = (
    "id, kind, subject_id, attempts, lost_leases, created_at, size, refusals, failing_since"
)
_WAITING_COLUMNS = (
    *("queue", "due_at", "waiting_for", "attempts", "refusals", "failing_since"),
    *("worker_id", "token"),
)

# A skip scan over the index, so a million rows in one queue cost nothing.
_DUE_QUEUES = """
WITH RECURSIVE queues (name) AS (
    SELECT (SELECT queue FROM dispatch_work WHERE worker_id IS NULL ORDER BY queue LIMIT 1)
    UNION ALL
    SELECT (
        SELECT queue FROM dispatch_work WHERE worker_id IS NULL AND queue > name
        ORDER BY queue LIMIT 1
    ) FROM queues WHERE name IS NOT NULL
)
SELECT name FROM queues WHERE %s >= (
    SELECT due_at FROM dispatch_work WHERE worker_id IS NULL AND queue = name
    ORDER BY due_at LIMIT 1
)
"""


def find_due_partitions() -> dict[str, list[str]]:
    """Each destination that has unclaimed work due, with the partitions that hold it."""
    partitions = defaultdict(list)
    for (queue,) in bulk.fetch_rows(_DUE_QUEUES, [time.time()]):
        destination, _, partition = queue.partition("|")
        partitions[destination].append(partition)
    return dict(partitions)


def claim_rows(
    worker_id: int, destination: str, partition: str, count: int, size: int
) -> list[Claim]:
    """The longest-due rows: `count` at most, ending with the one that reaches `size`."""
    token = secrets.randbits(62)
    rows = bulk.fetch_rows(
        "WITH due AS MATERIALIZED (SELECT id, due_at, size FROM dispatch_work "
        "WHERE worker_id IS NULL AND queue = %s AND due_at <= %s "
        f"ORDER BY due_at, id LIMIT %s {get_lock_clause(skip_locked=True)}), "
        "summed AS (SELECT id, SUM(size) OVER (ORDER BY due_at, id) - size AS ahead FROM due) "
        "UPDATE dispatch_work SET worker_id = %s, token = %s "
        "WHERE id IN (SELECT id FROM summed WHERE ahead < %s) "
        f"RETURNING {_CLAIM_COLUMNS}",
        [f"{destination}|{partition}", time.time(), count, worker_id, token, size],
    )
    return [Claim(*row, token, destination, partition) for row in sorted(rows)]  # type: ignore[call-arg]


def claim_probe(worker_id: int, destination: str, partitions: Sequence[str]) -> list[Claim]:
    """One row from either end of a partition, if possible one that has not failed yet.

    Rows that always fail, alone or in a sequence, then cannot keep the circuit breaker open.
    """
    candidates = [
        (failing_since is not None, random.random(), pk, partition)
        for partition in partitions
        for order in (("due_at", "id"), ("-due_at", "-id"))
        for pk, failing_since in _filter_due_rows(destination, partition)
        .order_by(*order)
        .values_list("id", "failing_since")[:PROBE_SAMPLE_SIZE]
    ]
    if not candidates:
        return []
    *_, pk, partition = min(candidates)
    token = secrets.randbits(62)
    rows = bulk.fetch_rows(
        "UPDATE dispatch_work SET worker_id = %s, token = %s WHERE id = %s AND worker_id IS NULL "
        f"RETURNING {_CLAIM_COLUMNS}",
        [worker_id, token, pk],
    )
    return [Claim(*row, token, destination, partition) for row in rows]  # type: ignore[call-arg]


def expire_rows(destination: str, partitions: Sequence[str], state: DestinationState) -> int:
    """Fail the longest-due rows that have reached their pause timeout. Returns their number."""
    expired_count = 0
    for partition in partitions:
        due_rows = _filter_due_rows(destination, partition).order_by("due_at", "id")
        with transaction.atomic():
            rows = list(due_rows.select_for_update(skip_locked=True)[:EXPIRY_BATCH_SIZE])
            for kind in sorted({row.kind for row in rows}):
                handler = create_handler(kind)
                timeout = handler.pause_timeout_seconds
                expired = {
                    row.id: row.subject_id
                    for row in rows
                    if row.kind == kind and state.has_timed_out(row.created_at, timeout)
                }
                if not expired:
                    continue
                duration = f"{timeout // 3600} hours" if timeout > 3600 else f"{timeout} seconds"
                reason = f"The endpoint was unavailable for {duration}. {state.reason}"
                Work.objects.filter(id__in=expired).delete()
                handler.store_expirations(list(expired.values()), reason)
                expired_count += len(expired)
    return expired_count


def _filter_due_rows(destination: str, partition: str) -> QuerySet[Work]:
    queue = f"{destination}|{partition}"
    return Work.objects.filter(worker_id=None, queue=queue, due_at__lte=time.time())


def release_claims(
    worker_id: int, *, only: Iterable[int] | None = None, keep: Iterable[int] = ()
) -> None:
    """Unclaim rows without counting a lost lease: those in `only`, or else all but `keep`."""
    id_condition = (
        f"IN {bulk.format_id_list(only)}"
        if only is not None
        else f"NOT IN {bulk.format_id_list([0, *keep])}"
    )
    bulk.execute_sql(
        "UPDATE dispatch_work SET worker_id = NULL, token = NULL "
        f"WHERE worker_id = %s AND id {id_condition}",
        [worker_id],
    )


def commit_results(results: Sequence[Result], get_handler: Callable[[str], Handler]) -> None:
    """Store the results whose rows were neither claimed again nor cancelled meanwhile."""
    if not results:
        return
    ids = bulk.format_id_list(claim.id for claim, _ in results)
    tokens = dict(
        bulk.fetch_rows(
            f"SELECT id, token FROM dispatch_work WHERE id IN {ids} ORDER BY id {get_lock_clause()}"
        )
    )
    now = time.time()
    finished_ids, waiting, failures = [], [], []
    values = defaultdict(list)
    for claim, outcome in results:
        if tokens.get(claim.id) != claim.token:
            continue
        if isinstance(outcome, Done):
            finished_ids.append(claim.id)
            values[claim.kind].append(outcome.value)
        elif isinstance(outcome, Failed):
            finished_ids.append(claim.id)
            failures.append((claim, outcome.reason))
        else:
            reason, attempts = (
                jsontext.sanitize_text(outcome.reason),
                claim.attempts + outcome.attempted,
            )
            queue = f"{outcome.destination or claim.destination}|{claim.partition}"
            history = (attempts, claim.refusals, claim.failing_since)
            waiting.append((claim.id, queue, now + outcome.seconds, reason, *history, None, None))
    bulk.update_rows(Work, _WAITING_COLUMNS, waiting)
    if finished_ids:
        bulk.execute_sql(
            f"DELETE FROM dispatch_work WHERE id IN {bulk.format_id_list(finished_ids)}"
        )
    for kind in sorted(values):
        get_handler(kind).store_results(values[kind])
    for claim, reason in failures:
        get_handler(claim.kind).store_failure(claim.subject_id, reason)
