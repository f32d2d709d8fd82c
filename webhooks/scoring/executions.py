"""Stores executions and their scores."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.monitoring.rollups import (
    EXPERIMENT_SOURCE,
    Event,
    RollupBuffer,
    acquire_rollup_lock,
    get_hour,
)
from evalhub.scores.models import Score
from evalhub.traces.spans import to_datetime
from webhooks.endpoints.failures import Failure
from webhooks.scorers.base import Evaluation, ScorerSpec
from webhooks.scoring.models import Execution, Status

MAX_ERROR_CHARACTERS = 2000
REPLY_START_CHARACTERS = 1000
MIN_START_NS = 946_684_800 * 10**9  # 2000-01-01


@dataclass(frozen=True, slots=True)
class ScorerBinding:
    """A scorer with the rule or the run that applies it."""

    spec: ScorerSpec
    evaluator_name: str
    rule_id: int | None = None
    rule_uid: str = ""
    run_id: int | None = None
    scorer_key: str = ""

    @property
    def source(self) -> str:
        return get_source(self.rule_id)


@dataclass(slots=True)
class ExecutionTarget:
    """What an execution scores. The fields are Execution's, except for `start_ns`."""

    trace_id: str
    span_id: str = ""
    scope: str = ""
    span_row: int | None = None
    content_row: int | None = None
    backfill_id: int | None = None
    run_item_id: int | None = None
    start_ns: int = 0  # of the live span, which dates its scores


@dataclass(slots=True)
class ExecutionResult:
    binding: ScorerBinding
    target: ExecutionTarget
    evaluation: Evaluation
    attempts: int = 1
    execution_id: int | None = None  # None if it ended before it ever had to wait


class PendingExecution(NamedTuple):
    id: int
    rule_id: int | None
    run_id: int | None
    scorer_key: str
    target: ExecutionTarget


class OpenedExecution(NamedTuple):
    """An execution that has become pending, and needs a work row."""

    id: int
    rule_id: int | None
    row_id: int | None  # of its span or run item; None for a trace that is awaited


_IDENTITY_COLUMNS = (
    "instance_id",
    "created_at",
    "evaluator_name",
    "template_name",
    "rule_id",
    "rule_uid",
    "run_id",
    "scorer_key",
    "trace_id",
    "span_id",
    "scope",
    "span_row",
    "backfill_id",
    "run_item_id",
)
_OUTCOME_COLUMNS = (
    "status",
    "attempts",
    "status_code",
    "duration_ms",
    "permanent",
    "error_kind",
    "error",
    "reply_start",
    "content_row",
)
_KEY_COLUMNS = ("trace_id", "scope", "rule_id", "run_item_id", "scorer_key")
_SCORE_COLUMNS = (
    "instance_id",
    "created_at",
    "stored_at",
    "execution_id",
    "run_id",
    "run_item_id",
    "source",
    "trace_id",
    "observation_id",
    "evaluator_name",
    "template_uid",
    "template_version",
    "latency_ms",
    "model",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "name",
    "data_type",
    "value",
    "higher_is_better",
    "has_custom_range",
    "string_value",
    "label",
    "comment",
    "metadata",
)


def open_executions(
    targets: Iterable[tuple[ScorerBinding, ExecutionTarget]],
) -> list[OpenedExecution]:
    """Create pending executions. One that exists already is left as it is."""
    now, pending = bulk.format_timestamp(), Status.PENDING.value
    rows = [(*_get_identity(binding, target, now), pending) for binding, target in targets]
    created = bulk.insert_rows(
        Execution,
        (*_IDENTITY_COLUMNS, "status"),
        rows,
        on_conflict="DO NOTHING",
        returning=["id", "rule_id", "COALESCE(span_row, run_item_id)"],
    )
    return list(map(OpenedExecution._make, sorted(created)))


def load_pending_executions(execution_ids: Iterable[int]) -> list[PendingExecution]:
    rows = bulk.fetch_rows(
        "SELECT status, id, rule_id, run_id, scorer_key, trace_id, span_id, scope, span_row, "
        "content_row, backfill_id, run_item_id FROM webhooks_execution "
        f"WHERE id IN {bulk.format_id_list(execution_ids)}"
    )
    return [
        PendingExecution(pk, rule_id, run_id, scorer_key, ExecutionTarget(*target))
        for status, pk, rule_id, run_id, scorer_key, *target in rows
        if status == Status.PENDING
    ]


