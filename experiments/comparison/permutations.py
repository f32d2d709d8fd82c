"""Permutes the run labels within each item, with the same permutations for every score.

A permutation swaps some of an item's values in the run with as many of its values in the baseline.
With one repetition, that flips the sign of the item's difference.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_EXACT_PERMUTATIONS = 65_536
RANDOM_PERMUTATIONS = 10_000
# An item with more possible swaps than this draws them from a random subset of this size.
MAX_SWAPS_PER_ITEM = 4_096
# Beyond about this many values, items form groups that are permuted as one. That is still a valid
# permutation test, and it takes a bounded time.
MAX_PERMUTED_VALUES = 2_048
MAX_TABLE_SIZE = 1_024
SEED = 0

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]


class Shape(NamedTuple):
    """How many values an item has in the run and in the baseline."""

    run_count: int
    baseline_count: int


class Block(NamedTuple):
    """The items of one shape. A row of `values` has the run's values, then the baseline's."""

    items: Integers
    values: Floats


def sum_swapped_differences(scores: Sequence[Mapping[Shape, Block]]) -> tuple[Floats, Floats]:
    """Return `sums` and `weights`, each indexed by score, then by permutation.

    `sums` is how much the permutation lowers the total of the items' differences of means.
    `sums / weights` is the weighted mean of run minus baseline over the values that it swaps.
    Permutation 0 swaps nothing.
    """
    groups_by_shape = dict(_group_items(scores))
    exact_count = math.prod(
        _count_swaps(shape) ** len(groups) for shape, groups in groups_by_shape.items()
    )
    if exact_count <= MAX_EXACT_PERMUTATIONS:
        [totals] = _build_tables(groups_by_shape, exact_count)
    else:
        random = np.random.default_rng(SEED)
        totals = np.zeros((2 * len(scores), RANDOM_PERMUTATIONS))
        for table in _build_tables(groups_by_shape, MAX_TABLE_SIZE):
            choices = random.integers(table.shape[1], size=RANDOM_PERMUTATIONS - 1)
            totals[:, 1:] += table.take(choices, axis=1)
    return totals[: len(scores)], totals[len(scores) :]


def _build_tables(groups_by_shape: Mapping[Shape, Floats], max_size: int) -> Iterator[Floats]:
    """A table has a column of totals for each combination of the swaps of a few groups."""
    group_tables = (
        terms.T @ _list_swaps(shape).T
        for shape, groups in groups_by_shape.items()
        for terms in groups
    )
    table = next(group_tables)
    for other in group_tables:
        if table.shape[1] * other.shape[1] > max_size:
            yield table
            table = other
        else:
            table = (other[:, :, None] + table[:, None, :]).reshape(len(table), -1)
    yield table


def _group_items(scores: Sequence[Mapping[Shape, Block]]) -> Iterator[tuple[Shape, Floats]]:
    """Yield each shape's terms of the sums and weights, indexed by group, value and score."""
    blocks_by_shape: dict[Shape, dict[int, Block]] = {}
    for index, blocks in enumerate(scores):
        for shape, block in blocks.items():
            blocks_by_shape.setdefault(shape, {})[index] = block
    items_by_shape = {
        shape: np.unique(np.concatenate([block.items for block in blocks.values()]))
        for shape, blocks in sorted(blocks_by_shape.items())
    }
    total_values = sum(len(items) * sum(shape) for shape, items in items_by_shape.items())
    for shape, items in items_by_shape.items():
        share = max(len(items) * sum(shape) / total_values, 1 / len(items_by_shape))
        group_count = min(len(items), math.ceil(share * MAX_PERMUTED_VALUES / sum(shape)))
        yield shape, _sum_groups(shape, items, blocks_by_shape[shape], group_count, len(scores))


def _sum_groups(
    shape: Shape, items: Integers, blocks: Mapping[int, Block], group_count: int, score_count: int
) -> Floats:
    # Items whose values vary are distributed first, so that a few of them among many constant
    # items get a group each. The order does not depend on the run labels.
    varying_scores = np.zeros(len(items), dtype=np.int64)
    for block in blocks.values():
        varying_scores[items.searchsorted(block.items)] += np.ptp(block.values, axis=1) > 0
    item_groups = np.argsort(np.argsort(-varying_scores, kind="stable")) % group_count
    terms = np.zeros((group_count, sum(shape), 2 * score_count))
    for index, block in blocks.items():
        groups = item_groups[items.searchsorted(block.items)]
        for column, values in enumerate(block.values.T):
            terms[:, column, index] = np.bincount(groups, values, group_count)
        terms[:, shape.run_count :, index] *= -1
        sizes = np.bincount(groups, minlength=group_count)
        terms[:, : shape.run_count, score_count + index] = sizes[:, None]
    return terms * (1 / shape.run_count + 1 / shape.baseline_count)


def _count_swaps(shape: Shape) -> int:
    return min(math.comb(sum(shape), shape.run_count), MAX_SWAPS_PER_ITEM)


@lru_cache(maxsize=8)
def _list_swaps(shape: Shape) -> Floats:
    """Each row has a 1 for each of an item's values that changes runs. In row 0, none does."""
    indexes = range(sum(shape))
    was_in_run = np.array(indexes) < shape.run_count
    if _count_swaps(shape) < MAX_SWAPS_PER_ITEM:
        subsets = combinations(indexes, shape.run_count)
        is_in_run = np.array([[index in subset for index in indexes] for subset in subsets])
    else:
        is_in_run = np.tile(was_in_run, (MAX_SWAPS_PER_ITEM, 1))
        np.random.default_rng(SEED).permuted(is_in_run[1:], axis=1, out=is_in_run[1:])
    return np.array(is_in_run != was_in_run, dtype=np.float64)
