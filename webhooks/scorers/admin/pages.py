"""The template editor, with its live preview and Send test."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.editors import ServiceAdmin
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import USER_ERRORS, admin_page, render_fragment
from evalhub.admin.paging import get_int_parameter
from evalhub.admin.scope import get_scope
from evalhub.scores.display import render_score_badge
from evalhub.scores.models import Score
from webhooks.endpoints.admin.previews import build_body_preview
from webhooks.scorers.admin.forms import (
    COMMON_FIELDS,
    TemplateForm,
    TestRunForm,
    build_form_field,
    get_type_fields,
)
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import get_scorer_classes
from webhooks.scorers.services import delete_template, edit_template, save_template
from webhooks.scorers.test_requests import run_template_test
from webhooks.scorers.webhook.scorer import build_placeholder_values, parse_scorer_body


@admin.register(EvalTemplate)
class TemplateAdmin(ServiceAdmin):
    save_service, delete_service = save_template, delete_template
    form = TemplateForm
    icon = "description"
    intro = "How to score. A rule applies a template to live spans, and an experiment to its rows."
    delete_note = "Past scores and runs stay."
    change_form_template = "webhooks/template.html"
    list_display = ["template", "kind", "origin", "used_by"]
    list_filter = ["type"]
    search_fields = ["name", "description"]
    ordering = ["managed", "name"]

    def get_page(self, request: HttpRequest, rows: QuerySet[EvalTemplate]) -> Any:
        columns = rows.only("name", "description", "type", "managed", "version")
        return super().get_page(request, columns.annotate(uses=Count("rules")))

    @admin.display(description="name", ordering="name")
    def template(self, template: EvalTemplate) -> str:
        return display.render_titled(template.name, template.description)

    @admin.display(description="type", ordering="type")
    def kind(self, template: EvalTemplate) -> str:
        return display.render_badge(template.get_type_display())

    @admin.display(description="version")
    def origin(self, template: EvalTemplate) -> str:
        return "Ships with evalhub" if template.managed else f"v{template.version}"

    @admin.display(description="rules")
    def used_by(self, template: Any) -> str:
        return display.format_number(template.uses or None)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and not (obj and obj.managed)

    has_delete_permission = has_change_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*COMMON_FIELDS, *get_type_fields()]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if not db_field.is_relation and (declared := get_type_fields().get(db_field.name)):
            return build_form_field(declared, db_field)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        if pk := get_int_parameter(request, "copy"):
            source = self.get_row_or_404(request, pk)
            copied = {name: getattr(source, name) for name in self.get_fields(request)}
            return {**copied, "name": f"{source.name} (copy)"}
        initial = {
            name: field.initial for name, field in get_type_fields().items() if field.initial
        }
        return {**initial, "webhook": get_int_parameter(request, "webhook")}

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        test_form = TestRunForm(get_scope(request).instance.pk, request.POST or None)
        test_form.load_span_choices()
        classes = get_scorer_classes().values()
        return {
            "test_form": test_form,
            "preview": self._build_preview(request, obj.request_template if obj else ""),
            "help_by_type": {each.type: each.editor_help for each in classes if each.editor_help},
            "types_with_fields": [each.type for each in classes if each.template_fields],
            "types_with_connection": [each.type for each in classes if each.uses_connection],
            "types_with_params": [each.type for each in classes if each.uses_params],
            "can_copy": obj and obj.scorer_class.is_creatable,
        }

    @admin_page("preview/", Ability.CONFIGURE, methods=["POST"])
    def preview(self, request: HttpRequest) -> HttpResponse:
        context = {"preview": self._build_preview(request, "")}
        return render_fragment(request, "webhooks/parts/preview.html", context)

    @admin_page("<int:pk>/test/", Ability.CONFIGURE, methods=["POST"])
    def test(self, request: HttpRequest, pk: int) -> HttpResponse:
        form = self.bind_form(request, pk)
        template = form.instance
        test_form = TestRunForm(get_scope(request).instance.pk, request.POST)
        context: dict[str, Any] = {}
        try:
            if not template.managed:
                edit_template(template, **form.get_draft_changes())
            overrides = test_form.get_overrides(template)
            result = run_template_test(template, test_form.get_sample(), overrides)
            context = {
                "result": result,
                "scores": [(s, _render_badge(s)) for s in result["scores"]],
            }
        except USER_ERRORS as error:
            context["errors"] = form.describe_errors(error)
        return render_fragment(request, "webhooks/parts/template_test.html", context)

    def _build_preview(self, request: HttpRequest, stored_body: str) -> dict[str, Any]:
        try:
            sample = TestRunForm(get_scope(request).instance.pk, request.POST).get_sample()
        except ValidationError as error:
            return {"error": " ".join(error.messages), "placeholders": "[]"}
        body = request.POST.get("request_template", stored_body)
        return build_body_preview(
            parse_scorer_body, body, build_placeholder_values(sample.build_context())
        )


def _render_badge(fields: dict[str, Any]) -> str:
    value = fields["value"]
    is_category = fields["data_type"] == Score.DataType.CATEGORICAL
    score = Score(
        data_type=fields["data_type"],
        value=None if is_category else value,
        string_value=fields.get("string_value", value),
        higher_is_better=fields["higher_is_better"],
        has_custom_range=fields.get("has_custom_range"),
    )
    return render_score_badge(score)


add_link(Link("Evaluate", "Templates", "description", "admin:webhooks_evaltemplate_changelist", 20))
