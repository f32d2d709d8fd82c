from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from evalhub.admin import display, paging
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.scope import get_scope
from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import Event
from evalhub.scores.display import render_score_badge
from evalhub.scores.models import Score
from evalhub.scores.selectors import filter_scores
from evalhub.traces.ids import is_trace_id
from evalhub.traces.spans import SpanData, load_spans
from webhooks.scoring.admin import models
from webhooks.scoring.models import Execution

MAX_LISTED_NAMES = 200


def render_trace_link(trace_id: str, span_id: str) -> str:
    if not is_trace_id(trace_id):  # a program may write a score for any id
        return display.render_snippet(trace_id, 24)
    url = reverse("admin:traces_span_trace", args=[trace_id])
    return display.render_link(
        f"{url}?{urlencode({'span': span_id})}" if span_id else url, trace_id[:8]
    )


def load_scored_span(execution: Execution | None) -> SpanData | None:
    """The span whose content a rule's execution was given, if it is still stored."""
    row = execution.content_row or execution.span_row if execution else None
    return load_spans([row]).get(row) if row else None


class NameFilter(admin.SimpleListFilter):
    title = parameter_name = "name"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        rollups = Rollup.objects.filter(
            instance=get_scope(request).instance,
            hour=Rollup.ALL_TIME,
            event__in=[Event.SCORE, Event.CATEGORY],
        )
        names = rollups.values_list("name", flat=True).order_by("name").distinct()
        return [(name, name) for name in names[:MAX_LISTED_NAMES]]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(name=self.value()) if self.value() else queryset


class ValueFilter(admin.SimpleListFilter):
    title = parameter_name = "value"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("lt", "below 0.5"), ("gte", "0.5 or more")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        is_selected = self.value() in ("lt", "gte")
        return queryset.filter(**{f"value__{self.value()}": 0.5}) if is_selected else queryset


@admin.register(models.Score)
class ScoreAdmin(InstanceAdmin):
    write_ability = None
    large = True
    icon = "grade"
    intro = "What rules, experiments and your own programs have scored, newest first."
    change_form_template = "webhooks/score.html"
    fields = ["name"]
    list_display = ["score", "result", "reason", "trace", "when"]
    list_filter = [NameFilter, ValueFilter]
    search_fields = ["trace_id"]
    search_help_text = "Trace id"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Score]:
        return filter_scores(
            get_scope(request).instance.pk, trace_id=request.GET.get("q", "").strip()
        )

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return queryset, False

    def get_page(self, request: HttpRequest, rows: QuerySet[Score]) -> Any:
        return paging.paginate_newest_first(request, rows.defer("metadata"), key="created_at")

    @admin.display(description="name")
    def score(self, score: Score) -> str:
        return display.render_titled(score.name, _describe_origin(score))

    @admin.display(description="value")
    def result(self, score: Score) -> str:
        return render_score_badge(score)

    def reason(self, score: Score) -> str:
        return display.render_snippet(
            ": ".join(map(str, filter(None, [score.label, score.comment])))
        )

    def trace(self, score: Score) -> str:
        return render_trace_link(score.trace_id, score.observation_id)

    def when(self, score: Score) -> str:
        return display.render_time_ago(score.created_at)

    def get_form_context(self, request: HttpRequest, obj: Score) -> dict[str, Any]:
        return {
            "value": render_score_badge(obj),
            "trace": self.trace(obj),
            "origin": _describe_origin(obj),
            "span": load_scored_span(Execution.objects.filter(pk=obj.execution_id or 0).first()),
        }


def _describe_origin(score: Score) -> str:
    if score.run_id:
        return "Experiment"
    return f"Rule: {score.evaluator_name}" if score.execution_id else score.get_source_display()


add_link(Link("Observe", "Scores", "grade", "admin:webhooks_score_changelist", 20))
