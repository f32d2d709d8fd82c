"""One run's results as arrays, for pairing with another run's.

This module imports numpy, so import it lazily.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, F, OuterRef, TextField, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from numpy.typing import NDArray

from experiments.comparison.permutations import Floats, Integers
from experiments.comparison.statistics import Observations
from experiments.runs.enqueueing import get_run_items
from experiments.runs.metrics import METRICS, filter_rows_with_metrics
from experiments.runs.models import Run
from experiments.runs.rows import filter_column_scores
from experiments.runs.summary import RunOverview, ScoreSummary

COMPARED_METRICS = ("latencyMs", "totalTokens", "costUsd")
_FAILURE_VALUES = {"completed": 0.0, "failed": 1.0}


@dataclass(frozen=True)
class RunSample:
    """Each array has an entry for each row, by item and then repetition. NaN is a missing value."""

    overview: RunOverview
    row_ids: Integers
    items: Integers  # the item's position, which all its versions share
    failures: Floats  # 1 for a failed call, 0 for a completed one
    metrics: dict[str, Floats]

    def get_items(self, rows: NDArray[np.bool] | slice = slice(None)) -> set[int]:
        return set(self.items[rows].tolist())

    def get_row_ids(self, items: Sequence[int]) -> Sequence[int]:
        """Return the ids of all rows of `items`, in that order."""
        starts = self.items.searchsorted(items)
        counts = self.items.searchsorted(items, side="right") - starts
        offsets = np.repeat(starts - (counts.cumsum() - counts), counts)
        return array("q", self.row_ids[offsets + np.arange(len(offsets))].tobytes())

    def select_observations(self, values: Floats, excluded_items: Set[int]) -> Observations:
        rows = ~np.isnan(values) & ~np.isin(self.items, list(excluded_items))
        return Observations(self.items[rows], values[rows])

    def load_scores(self, column: ScoreSummary) -> Floats:
        return np.array(self._load_score_field(column, "value"), dtype=np.float64)

    def load_categories(self, column: ScoreSummary) -> dict[int, set[object]]:
        categories = defaultdict(set)
        values = self._load_score_field(column, "string_value")
        for item, category in zip(self.items.tolist(), values, strict=True):
            if category is not None:
                categories[item].add(category)
        return categories

    def _load_score_field(self, column: ScoreSummary, name: str) -> list[object]:
        scores = filter_column_scores(self.overview, column).filter(**{f"{name}__isnull": False})
        by_row = dict(scores.order_by("pk").values_list("run_item_id", name))
        return list(map(by_row.get, self.row_ids.tolist()))


def load_run_sample(overview: RunOverview) -> RunSample:
    known = {metric.name for metric in overview.summary.metrics}
    names = [name for name in COMPARED_METRICS if name in known]
    rows = filter_rows_with_metrics(overview.run).order_by("position", "repetition")
    fields = ["pk", "position", "status", *(METRICS[name].expression for name in names)]
    table = np.array(list(rows.values_list(*fields)), dtype=object).reshape(-1, len(fields))
    row_ids, items, statuses, *metrics = table.T
    failures = np.array(list(map(_FAILURE_VALUES.get, statuses)), dtype=np.float64)
    return RunSample(
        overview,
        row_ids.astype(np.int64),
        items.astype(np.int64),
        failures,
        metrics={
            name: np.where(failures == 0, values.astype(np.float64), np.nan)
            for name, values in zip(names, metrics, strict=True)
        },
    )


def find_changed_items(run: Run, baseline: Run) -> set[int]:
    """Find the items whose input, expected output or metadata differs between the two runs."""
    if run.dataset_version == baseline.dataset_version and run.target and baseline.target:
        return set()
    same_content = [
        Exact(_replace_null(F(path)), _replace_null(OuterRef(path)))
        for path in ("item__input", "item__expected_output", "item__metadata")
    ]
    same_item = baseline.rows.filter(position=OuterRef("position"), repetition=1)
    edited = same_item.exclude(item=OuterRef("item")).exclude(*same_content)
    return set(run.rows.filter(Exists(edited), repetition=1).values_list("position", flat=True))


def count_missing_items(run: Run, absent_items: Set[int]) -> int:
    """Count the `absent_items` that a self-reported run left out although its dataset had them."""
    if run.target or not absent_items:
        return 0
    return len(absent_items & set(get_run_items(run).values_list("position", flat=True)))


def _replace_null(column: F) -> Coalesce:
    return Coalesce(column, Value(""), output_field=TextField())
