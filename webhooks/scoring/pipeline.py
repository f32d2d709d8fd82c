"""The scoring pipeline: load the context, await the trace, skip or call, and store the result.

A flow subclasses `ScoringHandler` with its own loader, and registers it with `register_flow`.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from evalhub.dispatch.handlers import (
    LOCAL,
    Call,
    Claim,
    Done,
    Handler,
    Outcome,
    Unserved,
    Wait,
    register_handler,
)
from evalhub.monitoring.rollups import RollupBuffer, acquire_rollup_lock
from evalhub.traces.content import Content, read_trace_content
from evalhub.traces.selectors import filter_traces
from evalhub.traces.spans import SpanData
from evalhub.traces.summary import load_row_spans
from evalhub.traces.trajectory import build_trajectory
from webhooks.endpoints.outages import report_scorer_call
from webhooks.scorers.base import Evaluation, Scorer
from webhooks.scorers.context import EvaluationContext, Part, build_trace_context
from webhooks.scorers.skip_reasons import get_skip_reason
from webhooks.scoring.executions import (
    ExecutionResult,
    PendingExecution,
    ScorerBinding,
    cancel_executions,
    fail_executions,
    load_pending_executions,
    store_results,
)
from webhooks.scoring.retries import schedule_retry
from webhooks.scoring.trace_wait import TraceRequest, TraceWaitResult, await_traces

_work_kinds: list[str] = []


@dataclass(slots=True)
class ScoringTask:
    """A pending execution with what its flow has loaded for it."""

    execution: PendingExecution
    binding: ScorerBinding
    scorer: Scorer
    delivery_id: str
    context: EvaluationContext | None = None  # None if it is built from `root` and the trace
    root: SpanData | None = None
    trace_request: TraceRequest | None = None
    trace: TraceWaitResult | None = None  # set once `trace_request` is met

    def get_skip_reason(self) -> str | None:
        if self.context is None:
            return "The span was deleted."
        return get_skip_reason(self.scorer, self.context)

    def build_result(self, evaluation: Evaluation, attempts: int = 0) -> ExecutionResult:
        execution = self.execution
        return ExecutionResult(self.binding, execution.target, evaluation, attempts, execution.id)


type TaskResult = tuple[ScoringTask, ExecutionResult]


class ExecutionHandler(Handler):
    """Handles work whose subject is an execution."""

    def store_failure(self, subject_id: int, reason: str) -> None:
        fail_executions([subject_id], "internal", reason)

    def store_expirations(self, subject_ids: Sequence[int], reason: str) -> None:
        fail_executions(subject_ids, "unavailable", reason)

    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        cancel_executions(subject_ids)


class ScoringHandler(ExecutionHandler):
    @abstractmethod
    def load_tasks(self, executions: Sequence[PendingExecution]) -> Iterable[ScoringTask]:
        """The flow's loader. An execution for which it gives no task is cancelled."""

    def complete_contexts(self, tasks: Sequence[ScoringTask]) -> None:
        """Add the traces that `tasks` awaited. A flow extends this with its own evidence."""
        add_trace_content(tasks)

    def store(self, results: Sequence[TaskResult]) -> None:
        """A flow extends this to update its own rows in the same transaction."""
        rollups = RollupBuffer()
        store_results([result for _, result in results], rollups)
        rollups.save()

    def prepare_calls(self, claims: Sequence[Claim]) -> list[Call | Outcome]:
        executions = load_pending_executions(claim.subject_id for claim in claims)
        tasks = {task.execution.id: task for task in self.load_tasks(executions)}
        waits = await_task_traces(list(tasks.values()))
        self.complete_contexts([task for task in tasks.values() if task.trace])
        return [
            waits.get(claim.subject_id) or _build_step(claim, tasks.get(claim.subject_id))
            for claim in claims
        ]

    def store_results(self, values: Sequence[TaskResult | int]) -> None:
        """An int is the id of an execution to cancel."""
        acquire_rollup_lock()
        self.store([value for value in values if not isinstance(value, int)])
        if cancelled_ids := [value for value in values if isinstance(value, int)]:
            self.store_cancellations(cancelled_ids)


def register_flow(*handlers: type[ExecutionHandler]) -> None:
    for handler in handlers:
        register_handler(handler)
        _work_kinds.append(handler.kind)


def get_execution_work_kinds() -> Sequence[str]:
    """The kinds of work whose subject is an execution."""
    return _work_kinds


def await_task_traces(tasks: Sequence[ScoringTask]) -> dict[int, Wait]:
    """Set `trace` on each task whose trace has ended. Returns the others' waits by execution id."""
    outcomes = await_traces(task.trace_request for task in tasks if task.trace_request)
    waits = {}
    for task in tasks:
        outcome = outcomes[task.trace_request] if task.trace_request else None
        if isinstance(outcome, Wait):
            waits[task.execution.id] = outcome
        else:
            task.trace = outcome
    return waits


def add_trace_content(tasks: Iterable[ScoringTask]) -> None:
    """Complete the context of tasks whose trace has ended, parsing each trace once."""
    by_trace: dict[int, dict[str, list[ScoringTask]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks:
        by_trace[task.binding.spec.instance_id][task.execution.target.trace_id].append(task)
    for instance_id, traces in by_trace.items():
        rows = list(filter_traces(instance_id, traces).defer("content"))
        for row, loaded in load_row_spans(instance_id, rows):
            spans = [span for span in loaded if isinstance(span, SpanData)]
            _add_spans(traces[row.trace_id], spans, read_trace_content(spans))


def run_scorer(scorer: Scorer, context: EvaluationContext) -> Evaluation:
    """Skip, or make one attempt, without a work row."""
    if reason := get_skip_reason(scorer, context):
        return Evaluation(skipped=reason)
    return scorer.score(context, "")


def _add_spans(tasks: Sequence[ScoringTask], spans: Sequence[SpanData], content: Content) -> None:
    trajectory = None
    for task in tasks:
        assert task.trace
        if task.root:
            task.context = build_trace_context(task.root, spans, content)
            source = next((span for span in spans if span.span_id == content.span_id), task.root)
            task.execution.target.content_row = source.id
        if Part.TRAJECTORY in task.scorer.reads:
            trajectory = trajectory or build_trajectory(spans, task.trace.state)
        if task.context:
            task.context.add_trace(content, task.trace.state, trajectory)


def _build_step(claim: Claim, task: ScoringTask | None) -> Call | Outcome:
    if task is None:
        return Done(claim.subject_id)
    if reason := task.get_skip_reason():
        return Done((task, task.build_result(Evaluation(skipped=reason))))
    if (destination := task.scorer.destination or LOCAL) != claim.destination:
        return Wait(0, "", destination=destination)  # an edit has changed the endpoint
    return partial(_call_scorer, task, claim.attempts)


def _call_scorer(task: ScoringTask, failed_attempts: int) -> Outcome | Unserved:
    assert task.context
    evaluation = task.scorer.score(task.context, task.delivery_id)
    retry = schedule_retry(evaluation.failure, failed_attempts)
    outcome = retry or Done((task, task.build_result(evaluation, failed_attempts + 1)))
    target = task.execution.target
    request_key = f"{target.run_item_id or target.trace_id}:{target.span_id}"
    return report_scorer_call(outcome, evaluation.failure, evaluation.status_code, request_key)
