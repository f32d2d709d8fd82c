"""The execution log: every evaluation, with the reason for each failure, skip and wait."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.html import format_html, format_html_join

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import admin_page, catch_errors_as_messages
from evalhub.admin.scope import get_scope
from evalhub.scores.display import render_score_badge
from evalhub.scores.models import Score
from webhooks.rules.models import Rule
from webhooks.rules.replay import retry_executions
from webhooks.rules.selectors import filter_log
from webhooks.scoring.admin.scores import load_scored_span, render_trace_link
from webhooks.scoring.models import Execution, Status
from webhooks.scoring.selectors import build_log_entries

MAX_BADGES = 4
_CAUSES = {
    "http_status": "Error status",
    "bad_reply": "Unreadable reply",
    "connection": "Connection failed",
    "too_large": "Reply too large",
}


def describe_error_kind(error_kind: str) -> str:
    return _CAUSES.get(error_kind) or error_kind.replace("_", " ").capitalize()


def report_retried(request: HttpRequest, count: int) -> None:
    if count:
        messages.success(request, f"Queued {count:,} failure{pluralize(count)} again.")
    else:
        messages.warning(request, "There was no failure of a rule to retry.")


def attach_log_details(executions: Sequence[Any]) -> None:
    """Gives each execution the `entry` and `found_scores` that the log's columns read."""
    by_id = {execution.pk: execution for execution in executions}
    for entry in build_log_entries(executions):
        by_id[entry.execution.pk].entry = entry
        by_id[entry.execution.pk].found_scores = []
    for score in Score.objects.filter(execution_id__in=list(by_id)).defer("metadata"):
        by_id[score.execution_id].found_scores.append(score)


def render_outcome(execution: Any) -> str:
    if scores := execution.found_scores[:MAX_BADGES]:
        notes = [score.name for score in scores] if scores[1:] else [scores[0].comment or ""]
        shown = [(render_score_badge(s), note[:120]) for s, note in zip(scores, notes, strict=True)]
        return format_html_join("", '<span class="eh-clip eh-sub">{} {}</span>', shown)
    reason = display.render_snippet(execution.entry.waiting_for or execution.error, 240)
    reply = execution.reply_start[:120]
    return format_html('{}<span class="eh-clip eh-sub eh-mono">{}</span>', reason, reply)


class _LogFilter(admin.SimpleListFilter):
    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset  # ExecutionAdmin.get_queryset has applied it


class RuleFilter(_LogFilter):
    title = parameter_name = "rule"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        rules = Rule.objects.filter(instance=get_scope(request).instance)
        return list(rules.values_list("uid", "name"))


class StatusFilter(_LogFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(status, status) for status in Status.values]


@admin.register(Execution)
class ExecutionAdmin(InstanceAdmin):
    write_ability = None
    large = True
    icon = "receipt_long"
    list_title = "Execution log"
    intro = "Every evaluation, with the reason for each failure, skip and wait."
    change_form_template = "webhooks/execution.html"
    fields = ["status"]
    list_display = ["evaluator", "state", "result", "call", "trace", "when"]
    list_filter = [RuleFilter, StatusFilter]
    link_filters = ["error_kind"]
    search_fields = ["trace_id"]
    search_help_text = "Trace id"
    actions = ["retry_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Execution]:
        # In one call, since which index serves best depends on all three.
        return filter_log(
            get_scope(request).instance.pk,
            rule_id=request.GET.get("rule", ""),
            trace_id=request.GET.get("q", "").strip(),
            status=request.GET.get("status", ""),
        )

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return queryset, False

    def get_page(self, request: HttpRequest, rows: QuerySet[Execution]) -> Any:
        found = super().get_page(request, rows)
        attach_log_details(found.rows)
        return found

    def evaluator(self, execution: Execution) -> str:
        return display.render_titled(
            execution.evaluator_name, "Experiment" if execution.run_id else ""
        )

    @admin.display(description="status")
    def state(self, execution: Any) -> str:
        return display.render_badge(execution.entry.status)

    def result(self, execution: Execution) -> str:
        return render_outcome(execution)

    def call(self, execution: Any) -> str:
        attempts = execution.entry.attempts
        duration = display.format_duration(execution.duration_ms)
        return display.render_titled(duration, f"{attempts} tries" if attempts > 1 else "")

    def trace(self, execution: Execution) -> str:
        return render_trace_link(execution.trace_id, execution.span_id)

    def when(self, execution: Execution) -> str:
        return display.render_time_ago(execution.created_at)

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        attach_log_details([obj])
        return {
            "title": obj.evaluator_name,
            "trace": self.trace(obj),
            "span": load_scored_span(obj),
            "cause": describe_error_kind(obj.error_kind),
            "scores": [(score, render_score_badge(score)) for score in obj.found_scores],
            "rule": Rule.objects.filter(pk=obj.rule_id).first(),
        }

    @admin.action(description="Retry the selected failures", permissions=["configure"])
    def retry_selected(self, request: HttpRequest, executions: QuerySet[Execution]) -> None:
        rules = Rule.objects.filter(
            pk__in=executions.filter(status=Status.FAILED).values("rule_id")
        )
        with catch_errors_as_messages(request):
            report_retried(request, sum(retry_executions(rule, executions) for rule in rules))

    @admin_page("<int:pk>/retry/", Ability.CONFIGURE, methods=["POST"])
    def retry(self, request: HttpRequest, pk: int) -> HttpResponse:
        self.retry_selected(
            request, Execution.objects.filter(pk=self.get_row_or_404(request, pk).pk)
        )
        return redirect(self.get_admin_url("change", pk))


add_link(
    Link("Evaluate", "Execution log", "receipt_long", "admin:webhooks_execution_changelist", 30)
)
