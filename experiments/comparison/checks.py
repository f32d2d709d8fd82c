"""The gate's checks, as pure functions of a run's aggregates and its comparison."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from experiments.comparison.report import Comparison, Difference
from experiments.formatting import format_count
from experiments.runs.summary import RowCounts, RunOverview, ScoreSummary

DEFAULT_MIN_COVERAGE = 0.8
# A score that the baseline has on fewer items is too rare for its loss to mean anything.
MIN_EXPECTED_PAIRS = 6
MAX_FAILURES, REGRESSION = "max-failures", "regression"
MIN_SCORE, MAX_SCORE, MAX_WORSE = "min-score", "max-score", "max-worse"


class Outcome(StrEnum):
    """In order of precedence: a failure is certain, so it outranks what could not be decided."""

    FAILED = "failed"
    UNDECIDED = "undecided"
    PASSED = "passed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Outcome
    detail: str


def combine_outcomes(outcomes: Iterable[str]) -> Outcome:
    present = {*outcomes, Outcome.PASSED}
    return next(outcome for outcome in Outcome if outcome in present)


def check_failures(rows: RowCounts, max_failures: int) -> Check:
    detail = f"{rows.with_errors} of {rows.total} rows failed; the maximum is {max_failures}."
    return Check(MAX_FAILURES, _to_outcome(rows.with_errors <= max_failures), detail)


def check_average(
    overview: RunOverview, kind: str, name: str, limit: float, min_coverage: float
) -> Iterator[Check]:
    """`kind` is MIN_SCORE or MAX_SCORE. Yield a check for each score that has this name."""
    scores = [score for score in overview.summary.scores if score.name == name]
    if not scores:
        yield _report_unknown_score(overview, kind, name)
    for score in scores:
        result = _evaluate_average(score, kind, limit, overview.rows.total, min_coverage)
        yield Check(f"{kind} {name}", *result)


def check_worse_items(
    comparison: Comparison, name: str, limit: int, min_coverage: float
) -> Iterator[Check]:
    title = f"{MAX_WORSE} {name}"
    differences = [each for each in comparison.scores if each.name == name]
    item_count = comparison.items["paired"] + comparison.items["changed"]
    for result in (each.result for each in differences):
        detail = f"{result.worse} of {result.pairs} items got worse; the maximum is {limit}."
        if result.worse <= limit and not _is_covered(result.pairs, item_count, min_coverage):
            detail = _describe_coverage(result.pairs, item_count, "shared item", min_coverage)
            yield Check(title, Outcome.UNDECIDED, detail)
        else:
            yield Check(title, _to_outcome(result.worse <= limit), detail)
    if differences:
        return
    if any(each.name == name for each in comparison.categories):
        yield Check(title, Outcome.FAILED, "The score is categorical, so it has no direction.")
    elif reason := dict(_describe_unpaired_scores(comparison)).get(name):
        yield Check(title, Outcome.UNDECIDED, reason)
    else:
        yield _report_unknown_score(comparison.run, MAX_WORSE, name)


def check_regressions(comparison: Comparison, min_coverage: float) -> Iterator[Check]:
    """Fail exactly when the comparison's verdict is `regressed`."""
    if all(each.result.low is None for each in comparison.scores):
        pair_count = max((each.result.pairs for each in comparison.scores), default=0)
        detail = f"Too few pairs to show any regression: {pair_count}. Add items or repetitions."
        yield Check(REGRESSION, Outcome.UNDECIDED, detail)
    for difference in comparison.tested:
        yield Check(f"{REGRESSION} {difference.name}", *_evaluate_change(difference, min_coverage))
    for name, reason in _describe_unpaired_scores(comparison):
        outcome = Outcome.SKIPPED if name in comparison.scorers.added else Outcome.UNDECIDED
        yield Check(f"{REGRESSION} {name}", outcome, reason)


def check_missing_items(comparison: Comparison) -> Check:
    missing = comparison.items["missing"]
    detail = f"The run is missing {format_count(missing, 'item')} that the baseline has."
    return Check("items", Outcome.UNDECIDED if missing else Outcome.PASSED, detail)


