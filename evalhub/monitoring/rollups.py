"""Counts of what happened, by hour and for all time."""

import time
from collections import Counter, defaultdict
from datetime import datetime
from enum import StrEnum

from django.db.models import QuerySet

from evalhub.db import bulk
from evalhub.db.locks import lock_until_commit
from evalhub.monitoring.models import Rollup
from evalhub.scores.models import Score

EXPERIMENT_SOURCE = "experiment"
API_SOURCE = "api"

type _Key = tuple[int, int, str, str, str]  # hour, instance id, source, event, name


class Event(StrEnum):
    SEEN = "seen"
    MATCHED = "matched"
    SAMPLED_OUT = "sampled_out"
    EXPERIMENT_TRAFFIC = "experiment_traffic"  # a match in a trace of a run or a test
    CAPPED = "capped"
    ADMITTED = "admitted"
    SKIPPED = "skipped"
    COMPLETED = "completed"
    FAILED = "failed"  # named for the failure's kind
    CANCELLED = "cancelled"
    REQUEUED = "requeued"  # or retracted; named for the status that the execution had
    SCORE = "score"  # named for the score; the total sums its values
    CATEGORY = "category"  # a categorical score, which has no value


def get_hour(epoch_seconds: float) -> int:
    return int(epoch_seconds // 3600)


def get_current_hour() -> int:
    return get_hour(time.time())


def acquire_rollup_lock() -> None:
    """From here to the commit, this writer alone changes counts, and sees all the others did.

    Whole-trace rules and runs' progress use it too, since a second lock could deadlock with it.
    """
    lock_until_commit("tallies")


def _get_score_event(value: float | None) -> Event:
    return Event.CATEGORY if value is None else Event.SCORE


class RollupBuffer:
    """Collects counts during a transaction. Save them last: that takes a lock all writers share."""

    def __init__(self) -> None:
        self._hour = get_current_hour()
        self._counts: Counter[_Key] = Counter()
        self._totals: dict[_Key, float] = defaultdict(float)
        self._retracted: list[tuple[_Key, float]] = []
        self._stored: dict[int, dict[str, int]] = {}

    def add(
        self, instance_id: int, source: str, event: Event, count: int = 1, name: str = ""
    ) -> None:
        if count:
            self._counts[self._hour, instance_id, source, event, name] += count

    def add_score(
        self, instance_id: int, source: str, name: str, value: float | None, hour: int
    ) -> None:
        key = (hour, instance_id, source, _get_score_event(value), name)
        self._counts[key] += 1
        self._totals[key] += value or 0.0

    def subtract_score(self, source: str, score: Score) -> None:
        """From its hour only. All-time counts are Prometheus counters, which must never fall."""
        hour, event = get_hour(score.created_at.timestamp()), _get_score_event(score.value)
        key = (hour, score.instance_id, source, event, score.name)
        self._retracted.append((key, score.value or 0.0))

    def admit(self, instance_id: int, source: str, count: int, hourly_cap: int) -> int:
        """Return how many of `count` evaluations fit under `hourly_cap`, and count both parts."""
        admitted = count
        if count and hourly_cap:
            used = self._load_admitted_counts(instance_id).get(source, 0)
            used += self._counts[self._hour, instance_id, source, Event.ADMITTED, ""]
            admitted = max(0, min(count, hourly_cap - used))
        self.add(instance_id, source, Event.ADMITTED, admitted)
        self.add(instance_id, source, Event.CAPPED, count - admitted)
        return admitted

    def _load_admitted_counts(self, instance_id: int) -> dict[str, int]:
        """This hour's stored counts by source, which no one else can change until the commit."""
        if instance_id not in self._stored:
            acquire_rollup_lock()
            rows = Rollup.objects.filter(
                instance=instance_id, hour=self._hour, event=Event.ADMITTED
            )
            self._stored[instance_id] = dict(rows.values_list("source", "count"))
        return self._stored[instance_id]

    def save(self) -> None:
        if not (self._counts or self._retracted):
            return
        acquire_rollup_lock()
        # One statement must not update a row twice, so the hours are summed here.
        counts, totals = Counter[_Key](), defaultdict[_Key, float](float)
        for key, count in self._counts.items():
            for summed_key in ((Rollup.ALL_TIME, *key[1:]), key):
                counts[summed_key] += count
                totals[summed_key] += self._totals.get(key, 0.0)
        for key, value in self._retracted:
            counts[key] -= 1
            totals[key] -= value
        bulk.insert_rows(
            Rollup,
            ("hour", "instance_id", "source", "event", "name", "count", "total"),
            [(*key[:3], str(key[3]), str(key[4]), counts[key], totals[key]) for key in counts],
            on_conflict="(instance_id, hour, source, event, name) DO UPDATE SET "
            "count = webhooks_tally.count + excluded.count, "
            "total = webhooks_tally.total + excluded.total",
        )


def count_api_score(score: Score) -> None:
    rollups = RollupBuffer()
    rollups.add_score(
        score.instance_id,
        API_SOURCE,
        score.name,
        score.value,
        get_hour(score.created_at.timestamp()),
    )
    rollups.save()


def filter_expired_rollups(instance_id: int, cutoff: datetime) -> QuerySet[Rollup]:
    hours = (Rollup.ALL_TIME + 1, get_hour(cutoff.timestamp()) - 1)
    return Rollup.objects.filter(instance=instance_id, hour__range=hours)
