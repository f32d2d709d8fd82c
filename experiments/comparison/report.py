"""How a run differs from a baseline: score by score, and which rows changed."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from django.core.exceptions import ValidationError

from experiments.runs.models import Run
from experiments.runs.scorers import are_equivalent_scorers, get_run_scorers
from experiments.runs.summary import RunOverview, ScoreSummary, load_overviews
lazy from experiments.comparison.permutations import Floats
lazy from experiments.comparison.run_samples import (
    RunSample,
    count_missing_items,
    find_changed_items,
    load_run_sample,
)
lazy from experiments.comparison.statistics import (
    PairedResult,
    Verdict,
    build_sample,
    compare_samples,
)

# Each page of changed rows requests the same comparison.
CACHE_SIZE = 8
FAILED_CALLS = "failed calls"


@dataclass(frozen=True)
class Difference:
    name: str
    higher_is_better: bool
    result: PairedResult
    # The ids of the run's rows whose items changed, largest difference first.
    better_rows: Sequence[int]
    worse_rows: Sequence[int]
    # The items that have the value in the baseline and a completed row in the run.
    expected_pairs: int


@dataclass(frozen=True)
class CategoryChange:
    name: str
    pairs: int
    changed: int  # items whose category differs
    values: dict[str, int]
    baseline_values: dict[str, int]


@dataclass
class UnpairedScores:
    """Names of the scores that only one run has, or whose scorer differs between the runs."""

    changed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@dataclass
class Comparison:
    run: RunOverview
    baseline: RunOverview
    items: dict[str, int]  # paired, changed, added, removed and missing
    failures: dict[str, int]
    changed_items: set[int]
    newly_failed_rows: Sequence[int]
    # The baseline's score for each compared score name.
    baseline_columns: dict[str, ScoreSummary] = field(default_factory=dict)
    scorers: UnpairedScores = field(default_factory=UnpairedScores)
    scores: list[Difference] = field(default_factory=list)
    failed_calls: Difference | None = None  # None if no call failed in either run
    categories: list[CategoryChange] = field(default_factory=list)
    metrics: list[Difference] = field(default_factory=list)
    changed_rows: Sequence[int] = ()  # by any score, or by failing; in the dataset's order

    @property
    def tested(self) -> list[Difference]:
        """The differences that were tested as one family, and that decide the verdict."""
        return [*self.scores, self.failed_calls] if self.failed_calls else self.scores

    @property
    def verdict(self) -> Verdict:
        verdicts = {difference.result.verdict for difference in self.tested}
        if "regressed" in verdicts:
            return "regressed"
        return "improved" if "improved" in verdicts else "inconclusive"


class _Series(NamedTuple):
    """One score's or metric's value in each row of both runs."""

    name: str
    higher_is_better: bool
    values: Floats
    base_values: Floats


def compare_runs(run: Run, baseline: Run, *, parameter: str = "baseline") -> Comparison:
    if run.dataset_id != baseline.dataset_id:
        message = "The baseline ran on another dataset, so the two runs have no item in common."
        raise ValidationError({parameter: message})
    return _build_comparison(
        run, baseline, (run.uid, run.revision, baseline.uid, baseline.revision)
    )


@lru_cache(maxsize=CACHE_SIZE)
def _build_comparison(run: Run, baseline: Run, _cache_key: object) -> Comparison:
    sample, base_sample = map(load_run_sample, load_overviews([run, baseline]))
    changed = find_changed_items(run, baseline)
    items, base_items = sample.get_items(), base_sample.get_items()
    paired = (items & base_items) - changed
    succeeded = base_sample.get_items(base_sample.failures == 0)
    succeeded -= base_sample.get_items(base_sample.failures == 1)
    newly_failed = sample.get_items(sample.failures == 1) & succeeded & paired
    counts, base_counts = sample.overview.summary.rows, base_sample.overview.summary.rows
    comparison = Comparison(
        sample.overview,
        base_sample.overview,
        items={
            "paired": len(paired),
            "changed": len(changed),
            "added": len(items - base_items),
            "removed": len(base_items - items),
            "missing": count_missing_items(run, base_items - items),
        },
        failures={
            "failed": counts.failed,
            "baseline_failed": base_counts.failed,
            "newly_failed": len(newly_failed),
            "score_errors": counts.with_score_errors,
            "baseline_score_errors": base_counts.with_score_errors,
        },
        changed_items=changed,
        newly_failed_rows=sample.get_row_ids(sorted(newly_failed)),
    )
    columns = _pair_scores(comparison.run, comparison.baseline, comparison.scorers)
    comparison.baseline_columns = {column.name: base_column for column, base_column in columns}
    scores, differing_items = [], set(newly_failed)
    for column, base_column in columns:
        if column.data_type == "CATEGORICAL":
            new, old = sample.load_categories(column), base_sample.load_categories(base_column)
            pairs = paired & new.keys() & old.keys()
            differing = [item for item in pairs if new[item] != old[item]]
            comparison.categories.append(
                CategoryChange(
                    column.name, len(pairs), len(differing), column.values, base_column.values
                )
            )
            differing_items.update(differing)
        else:
            values, base_values = sample.load_scores(column), base_sample.load_scores(base_column)
            scores.append(_Series(column.name, column.higher_is_better, values, base_values))
    if counts.failed or base_counts.failed:
        scores.append(_Series(FAILED_CALLS, False, sample.failures, base_sample.failures))
    comparison.scores = _compare_series(scores, sample, base_sample, changed)
    if counts.failed or base_counts.failed:
        comparison.failed_calls = comparison.scores.pop()
    metrics = [
        _Series(name, False, values, base_sample.metrics[name])
        for name, values in sample.metrics.items()
        if name in base_sample.metrics
    ]
    comparison.metrics = _compare_series(metrics, sample, base_sample, changed)
    for difference in comparison.tested:
        differing_items.update(difference.result.better_items, difference.result.worse_items)
    comparison.changed_rows = sample.get_row_ids(sorted(differing_items))
    return comparison


def _pair_scores(
    run: RunOverview, baseline: RunOverview, unpaired: UnpairedScores
) -> list[tuple[ScoreSummary, ScoreSummary]]:
    """Pair the scores of equivalent scorers, and record the other names in `unpaired`."""
    specs = {scorer.name: scorer.spec for scorer in get_run_scorers(run.run)}
    base_specs = {scorer.name: scorer.spec for scorer in get_run_scorers(baseline.run)}

    def are_comparable(column: ScoreSummary, base_column: ScoreSummary) -> bool:
        spec, base_spec = (
            specs.get(column.evaluator_name),
            base_specs.get(base_column.evaluator_name),
        )
        both = (column, base_column)
        if len({(c.data_type == "CATEGORICAL", c.higher_is_better) for c in both if c.count}) > 1:
            return False
        if not (spec and base_spec):
            return column.name == base_column.name
        named_for_scorer = all(each.score_name == each.evaluator_name for each in both)
        is_same_score = named_for_scorer or column.score_name == base_column.score_name
        return is_same_score and are_equivalent_scorers(spec, base_spec)

    remaining = list(baseline.summary.scores)
    matches: dict[str, ScoreSummary] = {}
    # Equal names are paired first. A rescore can leave one scorer named differently in each run.
    for ignore_names in (False, True):
        for column, base_column in product(run.summary.scores, remaining):
            is_unmatched = column.name not in matches and base_column in remaining
            is_candidate = is_unmatched and (ignore_names or column.name == base_column.name)
            if is_candidate and are_comparable(column, base_column):
                matches[column.name] = base_column
                remaining.remove(base_column)
    names = [column.name for column in run.summary.scores]
    base_names = [column.name for column in baseline.summary.scores]
    for name in names:
        if name not in matches:
            (unpaired.changed if name in base_names else unpaired.added).append(name)
    unpaired.removed = [column.name for column in remaining if column.name not in names]
    return [(c, matches[c.name]) for c in run.summary.scores if c.name in matches]


def _compare_series(
    family: Sequence[_Series], sample: RunSample, base_sample: RunSample, changed_items: Set[int]
) -> list[Difference]:
    """Test the series of `family` jointly, on the items that were not edited between the runs."""
    completed_items = sample.get_items(sample.failures == 0)
    paired_samples, expected_counts = [], []
    for series in family:
        values = sample.select_observations(series.values, changed_items)
        base_values = base_sample.select_observations(series.base_values, changed_items)
        paired_samples.append(
            build_sample(values, base_values, higher_is_better=series.higher_is_better)
        )
        expected_counts.append(len(completed_items.intersection(base_values.items.tolist())))
    results = compare_samples(paired_samples)
    return [
        Difference(
            series.name,
            series.higher_is_better,
            result,
            sample.get_row_ids(result.better_items),
            sample.get_row_ids(result.worse_items),
            expected_count,
        )
        for series, result, expected_count in zip(family, results, expected_counts, strict=True)
    ]
