"""The template contexts of a run's page and a row's page."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest
from django.utils import timezone
from rest_framework import exceptions

from evalhub.admin import paging
from evalhub.api.errors import list_problems
from evalhub.api.serializers import validate_data
from evalhub.dispatch.queue import get_throttle_reason
from evalhub.scores.display import render_score_badge
from evalhub.traces.selectors import get_span_count
from evalhub.traces.spans import load_trace_spans
from evalhub.traces.trajectory import build_trajectory
from experiments.runs import progress
from experiments.runs.admin import run_display
from experiments.runs.admin.run_display import build_heading, build_query_string
from experiments.runs.api.serializers import RowFilterQuery
from experiments.runs.metrics import METRICS
from experiments.runs.rows import (
    SCORE_SORT,
    RowFilter,
    filter_rows_after,
    filter_rows_before,
    list_row_ids,
    load_rows,
)
from experiments.runs.scorers import get_run_scorers
from experiments.runs.setting_changes import list_setting_changes
from experiments.runs.summary import RunOverview
from experiments.runs.transcripts import load_evidence
from webhooks.scoring.models import Status

COLUMN_METRICS = ("spanCount", "latencyMs", "totalTokens", "costUsd")
MAX_STEPS_SHOWN = 200
LATE_SPAN_WINDOW = timedelta(seconds=20)


class LazyRowIds:
    """Row ids, read only for the slice that is asked for."""

    def __init__(self, overview: RunOverview, criteria: RowFilter) -> None:
        self._run, self._criteria = overview.run, criteria

    def __getitem__(self, bounds: slice) -> list[int]:
        return list_row_ids(self._run, self._criteria, bounds.start, bounds.stop - bounds.start)


def build_run_context(request: HttpRequest, overview: RunOverview) -> dict[str, Any]:
    try:
        parameters = request.GET.copy()
        for name in parameters.keys() - RowFilterQuery().fields.keys():
            del parameters[name]  # the page's own, such as paging
        criteria = RowFilter(**validate_data(RowFilterQuery, parameters))
        page = paging.paginate_in_order(request, LazyRowIds(overview, criteria))
    except (ValidationError, exceptions.ValidationError) as error:
        messages.error(request, " ".join(problem["message"] for problem in list_problems(error)))
        criteria = RowFilter()
        page = paging.paginate_in_order(request, LazyRowIds(overview, criteria))
    scores, counts = overview.summary.scores, overview.rows
    tabs = [("All", None, counts.total), ("With errors", "failed", counts.with_errors)]
    tabs += [("Waiting", "pending", counts.pending), ("Cancelled", "cancelled", counts.cancelled)]
    return {
        "overview": overview,
        "tiles": list(run_display.iter_tiles(overview)),
        "refresh_seconds": _get_refresh_seconds(overview),
        "blocking_reason": progress.get_blocking_reason() if overview.is_active else "",
        "throttle_reason": get_throttle_reason(overview.run.key) if overview.is_active else "",
        "being_scored": _count_rows_being_scored(overview),
        "setting_changes": list_setting_changes(overview.run),
        "can_retry": _has_retryable_work(overview),
        "cards": [run_display.build_score_card(score) for score in scores],
        "criteria": criteria,
        "unfiltered_url": build_query_string(
            request, score=None, min=None, max=None, category=None, traceState=None
        ),
        "preserved_parameters": [
            (k, v) for k, v in request.GET.items() if k not in ("search", *paging.PARAMETERS)
        ],
        "tabs": [
            (
                label,
                count,
                build_query_string(request, status=status),
                criteria.status == (status or ""),
            )
            for label, status, count in tabs
            if count or not status
        ],
        "score_headings": [
            build_heading(
                request, s.name, SCORE_SORT + s.name, largest_first=not s.higher_is_better
            )
            for s in scores
        ],
        "metric_headings": [
            build_heading(request, METRICS[name].label, name, largest_first=True)
            for name in COLUMN_METRICS
        ],
        "page": page,
        "entries": [
            run_display.build_row_entry(overview, row, scores)
            for row in load_rows(overview.run, page.rows)
        ],
    }


def build_row_context(overview: RunOverview, row_id: int) -> dict[str, Any]:
    if not overview.run.rows.filter(pk=row_id).exists():
        raise Http404
    [row] = load_rows(overview.run, [row_id])
    entry = run_display.build_row_entry(overview, row, ())
    spans = (
        load_trace_spans(overview.run.instance_id, row.stored.trace_id)
        if entry["trace_url"]
        else []
    )
    if row.conversation:
        steps = load_evidence(overview.run.instance_id, row.conversation).steps
    else:
        steps = build_trajectory(spans, row.stored.trace_state).steps
    key = (overview.run, row.stored.position, row.stored.repetition)
    return {
        **entry,
        "overview": overview,
        "scores": [(score, render_score_badge(score)) for score in row.scores],
        "has_trace": bool(spans),
        "turns": [_build_turn_entry(overview.run.instance_id, turn) for turn in row.turns],
        "steps": steps[:MAX_STEPS_SHOWN],
        "more_steps": max(0, len(steps) - MAX_STEPS_SHOWN),
        "previous": filter_rows_before(*key).values_list("pk", flat=True).last(),
        "next": filter_rows_after(*key).values_list("pk", flat=True).first(),
    }


def _build_turn_entry(instance_id: int, turn: dict[str, Any]) -> dict[str, Any]:
    messages = (("user", turn["input"]), ("assistant", turn["output"]))
    return {
        **turn,
        "messages": [
            {"role": role, "content": text} for role, text in messages if text is not None
        ],
        "has_trace": get_span_count(instance_id, turn["trace_id"]) > 0,
    }


def _get_refresh_seconds(overview: RunOverview) -> int | None:
    if overview.is_active:
        return 1
    # Exporters send spans in batches, so the last traces arrive after the last reply.
    return 3 if timezone.now() - overview.run.updated_at < LATE_SPAN_WINDOW else None


def _count_rows_being_scored(overview: RunOverview) -> int:
    """Rows that have their output but are not done, which would otherwise look like a stall."""
    return (
        max(0, overview.job.total - overview.job.ended_count - overview.rows.pending)
        if overview.job
        else 0
    )


def _has_retryable_work(overview: RunOverview) -> bool:
    """Whether a retry has anything to do."""
    if overview.status in (Status.CANCELLED, Status.FAILED):
        return True  # only a retry completes a stopped run
    counts, names = (
        overview.rows,
        {scorer.name for scorer in get_run_scorers(overview.run, check_version=False)},
    )
    unscored = any(
        score.count + score.skipped < counts.completed
        for score in overview.summary.scores
        if score.evaluator_name in names and (score.failed or overview.status != "completed")
    )
    if overview.run.is_local:  # only the CLI can repeat its calls
        return unscored and not counts.cancelled
    return unscored or bool(overview.run.target and (counts.failed or counts.cancelled))
