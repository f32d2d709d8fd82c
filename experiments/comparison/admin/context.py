"""The template context of the Compare page."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest

from evalhub.admin import paging
from experiments.comparison.changed_rows import (
    ANY,
    BETTER,
    FAILED,
    WORSE,
    list_changed_rows,
    load_baseline_rows,
)
from experiments.comparison.headline import build_headline
from experiments.comparison.report import CategoryChange, Comparison, Difference
from experiments.formatting import format_count
from experiments.runs.admin import run_display
from experiments.runs.admin.run_display import (
    build_query_string,
    format_metric,
    format_score,
)
from experiments.runs.metrics import METRICS
from experiments.runs.rows import RowResult, load_rows
from experiments.runs.summary import ScoreSummary

ROWS_PER_PAGE = 25
# The part of each half of a plot that the widest interval takes.
PLOT_EXTENT = 0.92

_TONES = {"improved": "good", "regressed": "bad", "inconclusive": "muted"}
_ICONS = {"improved": "trending_up", "regressed": "trending_down", "inconclusive": "balance"}


def build_compare_context(request: HttpRequest, comparison: Comparison) -> dict[str, Any]:
    data_types = {score.name: score.data_type for score in comparison.run.summary.scores}
    change = request.GET.get("moved") or WORSE
    page = paging.paginate_in_order(request, list_changed_rows(comparison, change), ROWS_PER_PAGE)
    rows = load_rows(comparison.run.run, page.rows)
    tabs = [("Got worse", WORSE), ("Got better", BETTER)]
    if comparison.newly_failed_rows:
        tabs.append(("Newly failed", FAILED))
    if comparison.categories:
        tabs.append(("Any change", ANY))
    if change not in (key for _, key in tabs):
        tabs.append((change.replace(":", ": "), change))
    # Scores that run from 0 to 1 share an axis, so that their differences can be seen side by side.
    shared = [each for each in comparison.tested if _is_fraction(each)]
    shared_extent = max(map(_get_extent, shared), default=0)
    return {
        "comparison": comparison,
        "headline": build_headline(comparison),
        "tone": "" if comparison.verdict == "inconclusive" else _TONES[comparison.verdict],
        "symbol": _ICONS[comparison.verdict],
        "scores": [
            _build_table_row(
                request,
                each,
                "BOOLEAN" if each is comparison.failed_calls else data_types[each.name],
                shared_extent if _is_fraction(each) else _get_extent(each),
            )
            for each in comparison.tested
        ],
        # A metric is scaled by its baseline mean, so that a small difference looks small.
        "metrics": [
            _build_table_row(
                request, each, "", max(_get_extent(each), (each.result.baseline_mean or 0) / 2)
            )
            for each in comparison.metrics
        ],
        "categories": [(each, _list_most_common_labels(each)) for each in comparison.categories],
        "exclusions": list(_describe_exclusions(comparison)),
        "tabs": [
            (
                label,
                len(list_changed_rows(comparison, key)),
                build_query_string(request, moved=key),
                key == change,
            )
            for label, key in tabs
        ],
        "page": page,
        "pairs": [
            _build_row_pair(comparison, row, base_row)
            for row, base_row in zip(rows, load_baseline_rows(comparison, rows), strict=True)
        ],
    }


def _describe_exclusions(comparison: Comparison) -> Iterator[str]:
    counts, scorers = {**comparison.items, **comparison.failures}, comparison.scorers
    run, baseline = comparison.run.run, comparison.baseline.run
    for key, noun, reason in (
        ("failed", "row", f"that failed in {run}"),
        ("baseline_failed", "row", f"that failed in {baseline}"),
        ("score_errors", "row", f"with a scorer's error in {run}"),
        ("baseline_score_errors", "row", f"with a scorer's error in {baseline}"),
        ("changed", "item", "edited between the runs"),
        ("added", "item", f"only in {run}"),
        ("removed", "item", f"only in {baseline}"),
    ):
        if counts[key]:
            yield f"{format_count(counts[key], noun)} {reason}"
    for names, reason in (
        (scorers.changed, "its scorer was edited"),
        (scorers.added, f"only in {run}"),
        (scorers.removed, f"only in {baseline}"),
    ):
        yield from (f"the score {name} ({reason})" for name in names)


def _list_most_common_labels(change: CategoryChange) -> list[tuple[str, int, int]]:
    base_counts, counts = Counter(change.baseline_values), Counter(change.values)
    most_common = (base_counts + counts).most_common(run_display.MAX_CATEGORIES_SHOWN)
    return [(label, base_counts[label], counts[label]) for label, _ in most_common]


def _build_row_pair(
    comparison: Comparison, row: RowResult, base_row: RowResult | None
) -> list[Any]:
    """The baseline's entry and the run's, each with just the scores that differ."""
    if base_row is None:
        return [None, run_display.build_row_entry(comparison.run, row, ())]
    base_columns = comparison.baseline_columns
    differing = [
        column
        for column in comparison.run.summary.scores
        if column.name in base_columns
        and _get_score_value(row, column) != _get_score_value(base_row, base_columns[column.name])
    ]
    return [
        run_display.build_row_entry(
            comparison.baseline, base_row, [base_columns[c.name] for c in differing]
        ),
        run_display.build_row_entry(comparison.run, row, differing),
    ]


def _get_score_value(row: RowResult, column: ScoreSummary) -> object:
    score = row.find_score(column)
    return score and (score.value, score.string_value)


def _build_table_row(
    request: HttpRequest, difference: Difference, data_type: str, extent: float
) -> dict[str, Any]:
    """One line of the table. A metric, such as latency, has no `data_type`."""
    result, name = difference.result, difference.name

    def format_value(value: float | None) -> str:
        return format_score(data_type, value) if data_type else format_metric(name, value)

    def format_signed(value: float | None) -> str:
        sign = "" if not value else "+" if value > 0 else "\N{MINUS SIGN}"
        return (
            sign + format_value(abs(value)).replace("%", " pts")
            if value is not None
            else format_value(None)
        )

    def format_offset(value: float | None) -> str:
        return f"{50 + 50 * PLOT_EXTENT * ((value or 0) / (extent or 1)):.1f}"

    return {
        "name": name if data_type else METRICS[name].label,
        "difference": difference,
        "result": result,
        "tone": _TONES[result.verdict],
        "baseline_mean": format_value(result.baseline_mean),
        "mean": format_value(result.mean),
        "change": format_signed(result.difference),
        "interval": result.low is not None
        and f"{format_signed(result.low)} to {format_signed(result.high)}",
        "offsets": {
            key: format_offset(getattr(result, key)) for key in ("low", "difference", "high")
        },
        "better_url": build_query_string(request, moved=f"{name}:{BETTER}"),
        "worse_url": build_query_string(request, moved=f"{name}:{WORSE}"),
    }


def _is_fraction(difference: Difference) -> bool:
    result = difference.result
    return all(0 <= (mean or 0) <= 1 for mean in (result.mean, result.baseline_mean))


def _get_extent(difference: Difference) -> float:
    result = difference.result
    return max(abs(value or 0) for value in (result.low, result.difference, result.high))
