"""The rows that changed between two runs, and their counterparts in the baseline."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError

from experiments.comparison.report import Comparison, Difference
from experiments.runs.rows import RowResult, load_rows

ALL, ANY, BETTER, WORSE, FAILED = "all", "any", "better", "worse", "failed"
CHANGE_FILTERS = "any, better, worse, <name>:better, <name>:worse, failed or all"


def list_changed_rows(comparison: Comparison, change: str, kind: str = "") -> Sequence[int]:
    """`change` is ANY, FAILED, a direction for any score, or `<name>:<direction>` for one."""
    if change == ANY:
        return comparison.changed_rows
    if change == FAILED:
        return comparison.newly_failed_rows
    name, _, direction = change.rpartition(":")
    if direction not in (BETTER, WORSE):
        raise ValidationError({"moved": f"Use {CHANGE_FILTERS}."})
    if not name:
        # The score with the strongest evidence of a change comes first.
        scores = sorted(comparison.tested, key=lambda score: score.result.p_value)
        return list(dict.fromkeys(row for score in scores for row in _get_rows(score, direction)))
    kinds = {"score": comparison.tested, "metric": comparison.metrics}
    for difference in kinds.get(kind, [*comparison.tested, *comparison.metrics]):
        if difference.name == name:
            return _get_rows(difference, direction)
    raise ValidationError({"moved": f"The runs have no {kind or 'score'} {name!r} to compare."})


def _get_rows(difference: Difference, direction: str) -> Sequence[int]:
    return difference.better_rows if direction == BETTER else difference.worse_rows


def load_baseline_rows(comparison: Comparison, rows: Sequence[RowResult]) -> list[RowResult | None]:
    """For each row, load the baseline row of the same item and repetition, else the item's last."""
    items = {row.stored.position for row in rows} - comparison.changed_items
    candidates = comparison.baseline.run.rows.filter(position__in=items).order_by("repetition")
    repetitions: dict[int, list[int]] = {}
    for item, pk in candidates.values_list("position", "id"):
        repetitions.setdefault(item, []).append(pk)
    baseline_ids = [
        ids[: row.stored.repetition][-1] if (ids := repetitions.get(row.stored.position)) else 0
        for row in rows
    ]
    loaded = {row.stored.pk: row for row in load_rows(comparison.baseline.run, baseline_ids)}
    return [loaded.get(pk) for pk in baseline_ids]
