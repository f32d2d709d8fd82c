"""What became of a rule's spans, drawn and put into words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Sum
from django.urls import reverse
from django.utils.http import urlencode

from evalhub.admin.display import Bar
from evalhub.dispatch import workers
from evalhub.dispatch.states import load_statuses
from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import Event, get_current_hour
from webhooks.rules.live_rules import LiveRule
from webhooks.rules.models import Rule
from webhooks.scoring.models import Status

# Each stage's label and tone, and the status under which the execution log lists it.
_STAGES = {
    "seen": ("Spans seen", "muted", ""),
    "matched": ("Matched", "info", ""),
    "sampled_out": ("Sampled out", "muted", ""),
    "experiment_traffic": ("Experiment traffic", "muted", ""),
    "capped": ("Capped", "warn", ""),
    "skipped": ("Skipped", "warn", Status.SKIPPED),
    "waiting": ("Waiting", "info", Status.PENDING),
    "cancelled": ("Cancelled", "muted", Status.CANCELLED),
    "failed": ("Failed", "bad", Status.FAILED),
    "scored": ("Scored", "good", Status.COMPLETED),
}


def build_funnel_bars(rule: Rule, counts: Mapping[str, int]) -> list[Bar]:
    log = reverse("admin:webhooks_execution_changelist")
    bars = []
    for stage, (label, tone, status) in _STAGES.items():
        url = f"{log}?{urlencode({'rule': rule.uid, 'status': status})}"
        if counts[stage] or stage not in ("cancelled", "experiment_traffic"):
            bars.append(
                Bar(label, counts[stage], "", tone, url if status and counts[stage] else "")
            )
    return bars


def diagnose_rule(
    rule: Rule, counts: Mapping[str, int], latest: Sequence[Any]
) -> tuple[str, str] | None:
    """A tone, and what most stands between the rule and its next score. None if nothing does.

    `latest` are its newest executions, newest first, with their details.
    """
    if not rule.enabled:
        return "warning", "This rule is disabled, so it scores nothing."
    if rule.sampling_rate == 0:
        return "warning", "The sampling rate is 0, so this rule scores nothing."
    if counts["waiting"] and not workers.list_live_workers().exists():
        return "error", "No worker is running, so evaluations wait. Start one with: evalhub worker"
    if counts["waiting"] and (reason := _get_throttle_reason(rule)):
        return "warning", reason
    this_hour = Rollup.objects.filter(
        instance=rule.instance_id, hour=get_current_hour(), source=rule.source
    )
    recent_counts = Counter(dict(this_hour.values_list("event").annotate(Sum("count"))))
    if 0 < rule.max_invocations_per_hour <= recent_counts[Event.ADMITTED]:
        return "warning", "The hourly cap is reached, so spans are dropped until the next UTC hour."
    unmatched = recent_counts[Event.SEEN] and not recent_counts[Event.MATCHED]
    if not counts["waiting"] and (unmatched or (counts["seen"] and not counts["matched"])):
        return "warning", (
            "Spans arrive, but none matches. Edit the rule to try its filters on recent spans."
        )
    ended = [each for each in latest if each.status != Status.PENDING]
    if any(each.status == Status.COMPLETED for each in ended):
        return None
    if ended and ended[0].status == Status.FAILED:
        return "error", f"The latest evaluations failed. {ended[0].error}"
    if ended and ended[0].status == Status.SKIPPED:
        return "warning", f"The latest spans were skipped. {ended[0].error}"
    return None if counts["scored"] else _diagnose_unscored_rule(counts, latest)


def _get_throttle_reason(rule: Rule) -> str:
    statuses = load_statuses()
    status = statuses.get(LiveRule(rule).destination) if statuses else None
    return status.reason if status else ""


def _diagnose_unscored_rule(
    counts: Mapping[str, int], latest: Sequence[Any]
) -> tuple[str, str] | None:
    if counts["waiting"]:
        reason = next(filter(None, (each.entry.waiting_for for each in latest)), "")
        return "info", f"The first evaluations are under way. {reason}"
    if not counts["seen"]:
        return "info", (
            "No span has arrived while this rule was on. Run your agent, "
            "or backfill the spans that are already stored."
        )
    if counts["experiment_traffic"] >= counts["matched"]:
        return "info", "Every match belongs to an experiment or a test, which rules do not score."
    if counts["sampled_out"] + counts["experiment_traffic"] >= counts["matched"]:
        return "warning", "Every matching span was sampled out. Raise the sampling rate."
    return None
