from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.roles import Ability
from evalhub.api.formats import TooLarge
from evalhub.api.paging import PageQuery
from evalhub.api.views import ApiView
from experiments.datasets import items, services
from experiments.datasets.api.serializers import (
    DatasetDeleteQuery,
    DatasetSerializer,
    ExportQuery,
    ImportedSerializer,
    ImportJobSerializer,
    ImportSerializer,
    ItemQuery,
    ItemSerializer,
    NewItemSerializer,
)
from experiments.datasets.deletion import delete_dataset
from experiments.datasets.exporting import export_dataset
from experiments.datasets.extensions import annotate_datasets
from experiments.datasets.files.reader import FILE_TOO_LARGE, ImportFile
from experiments.datasets.import_jobs import queue_import
from experiments.datasets.importing import import_items
from experiments.datasets.limits import MAX_FILE_BYTES, MB
from experiments.datasets.models import Dataset, DatasetItem, ImportJob


@extend_schema(tags=["Datasets"])
class DatasetApiView(ApiView):
    write_ability = Ability.EDIT
    lookup_field = lookup_url_kwarg = "name"

    def get_queryset(self) -> QuerySet[Any]:
        return annotate_datasets(self.filter_by_instance(Dataset)).order_by("-pk")

    def get_dataset(self, name: str) -> Dataset:
        return self.get_or_404(self.filter_by_instance(Dataset), name=name)


class DatasetsView(DatasetApiView, generics.ListCreateAPIView[Dataset]):
    serializer_class = DatasetSerializer
    query_serializer_class = PageQuery
    operations = {"get": "List the datasets, newest first.", "post": "Create a dataset."}

    def perform_create(self, serializer: Any) -> None:
        fields = serializer.validated_data
        dataset = services.create_dataset(instance=self.instance, actor=self.actor, **fields)
        serializer.instance = self.get_queryset().get(pk=dataset.pk)


class DatasetView(DatasetApiView, generics.RetrieveUpdateDestroyAPIView[Dataset]):
    serializer_class = DatasetSerializer
    query_serializer_class, query_method = DatasetDeleteQuery, "DELETE"
    operations = {
        "get": "Get a dataset. A slash in its name is written %2F.",
        "patch": "Change the name, description or metadata. An omitted field is kept.",
        "delete": "Delete a dataset, its items and its schedule. One that has runs needs `force`.",
    }

    def perform_update(self, serializer: Any) -> None:
        services.update_dataset(serializer.instance, actor=self.actor, **serializer.validated_data)
        serializer.instance.refresh_from_db()

    def perform_destroy(self, instance: Dataset) -> None:
        delete_dataset(instance, actor=self.actor, **self.filters)


class DatasetItemsView(DatasetApiView, generics.ListAPIView[DatasetItem]):
    serializer_class = ItemSerializer
    query_serializer_class = ItemQuery
    operations = {"get": "List a dataset's items in the order they were added."}

    def get_queryset(self) -> QuerySet[DatasetItem]:
        self.dataset = self.get_dataset(self.kwargs["name"])
        # Selecting only ids lets the index find a page at any offset.
        return DatasetItem.objects.as_of(self.dataset, self.filters.get("version")).only("pk")

    def count_rows(self, queryset: QuerySet[DatasetItem]) -> int:
        return queryset.count() if "version" in self.filters else self.dataset.item_count

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        ids = [item.pk for item in super().paginate_queryset(queryset) or ()]
        return list(_select_related(DatasetItem.objects.filter(pk__in=ids)).order_by("position"))


class UploadView(DatasetApiView):
    parser_classes = [MultiPartParser]

    def parse_upload(self) -> dict[str, Any]:
        if int(self.request.META.get("CONTENT_LENGTH") or 0) > MAX_FILE_BYTES + MB:
            raise TooLarge(FILE_TOO_LARGE)
        return self.parse_body(ImportSerializer)


class DatasetImportsView(UploadView):
    @extend_schema(request=ImportSerializer, responses={201: ImportedSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Add a file's rows as items: all of them, or none."""
        dataset = self.get_dataset(name)
        source = ImportFile.from_upload(**self.parse_upload())
        imported = import_items(dataset, source, actor=self.actor)
        fields = {name: value for name, value in vars(imported).items() if value}
        return Response(self.serialize(ImportedSerializer, fields), 201)


class DatasetImportJobsView(UploadView):
    @extend_schema(request=ImportSerializer, responses={202: ImportJobSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Store a file and queue its import, which a worker runs."""
        job = queue_import(self.get_dataset(name), actor=self.actor, **self.parse_upload())
        return Response(self.serialize(ImportJobSerializer, job), 202)


class ImportJobView(DatasetApiView, generics.RetrieveAPIView[ImportJob]):
    serializer_class = ImportJobSerializer
    lookup_field, lookup_url_kwarg = "uid", "id"
    operations = {"get": "Get an import job's progress or result."}

    def get_queryset(self) -> QuerySet[ImportJob]:
        return ImportJob.objects.filter(dataset__in=self.filter_by_instance(Dataset))


class DatasetExportView(DatasetApiView):
    query_serializer_class = ExportQuery

    @extend_schema(
        responses={
            (200, "text/csv"): OpenApiTypes.STR,
            (200, "application/x-ndjson"): OpenApiTypes.BINARY,
        },
    )
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """Download the items, as a file that imports again unchanged."""
        return export_dataset(self.get_dataset(name), self.filters["format"])


class ItemsView(DatasetApiView, generics.CreateAPIView[DatasetItem]):
    serializer_class = NewItemSerializer
    operations = {
        "post": "Add an item, or update the one that has this `id`. "
        "Without `input`, it gets the source trace's question."
    }

    def perform_create(self, serializer: Any) -> None:
        fields = dict(serializer.validated_data)
        dataset = self.get_dataset(fields.pop("dataset")["name"])
        serializer.instance = items.save_item(dataset, **fields)


class ItemView(DatasetApiView, generics.RetrieveUpdateDestroyAPIView[DatasetItem]):
    serializer_class = ItemSerializer
    lookup_field, lookup_url_kwarg = "uid", "id"
    operations = {
        "get": "Get an item's current version.",
        "put": "Add the item's next version. An omitted field is kept, and so is its dataset.",
        "delete": "Delete an item. Past runs keep it.",
    }

    def get_queryset(self) -> QuerySet[DatasetItem]:
        return _select_related(DatasetItem.objects.current().filter(instance=self.instance))

    def perform_update(self, serializer: Any) -> None:
        fields = dict(serializer.validated_data)
        fields.pop("dataset", None)  # Terraform repeats it, even after the dataset is renamed
        serializer.instance = items.update_item(serializer.instance, **fields)

    def perform_destroy(self, instance: DatasetItem) -> None:
        items.delete_item(instance)


def _select_related(versions: QuerySet[DatasetItem]) -> QuerySet[DatasetItem]:
    return versions.select_related("dataset", "source_import").defer("dataset__metadata")
