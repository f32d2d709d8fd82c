"""Rules: their editor, and the page that answers "why is nothing scored?"."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.editors import ServiceAdmin
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import admin_page, catch_errors_as_messages, render_fragment, render_page
from evalhub.admin.paging import get_int_parameter
from evalhub.admin.scope import get_scope
from evalhub.monitoring.rollups import Event
from evalhub.traces.content import Content, read_span_content
from evalhub.traces.context import is_evaluator_trace
from evalhub.traces.spans import SpanData, list_recent_spans
from evalhub.traces.summary import load_traces
from evalhub.traces.tree import may_be_root
from webhooks.rules.admin import filter_rows, trends
from webhooks.rules.admin.executions import attach_log_details, render_outcome, report_retried
from webhooks.rules.admin.forms import TARGETS, RuleForm, get_rule_target
from webhooks.rules.admin.funnel import build_funnel_bars, diagnose_rule
from webhooks.rules.filters import compile_filters
from webhooks.rules.models import Rule
from webhooks.rules.replay import retry_failures
from webhooks.rules.selectors import get_rule_counts
from webhooks.rules.services import delete_rule, save_rule
from webhooks.scoring.admin.scores import render_trace_link
from webhooks.scoring.models import Execution

RECENT_SPANS = 200
SHOWN_MATCHES = 5
SHOWN_EXECUTIONS = 10


@admin.register(Rule)
class RuleAdmin(ServiceAdmin):
    save_service, delete_service = save_rule, delete_rule
    form = RuleForm
    icon = "rule"
    intro = "Which live spans each template scores."
    delete_note = "Its queued work is cancelled. Its scores and logs stay."
    change_form_template = "webhooks/rule_form.html"
    list_display = ["rule", "state", "target", "sampling", "scored", "failed"]
    list_display_links = None
    search_fields = ["name", "template__name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rule]:
        return super().get_queryset(request).select_related("template")

    def get_page(self, request: HttpRequest, rows: QuerySet[Rule]) -> Any:
        found = super().get_page(request, rows)
        rollups = trends.filter_rollups(get_scope(request).instance.pk, trends.PERIODS[0])
        counts = trends.count_outcomes_by_source(rollups, [rule.source for rule in found.rows])
        for rule in found.rows:
            rule.completed = counts[rule.source, Event.COMPLETED]
            rule.failures = counts[rule.source, Event.FAILED]
        return found

    @admin.display(description="name", ordering="name")
    def rule(self, rule: Rule) -> str:
        title = display.render_titled(rule.name, rule.template.name)
        return format_html(
            '<a class="eh-name" href="{}">{}</a>', self.get_admin_url("show", rule.pk), title
        )

    @admin.display(ordering="enabled")
    def state(self, rule: Rule) -> str:
        return display.render_badge("enabled" if rule.enabled else "disabled")

    @admin.display(description="scores")
    def target(self, rule: Rule) -> str:
        filters = ", ".join(filter_rows.describe_filters(rule.filters))
        return display.render_titled(TARGETS[get_rule_target(rule)][0], filters)

    @admin.display(ordering="sampling_rate")
    def sampling(self, rule: Rule) -> str:
        cap = rule.max_invocations_per_hour
        return display.render_titled(
            f"{100 * rule.sampling_rate:g}%", f"{cap:,} an hour" if cap else ""
        )

    @admin.display(description="scored, 24 h")
    def scored(self, rule: Any) -> str:
        return display.format_number(rule.completed)

    @admin.display(description="failed, 24 h")
    def failed(self, rule: Any) -> str:
        return (
            display.render_badge(f"{rule.failures:,}", "bad")
            if rule.failures
            else display.EMPTY_VALUE
        )

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"template": get_int_parameter(request, "template")}

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {"cancel_url": self.get_admin_url("show", obj.pk)} if obj else {}

    def get_url_after_save(self, request: HttpRequest, obj: Rule) -> str:
        return self.get_admin_url("show", obj.pk)

    @admin_page("<int:pk>/")
    def show(self, request: HttpRequest, pk: int) -> HttpResponse:
        rule, period = self.get_row_or_404(request, pk), trends.get_period(request)
        counts = get_rule_counts(rule)
        latest = list(Execution.objects.filter(rule_id=rule.pk).order_by("-id")[:SHOWN_EXECUTIONS])
        attach_log_details(latest)
        context = {
            "title": rule.name,
            "rule": rule,
            "target": TARGETS[get_rule_target(rule)][0],
            "filters": filter_rows.describe_filters(rule.filters),
            "sampling": self.sampling(rule),
            "counts": counts,
            "bars": build_funnel_bars(rule, counts),
            "diagnosis": diagnose_rule(rule, counts, latest),
            "period": period,
            "periods": trends.PERIODS,
            "trends": trends.list_score_trends(rule.instance_id, period, rule),
            "log": [
                (each, render_outcome(each), render_trace_link(each.trace_id, each.span_id))
                for each in latest
            ],
        }
        return render_page(request, "webhooks/rule.html", context)

    @admin_page("matches/", Ability.CONFIGURE, methods=["POST"])
    def matches(self, request: HttpRequest) -> HttpResponse:
        """How many recent spans the typed target and filters would pick."""
        instance_id, target = get_scope(request).instance.pk, request.POST.get("target")
        spans = list_recent_spans(instance_id, RECENT_SPANS)
        spans = [span for span in spans if not is_evaluator_trace(span.trace_id)]
        context: dict[str, Any] = {"filter_names": filter_rows.suggest_names(spans)}
        rows = filter_rows.FilterRows().value_from_datadict(request.POST, None, "filters")
        try:
            filters = filter_rows.FiltersField().clean(rows)
        except ValidationError as error:
            context["error"] = " ".join(error.messages)
        else:
            targeted = [span for span in spans if _is_target(span, target)]
            found = list(filter(compile_filters(filters), targeted))
            context |= {
                "recent": len(spans),
                "targeted": len(targeted),
                "matched": len(found),
                "examples": _list_examples(instance_id, found[:SHOWN_MATCHES], target),
            }
        return render_fragment(request, "webhooks/parts/matches.html", context)

    @admin_page("<int:pk>/enable/", Ability.CONFIGURE, methods=["POST"])
    def enable(self, request: HttpRequest, pk: int) -> HttpResponse:
        return self._set_enabled(request, pk, enabled=True)

    @admin_page("<int:pk>/disable/", Ability.CONFIGURE, methods=["POST"])
    def disable(self, request: HttpRequest, pk: int) -> HttpResponse:
        return self._set_enabled(request, pk, enabled=False)

    @admin_page("<int:pk>/retry/", Ability.CONFIGURE, methods=["POST"])
    def retry(self, request: HttpRequest, pk: int) -> HttpResponse:
        with catch_errors_as_messages(request):
            report_retried(request, retry_failures(self.get_row_or_404(request, pk)))
        return redirect(self.get_admin_url("show", pk))

    def _set_enabled(self, request: HttpRequest, pk: int, *, enabled: bool) -> HttpResponse:
        with catch_errors_as_messages(request):
            save_rule(
                self.get_row_or_404(request, pk), actor=get_scope(request).actor, enabled=enabled
            )
            messages.success(request, f"The rule is {'enabled' if enabled else 'disabled'}.")
        return redirect(self.get_admin_url("show", pk))


def _is_target(span: SpanData, target: str | None) -> bool:
    if target == "trace":
        return may_be_root(span)
    return span.kind == "llm" if target == "generation" else True


def _list_examples(
    instance_id: int, spans: list[SpanData], target: str | None
) -> list[tuple[SpanData, Content]]:
    """Each span, with the content that its scorer would get."""
    traces = load_traces(instance_id, [span.trace_id for span in spans if target == "trace"])
    return [
        (span, trace.content if (trace := traces.get(span.trace_id)) else read_span_content(span))
        for span in spans
    ]


add_link(Link("Evaluate", "Rules", "rule", "admin:webhooks_rule_changelist", 10))