def store_targets(executions: Iterable[PendingExecution]) -> None:
    """Store the root span that was found for each awaited trace."""
    rows = [(each.id, each.target.span_id, each.target.span_row) for each in executions]
    bulk.update_rows(Execution, ("span_id", "span_row"), rows)


def retract_executions(execution_ids: Collection[int], rollups: RollupBuffer) -> None:
    """Delete executions with their scores, and subtract both from the rollups.

    The caller holds the rollup lock. A result that arrives for one afterwards is discarded.
    """
    if not execution_ids:
        return
    executions = Execution.objects.filter(id__in=execution_ids)
    sources = {}
    for pk, instance_id, rule_id, status in executions.values_list(
        "id", "instance", "rule_id", "status"
    ):
        if status != Status.PENDING:
            sources[pk] = get_source(rule_id)
            rollups.add(instance_id, sources[pk], Event.REQUEUED, name=status)
    if sources:
        scores = Score.objects.filter(execution_id__in=sources)
        for score in scores.defer("comment", "metadata"):
            rollups.subtract_score(sources[score.execution_id or 0], score)
        scores.delete()
    executions.delete()


def reopen_executions(
    executions: QuerySet[Execution],
    statuses: Collection[str],
    rollups: RollupBuffer,
    backfill_id: int | None = None,
) -> list[OpenedExecution]:
    """Make pending again those that have one of `statuses`."""
    acquire_rollup_lock()
    columns = ("id", "instance", "rule_id", "status", "span_row", "run_item_id")
    locked = executions.order_by("id").select_for_update().values_list(*columns)
    reopened = []
    for pk, instance_id, rule_id, status, span_row, run_row in locked:
        if status in statuses:
            reopened.append(OpenedExecution(pk, rule_id, span_row or run_row))
            rollups.add(instance_id, get_source(rule_id), Event.REQUEUED, name=status)
    # The old outcome stays on the row until a new one is stored, so a cancel can go back to it.
    reopened_rows = Execution.objects.filter(id__in=[each.id for each in reopened])
    reopened_rows.update(status=Status.PENDING, backfill_id=backfill_id)
    return reopened


