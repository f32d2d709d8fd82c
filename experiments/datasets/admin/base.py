from typing import Any

from django.http import HttpRequest, HttpResponse

from evalhub.accounts.roles import Ability
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.pages import render_page
from experiments.datasets.models import Dataset


class DatasetPages(InstanceAdmin):
    """A base for the pages whose breadcrumbs lead back to a dataset."""

    write_ability = Ability.EDIT

    def render_dataset_page(
        self, request: HttpRequest, dataset: Dataset, template: str, **context: Any
    ) -> HttpResponse:
        url = self.get_admin_url("change", dataset.pk)
        crumbs = [("Datasets", self.get_admin_url("changelist")), (dataset.name, url)]
        context = {"dataset": dataset, "crumbs": crumbs, "cancel_url": url, **context}
        return render_page(request, f"experiments/{template}", context)
