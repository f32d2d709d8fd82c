from datetime import timedelta
from urllib.parse import quote

import pytest
from django.utils import timezone

from evalhub.accounts.instances import create_instance
from evalhub.accounts.models import Change
from experiments.datasets import deletion, purging
from experiments.datasets.models import Dataset, DatasetImport, DatasetItem
from experiments.runs.models import Run
from experiments.schedules.models import DatasetSchedule
from tests.experiments.datasets.api_helpers import (
    add_item,
    create_agent_config,
    list_inputs,
    upload_file,
)
from tests.support.api import Api
from tests.support.tenants import create_keys


def test_a_dataset_echoes_what_was_sent(api):
    sent = {"name": "qa", "description": " two\nlines ", "metadata": {"z": 2**70, "a": "\x00"}}
    created = api.post("datasets", sent, status=201)
    assert created == created | sent | {"itemCount": 0, "runCount": 0}
    assert list(created["metadata"]) == ["z", "a"]
    assert api.get("datasets/qa") == created
    assert api.get("datasets")["data"] == [created]


@pytest.mark.parametrize("name", ["support/refunds", "a/items", "50%2F50 ?#", "données 👩‍🔧"])
def test_any_name_can_be_addressed(api, name):
    api.post("datasets", {"name": name})
    add_item(api, datasetName=name)
    assert list_inputs(api, quote(name, safe="")) == ["question"]


@pytest.mark.parametrize("name", ["", " qa", "a\nb", "a\x00", "..", "x" * 201, 7, None])
def test_a_bad_name_is_refused(api, name):
    assert api.post("datasets", {"name": name}, status=400)["errors"][0]["field"] == "name"


def test_a_name_is_used_once(api, qa):
    api.post("datasets", {"name": "qa"}, status=409)
    api.post("datasets", {"name": "other"})
    api.patch("datasets/other", {"name": "qa"}, status=409)
    api.patch("datasets/qa", {"name": "qa"}, status=200)


def test_patch_keeps_what_is_omitted_and_clears_what_is_empty(api, qa):
    add_item(api)
    api.patch("datasets/qa", {"description": "Refunds", "metadata": [1]})
    renamed = api.patch("datasets/qa", {"name": "new"})
    assert renamed == renamed | {"id": qa["id"], "description": "Refunds", "metadata": [1]}
    cleared = api.patch("datasets/new", {"description": "", "metadata": None})
    assert cleared == cleared | {"description": "", "metadata": None, "itemCount": 1}
    assert Change.objects.filter(object_uid=qa["id"], action="updated").count() == 3


def test_another_instance_sees_nothing(api, qa):
    item = add_item(api)
    other = Api(create_keys(create_instance("other"))["admin"], "other")
    assert other.get("datasets")["data"] == []
    for route in ("datasets/qa", "datasets/qa/export", f"dataset-items/{item['id']}"):
        other.get(route, status=404)
    add_item(other, status=404)
    other.post("datasets", {"name": "qa"}, status=201)


def test_listing_takes_as_many_queries_for_many_rows(api, qa, django_assert_max_num_queries):
    upload_file(api, "a.csv", "input\n" + "q\n" * 30)
    for number in range(30):
        api.post("datasets", {"name": f"set {number}"})
    for route in ("datasets", "datasets/qa/items"):
        with django_assert_max_num_queries(5):
            assert len(api.get(route)["data"]) >= 30


def test_a_dataset_with_runs_is_deleted_only_by_force(api, qa, endpoint, monkeypatch):
    monkeypatch.setattr(purging, "BATCH_ROWS", 2)
    upload_file(api, "a.csv", "input\n" + "q\n" * 5)
    config = create_agent_config(api, endpoint.url)
    job = api.post("jobs", {"type": "llm-experiment", "config": {"datasetId": qa["id"], **config}})
    schedule = {"enabled": True, "times": ["09:00"], "experimentConfig": config}
    api.put("datasets/qa/schedule", schedule)
    assert api.get("datasets/qa")["runCount"] == 1

    error_response = api.delete("datasets/qa", status=409)
    assert [run["id"] for run in error_response["dependents"]] == [job["datasetRunId"]]
    api.delete("datasets/qa?force=true", status=204)
    api.delete("datasets/qa", status=404)
    for model in (Dataset, DatasetItem, DatasetImport, DatasetSchedule, Run):
        assert not model._base_manager.exists()


def test_a_deletion_that_crashes_hides_the_dataset_and_is_finished_later(api, qa, monkeypatch):
    item = add_item(api)
    with monkeypatch.context() as patch:
        patch.setattr(deletion, "purge_items", None)
        api.delete("datasets/qa", status=500)
    api.get(f"dataset-items/{item['id']}", status=404)
    api.post("datasets", {"name": "qa"}, status=201)
    add_item(api, "kept")

    Dataset.with_deleted.filter(uid=qa["id"]).update(deleted_at=timezone.now() - timedelta(hours=1))
    deletion.purge_abandoned_data()
    assert Dataset.with_deleted.count() == 1
    assert [item.input for item in DatasetItem.objects.all()] == ["kept"]
