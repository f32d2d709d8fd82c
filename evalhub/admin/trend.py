"""The geometry of a line of means over bars of counts, on a canvas of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MAX_BAR_HEIGHT = 40


@dataclass(frozen=True)
class Point:
    label: str
    count: int
    mean: float | None  # None where nothing was measured


def build_trend_chart(points: Sequence[Point], title: str) -> dict[str, Any]:
    means = [point.mean for point in points if point.mean is not None]
    low, high = min([0, *means]), max([1, *means])
    max_count = max(point.count for point in points) or 1
    step = 100 / len(points)
    slots, line, dots, has_previous = [], [], [], False
    for index, point in enumerate(points):
        height = MAX_BAR_HEIGHT * point.count / max_count
        slots.append({"point": point, "x": index * step, "y": 100 - height, "height": height})
        if point.mean is not None:
            coordinates = (
                f"{(index + 0.5) * step:.2f} {100 * (high - point.mean) / (high - low):.2f}"
            )
            line.append(f"{'L' if has_previous else 'M'}{coordinates}")
            dots.append(f"M{coordinates}h0")
        has_previous = point.mean is not None
    return {
        "title": title,
        "slots": slots,
        "width": step * 0.85,
        "line": "".join(line),
        "dots": "".join(dots),
        "axis": (high, low) if means else (),
        "start": points[0].label,
    }
