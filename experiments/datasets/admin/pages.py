"""The list of datasets, and a dataset's own page."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse

from evalhub import jsontext
from evalhub.accounts.roles import Ability
from evalhub.admin import display, home, navigation, paging
from evalhub.admin.pages import admin_page, get_next_url, render_page
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import JsonField, PlainTextarea
from experiments.datasets import services
from experiments.datasets.admin.imports import ImportPages, load_import_jobs
from experiments.datasets.admin.items import ItemPages
from experiments.datasets.deletion import delete_dataset
from experiments.datasets.downloads import FORMATS
from experiments.datasets.exporting import export_dataset
from experiments.datasets.extensions import annotate_datasets
from experiments.datasets.models import Dataset, DatasetItem


class DatasetForm(forms.ModelForm[Dataset]):
    metadata = JsonField(required=False, rows=3, help_text="Optional. Any JSON.")

    class Meta:
        model = Dataset
        fields = ["name", "description", "metadata"]
        widgets = {"name": forms.TextInput, "description": PlainTextarea({"rows": 2})}


class DatasetAdmin(ItemPages, ImportPages):
    form = DatasetForm
    icon = "table_rows"
    intro = "The inputs that experiments give your agent, with the outputs you expect."
    list_display = ["title", "item_total", "run_total", "changed"]
    search_fields = ["name", "description"]
    ordering = ["name"]
    delete_confirmation_template = "experiments/datasets/delete.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return annotate_datasets(super().get_queryset(request))

    @admin.display(description="Name", ordering="name")
    def title(self, dataset: Dataset) -> str:
        return display.render_titled(dataset.name, dataset.description[:200])

    @admin.display(description="Items", ordering="item_count")
    def item_total(self, dataset: Dataset) -> str:
        return display.format_number(dataset.item_count)

    @admin.display(description="Runs", ordering="run_count")
    def run_total(self, dataset: Any) -> str:
        return display.format_number(dataset.run_count)

    @admin.display(description="Changed", ordering="updated_at")
    def changed(self, dataset: Dataset) -> str:
        return display.render_time_ago(dataset.updated_at)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        """Links to a dataset open its items. Its own fields are on the `edit` page."""
        dataset = self._get_object_or_404(request, object_id)
        query = jsontext.sanitize_text(request.GET.get("q", "").strip())
        page = paging.paginate_in_order(
            request, _search_items(dataset, query).values_list("pk", flat=True)
        )
        context = {
            "title": dataset.name,
            "dataset": dataset,
            "query": query,
            "page": page,
            "items": DatasetItem.objects.filter(pk__in=page.rows).order_by("position"),
            **load_import_jobs(dataset),
        }
        return render_page(request, "experiments/datasets/dataset.html", context)

    @admin_page("<int:pk>/edit/", Ability.EDIT, methods=["GET", "POST"])
    def edit(self, request: HttpRequest, pk: int) -> HttpResponse:
        response: HttpResponse = self.changeform_view(request, str(pk))
        return response

    @admin_page("<int:pk>/export.<str:file_format>")
    def export(self, request: HttpRequest, pk: int, file_format: str) -> StreamingHttpResponse:
        if file_format not in FORMATS:
            raise Http404
        return export_dataset(self.get_row_or_404(request, pk), file_format)

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {"cancel_url": self.get_admin_url("change", obj.pk)} if obj else {}

    def get_url_after_save(self, request: HttpRequest, obj: Dataset) -> str:
        return get_next_url(request) or self.get_admin_url("change", obj.pk)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor = get_scope(request).actor
        if change:
            services.update_dataset(obj, actor=actor, **form.cleaned_data)
        else:
            created = services.create_dataset(
                instance=obj.instance, actor=actor, **form.cleaned_data
            )
            obj.pk = created.pk

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj, actor=get_scope(request).actor, force="force" in request.POST)


def _search_items(dataset: Dataset, query: str) -> QuerySet[DatasetItem]:
    items = DatasetItem.objects.as_of(dataset)
    if not query:
        return items
    escaped_query = jsontext.escape_text(query)
    condition = Q(uid=query)
    for name in ("input", "expected_output", "metadata"):
        for text in {query, escaped_query}:
            condition |= Q(**{f"{name}__icontains": text})
    return items.filter(condition)


navigation.add_link(
    navigation.Link(
        "Experiment", "Datasets", DatasetAdmin.icon, "admin:experiments_dataset_changelist", 10
    )
)
home.add_step(
    home.Step(
        home.GOALS[1],
        10,
        "Fill a dataset",
        "Import a spreadsheet of inputs and expected outputs, or add spans from your traces.",
        "admin:experiments_dataset_changelist",
        lambda instance_id: Dataset.objects.filter(instance=instance_id, item_count__gt=0).exists(),
        Ability.EDIT,
    )
)
