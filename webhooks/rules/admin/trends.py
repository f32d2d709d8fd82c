"""Recent scores and failures, from the hourly rollups so that no long history is scanned."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Exists, F, OuterRef, QuerySet, Sum
from django.http import HttpRequest

from evalhub.admin.trend import Point
from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import EXPERIMENT_SOURCE, Event, get_current_hour
from evalhub.scores.models import Score
from webhooks.rules.models import Rule
from webhooks.scoring.models import Execution, Status

MAX_CHARTS = 6
MAX_READ_SCORES = 5000
MIN_POINTS, MAX_POINTS = 10, 30


@dataclass(frozen=True)
class Period:
    key: str
    label: str
    hours: int
    step: int  # hours in each point of a chart

    @property
    def first_hour(self) -> int:
        return get_current_hour() - self.hours + 1


PERIODS = (Period("day", "24 hours", 24, 1), Period("week", "7 days", 168, 6))


@dataclass(frozen=True)
class Trend:
    name: str
    count: int
    mean: float | None
    points: list[Point]


def get_period(request: HttpRequest) -> Period:
    return next((each for each in PERIODS if each.key == request.GET.get("period")), PERIODS[0])


def filter_rollups(instance_id: int, period: Period) -> QuerySet[Rollup]:
    return Rollup.objects.filter(instance=instance_id, hour__gte=period.first_hour)


def list_score_trends(instance_id: int, period: Period, rule: Rule | None = None) -> list[Trend]:
    """Live scores, or one rule's, by name, the most frequent first. MAX_CHARTS have points."""
    all_scores = filter_rollups(instance_id, period).filter(
        event__in=[Event.SCORE, Event.CATEGORY], count__gt=0
    )
    own = (
        all_scores.filter(source=rule.source)
        if rule
        else all_scores.exclude(source=EXPERIMENT_SOURCE)
    )
    if _should_chart_by_minute(all_scores, own):
        scores = Score.objects.filter(instance=instance_id, run_id=None)
        if rule:
            executions = Execution.objects.filter(id=OuterRef("execution_id"), rule_id=rule.pk)
            scores = scores.filter(Exists(executions))
        return _list_trends_by_minute(scores)
    first = period.first_hour
    rows = (
        own.annotate(bucket=(F("hour") - first) / period.step)
        .values_list("name", "event", "bucket")
        .annotate(Sum("count"), Sum("total"))
    )
    hours = range(first, first + period.hours, period.step)
    return _build_trends(
        (
            (name, bucket, count, total if event == Event.SCORE else None)
            for name, event, bucket, count, total in rows
        ),
        [_to_datetime(hour * 3600) for hour in hours],
    )


def _should_chart_by_minute(all_scores: QuerySet[Rollup], own: QuerySet[Rollup]) -> bool:
    """Whether a chart by the hour would be a dot or two, and the scores are few enough to read."""
    since = get_current_hour() - 1
    if own.filter(hour__lt=since).exists():
        return False
    return (
        sum(all_scores.filter(hour__gte=since).values_list("count", flat=True)) <= MAX_READ_SCORES
    )


def _list_trends_by_minute(scores: QuerySet[Score]) -> list[Trend]:
    recent = scores.filter(created_at__gte=_to_datetime((get_current_hour() - 1) * 3600))
    rows = [
        (name, int(moment.timestamp() // 60), value)
        for name, moment, value in recent.values_list("name", "created_at", "value")
    ]
    minutes = [int(time.time() // 60), *(minute for _, minute, _ in rows)]
    last = max(minutes)
    first = min(*minutes, last - MIN_POINTS + 1)
    step = math.ceil((last - first + 1) / MAX_POINTS)
    return _build_trends(
        ((name, (minute - first) // step, 1, value) for name, minute, value in rows),
        [_to_datetime(minute * 60) for minute in range(first, last + 1, step)],
    )


def _build_trends(
    rows: Iterable[tuple[str, int, int, float | None]], starts: Sequence[datetime]
) -> list[Trend]:
    """Each row is a name, an index into `starts`, a count, and the total if they have values."""
    sums: dict[str, dict[int | None, _Sum]] = defaultdict(lambda: defaultdict(_Sum))
    for name, row_bucket, count, total in rows:
        for bucket in (None, row_bucket):
            sums[name][bucket].add(count, total)
    labels = [f"{start:%a %H:%M} UTC" for start in starts]
    trends: list[Trend] = []
    for name, buckets in sorted(sums.items(), key=lambda item: (-item[1][None].count, item[0])):
        charted = enumerate(labels if len(trends) < MAX_CHARTS else ())
        points = [
            Point(label, buckets[bucket].count, buckets[bucket].mean) for bucket, label in charted
        ]
        trends.append(Trend(name, buckets[None].count, buckets[None].mean, points))
    return trends


def _to_datetime(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def count_failures(rollups: QuerySet[Rollup]) -> tuple[list[tuple[str, int]], int]:
    """The failures by kind, the most frequent first, and how many were retried."""
    selected = rollups.filter(event__in=[Event.FAILED, Event.REQUEUED])
    rows = selected.values_list("event", "name").annotate(sum=Sum("count")).order_by("-sum")
    by_kind = [(kind, count) for event, kind, count in rows if event == Event.FAILED]
    retried = sum(row[2] for row in rows if row[:2] == (Event.REQUEUED, Status.FAILED))
    return by_kind, max(retried, 0)  # a retry that is cancelled counts back, maybe in a later hour


def count_outcomes_by_source(
    rollups: QuerySet[Rollup], sources: list[str]
) -> Counter[tuple[str, str]]:
    """How many evaluations completed and failed, by (source, event)."""
    selected = rollups.filter(
        source__in=sources, event__in=[Event.COMPLETED, Event.FAILED, Event.REQUEUED]
    )
    rows = selected.values_list("source", "event", "name").annotate(Sum("count"))
    counts: Counter[tuple[str, str]] = Counter()
    for source, event, name, count in rows:
        if (event, name) == (Event.REQUEUED, Status.COMPLETED):  # a retracted score
            counts[source, Event.COMPLETED] -= count
        else:
            counts[source, event] += count
    return +counts


@dataclass
class _Sum:
    count: int = 0
    valued: int = 0
    total: float = 0.0

    def add(self, count: int, total: float | None) -> None:
        self.count += count
        if total is not None:
            self.valued += count
            self.total += total

    @property
    def mean(self) -> float | None:
        return self.total / self.valued if self.valued else None
