"""Queues a rule's failures again, after its scorer's outage."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from evalhub.dispatch import queue
from evalhub.errors import Conflict
from evalhub.monitoring.rollups import RollupBuffer
from evalhub.traces.models import Span
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.live_rules import AWAIT_TRACE, REPLAY_PARTITION, SCORE, LiveRule, load_rules
from webhooks.rules.models import Rule
from webhooks.scoring.executions import reopen_executions
from webhooks.scoring.models import ACTIVE, Execution, Status

BATCH_SIZE = 1000


def retry_failures(rule: Rule, start: datetime | None = None, end: datetime | None = None) -> int:
    """Those of spans that arrived in [start, end). Returns how many were queued."""
    failures = Execution.objects.all()
    if start:
        failures = failures.filter(created_at__gte=start)
    if end:
        failures = failures.filter(created_at__lt=end)
    return retry_executions(rule, failures)


def retry_executions(rule: Rule, executions: QuerySet[Execution]) -> int:
    """Queue those of `executions` that are this rule's failures."""
    if not rule.enabled:
        raise Conflict(f"The rule {rule.name!r} is disabled. Enable it first.")
    (live,) = load_rules(id=rule.pk)
    failures = executions.filter(instance=rule.instance_id, status=Status.FAILED, rule_id=rule.pk)
    queued = after = 0
    while ids := list(
        failures.filter(id__gt=after).order_by("id").values_list("id", flat=True)[:BATCH_SIZE]
    ):
        after = ids[-1]
        with transaction.atomic():
            rollups = RollupBuffer()
            queued += requeue_executions(live, ids, rollups, statuses=[Status.FAILED])
            rollups.save()
    return queued


def requeue_after_outage(execution_ids: Sequence[int]) -> None:
    """Queue those still failed, each for its backfill if that is active, or else for its rule."""
    groups = defaultdict(list)
    executions = Execution.objects.filter(id__in=execution_ids)
    active = set(Backfill.objects.filter(status__in=ACTIVE).values_list("id", flat=True))
    for pk, rule_id, backfill_id in executions.values_list("id", "rule_id", "backfill_id"):
        groups[rule_id, backfill_id if backfill_id in active else None].append(pk)
    rollups = RollupBuffer()
    for (rule_id, backfill_id), ids in groups.items():
        for live in load_rules(id=rule_id):
            if backfill_id or live.rule.enabled:
                requeue_executions(
                    live, ids, rollups, statuses=[Status.FAILED], backfill_id=backfill_id
                )
    rollups.save()


def requeue_executions(
    live: LiveRule,
    execution_ids: Sequence[int],
    rollups: RollupBuffer,
    *,
    statuses: Sequence[str],
    backfill_id: int | None = None,
) -> int:
    """Make pending again, and queue, the executions that still have one of `statuses`."""
    executions = Execution.objects.filter(id__in=execution_ids)
    reopened = reopen_executions(executions, statuses, rollups, backfill_id)
    span_rows = {each.id: each.row_id for each in reopened if each.row_id}
    span_sizes = dict(Span.objects.filter(id__in=span_rows.values()).values_list("id", "size"))
    sizes = {pk: span_sizes.get(row, 0) for pk, row in span_rows.items()}
    queue.enqueue_work(
        live.build_batch(SCORE, sizes, backfill_id, REPLAY_PARTITION),
        live.build_batch(
            AWAIT_TRACE, {each.id: 0 for each in reopened if not each.row_id}, backfill_id
        ),
    )
    return len(reopened)
