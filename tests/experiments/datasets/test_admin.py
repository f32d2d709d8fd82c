"""The pages, in Chromium against a real server."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.experiments.datasets.api_helpers import (
    add_item,
    create_agent_config,
    list_inputs,
    list_items,
)
from tests.experiments.datasets.file_helpers import build_workbook
from tests.support.browser import type_code
from tests.support.spans import build_span

LIST = "/admin/experiments/dataset/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(server, live, open_browser):
    page = open_browser(server.url, server.username, server.password)
    page.goto(f"{LIST}?instance={live.instance}")
    return page


@pytest.fixture
def dataset_page(live, page):
    live.post("datasets", {"name": "qa"})
    page.reload()
    page.get_by_role("link", name="qa", exact=True).click()
    return page


def choose_file(page, name, content):
    data = content.encode() if isinstance(content, str) else content
    page.set_input_files("[name=file]", {"name": name, "mimeType": "text/plain", "buffer": data})


def click_button(page, name):
    page.locator("main").get_by_role("button", name=name, exact=True).click()


def click_link(page, name):
    page.locator("main").get_by_role("link", name=name).first.click()


def test_from_a_new_dataset_to_an_import_with_mapped_columns(live, page):
    click_link(page, "New dataset")
    page.fill("[name=name]", "qa")
    click_button(page, "Save")
    click_link(page, "Import")
    choose_file(page, "faq.csv", f"FAQ\nText;Plan;Reply;Notes\n{MARKUP};pro;007;x\n")
    expect(page.get_by_text("Which column is the input?")).to_be_visible()

    preview = page.locator("table.dataset-items")
    for column, use, shown in [
        ("Text", "Input", MARKUP),
        ("Plan", "Input", '"Plan":"pro"'),
        ("Reply", "Expected output", "007"),
    ]:
        page.get_by_label(f"Use {column} as").select_option(label=use)
        expect(preview).to_contain_text(shown)
    assert list_items(live) == []
    page.dblclick("#import-submit")

    expect(page.get_by_text('Imported 1 item. Left out: "Notes".')).to_be_visible()
    [item] = list_items(live)
    assert (item["input"], item["expectedOutput"]) == ({"Text": MARKUP, "Plan": "pro"}, "007")


def test_a_refused_import_says_why_and_another_file_resets_the_form(live, dataset_page):
    page = dataset_page
    click_link(page, "Import")
    choose_file(page, "a.csv", "Title\ninput,expected\n" + "a,b\n" * 20 + ",c\n")
    expect(page.get_by_label("Header row")).to_have_value("2")
    click_button(page, "Import")
    expect(page.locator("#import-problem")).to_contain_text("Nothing was imported. Row 23 has no")

    choose_file(page, "b.xlsx", build_workbook(Train=[["input"], ["a"]], Test=[["Input"], ["b"]]))
    page.get_by_label("Sheet").select_option("Test")
    expect(page.get_by_label("Use Input as")).to_have_value("input")
    click_button(page, "Import")
    expect(page.get_by_text("Imported 1 item.")).to_be_visible()
    assert list_inputs(live) == ["b"]


def test_the_preview_sets_the_encoding_the_delimiter_and_no_header(live, dataset_page):
    page = dataset_page
    click_link(page, "Import")
    choose_file(page, "a.csv", "Größe;3,5\nHöhe;4,5\n".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("Set encoding")
    page.get_by_label("Encoding").fill("windows-1252")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose the delimiter")
    page.get_by_label("Delimiter").select_option(label="Semicolon")
    expect(page.get_by_text("Which column is the input?")).to_be_visible()
    page.get_by_label("Header row").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("table.dataset-items")).to_contain_text("Größe")
    click_button(page, "Import")
    expect(page.get_by_text("Imported 2 items.")).to_be_visible()
    assert [item["expectedOutput"] for item in list_items(live)] == ["3,5", "4,5"]


def test_a_large_file_is_imported_by_a_worker(live, dataset_page):
    page = dataset_page
    click_link(page, "Import")
    choose_file(page, "big.csv", "Question,Answer\n" + f"{'word ' * 20},yes\n" * 25_000)
    expect(page.get_by_label("Use Answer as")).to_have_value("expected_output")
    click_button(page, "Import")
    expect(page.get_by_text("Imported 25,000 items from big.csv.")).to_be_visible(timeout=60_000)
    expect(page.locator("table.dataset-items")).to_contain_text("yes")


def test_a_key_that_the_preview_did_not_reach_is_still_imported(live, dataset_page):
    click_link(dataset_page, "Import")
    records = [{"input": n} for n in range(20)] + [{"input": "last", "expected": "kept"}]
    choose_file(dataset_page, "a.json", json.dumps(records))
    expect(dataset_page.get_by_label("Use input as")).to_have_value("input")
    click_button(dataset_page, "Import")
    expect(dataset_page.get_by_text("Imported 21 items.")).to_be_visible()
    assert list_items(live)[-1]["expectedOutput"] == "kept"


def test_an_item_is_typed_edited_archived_and_deleted(live, dataset_page):
    page = dataset_page
    click_link(page, "New item")
    type_code(page, "input", "Where is my order?")
    type_code(page, "expected_output", '"42"')
    click_button(page, "Add item")
    page.click("table.dataset-items a")
    click_link(page, "Edit")
    type_code(page, "input", '{"order": 7}')
    click_button(page, "Save")
    click_button(page, "Archive")
    expect(page.get_by_text("left out of runs")).to_be_visible()
    [item] = list_items(live)
    assert item == item | {"input": {"order": 7}, "expectedOutput": "42", "version": 3}

    click_link(page, "Version 1")
    expect(page.get_by_text("Where is my order?")).to_be_visible()
    click_link(page, "See the present version")
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page, "Delete")
    expect(page.get_by_text("No items yet")).to_be_visible()


def test_search_export_rename_and_delete(live, dataset_page, endpoint):
    page = dataset_page
    for text in ('Say "hi"', "Other"):
        add_item(live, text)
    config = {"datasetId": live.get("datasets/qa")["id"], **create_agent_config(live, endpoint.url)}
    live.post("jobs", {"type": "llm-experiment", "config": config})
    page.goto(f'{page.url}?q=say "HI"')
    expect(page.locator("table.dataset-items tbody tr")).to_have_count(1)

    page.click(".dataset-menu summary")
    with page.expect_download() as download:
        click_link(page, "Export as JSON Lines")
    assert download.value.suggested_filename == "qa.jsonl"
    assert len(Path(download.value.path()).read_text().splitlines()) == 2

    click_link(page, "Edit details")
    page.fill("[name=name]", MARKUP)
    click_button(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    page.click(".dataset-menu summary")
    click_link(page, "Delete")
    page.get_by_label("Also delete its 1 run").check()
    click_button(page, "Delete")
    expect(page.get_by_text("No datasets yet")).to_be_visible()


def test_a_span_is_added_to_a_new_dataset_with_a_corrected_output(live, page):
    live.send_spans([call := build_span("What is 2+2?", "five")])
    page.goto("/admin/traces/span/")
    page.click("tbody a")
    click_link(page, "Add to dataset")
    page.get_by_label("Name of the new dataset").fill("qa")
    type_code(page, "expected_output", "four")
    click_button(page, "Add item")
    page.click(".eh-notice a")
    expect(page.get_by_role("link", name=call.trace_id.hex())).to_be_visible()
    [item] = list_items(live)
    assert (item["input"], item["expectedOutput"]) == ("What is 2+2?", "four")


def test_a_schedule_is_set_and_saved_again_unchanged(live, dataset_page, endpoint):
    page, config = dataset_page, create_agent_config(live, endpoint.url)
    click_link(page, "Set one up")
    page.get_by_label("Times", exact=True).fill("6:30, 25:00")
    page.get_by_label("Time zone").select_option("Europe/Paris")
    page.get_by_label("Mon", exact=True).check()
    page.select_option("[name=webhook]", label="agent")
    click_button(page, "Save")
    expect(page.get_by_text("'25:00' is not a time")).to_be_visible()
    page.get_by_label("Times", exact=True).fill("6:30")
    click_button(page, "Save")
    expect(page.get_by_text("Mon at 06:30 (Europe/Paris)")).to_be_visible()
    saved = live.get("datasets/qa/schedule")
    assert saved["experimentConfig"]["webhookId"] == config["webhookId"]

    with page.expect_navigation():
        click_button(page, "Save")
    assert live.get("datasets/qa/schedule") | {"updatedAt": ""} == saved | {"updatedAt": ""}
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page, "Delete schedule")
    expect(page.get_by_text("Deleted the schedule.")).to_be_visible()
    live.get("datasets/qa/schedule", status=404)
