"""The ModelAdmin that every page of an instance builds on."""

import inspect
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.utils import flatten_fieldsets
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.encoding import iri_to_uri
from django.utils.http import urlencode
from django.utils.text import capfirst
from django.views.decorators.http import require_http_methods
from unfold.admin import ModelAdmin

from evalhub.accounts.roles import Ability
from evalhub.admin import paging
from evalhub.admin.pages import (
    catch_errors_as_messages,
    catch_form_errors,
    get_next_url,
    render_page,
)
from evalhub.admin.scope import get_scope, has_ability
from evalhub.admin.widgets import LongSelect

View = Callable[..., HttpResponse]


class UncountedList(ChangeList):
    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        found = super().get_filters_params(params)
        return {name: value for name, value in found.items() if name not in paging.PARAMETERS}

    def linked_filters(self) -> list[tuple[str, str]]:
        """The filters that came with a link, which no menu shows."""
        names = cast(ShellAdmin, self.model_admin).link_filters
        given = self.get_filters_params()
        return [(name.replace("_", " "), given[name][-1]) for name in names if name in given]

    def get_query_string(self, new_params: Any = None, remove: Any = None) -> str:
        return super().get_query_string(new_params, [*(remove or ()), *paging.PARAMETERS])

    def get_results(self, request: HttpRequest) -> None:
        self.page = cast(ShellAdmin, self.model_admin).get_page(request, self.queryset)
        self.result_list = self.page.rows
        self.result_count = len(self.page.rows)


