import json
import re
import time

import pytest
from playwright.sync_api import expect

from evalhub.accounts.models import User
from evalhub.traces import search
from evalhub.traces.admin import listing
from evalhub.traces.storage import store_spans
from tests.evalhub.traces import builders
from tests.support.server import Server
from tests.support.spans import build_bare_span, build_span

HEADER = "http.request.header.x_oodle_experiment"


def build_messages(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


@pytest.fixture(scope="module")
def trace_server(tmp_path_factory):
    """A server with one agent's trace, behind 60 newer ones."""
    now = time.time_ns()

    def build_times(start_ms, end_ms):
        start = now - 60 * 10**9
        times = (start + start_ms * 10**6, start + end_ms * 10**6)
        return dict(zip(("start_time_unix_nano", "end_time_unix_nano"), times, strict=True))

    http = build_bare_span("POST /chat", attributes={HEADER: ["run-7"]}, **build_times(0, 1000))
    question, answer = (
        build_messages("user", "Where is order 42?"),
        build_messages("assistant", "<b>In Lisbon</b>"),
    )
    call = build_span(question, answer, name="chat gpt-4o", parent=http, **build_times(0, 500))
    arguments = {"gen_ai.tool.name": "lookup", "gen_ai.tool.call.arguments": '{"id": 42}'}
    failure = {"code": 2, "message": "No such order"}
    tool = build_bare_span(
        "lookup", parent=http, attributes=arguments, status=failure, **build_times(500, 1000)
    )
    with Server(tmp_path_factory.mktemp("traces"), "--no-worker") as server:
        server.api.send_spans([http, call, tool, *(build_span(name="newer") for _ in range(60))])
        server.trace_id, server.call_id = http.trace_id.hex(), call.span_id.hex()
        yield server


@pytest.fixture
def page(trace_server, open_browser):
    return open_browser(trace_server.url, trace_server.username, trace_server.password)


def test_a_run_s_trace_is_found_by_its_header_and_by_loading_older_ones(page):
    page.get_by_role("link", name="Traces", exact=True).first.click()
    rows = page.get_by_role("rowheader")
    expect(rows).to_have_count(50)
    page.get_by_role("link", name="Load older").click()
    expect(rows).to_have_count(61)

    page.get_by_label("Attribute filter").fill(f"{HEADER}=run-7")
    page.keyboard.press("Enter")
    expect(rows).to_have_text([re.compile("POST /chat")])
    page.get_by_role("searchbox").fill("no such text")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("link", name="Clear filters").click()
    page.get_by_label("Errors").check()
    expect(rows).to_have_text([re.compile("POST /chat")])


def test_a_trace_is_read_with_the_keyboard(page, trace_server):
    page.goto(f"/admin/traces/span/trace/{trace_server.trace_id}/")
    details = page.get_by_label("Selected span")
    expect(details.locator(".eh-chat p")).to_have_text(["Where is order 42?", "<b>In Lisbon</b>"])
    details.get_by_role("button", name="JSON").first.click()
    expect(details.get_by_text('"parts"').first).to_be_visible()

    whole, first_half, second_half = (
        bar.bounding_box() for bar in page.locator(".tr-waterfall .track > span").all()
    )
    assert first_half["width"] == pytest.approx(whole["width"] / 2, abs=1)
    assert second_half["x"] == pytest.approx(whole["x"] + whole["width"] / 2, abs=1)

    page.locator(".tr-waterfall [aria-current]").focus()
    page.keyboard.press("ArrowDown")
    expect(details.get_by_text("No such order")).to_be_visible()
    page.reload()
    expect(details.get_by_role("heading", name="Arguments")).to_be_visible()

    page.locator(".tr-waterfall > a").first.click()
    details.get_by_label(f"Find traces with this {HEADER}").press("Enter")
    expect(page.get_by_role("rowheader")).to_have_count(1)


def test_a_long_search_continues_automatically_up_to_a_limit(
    open_browser, live_server, tenant, monkeypatch
):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(listing, "MAX_AUTOMATIC_SCAN", 153)
    newer = [builders.make_span(trace=number, start=number) for number in range(2, 200)]
    store_spans(tenant.pk, [builders.make_span(name="needle"), *newer])
    User.objects.create_superuser("owner", password="a password")
    page = open_browser(live_server.url, "owner", "a password")

    page.goto(f"/admin/traces/span/?instance={tenant.name}&q=needle")
    expect(page.get_by_text("Searched the newest 153 traces")).to_contain_text("Older ones may")
    page.get_by_role("link", name="Search further").click()
    expect(page.get_by_role("rowheader")).to_have_text([re.compile("needle")])
    assert "cursor" not in page.url
