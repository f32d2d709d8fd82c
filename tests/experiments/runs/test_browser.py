"""The run pages in Chromium, on a real server."""

import threading

import pytest
from playwright.sync_api import expect

from tests.experiments.factory import EXACT, answer_correctly
from tests.support.browser import type_code
from tests.support.endpoint import Response

TIMEOUT = {"timeout": 60_000}


@pytest.fixture
def page(open_browser, server, live):
    page = open_browser(server.url, server.username, server.password)
    page.goto(f"/admin/experiments/run/?instance={live.instance}")
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def toggle_scorer(page, scorer):
    page.locator(".run-scorers label", has=page.get_by_text(scorer, exact=True)).click()


def wait_for_status(page, status):
    expect(page.locator("#run-status")).to_have_text(status, **TIMEOUT)


def test_from_a_new_webhook_to_a_finished_run(page, live_factory, serve):
    gate = threading.Semaphore(3)
    agent = serve(
        lambda r: gate.acquire() and (answer_correctly(r) if r.json["n"] else {"answer": "no"})
    )
    live_factory.create_dataset(5, "refunds")
    live_factory.create_dataset(1, "newer")
    page.get_by_role("link", name="Run experiment").click()
    page.get_by_label("Dataset").select_option(label="refunds (5 items)")
    connection = page.get_by_label("Evaluator LLM connection")
    toggle_scorer(page, "exact-match")
    expect(connection).to_be_hidden()
    toggle_scorer(page, "Output match")
    expect(connection).to_be_visible()
    toggle_scorer(page, "Output match")

    page.get_by_role("link", name="Create one").click()
    page.fill("[name=name]", "My agent")
    page.fill("[name=url]", agent.url)
    page.fill("[name=output_path]", "answer")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[name=webhook] :checked")).to_have_text("My agent", **TIMEOUT)
    expect(page.locator("[name=dataset] :checked")).to_contain_text("refunds")
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".run-progress")).to_contain_text("3 of 5 rows", **TIMEOUT)
    page.get_by_role("button", name="Cancel run").click()
    wait_for_status(page, "cancelled")
    gate.release(100)
    page.get_by_role("button", name="Resume").click()
    wait_for_status(page, "completed")
    expect(page.locator(".run-card")).to_contain_text("80%")
    expect(page.locator("#run-controls button")).to_have_count(0)

    page.locator(".run-card").get_by_role("link", name="false").click()
    expect(page.locator(".run-rows tbody tr")).to_have_count(1)
    page.locator(".run-rows tbody a").first.click()
    expect(page.locator(".run-comment")).to_contain_text('Expected "a0"')
    page.get_by_role("link", name="Next").click()
    expect(page.locator("main")).to_contain_text("a1")


def test_a_model_run_is_retried_rescored_sorted_and_exported(page, live_factory):
    live_factory.create_dataset(3)
    model = live_factory.create_model(lambda r: Response(400))
    live_factory.create_scorer(lambda r: int(r.json["output"][1]) / 2, "rank")
    page.get_by_role("link", name="Run experiment").click()
    page.get_by_text("A model", exact=True).click()
    expect(page.locator("[name=webhook]")).to_be_hidden()
    type_code(page, "prompt_template", "a{{n}}")
    page.get_by_role("button", name="Run", exact=True).click()
    wait_for_status(page, "completed")

    model.respond = live_factory.create_model(lambda r: r.json["messages"][0]["content"]).respond
    page.get_by_role("button", name="Retry failed").click()
    outputs = page.locator(".run-rows tbody td:nth-child(2)")
    expect(outputs).to_have_text(["a0", "a1", "a2"], **TIMEOUT)
    page.click(".run-more summary")
    page.get_by_role("link", name="Add scorers").click()
    toggle_scorer(page, "rank")
    page.get_by_role("button", name="Score").click()
    expect(page.locator(".run-card")).to_contain_text("3 scored", **TIMEOUT)
    page.get_by_role("link", name="rank", exact=True).click()
    page.locator("[aria-sort=ascending] a").click()
    expect(outputs).to_have_text(["a2", "a1", "a0"])

    page.click(".run-more summary")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON Lines").click()
    assert len(download.value.path().read_text().splitlines()) == 3


def test_two_runs_are_compared(page, live_factory):
    dataset = live_factory.create_dataset(12)
    worse = live_factory.create_agent(
        lambda r: {"answer": "sorry"} if r.json["n"] < 8 else answer_correctly(r)
    )
    live_factory.complete_run(dataset, live_factory.create_agent(), EXACT, runName="before")
    live_factory.complete_run(dataset, worse, EXACT, runName="after")
    page.reload()
    page.get_by_label("Select before").check()
    page.get_by_label("Select after").check()
    page.get_by_role("button", name="Compare").click()

    expect(page.locator(".run-verdict")).to_contain_text("Regressed: exact-match")
    expect(page.locator(".run-pairs tbody tr")).to_have_count(8)
    expect(page.locator(".run-pairs tbody tr").first.locator("td")).to_contain_text(["a0", "sorry"])
    plot = page.locator(".run-plot").first
    interval, axis = plot.locator(".interval").bounding_box(), plot.bounding_box()
    assert interval["x"] + interval["width"] < axis["x"] + axis["width"] / 2

    page.get_by_role("link", name="Swap").click()
    expect(page.locator(".run-verdict")).to_contain_text("Improved: exact-match")
    page.goto("/admin/")
    expect(page.locator(".run-table tbody th a")).to_have_text(["after", "before"])
