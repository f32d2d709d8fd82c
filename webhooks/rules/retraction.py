"""Takes back live evaluations that prove to have been of the wrong span or the wrong traffic."""

from collections.abc import Collection, Sequence

from evalhub.dispatch import queue
from evalhub.monitoring.rollups import Event, RollupBuffer, acquire_rollup_lock
from evalhub.traces.models import Span
from evalhub.traces.spans import SpanData, iter_spans, load_outlines_by_trace
from evalhub.traces.tree import find_root_span, may_be_root
from webhooks.rules.live_rules import AWAIT_TRACE, SCORE
from webhooks.scoring.executions import get_source, retract_executions
from webhooks.scoring.models import Status
from webhooks.scoring.selectors import RuleExecution, list_rule_executions


def exclude_from_live_scoring(instance_id: int, trace_ids: Collection[str]) -> None:
    """Retract what rules have made of traces that a run has just pinned. Needs a transaction."""
    acquire_rollup_lock()
    # `TraceAdmissionHandler` drops and counts the others when their traces end.
    executions = list(filter(_is_decided, list_rule_executions(instance_id, trace_ids)))
    rollups = RollupBuffer()
    _retract_and_wake_work(executions, rollups)
    for each in executions:
        rollups.add(instance_id, get_source(each.rule_id), Event.EXPERIMENT_TRAFFIC)
    rollups.save()


def retract_live_executions(executions: Sequence[RuleExecution], rollups: RollupBuffer) -> None:
    """Undo the executions and their matches, so that their targets can be admitted again."""
    _retract_and_wake_work(executions, rollups)
    for each in executions:
        if _is_decided(each) and each.backfill_id is None:
            rollups.add(each.instance_id, get_source(each.rule_id), Event.MATCHED, -1)


def find_replaced_roots(
    instance_id: int, executions: Sequence[RuleExecution], new_spans: Sequence[SpanData]
) -> dict[str, SpanData | None]:
    """Find the traces whose admitted span is no longer their root, as a sub-service's is not.

    Returns each one's new root by trace id, or None if that has yet to arrive.
    """
    span_rows = [each.span_row for each in executions if each.span_row]
    if not span_rows:
        return {}
    entry_spans = Span.objects.filter(id__in=span_rows, parent_id__isnull=False)
    admitted = {row[0]: row[1:] for row in entry_spans.values_list("trace_id", "id", "parent_id")}
    trace_ids = {
        span.trace_id
        for span in new_spans
        if span.trace_id in admitted
        and (may_be_root(span) or span.span_id == admitted[span.trace_id][1])
    }
    replaced: dict[str, SpanData | None] = {}
    for trace_id, outlines in load_outlines_by_trace(instance_id, trace_ids).items():
        root = find_root_span(outlines)
        if root is None or root.id != admitted[trace_id][0]:
            replaced[trace_id] = next(iter_spans([root]), None) if root else None
    return replaced


def _is_decided(execution: RuleExecution) -> bool:
    """Whether it has been counted as a match, which an awaited trace has not."""
    return execution.span_row is not None or execution.status == Status.SKIPPED


def _retract_and_wake_work(executions: Sequence[RuleExecution], rollups: RollupBuffer) -> None:
    retract_executions([each.id for each in executions], rollups)
    # A work row ends as soon as it finds no execution, and a call's result is then discarded.
    pending_ids = [each.id for each in executions if each.status == Status.PENDING]
    for kind in (AWAIT_TRACE, SCORE):
        queue.wake_work(kind, pending_ids)