class ShellAdmin(ModelAdmin):
    """A model's list, form and delete pages in evalhub's theme."""

    change_list_template = "evalhub/list.html"
    change_form_template = "evalhub/form.html"
    delete_confirmation_template = "evalhub/delete.html"
    list_per_page = paging.PAGE_SIZE
    show_facets = admin.ShowFacets.NEVER
    actions: Any = None

    large = False  # newest first, paged by key, with no sorting
    link_filters: Sequence[str] = ()  # lookups that a link may use, beside list_filter's
    list_title = ""  # in place of the model's plural name
    intro = ""  # what the list holds; also the text of its empty state
    icon = "inbox"
    delete_note = ""  # which related rows a delete removes or keeps

    def get_admin_url(self, name: str, *args: object) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=args)

    def get_row_or_404(self, request: HttpRequest, pk: int) -> Any:
        """The row, or a 404 if this request cannot see it."""
        return get_object_or_404(self.get_queryset(request), pk=pk)

    def get_urls(self) -> list[URLPattern]:
        pages = []
        for name, view in inspect.getmembers(
            type(self), lambda member: hasattr(member, "page_options")
        ):
            route, ability, methods = view.page_options
            guarded_view = require_http_methods(methods)(
                self._require_ability(ability, getattr(self, name))
            )
            url_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
            pages.append(path(route, self.admin_site.admin_view(guarded_view), name=url_name))
        return [*pages, *super().get_urls()]

    def _require_ability(self, ability: Ability, view: View) -> View:
        def guarded_view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            if not (self.has_view_permission(request) and has_ability(request, ability)):
                raise PermissionDenied
            return view(request, **kwargs)

        return guarded_view

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[Any]:
        return UncountedList

    def get_page(self, request: HttpRequest, rows: models.QuerySet[Any]) -> paging.Page[Any]:
        """Override to load, for the whole page at once, what its columns need."""
        paginate = paging.paginate_newest_first if self.large else paging.paginate_in_order
        return paginate(request, rows, self.list_per_page)

    def get_sortable_by(self, request: HttpRequest) -> Any:
        return () if self.large else super().get_sortable_by(request)

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        # Django allows any lookup on a model's own columns, which would let a URL probe a secret.
        declared = [item[0] if isinstance(item, tuple) else item for item in self.list_filter]
        names = {getattr(item, "parameter_name", item) for item in declared}
        field = lookup.removesuffix("__exact").removesuffix("__id")
        return lookup in self.link_filters or field in names

    action_checkbox = admin.ModelAdmin.action_checkbox  # it names its row for screen readers

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        title = self.list_title or capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form_class: Any = super().get_form(request, obj, *args, **kwargs)  # new for each call
        form_class.scope = get_scope(request)
        return form_class

    def initialize_object(self, request: HttpRequest, obj: Any) -> None:
        """Sets what the form does not, before the model validates itself."""

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """Unlike Django's, this shows the errors that `save_model` raises on the form."""
        is_new, is_post = object_id is None, request.method == "POST"
        obj = None if object_id is None else self._get_object_or_404(request, object_id)
        may_save = (
            self.has_add_permission(request) if is_new else self.has_change_permission(request, obj)
        )
        if not may_save and (is_new or is_post):
            raise PermissionDenied
        fieldsets: Any = self.get_fieldsets(request, obj)
        fields = flatten_fieldsets(fieldsets)
        form_class = self.get_form(request, obj, change=not is_new, fields=fields)
        if is_post:
            # A copy, so that the page around a rejected edit shows the stored values.
            form = form_class(request.POST, request.FILES, instance=copy(obj))
            self.initialize_object(request, form.instance)
            if form.is_valid():
                with catch_form_errors(form), transaction.atomic():
                    self.save_model(request, form.instance, form, not is_new)
                if not form.errors:
                    respond = self.response_add if is_new else self.response_change
                    return respond(request, form.instance)
        else:
            initial = self.get_changeform_initial_data(request) if is_new else None
            form = form_class(instance=obj, initial=initial)
        if is_new and (first := form.fields.get("name") or form.fields.get("username")):
            first.widget.attrs["autofocus"] = True
        readonly_fields = self.get_readonly_fields(request, obj) if may_save else fields
        admin_form = AdminForm(form, list(fieldsets), {}, readonly_fields, model_admin=self)
        context = {
            **self.admin_site.each_context(request),
            "title": f"New {self.opts.verbose_name}" if is_new else str(obj),
            "adminform": admin_form,
            "inline_admin_formsets": [],
            "original": obj,
            "media": self.media + admin_form.media,
            "cancel_url": get_next_url(request) or self.get_admin_url("changelist"),
            **self.get_form_context(request, obj),
        }
        return self.render_change_form(request, context, add=is_new, change=not is_new, obj=obj)

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        """Extra context for the form's template. `obj` is None when adding."""
        return {}

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        messages.success(request, f"Saved the {self.opts.verbose_name} “{obj}”.")
        url = self.get_url_after_save(request, obj)
        if "HX-Request" in request.headers:
            return HttpResponse(headers={"HX-Redirect": iri_to_uri(url)})
        return HttpResponseRedirect(url)

    def get_url_after_save(self, request: HttpRequest, obj: Any) -> str:
        return get_next_url(request) or self.get_admin_url("changelist")

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        # Django's own view loads every related row, and there may be millions.
        obj = self._get_object_or_404(request, object_id)
        if not self.has_delete_permission(request, obj):
            raise PermissionDenied
        if request.method == "POST":
            name = str(obj)
            with catch_errors_as_messages(request):
                self.delete_model(request, obj)
                messages.success(request, f"Deleted the {self.opts.verbose_name} “{name}”.")
                return HttpResponseRedirect(self.get_admin_url("changelist"))
        context = {
            "title": f"Delete {self.opts.verbose_name}",
            "object": obj,
            "note": self.delete_note,
            "cancel_url": self.get_admin_url("change", obj.pk),
            **(extra_context or {}),
        }
        return render_page(request, self.delete_confirmation_template, context)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        obj = self._get_object_or_404(request, object_id)
        query = urlencode({"object_uid": getattr(obj, "uid", None) or obj.pk})
        return HttpResponseRedirect(f"{reverse('admin:accounts_change_changelist')}?{query}")

    def _get_object_or_404(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        obj = self.get_object(request, object_id)
        if obj is None:
            raise Http404
        return obj


class InstanceAdmin(ShellAdmin):
    """Shows only the chosen instance's rows, and allows what the user's role there allows."""

    instance_path = "instance"  # the lookup from this model to its instance
    read_ability = Ability.READ
    write_ability: Ability | None = Ability.CONFIGURE  # None makes the model read-only

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        rows: models.QuerySet[Any] = super().get_queryset(request)
        return rows.filter(**{self.instance_path: get_scope(request).instance})

    def initialize_object(self, request: HttpRequest, obj: Any) -> None:
        if self.instance_path == "instance":
            obj.instance = get_scope(request).instance

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if not db_field.is_relation:
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "instance":
            return None
        if db_field.many_to_one:
            kwargs.setdefault("widget", LongSelect)
        related = self.admin_site.get_model_admin(db_field.related_model)
        field: forms.Field = db_field.formfield(queryset=related.get_queryset(request), **kwargs)
        if isinstance(field, forms.ModelChoiceField) and field.empty_label:
            field.empty_label = "Choose…"
        return field

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_ability(request, self.read_ability)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return has_ability(request, self.write_ability)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_ability(request, self.write_ability)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_ability(request, self.write_ability)

    def has_edit_permission(self, request: HttpRequest) -> bool:
        """For `@admin.action(permissions=["edit"])`."""
        return has_ability(request, Ability.EDIT)

    def has_configure_permission(self, request: HttpRequest) -> bool:
        """For `@admin.action(permissions=["configure"])`."""
        return has_ability(request, Ability.CONFIGURE)


class SuperuserAdmin(ShellAdmin):
    """For what belongs to the server, not to an instance."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser


def build_choice_filter(name: str, values: Sequence[str]) -> type[admin.SimpleListFilter]:
    """A list filter on a text column that does not read the table to find its choices."""

    class Filter(admin.SimpleListFilter):
        title = name.replace("_", " ")
        parameter_name = name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, value.replace("_", " ")) for value in values]

        def queryset(self, request: HttpRequest, queryset: Any) -> Any:
            return queryset.filter(**{name: self.value()}) if self.value() else queryset

    return Filter
