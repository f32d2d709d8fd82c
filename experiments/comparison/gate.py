"""The gate: evaluates a run against CI's criteria, and records the outcome on the run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction

from experiments.comparison import checks
from experiments.comparison.checks import Check, Outcome, combine_outcomes
from experiments.comparison.report import Comparison, compare_runs
from experiments.runs.models import Run
from experiments.runs.summary import RunOverview, load_overview

GATE_RECORD_VERSION = 1


class ScoreLimit(NamedTuple):
    name: str
    limit: float


@dataclass(frozen=True, kw_only=True)
class GateCriteria:
    baseline: Run | None = None
    fail_on_regression: bool = False
    min_score: Sequence[ScoreLimit] = ()
    max_score: Sequence[ScoreLimit] = ()
    max_worse: Sequence[ScoreLimit] = ()
    max_failures: int = 0
    min_coverage: float = checks.DEFAULT_MIN_COVERAGE


@dataclass(frozen=True)
class GateResult:
    checks: list[Check]
    comparison: Comparison | None
    # What the run keeps: an outcome for each criterion, such as "min-score accuracy".
    outcomes: dict[str, Outcome]

    @property
    def outcome(self) -> Outcome:
        return combine_outcomes(check.outcome for check in self.checks)


def evaluate_gate(run: Run, criteria: GateCriteria) -> GateResult:
    overview, baseline = load_overview(run), criteria.baseline
    if baseline == run:
        raise ValidationError({"baseline": "A run cannot be its own baseline."})
    if baseline and not load_overview(baseline).is_finished:
        raise ValidationError({"baseline": f"The baseline, run {baseline.name!r}, did not finish."})
    if not overview.is_finished:
        check = Check("run", Outcome.UNDECIDED, "The run was stopped, or has not ended.")
        return GateResult([check], None, dict.fromkeys(_list_keys(criteria), Outcome.UNDECIDED))
    comparison = compare_runs(run, baseline) if baseline else None
    results = list(_check_run(overview, criteria))
    if comparison:
        results += _check_comparison(comparison, criteria)
    outcomes = _combine_by_key(results)
    # Left out of `outcomes`, or a dataset would never get its first baseline.
    if not comparison and (criteria.fail_on_regression or criteria.max_worse):
        results.append(Check(checks.REGRESSION, Outcome.UNDECIDED, "There is no baseline yet."))
    return GateResult(results, comparison, outcomes)


def record_gate_result(run: Run, result: GateResult) -> None:
    """A criterion that did not pass stays unresolved until a later gate passes that criterion."""
    with transaction.atomic():
        runs = Run.objects.filter(pk=run.pk)
        earlier = runs.select_for_update(no_key=True).values_list("gate", flat=True).first()
        outcomes = (earlier["unresolved"] if earlier else {}) | result.outcomes
        unresolved = {key: str(each) for key, each in outcomes.items() if each != Outcome.PASSED}
        outcome = str(combine_outcomes([result.outcome, *unresolved.values()]))
        runs.update(
            gate={"version": GATE_RECORD_VERSION, "outcome": outcome, "unresolved": unresolved}
        )


def _check_run(overview: RunOverview, criteria: GateCriteria) -> Iterator[Check]:
    yield checks.check_failures(overview.rows, criteria.max_failures)
    for kind, limits in (
        (checks.MIN_SCORE, criteria.min_score),
        (checks.MAX_SCORE, criteria.max_score),
    ):
        for name, limit in limits:
            yield from checks.check_average(overview, kind, name, limit, criteria.min_coverage)


def _check_comparison(comparison: Comparison, criteria: GateCriteria) -> Iterator[Check]:
    checks_scores = criteria.fail_on_regression or any(
        (criteria.min_score, criteria.max_score, criteria.max_worse)
    )
    if checks_scores and comparison.run.run.source == Run.Source.REPORTED:
        yield checks.check_missing_items(comparison)
    for name, limit in criteria.max_worse:
        yield from checks.check_worse_items(comparison, name, int(limit), criteria.min_coverage)
    if criteria.fail_on_regression:
        yield from checks.check_regressions(comparison, criteria.min_coverage)
    elif checks_scores:
        yield checks.check_baseline_scorers(comparison)


def _list_keys(criteria: GateCriteria) -> Iterator[str]:
    """The keys of the outcomes that `criteria` will give once the run has finished."""
    yield checks.MAX_FAILURES
    yield from (f"{checks.MIN_SCORE} {name}" for name, _ in criteria.min_score)
    yield from (f"{checks.MAX_SCORE} {name}" for name, _ in criteria.max_score)
    if criteria.baseline:
        yield from (f"{checks.MAX_WORSE} {name}" for name, _ in criteria.max_worse)
        if criteria.fail_on_regression:
            yield checks.REGRESSION


def _combine_by_key(results: Iterable[Check]) -> dict[str, Outcome]:
    """The regression checks are one criterion, because their names depend on the baseline."""
    outcomes: dict[str, Outcome] = {}
    for check in results:
        key = checks.REGRESSION if check.name.startswith(checks.REGRESSION) else check.name
        outcomes[key] = combine_outcomes([check.outcome, outcomes.get(key, check.outcome)])
    return outcomes
