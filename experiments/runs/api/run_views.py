from typing import Any, ClassVar

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import PageQuery, build_list_schema, paginate_rows
from experiments.datasets.api.serializers import ExportQuery
from experiments.datasets.downloads import CONTENT_TYPES
from experiments.datasets.models import Dataset, DatasetItem
from experiments.runs.api.job_views import RunApiView
from experiments.runs.api.serializers import (
    NewRunItem,
    RunItemQuery,
    RunItemSerializer,
    RunQuery,
    RunSerializer,
)
from experiments.runs.deletion import delete_run
from experiments.runs.exporting import export_run
from experiments.runs.models import Run
from experiments.runs.reporting import report_row
from experiments.runs.rows import load_rows
from experiments.runs.summary import load_overview, load_overviews

_RUN_FILTERS = {"dataset_id": "dataset__uid", "name": "name", "source": "source"}


class ExperimentsView(RunApiView, generics.ListAPIView[Run]):
    serializer_class = RunSerializer
    query_serializer_class: ClassVar[type[PageQuery]] = RunQuery
    operations = {"get": "List runs with their aggregates, newest first."}

    def filter_queryset(self, queryset: Any) -> Any:
        names = _RUN_FILTERS.keys() & self.filters.keys()
        return queryset.filter(**{_RUN_FILTERS[name]: self.filters[name] for name in names})

    def paginate_queryset(self, queryset: Any) -> Any:
        return load_overviews(super().paginate_queryset(queryset) or ())


class DatasetRunsView(ExperimentsView):
    query_serializer_class = PageQuery
    operations = {"get": "List a dataset's runs with their aggregates, newest first."}

    def filter_queryset(self, queryset: Any) -> Any:
        dataset = self.get_or_404(self.filter_by_instance(Dataset), name=self.kwargs["name"])
        return queryset.filter(dataset=dataset)


class ExperimentView(RunApiView, generics.DestroyAPIView[Run]):
    serializer_class = RunSerializer
    operations = {
        "get": "Get a run with its aggregates.",
        "delete": "Delete a run with its rows and scores, cancelling its job. Its traces stay.",
    }

    def get(self, request: Request, id: str) -> Response:
        return Response(self.serialize(RunSerializer, load_overview(self.get_run(id))))

    def perform_destroy(self, instance: Run) -> None:
        delete_run(instance, actor=self.actor)


class ExperimentExportView(RunApiView):
    query_serializer_class = ExportQuery

    @extend_schema(
        responses={(200, t.partition(";")[0]): OpenApiTypes.STR for t in CONTENT_TYPES.values()},
    )
    def get(self, request: Request, id: str) -> StreamingHttpResponse:
        """Download every row with its scores, as CSV or JSON Lines."""
        return export_run(self.get_run(id), self.filters["format"])


class DatasetRunItemsView(RunApiView):
    query_serializer_class = RunItemQuery

    @extend_schema(responses=build_list_schema(RunItemSerializer, paged=True))
    def get(self, request: Request) -> Response:
        """List a run's rows in the dataset's order."""
        query = self.filters
        self.run = self.get_run(query["dataset_run_id"])
        page, meta = paginate_rows(
            self.run.rows.order_by("position", "repetition").only("run"), query
        )
        rows = load_rows(self.run, [row.pk for row in page])
        return Response({"data": self.serialize(RunItemSerializer, rows, many=True), "meta": meta})

    @extend_schema(request=NewRunItem, responses={201: RunItemSerializer})
    def post(self, request: Request) -> Response:
        """Report a row of a run that your own program executes."""
        fields = self.parse_body(NewRunItem)
        items = DatasetItem.objects.current().filter(instance=self.instance)
        item = self.get_or_404(items, uid=fields.pop("dataset_item_id"))
        row = report_row(item, actor=self.actor, **fields)
        self.run = row.run
        return Response(self.serialize(RunItemSerializer, load_rows(self.run, [row.pk])[0]), 201)
