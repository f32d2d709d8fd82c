"""Jobs whose agent a client calls, because the server cannot reach it.

The server creates the rows and scores them as in any run. The client fetches the pending rows and
reports their results, so the job completes only once every row has been reported.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from evalhub.errors import Conflict
from evalhub.monitoring.rollups import acquire_rollup_lock
from experiments.runs import progress
from experiments.runs.invocation import (
    Invocation,
    list_inline_scorers,
    run_inline_scorers,
    store_invocations,
)
from experiments.runs.models import Job, RunItem
from experiments.runs.plans import Plan, get_run_placeholders
from experiments.runs.rows import filter_rows_after
from experiments.runs.targets import build_attempt
from webhooks.endpoints.agents import generate_traceparent
from webhooks.endpoints.conversations import MAX_TURNS, Conversation, has_turns
from webhooks.endpoints.failures import Failure
from webhooks.scorers.context import EvaluationContext, Scope
from webhooks.scoring.models import ACTIVE, Status

# Longer than the CLI waits for a server that restarts.
HEARTBEAT_TIMEOUT_SECONDS = 180
MAX_RETRIES = 5  # for one row; each gets a trace of its own
MAX_PAGE_BYTES = 8 * 1024 * 1024


class LocalResult(NamedTuple):
    conversation: Conversation
    error: str


@dataclass(frozen=True)
class LocalCall:
    id: int
    values: dict[str, Any]
    traceparents: list[str]
    max_retries: int = MAX_RETRIES


def store_local_results(job: Job, results: Mapping[int, LocalResult]) -> bool:
    """Store results by row id, ignoring repeats. Return whether the client has more to do."""
    if not job.run.is_local:
        raise Conflict("The server calls this job's agent itself.")
    plan, pending = Plan(job), _get_pending_rows(job)
    invocations = (
        _build_invocations(plan, pending.filter(pk__in=results), results) if results else {}
    )
    with transaction.atomic():
        acquire_rollup_lock()  # before the job's lock, which is the order that workers use
        attached = Job.objects.filter(pk=job.pk, status__in=ACTIVE, heartbeat_at__isnull=False)
        if not attached.update(heartbeat_at=time.time()):
            return False
        attached.filter(status=Status.PENDING).update(status=Status.RUNNING)
        unreported = pending.filter(pk__in=invocations).values_list("pk", flat=True)
        store_invocations([invocations[pk] for pk in unreported])
        # Newest first: the last row is usually pending, so this reads one row.
        if attached.filter(fed_to__isnull=False).exists() or pending.reverse()[:1].values("pk"):
            return True
        Job.objects.filter(pk=job.pk).update(heartbeat_at=None)
        return False


def list_local_calls(job: Job, after_row_id: int | None, limit: int) -> list[LocalCall]:
    rows = _get_pending_rows(job)
    if after_row_id is not None:
        if (
            last := job.run.rows.only("position", "repetition", "run")
            .filter(pk=after_row_id)
            .first()
        ) is None:
            raise ValidationError({"after": "The run has no row with this id."})
        rows = filter_rows_after(job.run, last.position, last.repetition).filter(
            status=Status.PENDING
        )
    row_ids, size = [], 0
    for row_id, item_size in rows.values_list("pk", "item__size")[:limit]:
        if size < MAX_PAGE_BYTES:
            row_ids.append(row_id)
        size += item_size
    page = rows.filter(pk__in=row_ids).values_list(
        "pk", "item__uid", "item__input", "item__metadata"
    )
    placeholders = get_run_placeholders(job.run)
    return [
        LocalCall(
            row_id,
            {"input": item_input, "metadata": metadata, "id": uid, **placeholders},
            [generate_traceparent() for _ in range(_count_turns(item_input) + MAX_RETRIES)],
        )
        for row_id, uid, item_input, metadata in page
    ]


def fail_abandoned_jobs() -> None:
    """End the jobs whose client was killed or lost its network."""
    cutoff = time.time() - HEARTBEAT_TIMEOUT_SECONDS
    message = (
        f"The command that called the agent sent nothing for {HEARTBEAT_TIMEOUT_SECONDS} s. "
        "To resume, use `genai experiments retry` with --agent-url."
    )
    for job in Job.objects.filter(status__in=ACTIVE, heartbeat_at__lt=cutoff):
        progress.stop_job(job, Status.FAILED, message)


def _build_invocations(
    plan: Plan, rows: QuerySet[RunItem], results: Mapping[int, LocalResult]
) -> dict[int, Invocation]:
    invocations, inline_keys = {}, list_inline_scorers(plan)
    for row in rows.select_related("item"):
        (conversation, error), item = results[row.pk], row.item
        attempt = build_attempt(conversation, Failure("bad_reply", error) if error else None)
        invocations[row.pk] = invocation = Invocation(plan, row.pk, item.size, attempt, time.time())
        context = EvaluationContext(
            scope=Scope.ITEM,
            input=item.input,
            expected_output=item.expected_output,
            metadata=item.metadata,
        )
        run_inline_scorers(invocation, inline_keys, context)
    return invocations


def _get_pending_rows(job: Job) -> QuerySet[RunItem]:
    return job.run.rows.filter(status=Status.PENDING).order_by("position", "repetition")


def _count_turns(item_input: Any) -> int:
    return max(1, min(len(item_input["turns"]), MAX_TURNS)) if has_turns(item_input) else 1
