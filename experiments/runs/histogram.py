"""How a numeric score is distributed."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

BIN_COUNT = 10


@dataclass
class Bin:
    start: float  # a round number, for the axis
    count: int = 0
    least: float | None = None  # of the values in it, so that a filter finds exactly them
    greatest: float | None = None


def build_histogram(counts: Mapping[float, int]) -> list[Bin]:
    """About BIN_COUNT bins of a round width. Scores from 0 to 1 are shown on that whole scale."""
    low, high = min(counts), max(counts)
    if low >= 0 and high <= 1:
        low, high = 0, 1
    width = _round_bin_width(high / BIN_COUNT - low / BIN_COUNT)
    if all(value.is_integer() for value in counts) and (low, high) != (0, 1):
        width = max(width, 1)
    first = math.floor(low / width)
    steps = range(first, min(math.floor(high / width), first + BIN_COUNT) + 1)
    starts = sorted({float(f"{max(step * width, -1e308):.12g}") for step in steps})
    bins = [Bin(start) for start in starts]
    for value in sorted(counts):
        current_bin = bins[max(0, bisect_right(starts, value) - 1)]
        current_bin.count += counts[value]
        current_bin.least, current_bin.greatest = (
            value if current_bin.least is None else current_bin.least,
            value,
        )
    return bins


def _round_bin_width(minimum: float) -> float:
    if minimum < 1e-300:
        return 1
    power = 10.0 ** math.floor(math.log10(minimum))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= minimum)
