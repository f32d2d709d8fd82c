"""The interface through which runs and schedules take part in reading and deleting a dataset."""

from collections.abc import Iterator

from django.db.models import QuerySet

from evalhub.accounts.models import Actor
from experiments.datasets.models import Dataset


class DatasetExtension:
    def annotate(self, datasets: QuerySet[Dataset]) -> QuerySet[Dataset]:
        """Add the values that the API and the admin show for each dataset."""
        return datasets

    def before_delete(self, locked: Dataset, *, force: bool) -> None:
        """Called in the transaction that marks the dataset deleted. Raise Conflict to refuse."""

    def purge(self, dataset: Dataset, actor: Actor) -> Iterator[None]:
        """Delete the rows that refer to a deleted dataset, yielding after each batch."""
        yield from ()


EXTENSIONS: list[DatasetExtension] = []


def register_dataset_extension(extension: DatasetExtension) -> None:
    EXTENSIONS.append(extension)


def annotate_datasets(datasets: QuerySet[Dataset]) -> QuerySet[Dataset]:
    for extension in EXTENSIONS:
        datasets = extension.annotate(datasets)
    return datasets
