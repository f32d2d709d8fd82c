"""Whether a run differs from its baseline: a permutation test, inverted for the interval.

A permutation raises the runs' difference exactly when the values that it swaps have a negative
mean difference. So those means, sorted, give both results: the share on either side of zero is the
p-value, and their quantiles are the interval. Read from one array, the two cannot disagree.

Scores are corrected jointly by Westfall and Young's step-down max-T procedure. Each score's
statistic is its rank among the permutations, so that scales and distributions do not matter.

This module imports numpy, so import it lazily.
"""

import math
import sys
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from experiments.comparison.permutations import (
    Block,
    Floats,
    Integers,
    Shape,
    sum_swapped_differences,
)

ALPHA = 0.05
# Relative size of what counts as rounding, so that 0.1 + 0.2 ties with 0.3.
RELATIVE_TOLERANCE = 1e-12

Verdict = Literal["improved", "regressed", "inconclusive"]


class Observations(NamedTuple):
    """One run's finite values of one score, and the item of each. `items` is sorted."""

    items: Integers
    values: Floats


@dataclass(frozen=True, slots=True)
class PairedResult:
    """`difference`, `low` and `high` are run minus baseline, whichever direction is better."""

    pairs: int = 0
    mean: float | None = None
    baseline_mean: float | None = None
    difference: float | None = None
    low: float | None = None  # None with so few values that no difference can be ruled out
    high: float | None = None
    better_items: Sequence[int] = ()  # largest difference first
    worse_items: Sequence[int] = ()
    verdict: Verdict = "inconclusive"
    p_value: float = 1.0  # two-sided, and corrected over the samples that were compared together
    smallest_p_value: float = 1.0  # a lower bound on `p_value` for this number of values

    @property
    def better(self) -> int:
        return len(self.better_items)

    @property
    def worse(self) -> int:
        return len(self.worse_items)


@dataclass(frozen=True)
class PairedSample:
    """One score's values, divided by `unit`, less the smallest value of their item."""

    blocks: dict[Shape, Block]
    unit: float
    higher_is_better: bool
    estimate: PairedResult  # without the results of the test


def build_sample(
    run: Observations, baseline: Observations, *, higher_is_better: bool = True
) -> PairedSample:
    """Pair the items that have a value in both runs."""
    blocks = dict(_iter_blocks(run, baseline))
    if not blocks:
        return PairedSample({}, 1.0, higher_is_better, PairedResult())
    # Scores have no bounds. Dividing by a power of two is exact and keeps every sum finite.
    largest = max(np.abs(block.values).max() for block in blocks.values())
    unit = math.ldexp(1.0, math.frexp(largest)[1] - 1)
    item_means = []
    for shape, (items, unscaled) in blocks.items():
        values = unscaled / unit
        run_means, base_means = (part.mean(axis=1) for part in np.hsplit(values, [shape.run_count]))
        sizes = np.abs(values).max(axis=1)
        offsets = values - values.min(axis=1, keepdims=True)
        blocks[shape] = Block(items, _zero_rounding_errors(offsets, sizes[:, None]))
        item_means.append(
            [run_means, base_means, _zero_rounding_errors(run_means - base_means, sizes)]
        )
    run_means, base_means, differences = np.concatenate(item_means, axis=1)
    items = np.concatenate([block.items for block in blocks.values()])
    gains = differences if higher_is_better else -differences
    estimate = PairedResult(
        pairs=len(items),
        mean=_restore_scale(run_means.mean(), unit),
        baseline_mean=_restore_scale(base_means.mean(), unit),
        difference=_restore_scale(differences.mean(), unit),
        better_items=_list_gaining_items(items, gains),
        worse_items=_list_gaining_items(items, -gains),
    )
    return PairedSample(blocks, unit, higher_is_better, estimate)