def store_results(results: Sequence[ExecutionResult], rollups: RollupBuffer) -> None:
    """Store outcomes and their scores. An execution that has ended keeps its first outcome."""
    now_ns = time.time_ns()
    now = bulk.format_timestamp(to_datetime(now_ns))
    opened = {result.execution_id: result for result in results if result.execution_id}
    changed = bulk.update_rows(
        Execution,
        _OUTCOME_COLUMNS,
        [(execution_id, *_get_outcome(result)) for execution_id, result in opened.items()],
        # Written so that no planner walks the status index in place of the primary key.
        where=f"status || '' = '{Status.PENDING}'",
    )
    stored = [(execution_id, opened[execution_id]) for execution_id in sorted(changed)]
    stored += _insert_ended([result for result in results if not result.execution_id], now)
    scores = []
    for execution_id, result in stored:
        # A clock that is ahead, or that was never set, cannot date a score.
        start_ns = result.target.start_ns
        is_dated = MIN_START_NS <= start_ns < now_ns
        _count_result(result, rollups, get_hour((start_ns if is_dated else now_ns) // 10**9))
        dates = (bulk.format_timestamp(to_datetime(start_ns)), now) if is_dated else (now, None)
        scores += _build_score_rows(execution_id, result, dates)
    bulk.insert_rows(Score, _SCORE_COLUMNS, scores)


def fail_executions(execution_ids: Sequence[int], error_kind: str, reason: str) -> None:
    """For failures that the dispatcher decides, where only the executions' ids are known."""
    rollups, pending = RollupBuffer(), _select_pending(execution_ids)
    failed = Execution.objects.filter(id__in=[pk for pk, *_ in pending])
    failed.update(status=Status.FAILED, error_kind=error_kind, error=reason, permanent=False)
    for _, instance_id, source, _ in pending:
        rollups.add(instance_id, source, Event.FAILED, name=error_kind)
    rollups.save()


def cancel_executions(execution_ids: Sequence[int]) -> None:
    """One that was a failure before it was queued again goes back to being that failure."""
    rollups, endings = RollupBuffer(), []
    for pk, instance_id, source, had_failed in _select_pending(execution_ids):
        endings.append((pk, "failed" if had_failed else "cancelled"))
        if had_failed:
            rollups.add(instance_id, source, Event.REQUEUED, -1, Status.FAILED)
        else:
            rollups.add(instance_id, source, Event.CANCELLED)
    bulk.update_rows(Execution, ["status"], endings)
    rollups.save()


def build_failed_evaluation(kind: str, message: str) -> Evaluation:
    return Evaluation(failure=Failure(kind, message))


def _select_pending(execution_ids: Sequence[int]) -> list[tuple[int, int, str, bool]]:
    acquire_rollup_lock()
    found = Execution.objects.filter(id__in=execution_ids)
    return [
        (pk, instance_id, get_source(rule_id), bool(error_kind))
        for pk, instance_id, rule_id, status, error_kind in found.values_list(
            "id", "instance", "rule_id", "status", "error_kind"
        )
        if status == Status.PENDING
    ]


def get_source(rule_id: int | None) -> str:
    return EXPERIMENT_SOURCE if rule_id is None else f"rule:{rule_id}"


def _insert_ended(
    results: Sequence[ExecutionResult], now: str
) -> list[tuple[int, ExecutionResult]]:
    by_key = {}
    for result in results:
        binding, target = result.binding, result.target
        key = (
            target.trace_id,
            target.scope,
            binding.rule_id,
            target.run_item_id,
            binding.scorer_key,
        )
        by_key[key] = result
    created = bulk.insert_rows(
        Execution,
        (*_IDENTITY_COLUMNS, *_OUTCOME_COLUMNS),
        [(*_get_identity(r.binding, r.target, now), *_get_outcome(r)) for r in by_key.values()],
        on_conflict="DO NOTHING",
        returning=("id", *_KEY_COLUMNS),
    )
    return [(row[0], by_key[tuple(row[1:])]) for row in created]


def _get_identity(binding: ScorerBinding, target: ExecutionTarget, now: str) -> tuple[Any, ...]:
    return (
        binding.spec.instance_id,
        now,
        binding.evaluator_name,
        binding.spec.name,
        binding.rule_id,
        binding.rule_uid,
        binding.run_id,
        binding.scorer_key,
        target.trace_id,
        target.span_id,
        target.scope,
        target.span_row,
        target.backfill_id,
        target.run_item_id,
    )


def _get_outcome(result: ExecutionResult) -> tuple[Any, ...]:
    evaluation = result.evaluation
    content_row = result.target.content_row
    call = (result.attempts, evaluation.status_code, evaluation.duration_ms)
    if failure := evaluation.failure:
        message = jsontext.sanitize_text(failure.message[:MAX_ERROR_CHARACTERS])
        reply_start = jsontext.sanitize_text(failure.reply_start[:REPLY_START_CHARACTERS])
        return (
            "failed",
            *call,
            not failure.retryable,
            failure.kind,
            message,
            reply_start,
            content_row,
        )
    if evaluation.skipped:
        return (
            "skipped",
            0,
            None,
            None,
            False,
            "",
            jsontext.sanitize_text(evaluation.skipped),
            "",
            content_row,
        )
    return ("completed", *call, False, "", "", "", content_row)


def _count_result(result: ExecutionResult, rollups: RollupBuffer, score_hour: int) -> None:
    evaluation = result.evaluation
    instance_id, source = result.binding.spec.instance_id, result.binding.source
    if evaluation.failure:
        rollups.add(instance_id, source, Event.FAILED, name=evaluation.failure.kind)
    else:
        rollups.add(instance_id, source, Event.SKIPPED if evaluation.skipped else Event.COMPLETED)
    for score in evaluation.scores:
        rollups.add_score(instance_id, source, score.name, score.value, score_hour)


def _build_score_rows(
    execution_id: int, result: ExecutionResult, dates: tuple[str, str | None]
) -> list[tuple[Any, ...]]:
    binding, target, evaluation = result.binding, result.target, result.evaluation
    spec = binding.spec
    # What the call used is stated once, so that sums over scores count it once.
    usage = (evaluation.input_tokens, evaluation.output_tokens, evaluation.cost_usd)
    rows = []
    for score in evaluation.scores:
        rows.append(
            (
                spec.instance_id,
                *dates,
                execution_id,
                binding.run_id,
                target.run_item_id,
                "EVAL",
                target.trace_id,
                target.span_id,
                binding.evaluator_name,
                spec.template_uid,
                spec.version,
                evaluation.duration_ms,
                _dump_json(evaluation.model),
                *usage,
                score.name,
                score.data_type,
                score.value,
                score.higher_is_better,
                score.has_custom_range,
                _dump_json(score.string_value),
                _dump_json(score.label),
                _dump_json(score.comment),
                _dump_json(score.metadata),
            )
        )
        usage = (None, None, None)
    return rows


def _dump_json(value: object) -> str | None:
    return None if value is None else jsontext.dumps(value)
