"""The bases of resource editors. A form only parses input; a service validates and saves it."""

from collections.abc import Callable
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from evalhub.accounts.models import Resource
from evalhub.admin import display
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.pages import get_next_url, list_error_messages
from evalhub.admin.scope import Scope, get_scope
from evalhub.admin.widgets import CodeEditor, PlainTextarea


class ServiceForm(forms.ModelForm[Any]):
    scope: Scope

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if isinstance(field, forms.CharField) and isinstance(field.widget, CodeEditor):
                field.strip = False

    def _post_clean(self) -> None:
        """The instance stays as it is stored, for the service to edit."""

    def get_changes(self) -> dict[str, Any]:
        """The cleaned values of model fields, as keyword arguments for the service."""
        columns = {field.name for field in self.instance._meta.fields}
        return {name: value for name, value in self.cleaned_data.items() if name in columns}

    def get_draft_changes(self) -> dict[str, Any]:
        """`get_changes` for a test, which needs no name."""
        self.fields["name"].required = False
        if not self.is_valid():
            raise ValidationError(self.errors.as_data())
        changes = self.get_changes()
        return {**changes, "name": changes["name"] or "test"}

    def describe_errors(self, error: Exception) -> list[str]:
        """The error's messages, each led by its field's label."""
        if not isinstance(error, ValidationError) or not hasattr(error, "error_dict"):
            return list_error_messages(error)
        return [
            f"{self.fields[name].label}: {text}" if name in self.fields else text
            for name, texts in error.message_dict.items()
            for text in texts
        ]


class ServiceAdmin(InstanceAdmin):
    # As in evalhub.api.resources.ResourceView.
    save_service: ClassVar[Callable[..., Any]]
    delete_service: ClassVar[Callable[..., None]]

    @admin.display(ordering="updated_at")
    def updated(self, resource: Resource) -> str:
        return display.render_time_ago(resource.updated_at)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        # Without `change`, those who may only read get the same form, disabled by its template.
        return super().get_form(request, obj, change=False, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "description":
            kwargs["widget"] = PlainTextarea({"rows": 1})
        if db_field.is_relation:
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        return db_field.formfield(**kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context["form"] = context["adminform"].form
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        type(self).save_service(obj, actor=get_scope(request).actor, **form.get_changes())

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        type(self).delete_service(obj, actor=get_scope(request).actor)

    def get_url_after_save(self, request: HttpRequest, obj: Any) -> str:
        return get_next_url(request) or self.get_admin_url("change", obj.pk)

    def bind_form(self, request: HttpRequest, pk: int) -> Any:
        """The posted form for the row, or for a new one if `pk` is 0. Nothing is saved."""
        obj = (
            self.get_row_or_404(request, pk)
            if pk
            else self.model(instance=get_scope(request).instance)
        )
        return self.get_form(request, obj)(request.POST, instance=obj)
