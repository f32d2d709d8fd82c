"""Lists: `{data}`, with `meta` when paged."""

from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.serializers import Body, Query

DEFAULT_LIMIT = 50
MAX_LIMIT = 200
MAX_PAGE = 10**9
DEEP_OFFSET = 10_000


class ListQuery(Query):
    """A list that is complete unless the request has `page` or `limit`."""

    max_limit = MAX_LIMIT

    page = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, required=False)
    limit = serializers.IntegerField(
        min_value=1, required=False, help_text="Without this and `page`, the list is complete."
    )


class PageQuery(ListQuery):
    page = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=1)
    limit = serializers.IntegerField(
        min_value=1, default=DEFAULT_LIMIT, help_text="Rows per page; larger values are capped."
    )


class PageMeta(Body):
    total_items = serializers.IntegerField()
    page = serializers.IntegerField()
    limit = serializers.IntegerField()
    total_pages = serializers.IntegerField()


class ListPagination(BasePagination):
    meta: dict[str, int] | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        if view.filters.keys().isdisjoint({"page", "limit"}):
            return list(queryset)
        rows, self.meta = paginate_rows(
            queryset,
            view.filters,
            max_limit=view.get_query_class("GET").max_limit,
            total=view.count_rows(queryset),
        )
        return rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"data": data, "meta": self.meta} if self.meta else {"data": data})


def paginate_rows[Row: Model](
    rows: QuerySet[Row],
    query: dict[str, Any],
    *,
    max_limit: int = MAX_LIMIT,
    total: int | None = None,
) -> tuple[list[Row], dict[str, int]]:
    """The rows and `meta` for a validated ListQuery. Pass `total` where it is known already."""
    page, limit = query.get("page", 1), min(query.get("limit", DEFAULT_LIMIT), max_limit)
    if total is None:
        total = rows.count()
    start = (page - 1) * limit
    meta = {"totalItems": total, "page": page, "limit": limit, "totalPages": -(-total // limit)}
    if start >= total:
        return [], meta
    if start < DEEP_OFFSET or connection.vendor != "postgresql":
        return list(rows[start : start + limit]), meta
    # PostgreSQL, unlike SQLite, reads each skipped row whole unless only ids are asked for.
    ids = list(rows.values_list("pk", flat=True)[start : start + limit])
    rows_by_id = rows.order_by().in_bulk(ids)
    return [rows_by_id[pk] for pk in ids if pk in rows_by_id], meta


@cache
def build_list_schema(row: type[Body], *, paged: bool) -> type[Body]:
    """The serializer that describes such a list in the OpenAPI document."""
    fields: dict[str, Any] = {"data": row(many=True), "meta": PageMeta(required=paged)}
    name = row.__name__.removesuffix("Serializer") + ("Page" if paged else "List")
    return type(name, (Body,), fields)
