"""Calls the target for each row, and stores the output together with the inline scorers' scores."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from django.db.models import QuerySet

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.dispatch import queue
from evalhub.dispatch.handlers import Call, Claim, Done, Outcome, Unserved
from evalhub.monitoring.rollups import RollupBuffer, acquire_rollup_lock
from evalhub.traces.pins import pin_traces
from experiments.runs import progress
from experiments.runs.enqueueing import requeue_calls
from experiments.runs.models import Job, Run, RunItem, RunTurn
from experiments.runs.plans import (
    INVOKE_KIND,
    CancelledWork,
    Plan,
    RunHandler,
    Scorable,
)
from experiments.runs.snapshots import parse_target
from experiments.runs.targets import Attempt, Target
from webhooks.endpoints.conversations import Conversation, parse_conversation
from webhooks.endpoints.failures import Failure
from webhooks.scorers.context import EvaluationContext, Scope
from webhooks.scoring.executions import (
    MAX_ERROR_CHARACTERS,
    ExecutionResult,
    ExecutionTarget,
    store_results,
)
from webhooks.scoring.models import Status
from webhooks.scoring.pipeline import run_scorer

MAX_RESPONSE_EXCERPT_LENGTH = 500

_STORED_COLUMNS = (
    "status",
    "answered_at",
    "trace_id",
    "parent_span_id",
    "duration_ms",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "error",
    "output",
    "conversation",
)


@dataclass(slots=True)
class Invocation:
    plan: Plan
    row_id: int
    item_size: int
    attempt: Attempt
    finished_at: float
    inline_results: dict[str, ExecutionResult] = field(default_factory=dict)  # by the scorer's key


class InvocationHandler(RunHandler):
    kind = INVOKE_KIND

    def prepare_calls(self, claims: Sequence[Claim]) -> list[Call | Outcome]:
        records = bulk.fetch_rows(
            "SELECT r.id, r.run_id, r.conversation, i.uid, i.input, i.expected_output, i.metadata "
            "FROM experiments_runitem AS r JOIN experiments_datasetitem AS i ON i.id = r.item_id "
            f"WHERE r.id IN {bulk.format_id_list(claim.subject_id for claim in claims)}"
        )
        plans = self.load_plans(row[1] for row in records)
        rows = {row[0]: row for row in records if row[1] in plans}
        # Built here, since building reads the database.
        invokers = {
            run_id: partial(_invoke_target, plan, plan.target, list_inline_scorers(plan))
            for run_id, plan in plans.items()
        }
        return [
            partial(invokers[row[1]], row, claim)
            if (row := rows.get(claim.subject_id))
            else Done(CancelledWork(claim.subject_id))
            for claim in claims
        ]

    def store_results(self, values: Sequence[Invocation | CancelledWork]) -> None:
        store_invocations([value for value in values if isinstance(value, Invocation)])
        if cancelled_ids := [
            value.subject_id for value in values if isinstance(value, CancelledWork)
        ]:
            self.store_cancellations(cancelled_ids)

    def store_failure(self, subject_id: int, reason: str) -> None:
        _fail_rows(RunItem.objects.filter(id=subject_id), reason)

    def store_expirations(self, subject_ids: Sequence[int], reason: str) -> None:
        rows = RunItem.objects.filter(id__in=subject_ids)
        progress.set_job_errors(rows.values_list("run_id", flat=True), reason)
        _fail_rows(rows, reason)

    def requeue_failures(self, subject_ids: Sequence[int]) -> None:
        failed = RunItem.objects.filter(id__in=subject_ids, status=Status.FAILED)
        plans = self.load_requeue_plans(failed.values_list("run_id", flat=True))
        for run_id, plan in plans.items():
            sizes = dict(failed.filter(run=run_id).values_list("id", "item__size"))
            if plan.job.action != Job.Action.RESCORE:
                requeue_calls(plan.run, sizes)
                progress.advance_job(run_id, failed=-len(sizes))

    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        rows = RunItem.objects.filter(pk__in=subject_ids)
        rows.update(status=Status.CANCELLED)
        acquire_rollup_lock()
        progress.bump_run_revisions(rows.values_list("run_id", flat=True))


def store_invocations(invocations: Sequence[Invocation]) -> None:
    """Store rows of any runs, and queue the work that they still need. Needs a transaction."""
    finished: dict[Plan, list[Invocation]] = defaultdict(list)
    unfinished: dict[Plan, list[Invocation]] = defaultdict(list)
    for each in invocations:
        (finished if each.attempt.delay_seconds is None else unfinished)[each.plan].append(each)
    for plan, rows in unfinished.items():
        _store_unfinished_rows(plan, rows)
    rollups = RollupBuffer()
    counts = [
        (plan.run.pk, *_store_finished_rows(plan, rows, rollups)) for plan, rows in finished.items()
    ]
    rollups.save()
    for run_id, completed, failed in counts:
        progress.advance_job(run_id, completed=completed, failed=failed)


def list_inline_scorers(plan: Plan) -> list[str]:
    return [key for key, planned in plan.scorers.items() if planned.runs_inline]


def run_inline_scorers(
    invocation: Invocation, keys: Sequence[str], context: EvaluationContext
) -> None:
    """Score a row that has its output. `context` holds the item."""
    attempt = invocation.attempt
    if attempt.failure or attempt.delay_seconds is not None:
        return
    context.output = context.answer = attempt.output
    context.trace_id = attempt.trace_id
    for key in keys:
        # An exception must not lose the output. The scorer is then queued, and fails there.
        with suppress(Exception):
            _run_inline_scorer(invocation, key, context)


def _fail_rows(rows: QuerySet[RunItem], reason: str) -> None:
    rows.update(status=Status.FAILED, error=reason, answered_at=time.time())
    for run_id, row_count in Counter(rows.values_list("run_id", flat=True)).items():
        progress.advance_job(run_id, failed=row_count)


def _invoke_target(
    plan: Plan, target: Target, inline_keys: Sequence[str], row: Sequence[Any], claim: Claim
) -> Outcome | Unserved:
    row_id, _, stored_state, item_uid, stored_input, expected_output, metadata = row
    # Inline scorers do not read the question, so the input is not parsed for messages.
    context = EvaluationContext(
        scope=Scope.ITEM,
        input=jsontext.load_stored(stored_input),
        expected_output=expected_output and jsontext.load_stored(expected_output),
        metadata=metadata and jsontext.load_stored(metadata),
    )
    values = {"input": context.input, "metadata": context.metadata, "id": item_uid}
    conversation = parse_conversation(stored_state) if stored_state else Conversation()
    delivery_id = f"row_{row_id}_{plan.job.uid}"
    attempt = target.invoke(values | plan.placeholders, delivery_id, claim.attempts, conversation)
    invocation = Invocation(plan, row_id, claim.size, attempt, time.time())
    run_inline_scorers(invocation, inline_keys, context)
    outcome = attempt.retry or Done(invocation)
    return target.report_call(outcome, attempt.failure, attempt.status_code, str(row_id))


def _run_inline_scorer(invocation: Invocation, key: str, context: EvaluationContext) -> None:
    planned = invocation.plan.scorers[key]
    evaluation = run_scorer(planned.scorer, context)
    if not (evaluation.failure and evaluation.failure.retryable):
        target = ExecutionTarget(invocation.attempt.trace_id, run_item_id=invocation.row_id)
        invocation.inline_results[key] = ExecutionResult(planned.binding, target, evaluation)


def _to_scorable(row: Invocation) -> Scorable:
    return Scorable(row.attempt.trace_id, row.item_size + len(row.attempt.output or ""))


def _store_finished_rows(
    plan: Plan, rows: Sequence[Invocation], rollups: RollupBuffer
) -> tuple[int, int]:
    """Return the number of rows that have all their scores, and the number that failed."""
    run = plan.run
    bulk.update_rows(RunItem, _STORED_COLUMNS, [_get_stored_values(row) for row in rows])
    if plan.leaves_traces:
        pin_traces(run.instance_id, run.key, _list_trace_ids(rows))
        _store_turns(run, rows)
    succeeded = [row for row in rows if row.attempt.failure is None]
    store_results([each for row in succeeded for each in row.inline_results.values()], rollups)
    for key in plan.scorers:
        unscored = {
            row.row_id: _to_scorable(row) for row in succeeded if key not in row.inline_results
        }
        plan.enqueue_scoring(key, unscored)
    scored_count = sum(len(row.inline_results) == len(plan.scorers) for row in succeeded)
    return scored_count, len(rows) - len(succeeded)


def _store_unfinished_rows(plan: Plan, rows: Sequence[Invocation]) -> None:
    """Store each row's state, and queue its next turn or poll in the same transaction."""
    run, destination = plan.run, parse_target(plan.run.target).destination
    states = [(row.row_id, jsontext.dumps(row.attempt.conversation)) for row in rows]
    bulk.update_rows(RunItem, ["conversation"], states)
    pin_traces(run.instance_id, run.key, _list_trace_ids(rows))
    batch = queue.WorkBatch(
        INVOKE_KIND,
        {},
        instance_id=run.instance_id,
        destination=destination,
        partition=run.key,
        source=run.key,
        waiting_for="Waiting for the agent's result.",
    )
    batches = []
    for row in rows:
        delay = row.attempt.delay_seconds
        # A next turn goes before the rows that have not started, so that no session sits idle.
        due_at = row.finished_at + delay if delay else run.created_at.timestamp()
        batches.append(replace(batch, sizes={row.row_id: row.item_size}, due_at=due_at))
    queue.enqueue_work(*batches)