def check_baseline_scorers(comparison: Comparison) -> Check:
    problems = [
        f"{name}: {reason}"
        for name, reason in _describe_unpaired_scores(comparison)
        if name not in comparison.scorers.added
    ]
    detail = " ".join(problems) or "The run has each of the baseline's scorers, unchanged."
    return Check("scorers", Outcome.UNDECIDED if problems else Outcome.PASSED, detail)


def _evaluate_average(
    score: ScoreSummary, kind: str, limit: float, row_count: int, min_coverage: float
) -> tuple[Outcome, str]:
    if score.data_type == "CATEGORICAL":
        return Outcome.FAILED, "The score is categorical, so it has no average."
    if score.higher_is_better != (kind == MIN_SCORE):
        better, expected = ("Higher", MIN_SCORE) if score.higher_is_better else ("Lower", MAX_SCORE)
        advice = f"Use {expected}, or correct the score's higherIsBetter."
        return Outcome.UNDECIDED, f"{better} is better for this score. {advice}"
    if score.data_type == "BOOLEAN" and not 0 <= limit <= 1:
        return Outcome.UNDECIDED, f"A boolean score averages from 0 to 1; the limit is {limit:.9g}."
    if score.average is None or not _is_covered(score.count, row_count, min_coverage):
        return Outcome.UNDECIDED, _describe_coverage(score.count, row_count, "row", min_coverage)
    is_within = score.average >= limit if kind == MIN_SCORE else score.average <= limit
    # Summing floats can leave the mean of three 0.7s just below 0.7.
    return _to_outcome(is_within or math.isclose(score.average, limit)), (
        f"The average of {score.count} of {row_count} rows is {score.average:.9g}; "
        f"the {'minimum' if kind == MIN_SCORE else 'maximum'} is {limit:.9g}."
    )


def _evaluate_change(difference: Difference, min_coverage: float) -> tuple[Outcome, str]:
    result, expected = difference.result, difference.expected_pairs
    if result.verdict != "regressed":
        # A build that stops being scored, for example by losing its traces, must not pass.
        if expected >= MIN_EXPECTED_PAIRS and not _is_covered(result.pairs, expected, min_coverage):
            detail = _describe_coverage(result.pairs, expected, "baseline item", min_coverage)
            return Outcome.UNDECIDED, detail
        if result.low is None:
            return Outcome.SKIPPED, f"Too few pairs to test this score: {result.pairs}."
    return _to_outcome(result.verdict != "regressed"), (
        f"{result.baseline_mean:.4g} to {result.mean:.4g} over {result.pairs} pairs "
        f"({result.worse} worse, {result.better} better); corrected p = {result.p_value:.2g}."
    )


def _describe_unpaired_scores(comparison: Comparison) -> Iterator[tuple[str, str]]:
    for names, reason in (
        (comparison.scorers.changed, "Its scorer has changed. Rescore the baseline with it."),
        (comparison.scorers.removed, "The baseline has this score, and the run does not."),
        (comparison.scorers.added, "The run has this score, and the baseline does not."),
    ):
        yield from ((name, reason) for name in names)


def _report_unknown_score(overview: RunOverview, kind: str, name: str) -> Check:
    known = ", ".join(repr(score.name) for score in overview.summary.scores) or "none"
    detail = f"No row has this score. The run's scores: {known}."
    return Check(f"{kind} {name}", Outcome.FAILED, detail)


def _is_covered(count: int, total: int, min_coverage: float) -> bool:
    return count > 0 and count / total >= min_coverage


def _describe_coverage(count: int, total: int, noun: str, min_coverage: float) -> str:
    return (
        f"The score covers {count} of {format_count(total, noun)}; "
        f"the minimum coverage is {min_coverage:g}."
    )


def _to_outcome(passed: bool) -> Outcome:
    return Outcome.PASSED if passed else Outcome.FAILED
