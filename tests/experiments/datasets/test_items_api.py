import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from experiments.datasets.limits import MAX_ITEM_BYTES
from experiments.datasets.models import Dataset
from tests.experiments.datasets.api_helpers import add_item, list_inputs, list_items
from tests.support.spans import build_bare_span, build_span

pytestmark = pytest.mark.usefixtures("qa")


def test_an_item_has_the_fields_that_clients_expect(api, qa):
    item = add_item(api, {"b": 1, "a": [2**70]})
    assert item == item | {
        "datasetId": qa["id"],
        "datasetName": "qa",
        "expectedOutput": None,
        "metadata": None,
        "sourceTraceId": "",
        "sourceObservationId": "",
        "status": "ACTIVE",
        "version": 1,
        "validTo": None,
    }
    assert json.dumps(api.get(f"dataset-items/{item['id']}")) == json.dumps(item)


@pytest.mark.parametrize("value", ["", 0, False, [], {}, " \x00 "])
def test_empty_values_are_values(api, value):
    add_item(api, value, expectedOutput=value, metadata=value)
    [item] = list_items(api)
    assert json.dumps([item["input"], item["expectedOutput"], item["metadata"]]) == json.dumps(
        [value] * 3
    )


def test_an_edit_is_a_new_version_at_the_same_position(api):
    first = add_item(api, "a", expectedOutput="x", metadata={"k": 1})
    second = add_item(api, "b")
    edited = api.put(f"dataset-items/{first['id']}", {"input": "c", "metadata": None})
    kept = {name: first[name] for name in ("id", "expectedOutput", "createdAt")}
    assert edited == edited | kept | {"version": 2, "metadata": None}
    api.delete(f"dataset-items/{second['id']}", status=204)
    api.get(f"dataset-items/{second['id']}", status=404)

    assert list_inputs(api, version=first["validFrom"]) == ["a"]
    assert list_inputs(api, version=second["validFrom"]) == ["a", "b"]
    assert list_inputs(api, version=edited["validFrom"]) == ["c", "b"]
    assert list_inputs(api) == ["c"]
    assert list_items(api, version=first["validFrom"])[0]["validTo"] == edited["validFrom"]
    assert api.get("datasets/qa")["itemCount"] == 1


def test_only_a_real_change_makes_a_version(api):
    item = add_item(api, 1, sourceTraceId="t")
    route = f"dataset-items/{item['id']}"
    assert api.put(route, item) == item
    assert api.put(route, {"input": True})["version"] == 2
    assert api.put(route, {"status": "archived"})["status"] == "ARCHIVED"
    assert api.put(route, {"input": 2})["status"] == "ARCHIVED"


def test_a_clock_that_runs_behind_does_not_change_a_past_version(api):
    add_item(api, "a")
    pinned = timezone.now() + timedelta(hours=1)
    Dataset.objects.update(latest_version=pinned)
    add_item(api, "b")
    assert list_inputs(api, version=pinned.isoformat()) == ["a"]
    assert list_inputs(api) == ["a", "b"]


@pytest.mark.django_db(transaction=True)
def test_edits_made_at_once_each_get_a_version(api):
    route = f"dataset-items/{add_item(api)['id']}"

    def edit(number):
        try:
            add_item(api)
            return api.put(route, {"input": number})["version"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(edit, range(12))) == list(range(2, 14))
    assert len(list_items(api)) == api.get("datasets/qa")["itemCount"] == 13


def test_pages(api):
    for number in range(5):
        add_item(api, number)
    page = api.get("datasets/qa/items", page=2, limit=2)
    assert [item["input"] for item in page["data"]] == [2, 3]
    assert page["meta"] == {"totalItems": 5, "page": 2, "limit": 2, "totalPages": 3}
    api.get("datasets/qa/items", version="yesterday", status=400)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "input"),
        ({"input": None}, "input"),
        ({"input": 1, "status": "paused"}, "status"),
        ({"input": 1, "sourceTraceId": "x" * 101}, "sourceTraceId"),
        ({"input": 1, "expectedOutput": "x" * MAX_ITEM_BYTES}, "expectedOutput"),
        ({"input": 1, "copyOutput": True}, "copyOutput"),
        ({"sourceTraceId": "unknown"}, "sourceTraceId"),
        ({"sourceTraceId": "a" * 32, "sourceObservationId": "b" * 16}, "sourceObservationId"),
    ],
)
def test_a_bad_item_is_refused_by_field(api, fields, field):
    error_response = api.post("dataset-items", {"datasetName": "qa", **fields}, status=400)
    assert error_response["errors"][0]["field"] == field


