from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import MAX_LIMIT
from experiments.comparison.api.serializers import (
    BaselineRow,
    ComparisonQuery,
    ComparisonSerializer,
    RowPage,
    RowQuery,
)
from experiments.comparison.changed_rows import ALL, ANY, list_changed_rows, load_baseline_rows
from experiments.comparison.report import compare_runs
from experiments.runs.api.job_views import RunApiView
from experiments.runs.api.serializers import RunItemSerializer
from experiments.runs.rows import RowFilter, RowResult, list_row_ids, load_rows


class ExperimentComparisonView(RunApiView):
    query_serializer_class = ComparisonQuery

    @extend_schema(responses=ComparisonSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Compare a run with a baseline, pairing rows by dataset item."""
        run = self.get_run(id)
        baseline = self.get_run(self.filters["baseline"])
        return Response(self.serialize(ComparisonSerializer, compare_runs(run, baseline)))


class ExperimentRowsView(RunApiView):
    query_serializer_class = RowQuery

    @extend_schema(responses=RowPage)
    def get(self, request: Request, id: str) -> Response:
        """List a run's rows, filtered and sorted; or those that changed since a baseline."""
        self.run = run = self.get_run(id)
        query = self.filters
        offset, limit = int(query.pop("cursor")), min(query.pop("limit"), MAX_LIMIT)
        baseline_id, change, kind = (
            query.pop(k, "") for k in ("compare_to", "moved", "moved_kind")
        )
        criteria = RowFilter(**query)
        if change and not baseline_id:
            raise ValidationError({"moved": "Name the baseline in compareTo."})
        comparison, totals = None, {}
        if baseline_id:
            comparison = compare_runs(run, self.get_run(baseline_id), parameter="compare_to")
            totals["movedTotal"] = len(comparison.changed_rows)
        if comparison and change != ALL:
            changed_ids = list_changed_rows(comparison, change or ANY, kind)
            if query:
                changed_ids = list(
                    filter(set(changed_ids).__contains__, list_row_ids(run, criteria))
                )
            ids, totals["movedTotal"] = changed_ids[offset : offset + limit + 1], len(changed_ids)
        else:
            ids = list_row_ids(run, criteria, offset, limit + 1)
        rows = load_rows(run, ids[:limit])
        data = self.serialize(RunItemSerializer, rows, many=True)
        if comparison:
            base_rows = map(_describe_baseline_row, load_baseline_rows(comparison, rows))
            base_data = self.serialize(BaselineRow, list(base_rows), many=True)
            for entry, base_entry in zip(data, base_data, strict=True):
                entry["comparison"] = base_entry
        cursor = str(offset + limit) if len(ids) > limit else None
        return Response({"data": data, "cursor": cursor, **totals})


def _describe_baseline_row(row: RowResult | None) -> dict[str, Any]:
    if row is None:
        return {"matched": False, "base_scores": [], "base_metrics": {}}
    return {
        "matched": True,
        "base_status": row.status,
        "base_output": row.stored.output or "",
        "base_trace_id": row.stored.trace_id,
        "base_scores": row.scores,
        "base_metrics": row.metrics,
    }
