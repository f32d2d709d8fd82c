"""The loader with which the scoring pipeline scores the rows of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.monitoring.rollups import RollupBuffer
from experiments.runs import progress, transcripts
from experiments.runs.models import RunItem
from experiments.runs.plans import SCORE_KIND, RunHandler, Scorable, load_item_context
from webhooks.endpoints.conversations import Conversation, parse_conversation
from webhooks.scorers.context import Scope
from webhooks.scoring.executions import PendingExecution, reopen_executions
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.pipeline import ScoringHandler, ScoringTask, TaskResult
from webhooks.scoring.selectors import find_rows_being_scored, get_run_ids_by_row
from webhooks.scoring.trace_wait import TraceRequest

TRACE_TIMEOUT_SECONDS = 30  # from the agent's response


@dataclass(slots=True)
class RowScoringTask(ScoringTask):
    conversation: Conversation | None = None


class RowScoringHandler(RunHandler, ScoringHandler):
    kind = SCORE_KIND

    def load_tasks(self, executions: Sequence[PendingExecution]) -> Iterator[ScoringTask]:
        plans = self.load_plans(each.run_id or 0 for each in executions)
        row_ids = bulk.format_id_list({each.target.run_item_id or 0 for each in executions})
        rows = {
            row[0]: row[1:]
            for row in bulk.fetch_rows(
                "SELECT r.id, r.parent_span_id, r.answered_at, r.output, r.conversation, i.input, "
                "i.expected_output, i.metadata FROM experiments_runitem AS r "
                f"JOIN experiments_datasetitem AS i ON i.id = r.item_id WHERE r.id IN {row_ids}"
            )
        }
        for execution in executions:
            plan, row = plans.get(execution.run_id or 0), rows.get(execution.target.run_item_id)
            if plan is None or row is None:
                continue
            parent_span_id, answered_at, output, stored_conversation, *item = row
            binding, scorer = plan.scorers[execution.scorer_key]
            context, trace_id = load_item_context(*item), execution.target.trace_id
            context.output = context.answer = output and jsontext.load_stored(output)
            context.trace_id = trace_id
            delivery_id = f"eval_{execution.id}_{plan.job.uid}"
            task = RowScoringTask(execution, binding, scorer, delivery_id, context)
            if stored_conversation:
                task.conversation = parse_conversation(stored_conversation)
                transcripts.add_transcript(context, task.conversation)
            if plan.leaves_traces and scorer.needs_trace(Scope.ITEM):
                deadline = answered_at + TRACE_TIMEOUT_SECONDS
                task.trace_request = TraceRequest(
                    plan.run.instance_id, trace_id, parent_span_id, deadline
                )
            yield task

    def complete_contexts(self, tasks: Sequence[ScoringTask]) -> None:
        super().complete_contexts(tasks)
        for task in tasks:
            if isinstance(task, RowScoringTask) and task.conversation and task.context:
                instance_id = task.binding.spec.instance_id
                transcripts.add_turn_evidence(task.context, instance_id, task.conversation)

    def store(self, results: Sequence[TaskResult]) -> None:
        super().store(results)
        tasks = {task.execution.target.run_item_id or 0: task for task, _ in results}
        progress.count_scored_rows({pk: task.execution.run_id or 0 for pk, task in tasks.items()})
        states = {t.execution.target.run_item_id: t.trace.state for t, _ in results if t.trace}
        bulk.update_rows(RunItem, ["trace_state"], list(states.items()))

    def store_failure(self, subject_id: int, reason: str) -> None:
        super().store_failure(subject_id, reason)
        progress.count_scored_rows(get_run_ids_by_row([subject_id]))

    def store_expirations(self, subject_ids: Sequence[int], reason: str) -> None:
        super().store_expirations(subject_ids, reason)
        runs_by_row = get_run_ids_by_row(subject_ids)
        progress.set_job_errors(runs_by_row.values(), f"A scorer failed. {reason}")
        progress.count_scored_rows(runs_by_row)

    def requeue_failures(self, subject_ids: Sequence[int]) -> None:
        runs_by_row = get_run_ids_by_row(subject_ids)
        rollups = RollupBuffer()
        for run_id, plan in self.load_requeue_plans(runs_by_row.values()).items():
            rows = {pk: Scorable("", 0) for pk, owner in runs_by_row.items() if owner == run_id}
            unfinished_ids = find_rows_being_scored(rows)
            for key in plan.scorers:
                failures = Execution.objects.filter(id__in=subject_ids, run_id=run_id)
                reopened = reopen_executions(
                    failures.filter(scorer_key=key), [Status.FAILED], rollups
                )
                reopened_rows = {each.row_id or 0: rows[each.row_id or 0] for each in reopened}
                plan.enqueue_scoring(key, reopened_rows, reopened)
            reopened_count = len(find_rows_being_scored(rows) - unfinished_ids)
            progress.advance_job(run_id, completed=-reopened_count)
        rollups.save()

    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        super().store_cancellations(subject_ids)
        progress.bump_run_revisions(get_run_ids_by_row(subject_ids).values())
