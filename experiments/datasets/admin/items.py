"""An item's pages, and the one that makes an item of a span."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.html import format_html

from evalhub.accounts.roles import Ability
from evalhub.admin import display, paging
from evalhub.admin.pages import (
    admin_page,
    catch_errors_as_messages,
    catch_form_errors,
    get_next_url,
    render_page,
)
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import JsonField
from evalhub.traces.admin import hooks
from evalhub.traces.content import Content
from experiments.datasets import items
from experiments.datasets.admin.base import DatasetPages
from experiments.datasets.from_traces import get_question, load_source_content
from experiments.datasets.models import Dataset, DatasetItem
from experiments.datasets.services import create_dataset

MAX_VERSIONS_SHOWN = 20


class ContentField(JsonField):
    """Text or JSON. Stored text is shown without quotes, if it reads back the same that way."""

    def __init__(self, **options: Any) -> None:
        super().__init__(or_text=True, **options)

    def prepare_value(self, value: Any) -> Any:
        can_be_typed = isinstance(value, str) and "\r" not in value and "\x00" not in value
        if can_be_typed and self.to_python(value) == value:
            return value
        return super().prepare_value(value)


class ItemForm(forms.Form):
    input = ContentField(rows=5, help_text="What the agent is given: text or JSON.")
    expected_output = ContentField(
        required=False, help_text="Scorers see it; the agent never does."
    )
    metadata = JsonField(required=False, rows=3, help_text="Optional. Any JSON.")


class SpanItemForm(ItemForm):
    name = forms.CharField(label="Name of the new dataset", required=False)
    copy_output = forms.BooleanField(
        label="Use the recorded answer as the expected output",
        required=False,
        help_text="Only if it is correct. An expected output that you type takes precedence.",
    )

    def __init__(
        self, datasets: QuerySet[Dataset], content: Content, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.fields["dataset"] = forms.ModelChoiceField(
            datasets.order_by("name").only("name", "instance"),
            required=False,
            empty_label="A new dataset",
            initial=datasets.order_by("-latest_version").values_list("pk", flat=True).first(),
        )
        self.fields["input"].help_text = "The question. Give it the shape of the other items."
        self.fields["expected_output"].help_text = "Optional. The answer that would be correct."
        if content.output is None:
            del self.fields["copy_output"]


class ItemPages(DatasetPages):
    @admin_page("<int:pk>/new-item/", Ability.EDIT, methods=["GET", "POST"])
    def add_item(self, request: HttpRequest, pk: int) -> HttpResponse:
        dataset = self.get_row_or_404(request, pk)
        form = ItemForm(request.POST or None)
        if form.is_valid():
            with catch_form_errors(form):
                item = items.save_item(dataset, **form.cleaned_data)
                messages.success(request, format_html("Added {}.", self._render_item_link(item)))
                add_another = "_again" in request.POST
                return HttpResponseRedirect(
                    self.get_admin_url("add_item" if add_another else "change", pk)
                )
        return self.render_dataset_page(
            request, dataset, "datasets/item_form.html", title="New item", form=form
        )

    @admin_page("<int:pk>/items/<name:uid>/")
    def item(self, request: HttpRequest, pk: int, uid: str) -> HttpResponse:
        """Any version of an item, even a deleted one, since runs link here."""
        dataset = self.get_row_or_404(request, pk)
        versions = DatasetItem.objects.published().filter(
            instance=dataset.instance_id, dataset=dataset, uid=uid
        )
        versions = versions.select_related("source_import").order_by("-version")
        number = paging.get_int_parameter(request, "version")
        if not (item := (versions.filter(version=number) if number else versions).first()):
            raise Http404
        history = list(versions.defer("input", "expected_output", "metadata")[:MAX_VERSIONS_SHOWN])
        context = {"item": item, "versions": history, "deleted_at": history[0].valid_to}
        return self.render_dataset_page(
            request, dataset, "datasets/item.html", title=str(item), **context
        )

    @admin_page("<int:pk>/items/<name:uid>/edit/", Ability.EDIT, methods=["GET", "POST"])
    def edit_item(self, request: HttpRequest, pk: int, uid: str) -> HttpResponse:
        item, url = self._get_current_item(request, pk, uid), self.get_admin_url("item", pk, uid)
        initial = {name: getattr(item, name) for name in ItemForm.base_fields}
        form = ItemForm(request.POST or None, initial=initial)
        if form.is_valid():
            with catch_form_errors(form):
                saved = items.update_item(item, **form.cleaned_data)
                messages.success(request, f"Saved. This is version {saved.version}.")
                return HttpResponseRedirect(url)
        context = {"title": f"Edit item {item.short_id}", "item": item, "cancel_url": url}
        return self.render_dataset_page(
            request, item.dataset, "datasets/item_form.html", form=form, **context
        )

    @admin_page("<int:pk>/items/<name:uid>/status/<str:status>/", Ability.EDIT, methods=["POST"])
    def set_item_status(self, request: HttpRequest, pk: int, uid: str, status: str) -> HttpResponse:
        with catch_errors_as_messages(request):
            items.update_item(self._get_current_item(request, pk, uid), status=status)
        return HttpResponseRedirect(self.get_admin_url("item", pk, uid))

    @admin_page("<int:pk>/items/<name:uid>/remove/", Ability.EDIT, methods=["POST"])
    def delete_item(self, request: HttpRequest, pk: int, uid: str) -> HttpResponse:
        with catch_errors_as_messages(request):
            items.delete_item(self._get_current_item(request, pk, uid))
            messages.success(request, "Deleted the item. Past runs keep it.")
        return HttpResponseRedirect(self.get_admin_url("change", pk))

    @admin_page("from-span/", Ability.EDIT, methods=["GET", "POST"])
    def add_span(self, request: HttpRequest) -> HttpResponse:
        scope, next_url = (
            get_scope(request),
            get_next_url(request) or self.get_admin_url("changelist"),
        )
        trace_id, span_id = request.GET.get("trace", ""), request.GET.get("span", "")
        try:
            content = load_source_content(scope.instance.pk, trace_id, span_id)
            initial = {"input": get_question(content, "input")}
        except ValidationError as error:
            messages.error(request, error.messages[0])
            return HttpResponseRedirect(next_url)
        datasets = Dataset.objects.filter(instance=scope.instance)
        form = SpanItemForm(datasets, content, request.POST or None, initial=initial)
        if form.is_valid():
            source = {"source_trace_id": trace_id, "source_observation_id": span_id}
            fields: dict[str, Any] = form.cleaned_data | source
            dataset, name = fields.pop("dataset"), fields.pop("name")
            with catch_form_errors(form), transaction.atomic():
                dataset = dataset or create_dataset(
                    instance=scope.instance, actor=scope.actor, name=name
                )
                link = self._render_item_link(items.save_item(dataset, **fields))
                messages.success(request, format_html("Added {} to “{}”.", link, dataset))
                return HttpResponseRedirect(next_url)
        context = {
            "title": "Add to dataset",
            "form": form,
            "cancel_url": next_url,
            "source": content,
        }
        return render_page(request, "experiments/datasets/item_form.html", context)

    def _get_current_item(self, request: HttpRequest, pk: int, uid: str) -> DatasetItem:
        dataset = self.get_row_or_404(request, pk)
        current_items = DatasetItem.objects.current().filter(instance=dataset.instance_id)
        return get_object_or_404(current_items, dataset=dataset, uid=uid)

    def _render_item_link(self, item: DatasetItem) -> str:
        return display.render_link(
            self.get_admin_url("item", item.dataset_id, item.uid), f"item {item.short_id}"
        )


hooks.register_span_action(
    hooks.SpanAction(
        "Add to dataset", "playlist_add", "admin:experiments_dataset_add_span", Ability.EDIT
    )
)
