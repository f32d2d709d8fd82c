"""The live flow's work: admitting a trace once it has ended, and loading what a rule scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from evalhub.dispatch import queue
from evalhub.dispatch.handlers import Call, Claim, Done, Outcome
from evalhub.monitoring.rollups import Event, RollupBuffer, acquire_rollup_lock
from evalhub.traces.pins import find_issued_traces
from evalhub.traces.spans import iter_spans, load_spans
from evalhub.traces.tree import find_root_span
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.live_rules import AWAIT_TRACE, SCORE, LiveRule, load_rules
from webhooks.rules.replay import requeue_after_outage
from webhooks.rules.trace_cap import TraceCap
from webhooks.scorers.base import Evaluation
from webhooks.scorers.context import Scope
from webhooks.scoring.executions import (
    PendingExecution,
    load_pending_executions,
    retract_executions,
    store_results,
    store_targets,
)
from webhooks.scoring.models import ACTIVE
from webhooks.scoring.pipeline import (
    ExecutionHandler,
    ScoringHandler,
    ScoringTask,
    TaskResult,
    add_trace_content,
    await_task_traces,
)
from webhooks.scoring.trace_wait import ROOT_TIMEOUT_SECONDS, TraceRequest, find_changed_traces

NO_ROOT_REASON = (
    f"The trace's root span did not arrive in {ROOT_TIMEOUT_SECONDS // 60} idle minutes."
)


@dataclass(slots=True, kw_only=True)
class RuleTask(ScoringTask):
    live: LiveRule
    matches: bool = True  # whether the root span passes the rule's filters
    skip_reason: str | None = None


class _RuleHandler(ExecutionHandler):
    def __init__(self) -> None:
        self._rules: dict[int | None, LiveRule] = {}

    def build_tasks(self, executions: Sequence[PendingExecution]) -> Iterator[RuleTask]:
        """Omits the executions whose rule is disabled or whose backfill has ended."""
        if new_ids := {each.rule_id for each in executions} - self._rules.keys():
            self._rules |= {live.rule.pk: live for live in load_rules(id__in=new_ids)}
        for execution in executions:
            live, backfill_id = self._rules.get(execution.rule_id), execution.target.backfill_id
            if live and (backfill_id in self._backfill_ids if backfill_id else live.rule.enabled):
                delivery_id = f"eval_{execution.id}_{execution.target.trace_id}"
                yield RuleTask(execution, live.binding, live.scorer, delivery_id, live=live)

    @cached_property
    def _backfill_ids(self) -> set[int]:
        return set(Backfill.objects.filter(status__in=ACTIVE).values_list("id", flat=True))


class SpanScoringHandler(_RuleHandler, ScoringHandler):
    """Scores an admitted span, or the trace whose root it is."""

    kind = SCORE

    def load_tasks(self, executions: Sequence[PendingExecution]) -> Iterator[RuleTask]:
        tasks = list(self.build_tasks(executions))
        spans = load_spans({task.execution.target.span_row or 0 for task in tasks})
        for task in tasks:
            live, target = task.live, task.execution.target
            if span := spans.get(target.span_row or 0):
                target.start_ns = span.start_ns
                if target.scope:
                    task.context = live.build_span_context(span)
                elif (context := live.build_root_context(span)) is not None:
                    task.context = context
                else:
                    task.root = span
                if task.root or live.scorer.needs_trace(Scope.SPAN):
                    task.trace_request = TraceRequest(live.rule.instance_id, target.trace_id)
            yield task

    def store(self, results: Sequence[TaskResult]) -> None:
        skipped = (task for task, result in results if result.evaluation.skipped)
        stale_ids = _requeue_stale_tasks(SCORE, (t for t in skipped if isinstance(t, RuleTask)))
        super().store([each for each in results if each[0].execution.id not in stale_ids])

    def requeue_failures(self, subject_ids: Sequence[int]) -> None:
        requeue_after_outage(subject_ids)


class TraceAdmissionHandler(_RuleHandler):
    """Holds an execution until its trace has ended, then applies the filters and the cap."""

    kind = AWAIT_TRACE

    def prepare_calls(self, claims: Sequence[Claim]) -> list[Call | Outcome]:
        executions = load_pending_executions(claim.subject_id for claim in claims)
        tasks = list(self.build_tasks(executions))
        for task in tasks:
            target = task.execution.target
            task.trace_request = TraceRequest(
                task.live.rule.instance_id, target.trace_id, requires_root=not target.scope
            )
        waits = await_task_traces(tasks)
        _check_roots([task for task in tasks if task.trace and not task.execution.target.scope])
        outcomes = {task.execution.id: Done(task) for task in tasks} | waits
        return [outcomes.get(claim.subject_id) or Done(claim.subject_id) for claim in claims]

    def store_results(self, values: Sequence[RuleTask | int]) -> None:
        """An int is the id of an execution to cancel."""
        acquire_rollup_lock()
        tasks = [value for value in values if isinstance(value, RuleTask)]
        # An export may have replaced the execution, or changed its trace, since `prepare_calls`.
        current_ids = {each.id for each in load_pending_executions(t.execution.id for t in tasks)}
        tasks = [task for task in tasks if task.execution.id in current_ids]
        stale_ids = _requeue_stale_tasks(AWAIT_TRACE, tasks)
        _admit_traces([task for task in tasks if task.execution.id not in stale_ids])
        self.store_cancellations([value for value in values if isinstance(value, int)])


def _check_roots(tasks: Sequence[RuleTask]) -> None:
    outlines = {t.execution.id: find_root_span(t.trace.spans) for t in tasks if t.trace}
    roots = {span.id: span for span in iter_spans(filter(None, outlines.values()))}
    capped = []
    for task in tasks:
        outline = outlines[task.execution.id]
        task.root = roots.get(outline.id) if outline else None
        if task.root is None:
            task.skip_reason = NO_ROOT_REASON
            continue
        task.matches = task.live.passes_filters(task.root)
        if task.matches and task.live.rule.max_invocations_per_hour:
            capped.append(task)
    # A skipped trace must not use up the cap. Without a cap, it is parsed once, when scored.
    add_trace_content(capped)
    for task in capped:
        task.skip_reason = task.get_skip_reason()


def _admit_traces(tasks: Sequence[RuleTask]) -> None:
    trace_ids = {task.execution.target.trace_id for task in tasks}
    cap = TraceCap({task.live for task in tasks}, trace_ids)
    issued = {
        instance_id: find_issued_traces(instance_id, trace_ids)
        for instance_id in {task.live.rule.instance_id for task in tasks}
    }
    rollups, dropped_ids, skipped, admitted = RollupBuffer(), [], [], []
    for task in tasks:
        live, target = task.live, task.execution.target
        # A single span was counted and capped on arrival, and a backfill's trace is neither.
        is_new = not (target.scope or target.backfill_id)
        live.count(rollups, Event.MATCHED, int(is_new and task.matches))
        if not task.matches:
            dropped_ids.append(task.execution.id)
        elif not target.scope and target.trace_id in issued[live.rule.instance_id]:
            live.count(rollups, Event.EXPERIMENT_TRAFFIC, int(is_new))
            dropped_ids.append(task.execution.id)
        elif task.skip_reason:
            skipped.append(task)
        elif is_new and not cap.admit(live, [target.trace_id], rollups):
            dropped_ids.append(task.execution.id)
        else:
            admitted.append(task)
        if task.root:
            target.span_id, target.span_row = task.root.span_id, task.root.id
    cap.save()
    retract_executions(dropped_ids, rollups)
    store_targets([task.execution for task in (*skipped, *admitted)])
    store_results(
        [task.build_result(Evaluation(skipped=task.skip_reason)) for task in skipped], rollups
    )
    _enqueue_tasks(SCORE, admitted)
    rollups.save()


def _requeue_stale_tasks(kind: str, tasks: Iterable[RuleTask]) -> set[int]:
    """Queue again the tasks whose trace has changed since it was read. Returns their ids."""
    with_trace = [(t, t.trace_request, t.trace) for t in tasks if t.trace_request and t.trace]
    changed = find_changed_traces((request, trace) for _, request, trace in with_trace)
    stale = [task for task, request, _ in with_trace if request in changed]
    _enqueue_tasks(kind, stale)
    return {task.execution.id for task in stale}


def _enqueue_tasks(kind: str, tasks: Iterable[RuleTask]) -> None:
    sizes: dict[tuple[LiveRule, int | None], dict[int, int]] = defaultdict(dict)
    for task in tasks:
        size = sum(span.size for span in task.trace.spans) if task.trace else 0
        sizes[task.live, task.execution.target.backfill_id][task.execution.id] = size
    queue.enqueue_work(
        *(live.build_batch(kind, each, backfill_id) for (live, backfill_id), each in sizes.items())
    )
