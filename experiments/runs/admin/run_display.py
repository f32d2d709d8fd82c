"""A run's aggregates and rows, as its pages show them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from evalhub.admin import display, paging
from evalhub.admin.chat import format_last_message
from evalhub.admin.display import Bar
from evalhub.scores.display import render_score_badge
from evalhub.traces.ids import is_trace_id
from experiments.formatting import format_count
from experiments.runs.metrics import METRICS
from experiments.runs.rows import RowResult
from experiments.runs.summary import RunOverview, ScoreSummary
from experiments.runs.targets import leaves_traces
from webhooks.scoring.models import Status

MAX_CATEGORIES_SHOWN = 5
MAX_LISTED_SCORES = 3


def format_metric(name: str, value: float | None) -> str:
    if name.endswith("Ms"):
        return display.format_duration(value)
    if name == "costUsd":
        return display.format_dollars(float(f"{value:.3g}") if value and value < 1 else value)
    return display.format_number(value and round(value, 0 if value >= 10 else 1))


def format_score(data_type: str, value: float | None) -> str:
    if value is not None and data_type == "BOOLEAN":
        return f"{round(100 * value, 1):g}%"
    return display.format_number(value)


def format_score_summary(score: ScoreSummary) -> str:
    """The average, or the most common category."""
    if score.data_type == "CATEGORICAL":
        return next(iter(score.values), "")
    return format_score(score.data_type, score.average)


def build_list_entry(overview: RunOverview) -> dict[str, Any]:
    scores = overview.summary.scores
    metrics = {metric.name: metric for metric in overview.summary.metrics}
    return {
        "overview": overview,
        "scores": [
            (score.name, format_score_summary(score)) for score in scores[:MAX_LISTED_SCORES]
        ],
        "more_scores": max(0, len(scores) - MAX_LISTED_SCORES),
        "latency": metrics["latencyMs"].average if "latencyMs" in metrics else None,
        "cost": format_metric("costUsd", metrics["costUsd"].total)
        if "costUsd" in metrics
        else None,
    }


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    note: str
    tone: str = ""
    url: str = ""


def iter_tiles(overview: RunOverview) -> Iterator[Tile]:
    counts = overview.rows
    yield Tile("Outputs", f"{counts.completed:,}", f"of {format_count(counts.total, 'row')}")
    if errors := counts.with_errors:
        note = f"{counts.failed:,} in calls, {counts.with_score_errors:,} in scorers"
        yield Tile("Rows with errors", f"{errors:,}", note, "bad", "?status=failed#rows")
    else:
        yield Tile("Rows with errors", "0", "in calls or scorers")
    if awaited := sum((traces := overview.summary.traces).values()):
        note = f"{traces['partial']:,} partial, {traces['missing']:,} missing"
        state = max(("partial", "missing"), key=traces.__getitem__)
        warning = ("warn", f"?traceState={state}#rows") if traces["complete"] < awaited else ()
        yield Tile("Complete traces", f"{traces['complete']:,}", note, *warning)
    metrics = {metric.name: metric for metric in overview.summary.metrics}
    for name in ("latencyMs", "totalTokens", "costUsd"):
        label, metric = METRICS[name].label, metrics.get(name)
        if metric is None:
            yield Tile(label, display.EMPTY_VALUE, "not reported")
            continue
        rows = format_count(metric.count, "row")
        if name == "costUsd":
            yield Tile(label, format_metric(name, metric.total), f"in all, over {rows}")
        else:
            yield Tile(label, format_metric(name, metric.average), f"mean of {rows}")


def build_query_string(request: HttpRequest, **changes: str | None) -> str:
    """This page from its first row, with some parameters changed. None removes one."""
    query = {**request.GET.dict(), **dict.fromkeys(paging.PARAMETERS), **changes}
    return "?" + urlencode({key: value for key, value in query.items() if value})


def build_score_card(score: ScoreSummary) -> dict[str, Any]:
    def build_filter_url(**bounds: Any) -> str:
        return f"?{urlencode({'score': score.name, **bounds})}#rows"

    card: dict[str, Any] = {"score": score, "headline": format_score_summary(score)}
    if score.data_type == "BOOLEAN":
        tones = ("good", "bad") if score.higher_is_better else ("bad", "good")
        card["bars"] = [
            Bar(label, score.values[label], tone=tone, url=build_filter_url(min=value, max=value))
            for label, value, tone in zip(("true", "false"), (1, 0), tones, strict=True)
        ]
    elif score.data_type == "CATEGORICAL":
        most_common = list(score.values.items())[:MAX_CATEGORIES_SHOWN]
        card["bars"] = [
            Bar(label, count, url=build_filter_url(category=label)) for label, count in most_common
        ]
    else:
        card["columns"] = [
            Bar(
                f"{each.start:.4g}",
                each.count,
                url=build_filter_url(min=each.least, max=each.greatest) if each.count else "",
            )
            for each in score.bins
        ]
    return card


@dataclass(frozen=True)
class Heading:
    label: str
    url: str
    order: str  # for aria-sort; empty when the rows are sorted otherwise


def build_heading(request: HttpRequest, label: str, key: str, *, largest_first: bool) -> Heading:
    """The first click sorts the worst rows first, and the next reverses the order."""
    current = request.GET.get("sort")
    first, second = (f"-{key}", key) if largest_first else (key, f"-{key}")
    order = {key: "ascending", f"-{key}": "descending"}.get(current or "", "")
    url = build_query_string(request, sort=second if current == first else first)
    return Heading(label, f"{url}#rows", order)


def render_score_cell(row: RowResult, column: ScoreSummary) -> str:
    if score := row.find_score(column):
        return format_html(
            '<span title="{}">{}</span>', (score.comment or "")[:300], render_score_badge(score)
        )
    for entry in row.unscored:
        if entry.execution.evaluator_name == column.evaluator_name:
            failed = entry.status == Status.FAILED
            return format_html(
                '<span class="{}" title="{}">{}</span>',
                "run-flag bad" if failed else "run-flag muted",
                (entry.execution.error or entry.waiting_for)[:300],
                "error" if failed else entry.status,
            )
    return display.EMPTY_VALUE


def get_trace_url(overview: RunOverview, row: RowResult) -> str:
    if leaves_traces(overview.run.target) and is_trace_id(row.stored.trace_id):
        return reverse("admin:traces_span_trace", args=[row.stored.trace_id])
    return ""


def _summarise_input(value: Any) -> Any:
    """An object of one field is shown as that field, and a conversation as its last message."""
    if (
        isinstance(value, dict)
        and len(value) == 1
        and isinstance(only := next(iter(value.values())), str)
    ):
        return only
    return format_last_message(value)


def build_row_entry(
    overview: RunOverview, row: RowResult, columns: Sequence[ScoreSummary]
) -> dict[str, Any]:
    return {
        "row": row,
        "item": row.stored.item,
        "input": _summarise_input(row.stored.item.input),
        "url": reverse("admin:experiments_run_row", args=[overview.run.pk, row.stored.pk]),
        "trace_url": get_trace_url(overview, row),
        "cost": format_metric("costUsd", row.metrics["costUsd"]),
        "cells": [(column.name, render_score_cell(row, column)) for column in columns],
    }
