"""Importing a file, with a preview in which its columns are mapped."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from evalhub.accounts.roles import Ability
from evalhub.admin.pages import USER_ERRORS, admin_page, list_error_messages, render_fragment
from evalhub.admin.scope import get_scope
from experiments.datasets.admin.base import DatasetPages
from experiments.datasets.files.base import quote_names
from experiments.datasets.files.column_names import DEFAULT_NAMES, normalize_name
from experiments.datasets.files.reader import EXTENSIONS, ImportFile
from experiments.datasets.files.separators import NO_SEPARATOR
from experiments.datasets.import_jobs import queue_import
from experiments.datasets.importing import import_items
from experiments.datasets.limits import (
    BACKGROUND_IMPORT_BYTES,
    MAX_FILE_BYTES,
    MAX_HEADER_ROW,
    MAX_ROW_LENGTH,
    MB,
)
from experiments.datasets.models import Dataset, ImportJob
from experiments.datasets.preview import Preview, preview_import
from experiments.formatting import format_count

# The table of columns is a form, and Django accepts 1,000 fields in one.
MAX_MAPPED_COLUMNS = 400
RESULT_SHOWN_FOR = {"completed": timedelta(minutes=10), "failed": timedelta(days=1)}
COLUMN_ROLES = {"input": "Input", "expected_output": "Expected output", "metadata": "Metadata"}
DELIMITERS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Vertical bar", "none": "None"}
_NAMES_BY_SEPARATOR = {"\t": "tab", NO_SEPARATOR: "none"}


class ImportForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text=f"CSV, TSV, XLSX, JSON or JSON Lines, up to {MAX_FILE_BYTES // MB} MB.",
        widget=forms.FileInput(
            {
                "accept": ",".join(f".{extension}" for extension in EXTENSIONS),
                "data-preview-bytes": MAX_ROW_LENGTH,
            }
        ),
    )
    sheet = forms.CharField(required=False, strip=False)
    header_row = forms.IntegerField(required=False, min_value=0, max_value=MAX_HEADER_ROW)
    delimiter = forms.ChoiceField(required=False, choices=DELIMITERS)
    encoding = forms.CharField(required=False, max_length=50)

    class Media:
        js = ["experiments/dataset_import.js"]

    def clean(self) -> None:
        names, uses = self.data.getlist("column"), self.data.getlist("use")  # type: ignore[attr-defined]
        previewed = set(map(normalize_name, names))
        mapping = {}
        for part in COLUMN_ROLES:
            columns = [name for name, use in zip(names, uses, strict=False) if use == part]
            # A part that the preview did not show may yet be found by name in later records.
            mapping[part] = columns if columns or previewed & DEFAULT_NAMES[part] else None
        expected = mapping["expected_output"]
        if expected and len(expected) > 1:
            raise forms.ValidationError("Only one column can be the expected output.")
        self.cleaned_data.update(
            input_columns=mapping["input"],
            expected_output_column=None if expected is None else "".join(expected),
            metadata_columns=mapping["metadata"],
        )


class ImportPages(DatasetPages):
    """The file stays in the browser and is sent with each request, so any server can answer."""

    @admin_page("<int:pk>/import/", Ability.EDIT, methods=["GET", "POST"])
    def import_file(self, request: HttpRequest, pk: int) -> HttpResponse:
        dataset = self.get_row_or_404(request, pk)
        if request.method == "GET":
            context = {"title": "Import items", "form": ImportForm()}
            return self.render_dataset_page(request, dataset, "datasets/import.html", **context)
        form = ImportForm(request.POST, request.FILES)
        if not form.is_valid():
            return _render_errors(request, form)
        try:
            _start_import(request, dataset, form.cleaned_data)
        except USER_ERRORS as error:
            form.add_error(None, ["Nothing was imported.", *list_error_messages(error)])
            return _render_errors(request, form)
        return HttpResponse(headers={"HX-Redirect": self.get_admin_url("change", pk)})

    @admin_page("<int:pk>/import-jobs/")
    def list_import_jobs(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Polled by the dataset's page, which reloads when the last job has ended."""
        dataset = self.get_row_or_404(request, pk)
        context = {"dataset": dataset, **load_import_jobs(dataset)}
        response = render_fragment(request, "experiments/datasets/import_jobs.html", context)
        if not context["has_active_import"]:
            response["HX-Refresh"] = "true"
        return response

    @admin_page("import-preview/", Ability.EDIT, methods=["POST"])
    def preview_file(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST, request.FILES)
        if not form.is_valid():
            return _render_errors(request, form)
        source = ImportFile.from_upload(**form.cleaned_data)
        preview = preview_import(source)
        context = {
            "source": source,
            "preview": preview,
            "delimiters": DELIMITERS,
            "detected_delimiter": DELIMITERS.get(
                _NAMES_BY_SEPARATOR.get(preview.separator, preview.separator)
            ),
            "uses": COLUMN_ROLES,
            "columns": _describe_columns(preview),
            "needs_input": preview.columns and not preview.columns.input and preview.examples,
        }
        return render_fragment(request, "experiments/datasets/import_preview.html", context)


def load_import_jobs(dataset: Dataset) -> dict[str, Any]:
    """The context of import_jobs.html: the active jobs, and the latest if it ended recently."""
    jobs = dataset.import_jobs.exclude(status=ImportJob.Status.UPLOADING).order_by("-pk")
    active = list(jobs.filter(status__in=ImportJob.ACTIVE))
    now = timezone.now()
    ended = [
        job
        for job in jobs.exclude(status__in=ImportJob.ACTIVE)[:1]
        if now - job.updated_at < RESULT_SHOWN_FOR[job.status]
    ]
    return {"import_jobs": active + ended, "has_active_import": bool(active)}


def _start_import(request: HttpRequest, dataset: Dataset, fields: dict[str, Any]) -> None:
    actor = get_scope(request).actor
    if fields["file"].size > BACKGROUND_IMPORT_BYTES:
        queue_import(dataset, actor=actor, **fields)
        return
    imported = import_items(dataset, ImportFile.from_upload(**fields), actor=actor)
    message = f"Imported {format_count(imported.created, 'item')}."
    if imported.ignored_columns:
        message += f" Left out: {quote_names(imported.ignored_columns)}."
    messages.success(request, message)


def _describe_columns(preview: Preview) -> list[dict[str, Any]]:
    parts = preview.columns._asdict() if preview.columns else {}
    uses = {name: part for part, names in parts.items() for name in names}
    previewed = list(preview.examples)[:MAX_MAPPED_COLUMNS]
    return [
        {"name": name, "example": example, "use": uses.get(name, "")}
        for name, example in preview.examples.items()
        if name in uses or name in previewed
    ]


def _render_errors(request: HttpRequest, form: ImportForm) -> HttpResponse:
    """Shown above the mapping, which stays as it was set."""
    error_messages = [message for errors in form.errors.values() for message in errors]
    response = render_fragment(
        request, "experiments/datasets/import_problem.html", {"problems": error_messages}
    )
    response["HX-Retarget"] = "#import-problem"
    return response
