"""Reading scores."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, F, Model, QuerySet, Sum
from django.db.models.lookups import Exact

from evalhub.scores.models import Score


@dataclass(frozen=True, kw_only=True)
class ScoreFilter:
    trace_id: str = ""
    name: str | None = None
    evaluator_name: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    score_value_min: float | None = None
    score_value_max: float | None = None

    def build_lookups(self, **field_lookups: str) -> dict[str, object]:
        """Return the time and evaluator lookups, plus `field_lookups` (field name to lookup)."""
        shared = {
            "start": "created_at__gte",
            "end": "created_at__lt",
            "evaluator_name": "evaluator_name",
        }
        values = {lookup: getattr(self, name) for name, lookup in (shared | field_lookups).items()}
        return {lookup: value for lookup, value in values.items() if value is not None}


@dataclass
class FailureSummary:
    evaluator_name: str
    last_seen: datetime
    count: int = 0
    permanent: bool = True
    error_classes: Counter[str] = field(default_factory=Counter)


class ScoreGroup(NamedTuple):
    """The scores of a run's rows that share an evaluator, a name and a value."""

    run_id: int
    evaluator_name: str
    name: str
    data_type: str
    higher_is_better: bool
    value: float | None
    string_value: str | None
    score_count: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


type FailureSource = Callable[[int, ScoreFilter], list[FailureSummary]]

_failure_sources: list[FailureSource] = []


def register_failure_source(source: FailureSource) -> None:
    """Add a source for the score list's `summary`. It gets the instance id and the filter."""
    _failure_sources.append(source)


def list_failure_summaries(instance_id: int, criteria: ScoreFilter) -> list[FailureSummary]:
    return [summary for source in _failure_sources for summary in source(instance_id, criteria)]


def filter_scores(instance_id: int, *, trace_id: str = "") -> QuerySet[Score]:
    """Newest first."""
    return filter_by_owner(Score.objects.order_by("-created_at", "-id"), instance_id, trace_id)


def search_scores(instance_id: int, criteria: ScoreFilter) -> QuerySet[Score]:
    lookups = criteria.build_lookups(
        name="name", score_value_min="value__gte", score_value_max="value__lte"
    )
    return filter_scores(instance_id, trace_id=criteria.trace_id).filter(**lookups)


def filter_run_scores(run_id: int, name: str, evaluator_name: str | None = None) -> QuerySet[Score]:
    """Without `evaluator_name`, an index alone answers queries on `run_item_id` and `value`."""
    scores = Score.objects.filter(run_id=run_id, name=name)
    return scores if evaluator_name is None else scores.filter(evaluator_name=evaluator_name)


def list_row_scores(row_ids: Collection[int], trace_ids: Collection[str]) -> list[Score]:
    """List run rows' scores, oldest first. `trace_ids` are the rows' own, which are indexed."""
    scores = Score.objects.filter(trace_id__in=trace_ids)
    return sorted((s for s in scores if s.run_item_id in row_ids), key=lambda score: score.pk)


def group_run_scores(run_ids: Collection[int]) -> list[ScoreGroup]:
    scores = Score.objects.filter(run_id__in=run_ids, run_item_id__isnull=False)
    groups = scores.values_list(*ScoreGroup._fields[:7]).annotate(
        Count("id"), Sum("input_tokens"), Sum("output_tokens"), Sum("cost_usd")
    )
    return list(map(ScoreGroup._make, groups))


def filter_by_owner[Row: Model](
    rows: QuerySet[Row], instance_id: int, trace_id: str
) -> QuerySet[Row]:
    """Keep the rows of an instance and, unless `trace_id` is empty, of one trace."""
    if not trace_id:
        return rows.filter(instance=instance_id)
    of_trace = rows.filter(trace_id__in={trace_id, trace_id.lower()})
    return filter_without_index(of_trace, "instance_id", instance_id)


def filter_without_index[Row: Model](rows: QuerySet[Row], column: str, value: int) -> QuerySet[Row]:
    """Adding zero rules out the index on `column`, which SQLite would prefer to a narrower one."""
    return rows.filter(Exact(F(column) + 0, value))
