"""Paging that never counts the table."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50
PARAMETERS = ("before", "after", "page")


@dataclass(frozen=True)
class Page[Row]:
    rows: list[Row]
    previous_url: str | None = None
    next_url: str | None = None


def paginate_newest_first[M: Model](
    request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE, *, key: str = "pk"
) -> Page[M]:
    """Pages from a row, not an offset, so the cost does not grow with the page number.

    `key` is the column that an index orders the rows by. Their ids break its ties.
    """
    order = list(dict.fromkeys([key, "pk"]))
    before, after = get_int_parameter(request, "before"), get_int_parameter(request, "after")
    if after is not None:
        fetched = list(_filter_past_cursor(rows, key, "gt", after).order_by(*order)[: size + 1])
        if len(fetched) > size:
            page_rows = fetched[:size][::-1]
            return Page(
                page_rows,
                _build_page_url(request, after=page_rows[0].pk),
                _build_page_url(request, before=page_rows[-1].pk),
            )
    previous_url = None
    if before is not None:
        rows, previous_url = _filter_past_cursor(rows, key, "lt", before), _build_page_url(request)
    fetched = list(rows.order_by(*order).reverse()[: size + 1])
    return Page(
        fetched[:size],
        _build_page_url(request, after=fetched[0].pk) if previous_url and fetched else previous_url,
        _build_page_url(request, before=fetched[size - 1].pk) if len(fetched) > size else None,
    )


def _filter_past_cursor[M: Model](rows: QuerySet[M], key: str, lookup: str, pk: int) -> QuerySet[M]:
    by_id = Q(**{f"pk__{lookup}": pk})
    if key == "pk":
        return rows.filter(by_id)
    cursor_value = rows.filter(pk=pk).order_by().values_list(key, flat=True).first()
    if cursor_value is None:
        return rows.none()
    return rows.filter(
        by_id | Q(**{f"{key}__{lookup}": cursor_value}), **{f"{key}__{lookup}e": cursor_value}
    )


def paginate_in_order(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """Pages any ordered queryset or list by offset."""
    number = min(get_int_parameter(request, "page") or 1, 10**9)
    fetched = list(rows[(number - 1) * size : number * size + 1])
    return Page(
        fetched[:size],
        _build_page_url(request, page=number - 1) if number > 1 else None,
        _build_page_url(request, page=number + 1) if len(fetched) > size else None,
    )


def get_int_parameter(request: HttpRequest, name: str) -> int | None:
    """A query parameter as a whole number that fits a database column, or None."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 18 else None


def _build_page_url(request: HttpRequest, **position: int) -> str:
    query = request.GET.copy()
    for name in PARAMETERS:
        query.pop(name, None)
    query.update({name: str(value) for name, value in position.items()})
    return f"?{query.urlencode()}"
