from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.paging import MAX_LIMIT, paginate_rows
from evalhub.api.views import ApiView
from evalhub.traces.api import serializers
from evalhub.traces.search import Cursor, TraceFilter, TraceSearch
from evalhub.traces.spans import load_in_order, load_outlines_by_trace
from evalhub.traces.summary import TraceData, read_trace_rows
from evalhub.traces.summary_storage import load_upgraded_trace

# A scan reaches a page number only by finding all the matches before it.
PAGE_SCAN_TIMEOUT_SECONDS = 5

type Page = tuple[list[TraceData], Cursor | None, int | None]  # with the total, if known


class TraceListView(ApiView):
    query_serializer_class = serializers.TraceListQuery

    @extend_schema(operation_id="traces_list", responses=serializers.TracePage, tags=["traces"])
    def get(self, request: Request) -> Response:
        """Traces, newest first. A page can be short: the list has ended when `cursor` is null."""
        query = self.filters
        page, limit = query.pop("page"), min(query.pop("limit"), MAX_LIMIT)
        cursor = query.pop("cursor", None)
        if cursor and page > 1:
            raise ValidationError({"page": ["Pass page or cursor, not both."]})
        search = TraceSearch(self.instance.pk, TraceFilter(**query))
        if cursor or search.needs_scan:
            traces, cursor, total = _scan_page(search, page, limit, cursor)
        else:
            traces, cursor, total = self._select_page(search, page, limit)
        total_pages = None if total is None else -(-total // limit)
        meta = {"total_items": total, "page": page, "limit": limit, "total_pages": total_pages}
        body = {"data": traces, "cursor": cursor, "meta": meta}
        return Response(self.serialize(serializers.TracePage, body))

    def _select_page(self, search: TraceSearch, page: int, limit: int) -> Page:
        rows, meta = paginate_rows(search.rows, {"page": page, "limit": limit})
        traces = read_trace_rows(self.instance.pk, rows)
        cursor = Cursor(rows[-1].start_ns, rows[-1].id) if page < meta["totalPages"] else None
        ordered = [traces[row.trace_id] for row in rows if row.trace_id in traces]
        return ordered, cursor, meta["totalItems"]


def _scan_page(search: TraceSearch, page: int, limit: int, cursor: Cursor | None) -> Page:
    offset = (page - 1) * limit
    result = search.scan_page(limit, cursor, offset, PAGE_SCAN_TIMEOUT_SECONDS if offset else 0)
    if result.cursor and result.skipped_count < offset:
        message = f"The search timed out before page {page}. Use cursor instead of page."
        raise ValidationError({"page": [message]})
    has_seen_all = cursor is None and result.cursor is None
    total = result.skipped_count + len(result.traces) if has_seen_all else None
    return result.traces, result.cursor, total


class TraceView(ApiView):
    query_serializer_class = serializers.TraceQuery

    @extend_schema(responses=serializers.Trace, tags=["traces"])
    def get(self, request: Request, trace_id: str) -> Response:
        """A trace's summary and spans."""
        end = self.filters["page"] * serializers.PAGE_SPANS
        trace = load_upgraded_trace(self.instance.pk, trace_id)
        if trace is None:
            raise Http404(f"There is no trace {trace_id.lower()!r}.")
        outlines = load_outlines_by_trace(self.instance.pk, [trace_id]).get(trace.trace_id, [])
        spans = load_in_order(outlines[end - serializers.PAGE_SPANS : end])
        body = {"trace_id": trace.trace_id, "spans": spans, "summary": trace}
        return Response(self.serialize(serializers.Trace, body))
