"""Deleting invisible item rows in short transactions."""

from collections.abc import Iterator

from django.db import transaction

from experiments.datasets.models import DatasetImport, DatasetItem

BATCH_ROWS = 500


def purge_items(**lookup: object) -> Iterator[None]:
    """Yields after each batch, so that a caller can stop at its deadline."""
    row_ids = DatasetItem.objects.filter(**lookup).values_list("pk", flat=True)
    while batch := list(row_ids[:BATCH_ROWS]):
        with transaction.atomic():
            DatasetItem.objects.filter(pk__in=batch).only("pk").delete()
        yield


def purge_import(import_id: int) -> Iterator[None]:
    """Abort an import, unless it has been published."""
    unpublished = DatasetImport.objects.filter(pk=import_id, published_at=None)
    with transaction.atomic():
        if not unpublished.update(staged_at=None):
            return
    yield from purge_items(source_import=import_id)
    with transaction.atomic():
        unpublished.delete()
