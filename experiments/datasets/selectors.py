"""Reading datasets and their items."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from experiments.datasets.models import DatasetItem

PAGE_SIZE = 100


def iter_item_values(items: QuerySet[DatasetItem], *fields: str) -> Iterator[dict[str, Any]]:
    """Yield `fields` of `items` in position order, with one complete query per page.

    `QuerySet.iterator()` would hold a cursor open, and on SQLite a stale read snapshot with it,
    for as long as a consumer that is slow or stops early keeps the generator.
    """
    rows = items.order_by("position").values_list("position", *fields)
    last_position = -1
    while page := list(rows.filter(position__gt=last_position)[:PAGE_SIZE]):
        yield from (dict(zip(fields, row[1:], strict=True)) for row in page)
        last_position = page[-1][0]
