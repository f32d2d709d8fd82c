"""Scores on the trace pages: badges on rows, and a span's scores with what kept it from others."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.utils.html import format_html

from evalhub.admin.scope import get_scope
from evalhub.scores.display import get_score_tone, render_score_badge
from evalhub.scores.models import Score
from evalhub.scores.selectors import filter_scores
from evalhub.traces.admin import hooks
from evalhub.traces.spans import SpanData
from webhooks.scoring.models import Status
from webhooks.scoring.selectors import build_log_entries, filter_executions

MAX_MARKS = 1000  # on one page
MAX_PANEL_ROWS = 100


def _build_marks(instance_id: int, trace_ids: Collection[str]) -> Iterator[hooks.Badge]:
    scores = Score.objects.filter(instance=instance_id, trace_id__in=trace_ids)
    scores = scores.defer("comment", "label", "metadata").order_by("name")[:MAX_MARKS]
    # A row has room for only a few, so the bad ones go first.
    for score in sorted(scores, key=lambda score: get_score_tone(score) != "bad"):
        html = format_html(
            '<span class="tr-badge"><span class="eh-clip">{}</span>{}</span>',
            score.name,
            render_score_badge(score),
        )
        yield hooks.Badge(score.trace_id, score.observation_id.lower() or None, html)


def _build_panel_context(request: HttpRequest, span: SpanData) -> dict[str, Any] | None:
    """The span's own, the whole trace's, and a root span's for which it supplied the content."""
    instance_id, ids = get_scope(request).instance.pk, ("", span.span_id, span.span_id.upper())
    executions = filter_executions(instance_id, trace_id=span.trace_id).filter(
        Q(span_id__in=ids) | Q(content_row=span.id)
    )
    scores = filter_scores(instance_id, trace_id=span.trace_id).filter(
        Q(observation_id__in=ids) | Q(execution_id__in=executions.values("id"))
    )
    executions = executions.exclude(status=Status.COMPLETED)
    context = {
        "scores": [
            (score, render_score_badge(score), score.observation_id.lower() != span.span_id)
            for score in scores.order_by("name", "id")[:MAX_PANEL_ROWS]
        ],
        "unscored": build_log_entries(list(executions.order_by("evaluator_name")[:MAX_PANEL_ROWS])),
    }
    return context if any(context.values()) else None


hooks.register_badge_source(_build_marks)
hooks.register_span_panel(hooks.SpanPanel("webhooks/span_scores.html", _build_panel_context))
