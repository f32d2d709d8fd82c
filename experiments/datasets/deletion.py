"""Deleting a dataset: it is hidden at once, and its rows are deleted in batches."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from evalhub.accounts import history
from evalhub.accounts.models import SERVER, Actor, Change
from experiments.datasets.extensions import EXTENSIONS
from experiments.datasets.models import Dataset, DatasetImport
from experiments.datasets.purging import purge_import, purge_items
from experiments.datasets.services import lock_dataset

# Work that shows no progress for this long belonged to a process that crashed.
ABANDONED_AFTER = timedelta(minutes=15)
PURGE_TIMEOUT_SECONDS = 10


def delete_dataset(dataset: Dataset, *, actor: Actor, force: bool = False) -> None:
    with transaction.atomic():
        locked = lock_dataset(dataset)
        for extension in EXTENSIONS:
            extension.before_delete(locked, force=force)
        locked.deleted_at = timezone.now()
        locked.save(update_fields=["deleted_at"])
        history.record_change(locked, Change.Action.DELETED, actor)
    for _ in _purge_dataset(locked, actor):
        pass


def purge_abandoned_data() -> None:
    """Finish the deletions, and roll back the imports, that a crashed process left unfinished."""
    deadline = time.monotonic() + PURGE_TIMEOUT_SECONDS
    for _ in _purge_abandoned():
        if time.monotonic() > deadline:
            return


def _purge_abandoned() -> Iterator[None]:
    cutoff = timezone.now() - ABANDONED_AFTER
    stalled = Q(staged_at=None) | Q(staged_at__lt=cutoff)
    imports = DatasetImport.objects.filter(stalled, published_at=None)
    for import_id in list(imports.values_list("pk", flat=True)):
        yield from purge_import(import_id)
    for dataset in Dataset.with_deleted.filter(deleted_at__lt=cutoff):
        yield from _purge_dataset(dataset, SERVER)


def _purge_dataset(dataset: Dataset, actor: Actor) -> Iterator[None]:
    for extension in EXTENSIONS:
        yield from extension.purge(dataset, actor)
    yield from purge_items(dataset=dataset)
    with transaction.atomic():
        dataset.delete()
