"""Creating and changing datasets. `deletion` removes them."""

from copy import copy
from datetime import datetime, timedelta
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils import timezone

from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change, Instance
from evalhub.errors import Conflict
from experiments.datasets.models import Dataset


class DatasetFields(TypedDict, total=False):
    name: str
    description: str
    metadata: object


def create_dataset(*, instance: Instance, actor: Actor, **fields: Unpack[DatasetFields]) -> Dataset:
    dataset = Dataset(instance=instance, created_by=actor.name, **fields)
    with transaction.atomic():
        dataset.full_clean(validate_constraints=False)
        dataset.save()
        history.record_change(
            dataset, Change.Action.CREATED, actor, history.diff_fields(None, dataset)
        )
    return dataset


def update_dataset(dataset: Dataset, *, actor: Actor, **fields: Unpack[DatasetFields]) -> Dataset:
    with transaction.atomic():
        old = lock_dataset(dataset)
        new = copy(old)
        for name, value in fields.items():
            setattr(new, name, value)
        new.full_clean(validate_constraints=False)
        new.save()
        if changed := history.diff_fields(old, new):
            history.record_change(new, Change.Action.UPDATED, actor, changed)
    return new


def lock_dataset(dataset: Dataset) -> Dataset:
    """Reload the dataset, and lock it and its items until the transaction ends."""
    for locked in Dataset.objects.select_for_update(no_key=True).filter(pk=dataset.pk):
        return locked
    raise Conflict(f"The dataset {dataset.name!r} has been deleted.")


def add_version(locked: Dataset, *, items_added: int = 0) -> datetime:
    """Return a timestamp for an item change, later than all earlier ones despite clock skew."""
    locked.latest_version = max(timezone.now(), locked.latest_version + timedelta(microseconds=1))
    locked.item_count += items_added
    locked.save(update_fields=["latest_version", "item_count", "updated_at"])
    return locked.latest_version


def reserve_positions(locked: Dataset, count: int) -> range:
    locked.next_position += count
    locked.save(update_fields=["next_position"])
    return range(locked.next_position - count, locked.next_position)
