"""Implements SampleItemSource: the items for previewing and testing a webhook."""

from django.db.models import QuerySet

from experiments.datasets.models import Dataset, DatasetItem
from webhooks.endpoints.test_requests import SampleItem


def find_item(instance_id: int, item_uid: str) -> SampleItem | None:
    return _build_sample(DatasetItem.objects.current().filter(instance=instance_id, uid=item_uid))


def find_first_item(instance_id: int, dataset_uid: str) -> SampleItem | None:
    dataset = Dataset.objects.filter(instance=instance_id, uid=dataset_uid).first()
    return _build_sample(DatasetItem.objects.as_of(dataset).active()) if dataset else None


def _build_sample(items: QuerySet[DatasetItem]) -> SampleItem | None:
    for item in items[:1]:
        return SampleItem(
            input=item.input,
            metadata=item.metadata,
            uid=item.uid,
            dataset_uid=item.dataset.uid,
            dataset_name=item.dataset.name,
        )
    return None
