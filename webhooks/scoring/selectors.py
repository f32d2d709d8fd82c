"""Reading the execution log, where a pending row's state lives in the work queue."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, Max, Q, QuerySet, Value
from django.db.models.functions import Concat

from evalhub.db import bulk
from evalhub.dispatch import queue, workers
from evalhub.dispatch.models import Work
from evalhub.scores.selectors import (
    FailureSummary,
    ScoreFilter,
    filter_by_owner,
    filter_without_index,
)
from evalhub.traces.spans import build_trace_condition
from webhooks.scoring.models import ACTIVE, Execution, Status
from webhooks.scoring.pipeline import get_execution_work_kinds


class RuleExecution(NamedTuple):
    id: int
    instance_id: int
    rule_id: int
    trace_id: str
    scope: str
    status: str
    span_row: int | None
    backfill_id: int | None


@dataclass
class LogEntry:
    execution: Execution
    status: str
    attempts: int
    waiting_for: str = ""


def filter_executions(
    instance_id: int, *, rule_id: int | None = None, trace_id: str = "", status: str = ""
) -> QuerySet[Execution]:
    """Newest first."""
    found = Execution.objects.order_by("-id")
    if rule_id is None:
        found = filter_by_owner(found, instance_id, trace_id)
    elif trace_id or (status and connection.vendor == "sqlite"):
        found = filter_without_index(
            filter_by_owner(found, instance_id, trace_id), "rule_id", rule_id
        )
    else:
        found = found.filter(rule_id=rule_id)
        found = found.filter(instance=instance_id) if status else found
    if status in ACTIVE:
        claimed = Work.objects.filter(worker_id__isnull=False, kind__in=get_execution_work_kinds())
        running = Q(id__in=claimed.values("subject_id"))
        return found.filter(
            running if status == Status.RUNNING else ~running, status=Status.PENDING
        )
    return found.filter(status=status) if status else found


def list_rule_executions(
    instance_id: int, trace_ids: Collection[str], scope: str | None = None
) -> list[RuleExecution]:
    """List the executions of rules on the traces, or only those of one `scope`."""
    # Every export runs this, and building it with the ORM would take longer than running it.
    rows = bulk.fetch_rows(
        f"SELECT {', '.join(RuleExecution._fields)} FROM webhooks_execution "
        f"WHERE {build_trace_condition(instance_id, trace_ids)} AND rule_id + 0 IS NOT NULL"
        + ("" if scope is None else " AND scope = %s"),
        [] if scope is None else [scope],
    )
    return list(map(RuleExecution._make, rows))


def build_log_entries(executions: Sequence[Execution]) -> list[LogEntry]:
    pending = [each.pk for each in executions if each.status == Status.PENDING]
    works = queue.find_work(get_execution_work_kinds(), pending) if pending else {}
    worker_alive = bool(works) and workers.list_live_workers().exists()
    entries = []
    for execution in executions:
        entry = LogEntry(execution, execution.status, execution.attempts)
        if work := works.get(execution.pk):
            running = work.is_claimed and worker_alive
            entry.status = Status.RUNNING if running else Status.PENDING
            entry.attempts = work.attempts
            entry.waiting_for = queue.get_waiting_reason(work, worker_alive=worker_alive)
        entries.append(entry)
    return entries


def summarise_failures(instance_id: int, criteria: ScoreFilter) -> list[FailureSummary]:
    """Group by evaluator the failed executions that match `criteria`."""
    executions = filter_executions(instance_id, trace_id=criteria.trace_id, status=Status.FAILED)
    groups = (
        executions.filter(**criteria.build_lookups(name="template_name"))
        .values("evaluator_name", "error_kind", "permanent")
        .annotate(count=Count("*"), last_seen=Max("created_at"))
        .order_by("evaluator_name")
    )
    summaries: dict[str, FailureSummary] = {}
    for group in groups:
        name = group["evaluator_name"]
        summary = summaries.setdefault(name, FailureSummary(name, group["last_seen"]))
        summary.count += group["count"]
        summary.permanent &= group["permanent"]
        summary.last_seen = max(summary.last_seen, group["last_seen"])
        summary.error_classes[group["error_kind"]] += group["count"]
    return list(summaries.values())


def filter_failed_row_ids(run_id: int) -> QuerySet[Execution, Any]:
    """A subquery of the ids of the run's rows that have a failed execution."""
    return _filter_run_failures([run_id]).values("run_item_id")


def count_rows_with_failures(run_ids: Collection[int]) -> dict[int, int]:
    by_run = _filter_run_failures(run_ids).values_list("run_id")
    return dict(by_run.annotate(Count("run_item_id", distinct=True)))


def _filter_run_failures(run_ids: Collection[int]) -> QuerySet[Execution]:
    # The concatenation keeps the planner on the run's index and off the status index.
    executions = Execution.objects.alias(plain_status=Concat("status", Value("")))
    return executions.filter(run_id__in=run_ids, plain_status=Status.FAILED)


def count_run_executions(run_ids: Collection[int]) -> dict[tuple[int, str, str], int]:
    """Count executions by run id, scorer key and status."""
    executions = Execution.objects.filter(run_id__in=run_ids)
    groups = executions.values_list("run_id", "scorer_key", "status").annotate(n=Count("*"))
    return {(run_id or 0, key, status): count for run_id, key, status, count in groups}


def find_rows_being_scored(row_ids: Collection[int]) -> set[int]:
    found = Execution.objects.filter(run_item_id__in=row_ids).values_list("run_item_id", "status")
    return {row_id for row_id, status in found if row_id and status == Status.PENDING}


def get_run_ids_by_row(execution_ids: Collection[int]) -> dict[int, int]:
    found = Execution.objects.filter(id__in=execution_ids).values_list("run_item_id", "run_id")
    return {row_id: run_id for row_id, run_id in found if row_id and run_id}


def list_unscored_entries(row_ids: Collection[int]) -> list[LogEntry]:
    """List the run rows' executions that gave no score, ordered by row and scorer."""
    executions = Execution.objects.filter(run_item_id__in=row_ids).exclude(status=Status.COMPLETED)
    return build_log_entries(list(executions.order_by("run_item_id", "scorer_key")))