def build_chat_span(question, answer, **options):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    reply = [{"role": "assistant", "parts": [{"type": "text", "content": answer}]}]
    return build_span(json.dumps(messages), answer and json.dumps(reply), **options)


def create_from_span(api, span, status=201, **fields):
    source = {"sourceTraceId": span.trace_id.hex(), "sourceObservationId": span.span_id.hex()}
    return api.post("dataset-items", {"datasetName": "qa", **source, **fields}, status=status)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ("Hi", None)),
        ({"copyOutput": False}, ("Hi", None)),
        ({"copyOutput": True}, ("Hi", "Hello")),
        ({"copyOutput": True, "expectedOutput": ""}, ("Hi", "")),
        ({"copyOutput": True, "input": {"q": "Hi"}}, ({"q": "Hi"}, "Hello")),
        ({"expectedOutput": "Good day"}, ("Hi", "Good day")),
    ],
)
def test_an_item_from_a_trace_gets_the_answer_only_on_request(api, fields, expected):
    root = build_bare_span()
    api.send_spans([root, call := build_chat_span("Hi", "Hello", parent=root)])

    whole_trace = create_from_span(api, root, sourceObservationId="", **fields)
    for item in (whole_trace, *(create_from_span(api, span, **fields) for span in (root, call))):
        assert (item["input"], item["expectedOutput"]) == expected
    assert whole_trace["sourceObservationId"] == call.span_id.hex()


def test_a_child_span_is_read_alone(api):
    root = build_chat_span("Plan a trip", "Go to Oslo")
    child, empty = build_chat_span("Weather?", "Rain", parent=root), build_bare_span(parent=root)
    api.send_spans([root, child, empty])
    item = create_from_span(api, child, copyOutput=True)
    assert (item["input"], item["expectedOutput"]) == ("Weather?", "Rain")
    assert "no input to copy" in create_from_span(api, empty, status=400)["message"]


def test_copy_output_is_refused_without_an_answer(api):
    api.send_spans([span := build_chat_span("Hi", None)])
    [error] = create_from_span(api, span, status=400, copyOutput=True)["errors"]
    assert error["field"] == "copyOutput"
    assert create_from_span(api, span)["input"] == "Hi"


def test_a_webhook_test_sends_an_item_without_its_expected_output(api, endpoint):
    item = add_item(api, {"q": "Why?"}, expectedOutput="Because")
    test = {"url": endpoint.url, "datasetItemId": item["id"]}
    assert api.post("webhook-tests", test)["requestBody"] == {"q": "Why?"}


def test_a_chosen_id_is_kept_and_sending_it_again_updates_the_item(api):
    fields = {"id": "faq/7", "input": "old", "expectedOutput": "yes", "status": "ARCHIVED"}
    first = api.post("dataset-items", {"datasetName": "qa", **fields})
    second = add_item(api, "new", id="faq/7")

    assert (first["id"], first["version"]) == ("faq/7", 1)
    assert second == second | fields | {"input": "new", "version": 2}
    assert api.post("dataset-items", second) == second == api.get("dataset-items/faq%2F7")
    assert (list_inputs(api), api.get("datasets/qa")["itemCount"]) == (["new"], 1)


def test_an_id_of_another_dataset_is_a_conflict_until_that_item_is_deleted(api):
    api.post("datasets", {"name": "other"})
    add_item(api, id="q1")

    error = add_item(api, id="q1", datasetName="other", status=409)
    assert "'q1' belongs to an item of the dataset 'qa'" in error["message"]
    api.delete("dataset-items/q1")
    add_item(api, "moved", id="q1", datasetName="other")
    assert (list_inputs(api), list_inputs(api, "other")) == ([], ["moved"])


@pytest.mark.parametrize("uid", ["..", " a", "a\nb", "x" * 101, 7])
def test_an_id_that_no_route_could_hold_is_rejected(api, uid):
    assert add_item(api, id=uid, status=400)["errors"][0]["field"] == "id"
