"""A job's execution plan: its built target and scorers, and functions that queue its work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.dispatch import queue
from evalhub.dispatch.handlers import LOCAL, Handler
from evalhub.monitoring.rollups import acquire_rollup_lock
from experiments.runs.models import Job, Run
from experiments.runs.scorers import get_run_scorers
from experiments.runs.targets import Target, build_target, leaves_traces
from webhooks.scorers.base import Scorer
from webhooks.scorers.context import EvaluationContext, Part, build_item_context
from webhooks.scorers.registry import build_scorer
from webhooks.scoring.executions import (
    ExecutionTarget,
    OpenedExecution,
    ScorerBinding,
    open_executions,
)
from webhooks.scoring.models import Status

ENQUEUE_KIND = "feed-run"
INVOKE_KIND = "answer-row"
SCORE_KIND = "score-row"
# What a scorer can read while the output is stored, without a trace or a parsed input.
_INLINE_PARTS = frozenset({Part.OUTPUT, Part.OUTPUT_TEXT, Part.EXPECTED_OUTPUT})


def enqueue_run_work(
    run: Run, kind: str, sizes: Mapping[int, int], destination: str = LOCAL
) -> None:
    """Each run has its own partition, so that runs and live work are scheduled fairly."""
    batch = queue.WorkBatch(
        kind,
        sizes,
        instance_id=run.instance_id,
        destination=destination,
        partition=run.key,
        source=run.key,
    )
    queue.enqueue_work(batch)


class PlannedScorer(NamedTuple):
    binding: ScorerBinding
    scorer: Scorer

    @property
    def runs_inline(self) -> bool:
        return self.scorer.destination is None and self.scorer.reads <= _INLINE_PARTS


class Scorable(NamedTuple):
    """A row that has its output."""

    trace_id: str
    size: int  # of the item and the output together


class Plan:
    def __init__(self, job: Job) -> None:
        self.job, self.run = job, job.run
        self.leaves_traces = leaves_traces(self.run.target)

    @cached_property
    def scorers(self) -> dict[str, PlannedScorer]:
        return {
            each.key: PlannedScorer(each.bind(self.run), build_scorer(each.spec))
            for each in get_run_scorers(self.run)
            if each.key in self.job.scorer_keys
        }

    @cached_property
    def target(self) -> Target:
        return build_target(self.run.target)

    @cached_property
    def placeholders(self) -> dict[str, Any]:
        return get_run_placeholders(self.run)

    def enqueue_scoring(
        self, key: str, rows: Mapping[int, Scorable], reopened: Sequence[OpenedExecution] = ()
    ) -> None:
        """Queue the rows that have no execution of this scorer yet, and the `reopened` ones."""
        planned = self.scorers[key]
        targets = [ExecutionTarget(row.trace_id, run_item_id=pk) for pk, row in rows.items()]
        opened = open_executions((planned.binding, target) for target in targets)
        sizes = {each.id: rows[each.row_id or 0].size for each in (*reopened, *opened)}
        enqueue_run_work(self.run, SCORE_KIND, sizes, planned.scorer.destination or LOCAL)


def get_run_placeholders(run: Run) -> dict[str, Any]:
    return {
        "run": {"id": run.uid, "name": run.name},
        "dataset": {"id": run.dataset.uid, "name": run.dataset.name},
    }


@dataclass(slots=True)
class CancelledWork:
    """The outcome of work whose job has ended."""

    subject_id: int


class RunHandler(Handler):
    # Someone waits for a run, so it outlasts a restart of its endpoint and little more.
    pause_timeout_seconds = 60

    def __init__(self) -> None:
        self._plans: dict[int, Plan] = {}  # by job

    def load_plans(self, run_ids: Iterable[int]) -> dict[int, Plan]:
        """Return the plans by run id. A run without an active job is omitted."""
        jobs = dict(
            bulk.fetch_rows(
                "SELECT id, run_id FROM experiments_job WHERE status IN ('pending', 'running')"
            )
        )
        self._plans = {pk: plan for pk, plan in self._plans.items() if pk in jobs}
        requested_ids = set(run_ids)
        if unseen := [
            pk for pk, run in jobs.items() if run in requested_ids and pk not in self._plans
        ]:
            for job in Job.objects.filter(pk__in=unseen).select_related("run__dataset"):
                _mark_running(job)
                self._plans[job.pk] = Plan(job)
        return {plan.run.pk: plan for plan in self._plans.values() if plan.run.pk in requested_ids}

    def load_requeue_plans(self, run_ids: Iterable[int]) -> dict[int, Plan]:
        """The plans whose job has counted all its rows, and cannot end before the commit."""
        acquire_rollup_lock()
        plans = self.load_plans(run_ids)
        return {run_id: plan for run_id, plan in plans.items() if plan.job.fed_to is None}


def load_item_context(
    stored_input: str, expected_output: str | None, metadata: str | None
) -> EvaluationContext:
    """From an item's columns, as the database holds them."""
    load = jsontext.load_stored
    return build_item_context(
        input=load(stored_input),
        expected_output=expected_output and load(expected_output),
        metadata=metadata and load(metadata),
        output=None,
    )


def _mark_running(job: Job) -> None:
    if job.status == Status.PENDING:
        with transaction.atomic():
            waiting = Job.objects.filter(pk=job.pk, status=Status.PENDING)
            waiting.update(status=Status.RUNNING, updated_at=timezone.now())
