"""The dataset pages, without a browser."""

import json
import re

import pytest

from experiments.datasets.models import Dataset
from tests.support.spans import build_span

DATASETS = "/admin/experiments/dataset/"


@pytest.fixture
def editor(instance, log_in):
    return log_in("editor", {instance: "editor"})


def test_a_viewer_is_offered_no_new_item(instance, qa, editor, log_in):
    url = f"{DATASETS}{Dataset.objects.get().pk}/change/"
    assert "New item" in editor.get(url).text
    assert "New item" not in log_in("viewer", {instance: "viewer"}).get(url).text


def test_a_taken_name_is_shown_on_the_form(qa, editor):
    response = editor.post(f"{DATASETS}add/", {"name": "qa"})
    assert response.text.count("Another dataset has this name.") == 1


@pytest.mark.parametrize(("checked", "expected"), [({}, None), ({"copy_output": "on"}, "Five.")])
def test_add_to_dataset_copies_the_answer_only_on_request(api, editor, checked, expected):
    question = [{"role": "user", "content": "What is 2+2?"}]
    answer = {"choices": [{"message": {"role": "assistant", "content": "Five."}}]}
    api.send_spans([span := build_span(json.dumps(question), json.dumps(answer))])
    url = f"{DATASETS}from-span/?trace={span.trace_id.hex()}&span={span.span_id.hex()}"
    page = editor.get(url)
    assert page.context["form"].initial == {"input": "What is 2+2?"}
    assert "Five." in page.text

    editor.post(url, {"name": "qa", "input": "What is 2+2?", **checked})
    [item] = api.get("datasets/qa/items")["data"]
    assert (item["expectedOutput"], item["sourceTraceId"]) == (expected, span.trace_id.hex())


def test_an_item_with_a_chosen_id_has_its_pages(api, qa, editor):
    api.post("dataset-items", {"datasetName": "qa", "id": "faq/7 ?%", "input": "Hello"})
    page = editor.get(f"{DATASETS}{Dataset.objects.get().pk}/change/")
    url = re.search(r'href="([^"]*/items/[^"]*)"', page.text)[1]

    assert "Item faq/7 ?%" in editor.get(url).text
    editor.post(f"{url}edit/", {"input": "Bye"})
    assert api.get("datasets/qa/items")["data"][0]["input"] == "Bye"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("3.10", "3.10"), ("1e3", "1e3"), ("3.1", 3.1), ("42", 42), ('"42"', "42")],
)
def test_the_editor_keeps_a_number_as_typed(api, qa, editor, typed, stored):
    url = f"{DATASETS}{Dataset.objects.get().pk}/"
    editor.post(f"{url}new-item/", {"input": typed})
    [item] = api.get("datasets/qa/items")["data"]
    assert item["input"] == stored
    assert editor.get(f"{url}items/{item['id']}/edit/").context["form"]["input"].value() == typed
