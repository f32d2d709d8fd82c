"""A run's aggregates. They are computed when read, and stored until the run changes."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec
from django.db.models import Count, FloatField, Sum
from django.db.models.functions import Cast

from evalhub.scores.selectors import ScoreGroup, group_run_scores
from experiments.runs.histogram import Bin, build_histogram
from experiments.runs.metrics import METRICS, filter_rows_with_metrics
from experiments.runs.models import Job, Run, StoredSummary
from experiments.runs.scorers import get_run_scorers
from webhooks.scoring.selectors import count_rows_with_failures, count_run_executions

# While a job works on a run, its aggregates may lag by a second for each this many rows.
ROWS_PER_STALE_SECOND = 10_000
MAX_CATEGORIES = 50
# A stored summary of any other version is computed again. 0.1.0 wrote version 1, without the key.
SUMMARY_VERSION = 1


@dataclass
class RowCounts:
    total: int = 0
    pending: int = 0
    completed: int = 0
    failed: int = 0
    cancelled: int = 0
    with_errors: int = 0  # failed, or with a scorer that failed

    @property
    def with_score_errors(self) -> int:
        return self.with_errors - self.failed


@dataclass
class ScoreSummary:
    name: str  # `score_name`, with the scorer's name added where two scorers share one
    score_name: str
    evaluator_name: str
    data_type: str = "NUMERIC"
    higher_is_better: bool = True
    count: int = 0
    failed: int = 0
    skipped: int = 0
    cancelled: int = 0
    no_output: int = 0
    average: float | None = None
    values: dict[str, int] = field(default_factory=dict)
    bins: list[Bin] = field(default_factory=list)
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


@dataclass
class MetricSummary:
    name: str
    unit: str
    count: int
    total: float
    average: float


@dataclass
class Summary:
    rows: RowCounts = field(default_factory=RowCounts)
    traces: dict[str, int] = field(
        default_factory=lambda: {"complete": 0, "partial": 0, "missing": 0}
    )
    scores: list[ScoreSummary] = field(default_factory=list)
    metrics: list[MetricSummary] = field(default_factory=list)
    version: int = SUMMARY_VERSION


@dataclass(frozen=True)
class RunOverview:
    """A run as lists and pages show it."""

    run: Run
    jobs: Sequence[Job]  # oldest first
    summary: Summary

    @property
    def job(self) -> Job | None:
        return self.jobs[-1] if self.jobs else None

    @property
    def is_active(self) -> bool:
        return self.job is not None and self.job.is_active

    @property
    def status(self) -> str:
        """The status of the latest job whose work no later job has completed."""
        incomplete: list[Job] = []
        for job in self.jobs:
            if job.status == "completed":
                incomplete = [each for each in incomplete if not job.includes_work_of(each)]
            else:
                incomplete.append(job)
        return incomplete[-1].status if incomplete else "completed"

    @property
    def is_finished(self) -> bool:
        counts = self.rows
        return self.status == "completed" and not counts.pending and not counts.cancelled

    @property
    def is_baseline_candidate(self) -> bool:
        return self.is_finished and not self.run.is_rejected

    @property
    def rows(self) -> RowCounts:
        """With the rows that are planned but not yet, or never, queued."""
        counts = RowCounts(**vars(self.summary.rows))
        unqueued = max(0, self.run.planned_rows - counts.total)
        counts.total += unqueued
        if self.is_active:
            counts.pending += unqueued
        else:
            counts.cancelled += unqueued
        return counts


def load_overview(run: Run) -> RunOverview:
    return load_overviews([run])[0]


def load_overviews(runs: Sequence[Run]) -> list[RunOverview]:
    """Load runs of one instance. Jobs are read first, so no summary is older than its job."""
    jobs: dict[int, list[Job]] = defaultdict(list)
    for job in Job.objects.filter(run__in=runs).order_by("pk"):
        jobs[job.run_id].append(job)
    summaries, stale = {}, {}
    for stored in StoredSummary.objects.filter(run__in=runs).select_related("run"):
        run, is_active = stored.run, any(job.is_active for job in jobs[stored.run_id])
        max_age = run.planned_rows // ROWS_PER_STALE_SECOND if is_active else 0
        is_fresh = stored.revision == run.revision or 0 < time.time() - stored.computed_at < max_age
        if is_fresh and stored.figures.get("version", 1) == SUMMARY_VERSION:
            summaries[run.pk] = msgspec.convert(stored.figures, Summary)
        else:
            stale[run.pk] = run
    if stale:
        summaries |= _refresh_summaries(stale)
    return [RunOverview(run, jobs[run.pk], summaries.get(run.pk) or Summary()) for run in runs]


def _refresh_summaries(runs: dict[int, Run]) -> dict[int, Summary]:
    summaries = {pk: Summary() for pk in runs}
    _summarise_rows(summaries, runs)
    _summarise_scores(summaries, runs)
    StoredSummary.objects.bulk_create(
        [
            StoredSummary(
                run_id=pk, revision=run.revision, computed_at=time.time(), figures=summaries[pk]
            )
            for pk, run in runs.items()
        ],
        update_conflicts=True,
        unique_fields=["run"],
        update_fields=["revision", "computed_at", "figures"],
    )
    return summaries


def _summarise_rows(summaries: dict[int, Summary], runs: dict[int, Run]) -> None:
    aggregates: dict[str, Count | Sum] = {"row_count": Count("*")}
    for name, metric in METRICS.items():
        aggregates[f"{name}_count"] = Count(metric.expression)
        aggregates[f"{name}_total"] = Sum(Cast(metric.expression, FloatField()))
    groups = filter_rows_with_metrics(*runs.values()).values_list("run", "status", "trace_state")
    value_counts: Counter[tuple[int, str]] = Counter()
    totals: dict[tuple[int, str], float] = defaultdict(float)
    for run_id, status, trace_state, count, *sums in groups.annotate(**aggregates):
        summary = summaries[run_id]
        summary.rows.total += count
        vars(summary.rows)[status] += count
        if trace_state:
            summary.traces[trace_state] += count
        if status == "completed":  # failed calls would lower the mean latency and cost
            for name, rows, total in zip(METRICS, sums[::2], sums[1::2], strict=True):
                value_counts[run_id, name] += rows
                totals[run_id, name] += total or 0
    with_score_errors = count_rows_with_failures(runs)
    for run_id, summary in summaries.items():
        summary.rows.with_errors = summary.rows.failed + with_score_errors.get(run_id, 0)
        for name, metric in METRICS.items():
            if count := value_counts[run_id, name]:
                total = totals[run_id, name]
                summary.metrics.append(
                    MetricSummary(name, metric.unit, count, total, total / count)
                )


def _summarise_scores(summaries: dict[int, Summary], runs: dict[int, Run]) -> None:
    execution_counts = count_run_executions(runs)
    groups: dict[int, dict[tuple[str, str], list[ScoreGroup]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for group in group_run_scores(runs):
        groups[group.run_id][group.evaluator_name, group.name].append(group)
    for run_id, summary in summaries.items():
        score_summaries = [
            _build_score_summary(*key, each) for key, each in sorted(groups[run_id].items())
        ]
        for scorer in get_run_scorers(runs[run_id], check_version=False):
            scorer_summaries = [
                score for score in score_summaries if score.evaluator_name == scorer.name
            ]
            name, direction = scorer.name, scorer.spec.higher_is_better
            empty_summary = ScoreSummary(name, name, name, higher_is_better=direction)
            for score in scorer_summaries or [empty_summary]:
                score.failed = execution_counts.get((run_id, scorer.key, "failed"), 0)
                score.skipped = execution_counts.get((run_id, scorer.key, "skipped"), 0)
                score.cancelled = execution_counts.get((run_id, scorer.key, "cancelled"), 0)
                summary.scores.append(score)
        summary.scores += [score for score in score_summaries if score not in summary.scores]
        name_counts = Counter(score.score_name for score in summary.scores)
        for score in summary.scores:
            score.no_output = summary.rows.failed
            if name_counts[score.name] > 1 and score.evaluator_name not in ("", score.name):
                score.name = f"{score.name} ({score.evaluator_name})"


def _build_score_summary(
    evaluator_name: str, name: str, groups: Sequence[ScoreGroup]
) -> ScoreSummary:
    numbers: Counter[float] = Counter()
    labels: Counter[str] = Counter()
    for group in groups:
        if group.value is not None:
            numbers[group.value] += group.score_count
        elif group.string_value is not None:
            labels[group.string_value] += group.score_count
    data_type, number_count = "CATEGORICAL", numbers.total()
    if numbers:
        is_boolean = all(group.data_type == "BOOLEAN" for group in groups)
        data_type = "BOOLEAN" if is_boolean else "NUMERIC"
        if is_boolean:
            labels.update(true=numbers[1], false=numbers[0])
    largest_group = max(groups, key=lambda group: group.score_count)
    return ScoreSummary(
        name,
        name,
        evaluator_name,
        data_type,
        largest_group.higher_is_better,
        count=number_count or labels.total(),
        average=_calculate_mean(numbers),
        values=dict(labels.most_common(MAX_CATEGORIES)),
        bins=build_histogram(numbers) if data_type == "NUMERIC" else [],
        input_tokens=_to_int(_sum_known(group.input_tokens for group in groups)),
        output_tokens=_to_int(_sum_known(group.output_tokens for group in groups)),
        cost_usd=_sum_known(group.cost_usd for group in groups),
    )


def _calculate_mean(numbers: Counter[float]) -> float | None:
    if not numbers:
        return None
    # Dividing by a power of two is exact, and keeps a sum of huge scores finite.
    scale = 1 << numbers.total().bit_length()
    return sum(value / scale * count for value, count in numbers.items()) / numbers.total() * scale


def _sum_known(parts: Iterable[float | None]) -> float | None:
    known = [part for part in parts if part is not None]
    return float(sum(known)) if known else None


def _to_int(number: float | None) -> int | None:
    return None if number is None else int(number)
