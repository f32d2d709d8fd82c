"""The hourly cap of whole-trace rules, which charges a trace once however often it is admitted."""

from collections.abc import Collection, Iterable, Sequence

from django.db import transaction

from evalhub.db import bulk
from evalhub.monitoring.rollups import RollupBuffer, get_current_hour
from webhooks.rules.live_rules import LiveRule
from webhooks.rules.models import CapDecision

DECISION_HOURS = 24
DELETE_BATCH_SIZE = 100_000


class TraceCap:
    """The caller holds the rollup lock from construction to `save`."""

    def __init__(self, rules: Iterable[LiveRule], trace_ids: Collection[str]) -> None:
        rule_ids = {
            live.rule.pk
            for live in rules
            if live.rule.root_spans_only and live.rule.max_invocations_per_hour
        }
        # By rule id and trace id, whether the trace was admitted.
        self._decisions: dict[tuple[int, str], bool] = {}
        self._unsaved: dict[tuple[int, str], bool] = {}
        if rule_ids:
            rows = CapDecision.objects.filter(trace_id__in=trace_ids)
            for rule_id, trace_id, is_admitted in rows.values_list(
                "rule_id", "trace_id", "is_admitted"
            ):
                if rule_id in rule_ids:
                    self._decisions[rule_id, trace_id] = is_admitted

    def is_capped(self, live: LiveRule, trace_id: str) -> bool:
        return self._decisions.get((live.rule.pk, trace_id)) is False

    def admit(self, live: LiveRule, trace_ids: Sequence[str], rollups: RollupBuffer) -> set[str]:
        """Return the traces that were charged before, and those that fit under the cap now."""
        new_ids = [each for each in trace_ids if not self._decisions.get((live.rule.pk, each))]
        admitted_count = live.admit(rollups, len(new_ids))
        if live.rule.max_invocations_per_hour:
            for index, trace_id in enumerate(new_ids):
                self._unsaved[live.rule.pk, trace_id] = index < admitted_count
        return set(trace_ids).difference(new_ids[admitted_count:])

    def save(self) -> None:
        hour = get_current_hour()
        bulk.insert_rows(
            CapDecision,
            ("rule_id", "trace_id", "is_admitted", "hour"),
            [(*key, is_admitted, hour) for key, is_admitted in self._unsaved.items()],
            on_conflict="(trace_id, rule_id) DO UPDATE SET is_admitted = excluded.is_admitted",
        )
        self._unsaved = {}


def delete_old_cap_decisions() -> None:
    old = CapDecision.objects.filter(hour__lt=get_current_hour() - DECISION_HOURS)
    if old.exists():
        with transaction.atomic():
            CapDecision.objects.filter(id__in=old.values("id")[:DELETE_BATCH_SIZE]).delete()
