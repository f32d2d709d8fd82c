"""A dataset's run count, and what deleting a dataset does to its runs."""

from collections.abc import Iterator

from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery

from evalhub.accounts.models import Actor
from evalhub.errors import Conflict
from experiments.datasets.extensions import DatasetExtension
from experiments.datasets.models import Dataset
from experiments.formatting import format_count
from experiments.runs.deletion import delete_run
from experiments.runs.models import Run

MAX_LISTED_RUNS = 20


class RunsExtension(DatasetExtension):
    def annotate(self, datasets: QuerySet[Dataset]) -> QuerySet[Dataset]:
        # Unlike a join, a subquery counts only for the datasets on the page.
        runs = Run.objects.filter(dataset=OuterRef("pk")).order_by()
        count = runs.values(total=Func("pk", function="COUNT"))
        return datasets.annotate(run_count=Subquery(count, output_field=IntegerField()))

    def before_delete(self, locked: Dataset, *, force: bool) -> None:
        if not force and (count := locked.runs.count()):
            raise Conflict(
                f"The dataset has {format_count(count, 'run')}, whose results would be lost. "
                "To delete them too, use force=true.",
                list(locked.runs.order_by("-pk").values_list("uid", "name")[:MAX_LISTED_RUNS]),
            )

    def purge(self, dataset: Dataset, actor: Actor) -> Iterator[None]:
        while run := Run.with_deleted.filter(dataset=dataset).first():
            delete_run(run, actor=actor)
            yield
