"""A run's results as a download."""

import re
from collections.abc import Sequence
from typing import Any

from django.http import StreamingHttpResponse

from experiments.datasets.downloads import build_export_response
from experiments.runs.metrics import METRICS
from experiments.runs.models import Run
from experiments.runs.rows import RowResult, iter_rows
from experiments.runs.summary import ScoreSummary, load_overview

_COLUMNS = (
    "item_id",
    "repetition",
    "input",
    "expected_output",
    "metadata",
    "output",
    "status",
    "error",
    "trace_id",
    "trace_state",
    *(re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name) for name in METRICS),
    "score_errors",
)


def export_run(run: Run, file_format: str) -> StreamingHttpResponse:
    scores = load_overview(run).summary.scores
    columns = [*_COLUMNS, *(f"{part}:{s.name}" for s in scores for part in ("score", "comment"))]
    # Only a run that has them gets these columns, so that other exports keep their layout.
    has_conversations = run.rows.filter(conversation__isnull=False).exists()
    columns += ["turns", "tool_calls"] if has_conversations else []
    rows = (
        _build_cells(row, scores)
        + ([row.turns or None, row.tool_calls or None] if has_conversations else [])
        for row in iter_rows(run)
    )
    return build_export_response(file_format, f"{run.dataset.name}-{run}", columns, rows)


def _build_cells(row: RowResult, columns: Sequence[ScoreSummary]) -> list[Any]:
    stored, item = row.stored, row.stored.item
    cells = [
        item.uid,
        stored.repetition,
        item.input,
        item.expected_output,
        item.metadata,
        stored.output,
        row.status,
        stored.error or None,
        stored.trace_id or None,
        stored.trace_state or None,
        *row.metrics.values(),
        {failed.evaluator_name: failed.error for failed in row.score_errors} or None,
    ]
    for column in columns:
        if score := row.find_score(column):
            cells += [score.string_value if score.value is None else score.value, score.comment]
        else:
            cells += [None, None]
    return cells
