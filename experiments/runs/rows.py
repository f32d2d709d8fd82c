"""Selectors for a run's rows: filtering and sorting their ids, then loading their results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, F, OrderBy, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from evalhub import jsontext
from evalhub.dispatch import queue, workers
from evalhub.scores.models import Score
from evalhub.scores.selectors import filter_run_scores, list_row_scores
from experiments.runs import transcripts
from experiments.runs.metrics import METRICS, filter_rows_with_metrics, join_metrics
from experiments.runs.models import Run, RunItem
from experiments.runs.plans import INVOKE_KIND
from experiments.runs.summary import RunOverview, ScoreSummary, load_overview
from webhooks.endpoints.conversations import Conversation, convert_conversation
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.selectors import (
    LogEntry,
    filter_failed_row_ids,
    list_unscored_entries,
)

STATUS_FILTERS = ("pending", "completed", "failed", "cancelled")
SCORE_SORT = "score:"
EXPORT_BATCH_SIZE = 200


@dataclass
class RowResult:
    stored: RunItem
    status: str
    waiting_for: str = ""
    metrics: dict[str, float | None] = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)
    unscored: list[LogEntry] = field(default_factory=list)  # scorers that gave no score

    @cached_property
    def conversation(self) -> Conversation | None:
        return convert_conversation(self.stored.conversation) if self.stored.conversation else None

    @property
    def turns(self) -> list[dict[str, Any]]:
        return transcripts.describe_turns(self.conversation)

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        return transcripts.list_tool_calls(self.conversation)

    @property
    def score_errors(self) -> list[Execution]:
        return [entry.execution for entry in self.unscored if entry.status == Status.FAILED]

    @property
    def skipped(self) -> list[Execution]:
        return [entry.execution for entry in self.unscored if entry.status == Status.SKIPPED]

    @property
    def updated_at(self) -> datetime:
        timestamp = self.stored.answered_at
        return datetime.fromtimestamp(timestamp, UTC) if timestamp else self.stored.created_at

    def find_score(self, column: ScoreSummary) -> Score | None:
        key = (column.score_name, column.evaluator_name)
        return next((s for s in self.scores[::-1] if (s.name, s.evaluator_name) == key), None)


@dataclass(frozen=True)
class RowFilter:
    """Which rows, in which order. `min`, `max` and `category` apply to `score`."""

    status: str = ""
    trace_state: str = ""
    search: str = ""
    score: str = ""
    min: float | None = None
    max: float | None = None
    category: str = ""
    sort: str = ""  # a metric's name or "score:<name>", after "-" for descending


def list_row_ids(run: Run, criteria: RowFilter, offset: int = 0, limit: int = 2**62) -> list[int]:
    rows = filter_rows_with_metrics(run) if criteria.sort.removeprefix("-") in METRICS else run.rows
    matches = rows.filter(*_build_conditions(run, criteria))
    ordered = matches.order_by(*_build_ordering(run, criteria.sort), "position", "repetition")
    return list(ordered.values_list("pk", flat=True)[offset : offset + limit])


def load_rows(run: Run, row_ids: Sequence[int]) -> list[RowResult]:
    """Load rows in the order of `row_ids`, with a constant number of queries."""
    queryset = join_metrics(RunItem.objects.select_related("item"), run)
    expressions = {name: metric.expression for name, metric in METRICS.items()}
    stored = queryset.annotate(**expressions).in_bulk(row_ids)
    rows = {
        pk: RowResult(row, row.status, metrics={name: getattr(row, name) for name in METRICS})
        for pk in row_ids
        if (row := stored.get(pk))
    }
    for score in list_row_scores(rows, {row.trace_id for row in stored.values()} - {""}):
        rows[score.run_item_id or 0].scores.append(score)
    for entry in list_unscored_entries(rows):
        result = rows[entry.execution.run_item_id or 0]
        result.unscored.append(entry)
        result.waiting_for = result.waiting_for or entry.waiting_for
    _set_waiting_reasons(run, {pk: row for pk, row in rows.items() if row.status == Status.PENDING})
    return list(rows.values())


def iter_rows(run: Run) -> Iterator[RowResult]:
    position = repetition = -1
    while batch := list(
        filter_rows_after(run, position, repetition).values_list("pk", "position", "repetition")[
            :EXPORT_BATCH_SIZE
        ]
    ):
        _, position, repetition = batch[-1]
        yield from load_rows(run, [pk for pk, _, _ in batch])


def filter_rows_after(run: Run, position: int, repetition: int) -> QuerySet[RunItem]:
    rows = run.rows.filter(position__gte=position).order_by("position", "repetition")
    return rows.exclude(position=position, repetition__lte=repetition)


def filter_rows_before(run: Run, position: int, repetition: int) -> QuerySet[RunItem]:
    rows = run.rows.filter(position__lte=position).order_by("position", "repetition")
    return rows.exclude(position=position, repetition__gte=repetition)


def filter_column_scores(overview: RunOverview, column: ScoreSummary) -> QuerySet[Score]:
    # Filtering by evaluator reads the table, so it is done only where the name is ambiguous.
    names = [score.score_name for score in overview.summary.scores]
    evaluator_name = column.evaluator_name if names.count(column.score_name) > 1 else None
    return filter_run_scores(overview.run.pk, column.score_name, evaluator_name)


def _get_column(overview: RunOverview, name: str, parameter: str) -> ScoreSummary:
    for score in overview.summary.scores:
        if score.name == name:
            return score
    raise ValidationError({parameter: f"The run has no score named {name!r}."})


def _set_waiting_reasons(run: Run, pending: dict[int, RowResult]) -> None:
    if not pending:
        return
    if run.is_local:
        for row in pending.values():
            row.waiting_for = "Waiting for the command that calls the local agent."
        return
    worker_alive = workers.list_live_workers().exists()
    for pk, work in queue.find_work([INVOKE_KIND], list(pending)).items():
        pending[pk].waiting_for = queue.get_waiting_reason(work, worker_alive=worker_alive)
        if work.is_claimed and worker_alive:
            pending[pk].status = Status.RUNNING


def _build_conditions(run: Run, criteria: RowFilter) -> Iterator[Q | Exists]:
    if criteria.status == Status.FAILED:
        yield Q(status=Status.FAILED) | Q(pk__in=filter_failed_row_ids(run.pk))
    elif criteria.status:
        yield Q(status=criteria.status)
    if criteria.trace_state:
        yield Q(trace_state=criteria.trace_state)
    if criteria.search:
        text = jsontext.escape_text(criteria.search)
        yield Q(output__icontains=text) | Q(error__icontains=text) | Q(item__input__icontains=text)
    bounds = {
        "value__gte": criteria.min,
        "value__lte": criteria.max,
        "string_value": criteria.category or None,
    }
    lookups = {lookup: value for lookup, value in bounds.items() if value is not None}
    if criteria.score:
        overview = load_overview(run)
        scores = filter_column_scores(overview, _get_column(overview, criteria.score, "score"))
        yield Exists(scores.filter(run_item_id=OuterRef("pk"), **lookups))
    elif lookups:
        raise ValidationError({"score": "Name the score that min, max or category applies to."})


def _build_ordering(run: Run, sort: str) -> list[OrderBy]:
    name = sort.removeprefix("-")
    key: F | Coalesce | Subquery
    if not sort:
        return []
    if name in METRICS:
        key = METRICS[name].expression
    elif name.startswith(SCORE_SORT):
        overview = load_overview(run)
        column = _get_column(overview, name.removeprefix(SCORE_SORT), "sort")
        value = "string_value" if column.data_type == "CATEGORICAL" else "value"
        scores = filter_column_scores(overview, column).filter(run_item_id=OuterRef("pk"))
        key = Subquery(scores.values(value)[:1])
    else:
        raise ValidationError({"sort": f"Sort by score:<name>, or one of {', '.join(METRICS)}."})
    return [OrderBy(key, descending=sort.startswith("-"), nulls_last=True)]