def _store_turns(run: Run, rows: Sequence[Invocation]) -> None:
    turns = [
        RunTurn(run=run, row_id=row.row_id, trace_id=turn.trace_id)
        for row in rows
        if (conversation := row.attempt.conversation) and conversation.is_multi_turn
        for turn in conversation.turns
    ]
    if turns:
        RunTurn.objects.filter(row__in={turn.row_id for turn in turns}).delete()  # of a retried row
        RunTurn.objects.bulk_create(turns)


def _list_trace_ids(rows: Sequence[Invocation]) -> set[str]:
    conversations = filter(None, (row.attempt.conversation for row in rows))
    turn_ids = (turn.trace_id for each in conversations for turn in each.turns)
    return {*turn_ids, *(row.attempt.trace_id for row in rows)}


def _get_stored_values(row: Invocation) -> tuple[Any, ...]:
    attempt, failure = row.attempt, row.attempt.failure
    return (
        row.row_id,
        "failed" if failure else "completed",
        row.finished_at,
        attempt.trace_id,
        attempt.parent_span_id,
        attempt.duration_ms,
        attempt.input_tokens,
        attempt.output_tokens,
        attempt.cost_usd,
        _describe_failure(failure) if failure else "",
        None if failure else jsontext.dumps(attempt.output),
        attempt.conversation and jsontext.dumps(attempt.conversation),
    )


def _describe_failure(failure: Failure) -> str:
    reason = failure.message[:MAX_ERROR_CHARACTERS]
    if reply := failure.reply_start[:MAX_RESPONSE_EXCERPT_LENGTH].strip():
        reason += f" The reply began: {reply}"
    return jsontext.sanitize_text(reason)
