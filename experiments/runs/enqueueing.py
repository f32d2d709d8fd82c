"""Queues a job's rows a chunk at a time, which bounds transaction time and memory.

Every job first scans the existing rows and queues the work that each lacks. It then creates the
rows that do not exist yet.
"""

from collections.abc import Sequence

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Length

from evalhub.db import bulk
from evalhub.dispatch.handlers import Call, Claim, Done, Outcome
from evalhub.monitoring.rollups import RollupBuffer, acquire_rollup_lock
from evalhub.traces.pins import unpin_traces
from experiments.datasets.models import DatasetItem
from experiments.runs import progress
from experiments.runs.models import Job, Run, RunItem
from experiments.runs.plans import (
    ENQUEUE_KIND,
    INVOKE_KIND,
    Plan,
    RunHandler,
    Scorable,
    enqueue_run_work,
)
from experiments.runs.snapshots import parse_target
from webhooks.endpoints.conversations import convert_conversation
from webhooks.scorers.context import Scope
from webhooks.scoring.executions import reopen_executions
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.selectors import find_rows_being_scored

CHUNK_ROWS = 1000
UNFINISHED = (Status.FAILED, Status.CANCELLED)


class EnqueueHandler(RunHandler):
    kind = ENQUEUE_KIND

    def prepare_calls(self, claims: Sequence[Claim]) -> list[Call | Outcome]:
        return [Done(claim.subject_id) for claim in claims]

    def store_results(self, values: Sequence[int]) -> None:
        for job in Job.objects.filter(pk__in=values).select_related("run__dataset").order_by("pk"):
            if job.is_active:
                enqueue_next_chunk(job)

    def store_failure(self, subject_id: int, reason: str) -> None:
        progress.stop_job(Job.objects.get(pk=subject_id), Status.FAILED, reason)

    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        """There is nothing to record beyond the job's status."""


def get_run_items(run: Run) -> QuerySet[DatasetItem]:
    return DatasetItem.objects.as_of(run.dataset, run.dataset_version).active()


def enqueue_next_chunk(job: Job) -> None:
    """Queue one chunk of rows, and this step again if more remain. Needs a transaction."""
    run, position = job.run, job.fed_to
    # A retry or rescore queues one work row for each scorer of each row.
    work_per_row = 1 if job.action == Job.Action.RUN else max(1, len(job.scorer_keys))
    size = max(1, CHUNK_ROWS // (run.repetitions * work_per_row))
    is_reachable = job.awaits_client if run.is_local else run.target is not None
    invokes_target = is_reachable and job.action != Job.Action.RESCORE
    stored = run.rows.filter(position__gt=position).order_by("position")
    positions = list(stored.values_list("position", flat=True).distinct()[:size])
    queued_count = 0
    if positions:
        position = positions[-1]
        queued_count += _enqueue_missing_work(
            Plan(job), stored.filter(position__lte=position), invokes_target=invokes_target
        )
    if invokes_target and len(positions) < size:
        remaining_items = get_run_items(run).filter(position__gt=position)
        items = list(remaining_items.values_list("id", "position", "size")[: size - len(positions)])
        queued_count += _create_rows(run, items)
        positions += [item[1] for item in items]
    resume_position = positions[-1] if len(positions) == size else None
    if resume_position is not None:
        enqueue_run_work(run, ENQUEUE_KIND, {job.pk: 0})
    acquire_rollup_lock()
    # A run's first job has its total from the launch.
    added_count = 0 if job.action == Job.Action.RUN else queued_count
    Job.objects.filter(pk=job.pk).update(fed_to=resume_position, total=F("total") + added_count)
    progress.advance_job(run.pk)


def _create_rows(run: Run, items: Sequence[tuple[int, int, int]]) -> int:
    now, repetitions = bulk.format_timestamp(), range(1, run.repetitions + 1)
    created = bulk.insert_rows(
        RunItem,
        ("run_id", "created_at", "item_id", "position", "repetition"),
        [(run.pk, now, pk, position, each) for pk, position, _ in items for each in repetitions],
        returning=["id", "item_id"],
    )
    sizes = {pk: size for pk, _, size in items}
    rows = {pk: sizes[item_id] for pk, item_id in sorted(created)}
    _enqueue_calls(run, rows)
    return len(rows)


def _enqueue_calls(run: Run, sizes_by_row: dict[int, int]) -> None:
    if not run.is_local:  # a local agent's client fetches the pending rows itself
        enqueue_run_work(run, INVOKE_KIND, sizes_by_row, parse_target(run.target).destination)


def _enqueue_missing_work(plan: Plan, rows: QuerySet[RunItem], *, invokes_target: bool) -> int:
    """Queue the calls and scorers that these rows lack. Returns how many rows lack any."""
    completed, incomplete = {}, {}
    sized_rows = rows.annotate(size=F("item__size") + Coalesce(Length("output"), 0))
    for pk, status, trace_id, size in sized_rows.values_list("id", "status", "trace_id", "size"):
        if status == Status.COMPLETED:
            completed[pk] = Scorable(trace_id, size)
        elif invokes_target and status in UNFINISHED:
            incomplete[pk] = size
    if incomplete:
        requeue_calls(plan.run, incomplete)
    rollups = RollupBuffer()
    for key, planned in plan.scorers.items():
        # A trace that was skipped as incomplete may have arrived by now.
        retries_skipped = plan.job.action == Job.Action.RESCORE and planned.scorer.needs_trace(
            Scope.ITEM
        )
        statuses = (*UNFINISHED, Status.SKIPPED) if retries_skipped else UNFINISHED
        executions = Execution.objects.filter(run_item_id__in=completed, scorer_key=key)
        plan.enqueue_scoring(key, completed, reopen_executions(executions, statuses, rollups))
    rollups.save()
    return len(incomplete) + len(find_rows_being_scored(completed))


def requeue_calls(run: Run, sizes_by_row: dict[int, int]) -> None:
    rows = RunItem.objects.filter(id__in=sizes_by_row)
    trace_ids = list(rows.values_list("trace_id", flat=True))
    for row in rows.filter(conversation__isnull=False).only("conversation"):
        trace_ids += [turn.trace_id for turn in convert_conversation(row.conversation).turns]
    unpin_traces(run.instance_id, run.key, trace_ids)
    # A conversation restarts at its first turn, since the agent's session may hold the failed one.
    rows.update(
        status=Status.PENDING,
        answered_at=None,
        trace_id="",
        duration_ms=None,
        error="",
        conversation=None,
    )
    _enqueue_calls(run, sizes_by_row)