def compare_samples(samples: Sequence[PairedSample]) -> list[PairedResult]:
    """Test `samples` as one family. The same input always gives the same results."""
    results = [sample.estimate for sample in samples]
    if not any(sample.blocks for sample in samples):
        return results
    sums, weights = sum_swapped_differences([sample.blocks for sample in samples])
    tails = np.empty(sums.shape, dtype=np.int64)
    for index, score_sums in enumerate(sums):
        sums[index] = _zero_rounding_errors(score_sums, np.abs(score_sums).max())
        tails[index] = _count_tails(sums[index])
    for index, p_value, critical_tail in _adjust_p_values(tails):
        result = _add_interval(samples[index], sums[index], weights[index], critical_tail)
        results[index] = replace(result, p_value=p_value)
    return results


def _iter_blocks(run: Observations, baseline: Observations) -> Iterator[tuple[Shape, Block]]:
    items, starts, counts = np.unique(run.items, return_index=True, return_counts=True)
    base_starts = baseline.items.searchsorted(items)
    base_counts = baseline.items.searchsorted(items, side="right") - base_starts
    for count in np.unique(counts).tolist():
        for base_count in np.unique(base_counts[(counts == count) & (base_counts > 0)]).tolist():
            selected = (counts == count) & (base_counts == base_count)
            values = run.values[starts[selected, None] + np.arange(count)]
            base_values = baseline.values[base_starts[selected, None] + np.arange(base_count)]
            yield Shape(count, base_count), Block(items[selected], np.hstack([values, base_values]))


def _list_gaining_items(items: Integers, gains: Floats) -> Sequence[int]:
    items, gains = items[gains > 0], gains[gains > 0]
    return array("q", items[np.lexsort((items, -gains))].tobytes())


def _count_tails(sums: Floats) -> Integers:
    """For each permutation, count those that are at least as extreme, on its nearer side."""
    order = sums.argsort()
    ordered = sums[order]
    tolerance = RELATIVE_TOLERANCE * np.abs(sums).max()
    tails = np.empty(len(sums), dtype=np.int64)
    tails[order] = np.minimum(
        ordered.searchsorted(ordered + tolerance, side="right"),
        len(sums) - ordered.searchsorted(ordered - tolerance, side="left"),
    )
    return tails


def _adjust_p_values(tails: Integers) -> Iterator[tuple[int, float, int]]:
    """Yield each score's index, its corrected p-value, and the largest tail that is significant."""
    permutation_count = tails.shape[1]
    max_extreme_count = int(ALPHA * permutation_count)
    order = tails[:, 0].argsort(kind="stable")
    # At each step: every permutation's smallest tail over the scores that are not yet rejected.
    smallest_tails = np.minimum.accumulate(tails[order][::-1])[::-1]
    p_value, critical_tail = 0.0, 0
    for index, smallest in zip(order.tolist(), smallest_tails, strict=True):
        if p_value <= ALPHA:
            threshold = int(np.partition(smallest, max_extreme_count)[max_extreme_count])
            critical_tail = min(threshold - 1, max_extreme_count // 2)
        tail = int(tails[index, 0])
        extreme_count = max(int((smallest <= tail).sum()), 2 * tail)
        p_value = min(1.0, max(p_value, extreme_count / permutation_count))
        yield index, p_value, critical_tail


def _add_interval(
    sample: PairedSample, sums: Floats, weights: Floats, critical_tail: int
) -> PairedResult:
    means = np.sort(sums[weights > 0] / weights[weights > 0])
    ties = len(sums) - len(means)  # swapping nothing is as extreme as the data, in both tails
    result = replace(sample.estimate, smallest_p_value=min(1.0, 2 * ties / len(sums)))
    if (rank := critical_tail - ties) < 0:
        return result
    low, high = means[rank], means[-1 - rank]
    verdict: Verdict = "inconclusive"
    if low > 0 or high < 0:
        verdict = "improved" if (low > 0) == sample.higher_is_better else "regressed"
    return replace(
        result,
        low=_restore_scale(low, sample.unit),
        high=_restore_scale(high, sample.unit),
        verdict=verdict,
    )


def _restore_scale(value: np.floating, unit: float) -> float:
    return max(-sys.float_info.max, min(float(value) * unit, sys.float_info.max))


def _zero_rounding_errors(values: Floats, size: Floats | np.floating) -> Floats:
    return np.where(np.abs(values) <= RELATIVE_TOLERANCE * size, 0.0, values)
