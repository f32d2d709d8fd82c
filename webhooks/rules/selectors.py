from collections import Counter

from django.db.models import QuerySet

from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import Event
from webhooks.rules.models import Rule
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.selectors import filter_executions


def filter_log(
    instance_id: int, *, rule_id: str = "", trace_id: str = "", status: str = ""
) -> QuerySet[Execution]:
    """Newest first. `rule_id` is the public id, which a deleted rule's executions still have."""
    rule = Rule.objects.filter(instance=instance_id, uid=rule_id).first() if rule_id else None
    found = filter_executions(
        instance_id, rule_id=rule.pk if rule else None, trace_id=trace_id, status=status
    )
    return found.filter(rule_uid=rule_id) if rule_id and not rule else found


def get_rule_counts(rule: Rule) -> dict[str, int]:
    """What became of the spans that a rule has seen, for all time."""
    counts: Counter[str] = Counter()
    rows = Rollup.objects.filter(
        instance=rule.instance_id, hour=Rollup.ALL_TIME, source=rule.source
    )
    for event, name, count in rows.values_list("event", "name", "count"):
        if event == Event.REQUEUED:
            counts[name] -= count
        else:
            counts[event] += count
    waiting = Execution.objects.filter(
        instance=rule.instance_id, status=Status.PENDING, rule_id=rule.pk
    )
    return {
        "seen": counts[Event.SEEN],
        "matched": counts[Event.MATCHED],
        "sampled_out": counts[Event.SAMPLED_OUT],
        "experiment_traffic": counts[Event.EXPERIMENT_TRAFFIC],
        "capped": counts[Event.CAPPED],
        "skipped": counts[Event.SKIPPED],
        "waiting": waiting.count(),
        "cancelled": counts[Event.CANCELLED],
        "failed": counts[Event.FAILED],
        "scored": counts[Event.COMPLETED],
    }
