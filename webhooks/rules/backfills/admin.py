from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.editors import ServiceAdmin, ServiceForm
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import admin_page, catch_errors_as_messages
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import LongCheckboxes
from evalhub.dispatch import queue
from evalhub.traces.spans import list_recent_spans
from webhooks.rules.admin import filter_rows
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.backfills.services import cancel_backfill, create_backfill, delete_backfill
from webhooks.rules.models import Rule

SPANS_FOR_SUGGESTIONS = 50


def _build_datetime_field(label: str) -> forms.DateTimeField:
    picker = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=f"{label} (UTC)", widget=picker)


class BackfillForm(ServiceForm):
    rule_uids = forms.MultipleChoiceField(
        label="Rules",
        widget=LongCheckboxes,
        help_text="Their filters apply. Their sampling rates and hourly caps do not.",
    )
    start = _build_datetime_field("From")
    end = _build_datetime_field("To")
    filters = filter_rows.FiltersField()

    class Meta:
        model = Backfill
        fields = ["name", "sample_rate"]
        labels = {"sample_rate": "Sampling rate"}
        help_texts = {"sample_rate": "1 scores every trace."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rules = Rule.objects.filter(instance=self.scope.instance).values_list("uid", "name")
        self.fields["rule_uids"].choices = list(rules)  # type: ignore[attr-defined]


@admin.register(Backfill)
class BackfillAdmin(ServiceAdmin):
    form = BackfillForm
    icon = "manage_history"
    intro = "Apply rules to spans that are already stored. What is scored already is left alone."
    delete_note = "Its scores stay."
    add_form_template = "webhooks/backfill_add.html"
    change_form_template = "webhooks/backfill.html"
    list_display = ["name", "state", "window", "read", "evaluations", "started"]

    @admin.display(description="status")
    def state(self, backfill: Backfill) -> str:
        return display.render_badge(backfill.status)

    @admin.display(description="window (UTC)")
    def window(self, backfill: Backfill) -> str:
        return f"{backfill.start:%b %d %H:%M} to {backfill.end:%b %d %H:%M}"

    @admin.display(description="spans read")
    def read(self, backfill: Backfill) -> str:
        return display.format_number(backfill.spans_read)

    def evaluations(self, backfill: Backfill) -> str:
        return display.format_number(backfill.queued)

    def started(self, backfill: Backfill) -> str:
        return display.render_time_ago(backfill.created_at)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        # The picker has whole minutes, and the spans of this one belong in the window.
        end = timezone.now() + timedelta(minutes=1)
        return {
            "name": f"Backfill of {end:%b} {end.day}",
            "rule_uids": request.GET.getlist("rule"),
            "start": end - timedelta(days=1),
            "end": end,
        }

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        instance = get_scope(request).instance
        if obj is None:
            spans = list_recent_spans(instance.pk, SPANS_FOR_SUGGESTIONS)
            return {"filter_names": filter_rows.suggest_names(spans)}
        return {
            "rules": Rule.objects.filter(instance=instance, uid__in=obj.rule_uids),
            "filters": filter_rows.describe_filters(obj.filters),
            # One row of its work reads the spans; the others score them.
            "waiting": max(queue.count_work(obj.source) - 1, 0) if obj.is_active else 0,
        }

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        scope = get_scope(request)
        created = create_backfill(scope.instance, actor=scope.actor, **form.get_changes())
        obj.pk, obj.name = created.pk, created.name

    def delete_model(self, request: HttpRequest, obj: Backfill) -> None:
        delete_backfill(obj)

    @admin_page("<int:pk>/cancel/", Ability.CONFIGURE, methods=["POST"])
    def cancel(self, request: HttpRequest, pk: int) -> HttpResponse:
        with catch_errors_as_messages(request):
            cancel_backfill(self.get_row_or_404(request, pk))
        return redirect(self.get_admin_url("change", pk))


add_link(Link("Evaluate", "Backfills", "manage_history", "admin:webhooks_backfill_changelist", 40))
