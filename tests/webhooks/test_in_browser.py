"""A new user's setup flows: a real server, worker, endpoint and browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import type_code
from tests.support.spans import build_span

expect.set_options(timeout=30_000)


@pytest.fixture
def page(server, live, open_browser):
    page = open_browser(server.url, server.username, server.password)
    page.goto(f"/admin/?instance={live.instance}")
    return page


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def click_link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def save_form(page):
    click_button(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")


def test_from_an_empty_home_to_a_first_score(page, live, endpoint):
    expect(page.locator(".eh-steps").first).to_contain_text(f"OTLP_ENDPOINT={live.url}")
    click_link(page, "Add your scorer's webhook")
    page.get_by_label("Name", exact=True).fill("grader")
    page.get_by_role("textbox", name="URL", exact=True).fill(endpoint.url)
    page.get_by_label("Bearer token").check()
    page.get_by_label("Token", exact=True).fill("typed-token")
    save_form(page)

    click_link(page, "Use as a scorer")
    page.get_by_label("Name", exact=True).fill("helpfulness")
    type_code(page, "request_template", '{"answer": {{output}}, "name": {{span_name}}}')
    expect(page.locator("#preview")).to_contain_text('"name": "chat sample-model"')
    click_button(page, "Send test")
    expect(page.locator("[data-score]")).to_contain_text(re.compile(r"helpfulness\s*0.75"))
    expect(page.locator("#test-result")).to_contain_text("Authorization: ********")
    save_form(page)

    live.send_spans([build_span(), build_span()], service_name="shop")
    live.send_spans([build_span()], service_name="billing")
    click_link(page, "Create a rule")
    page.get_by_label("Name", exact=True).fill("shop answers")
    expect(page.locator("#matches")).to_contain_text("3 of the latest 3")
    click_button(page, "Add filter")
    page.keyboard.type("service_name")
    page.get_by_label("Value").fill("shop")
    expect(page.locator("#matches")).to_contain_text("2 of the latest 3")
    save_form(page)
    expect(page.locator("#diagnosis")).to_contain_text("No span has arrived")

    live.send_spans([build_span(output="On its way.")], service_name="shop")
    expect(page.locator("#funnel li").last).to_have_text(re.compile(r"Scored\s+1\s*$"))
    assert endpoint.requests[-1].json == {"answer": "On its way.", "name": "chat"}
    assert endpoint.requests[-1].headers["Authorization"] == "Bearer typed-token"
    click_link(page, "Home")
    expect(page.get_by_role("img", name="helpfulness")).to_be_visible()
    expect(page.get_by_text("Your first score")).to_have_count(0)


def test_from_a_run_form_through_a_new_webhook_to_a_finished_run(page, live, endpoint):
    dataset = live.post("datasets", {"name": "returns"})
    live.post("dataset-items", {"datasetName": "returns", "input": {"ticket": "Is it late?"}})
    endpoint.respond = lambda request: {"answer": "It ships today."}
    page.goto("/admin/experiments/run/add/")
    page.select_option("[name=dataset]", dataset["id"])
    page.get_by_label("Name", exact=True).fill("first try")
    click_link(page, "Create one")
    page.get_by_role("textbox", name="URL", exact=True).fill(endpoint.url)
    page.get_by_label("Output path").fill("answer")

    page.click("textarea[name=request_template] + .eh-ace")
    page.keyboard.type('{"query": {{')
    expect(page.locator(".ace_autocomplete")).to_contain_text("trace_id")
    page.keyboard.type("input.ti")
    expect(page.locator(".ace_autocomplete .ace_line").first).to_contain_text("input.ticket")
    page.keyboard.press("Enter")
    page.keyboard.type("}")
    expect(page.locator("#preview")).to_contain_text('"query": "Is it late?"')
    page.keyboard.press("Tab")
    expect(page.get_by_label("Output path")).to_be_focused()

    click_button(page, "Send test")
    expect(page.locator("#test-output")).to_contain_text("It ships today.")
    expect(page.locator("#trace-check")).to_contain_text("No trace yet")
    _, trace_id, parent_id, _ = endpoint.requests[0].headers["traceparent"].split("-")
    live.send_spans(
        [build_span(trace_id=bytes.fromhex(trace_id), parent_span_id=bytes.fromhex(parent_id))]
    )
    expect(page.locator("#trace-check")).to_contain_text("The trace arrived")
    assert live.get("webhooks")["data"] == []

    page.get_by_label("Name", exact=True).fill("agent")
    save_form(page)
    (webhook,) = live.get("webhooks")["data"]
    expect(page.locator("[name=webhook]")).to_have_value(webhook["id"])
    click_button(page, "Run")
    expect(page.get_by_role("heading", level=1)).to_contain_text("first try")
    expect(page.locator("tbody").last).to_contain_text("It ships today.")


def test_a_rejected_save_keeps_entered_secrets_without_the_server_sending_them(
    page, live, endpoint
):
    page.goto("/admin/webhooks/webhook/add/")
    page.get_by_label("Name", exact=True).fill("agent")
    page.get_by_role("textbox", name="URL", exact=True).fill("not an address")
    page.get_by_label("Bearer token").check()
    page.get_by_label("Token", exact=True).fill("typed-token")
    click_button(page, "Add header")
    page.keyboard.type("X-Team")
    page.get_by_label("Header value").fill("typed-team")
    type_code(page, "request_template", "[{{id}}]")

    with page.expect_response("**/webhook/add/*") as error_response:
        click_button(page, "Save")
    assert "typed-t" not in error_response.value.text()
    expect(page.locator(".invalid input")).to_be_focused()
    expect(page.locator("textarea[name=request_template] + .eh-ace")).to_contain_text("[{{id}}]")
    page.get_by_role("textbox", name="URL", exact=True).fill(endpoint.url)
    save_form(page)

    live.post("webhook-tests", {"webhookId": live.get("webhooks")["data"][0]["id"]})
    sent = endpoint.requests[0].headers
    assert (sent["Authorization"], sent["X-Team"]) == ("Bearer typed-token", "typed-team")


def test_a_judge_is_written_tested_and_given_a_rule(page, live, endpoint):
    verdict = json.dumps({"reasoning": "It is polite.", "score": 0.9})
    endpoint.respond = lambda request: {"choices": [{"message": {"content": verdict}}]}
    provider = {"provider": "openai", "baseUrl": endpoint.url, "defaultModel": "small"}
    connection = live.post("llm-connections", {"name": "gateway", **provider})
    page.goto("/admin/webhooks/evaltemplate/add/")
    page.get_by_label("Name", exact=True).fill("politeness")
    page.get_by_role("radio", name="LLM judge").check()
    expect(page.locator("[data-field=webhook]")).to_be_hidden()
    type_code(page, "prompt", "Is this polite? {{output}}")
    click_button(page, "Send test")
    expect(page.locator("[data-score]")).to_contain_text("It is polite.")
    save_form(page)

    page.goto("/admin/webhooks/rule/add/")
    page.get_by_label("Name", exact=True).fill("polite")
    page.get_by_label("Template").select_option(label="politeness (LLM judge)")
    expect(page.get_by_label("LLM connection")).to_contain_text("gateway")
    save_form(page)
    assert live.get("evaluation-rules")["data"][0]["llmConnectionId"] == connection["id"]


@pytest.mark.parametrize("role", ["admin", "editor", "viewer"])
def test_each_role_is_shown_only_what_it_may_do(page, server, live, open_browser, endpoint, role):
    live.webhook_rule(endpoint.url)
    live.send_spans([build_span()])
    live.wait_for_scores(1)
    username, is_admin = f"{role}-of-{live.instance}", role == "admin"
    click_link(page, "Members")
    click_link(page, "New member")
    page.get_by_label("Username").fill(username)
    page.check(f"[name=role][value={role}]")
    click_button(page, "Save")

    member = open_browser(server.url, username, page.inner_text("#secret pre"), dark=True)
    links = member.get_by_role("navigation", name="Main").get_by_role("link")
    urls = [link.get_attribute("href") for link in links.all()]
    assert ("/admin/accounts/apikey/" in urls) == is_admin
    assert "/admin/accounts/user/" not in urls
    for url in urls:
        assert member.goto(url).ok
        assert member.evaluate("document.documentElement.scrollWidth <= innerWidth"), url
    for section, button in (("Webhooks", "Send test"), ("Templates", "Save"), ("Rules", "Disable")):
        click_link(member, section)
        expect(member.get_by_role("link", name=f"New {section[:-1]}")).to_have_count(int(is_admin))
        member.get_by_role("link", name="quality").first.click()
        expect(member.get_by_role("heading", level=1)).to_contain_text("quality")
        expect(member.get_by_role("button", name=button)).to_have_count(int(is_admin))
        assert is_admin or member.locator("[name=name]:enabled").count() == 0


def test_the_shell_works_by_keyboard(page, live):
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to content")).to_be_focused()
    page.locator("summary", has_text="admin").last.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("html")).to_have_class("dark")

    page.goto("/admin/webhooks/evaltemplate/")
    page.keyboard.type("/exact\n")
    expect(page.locator("tbody tr").first).to_contain_text("exact-match")

    page.locator("summary", has_text=live.instance).press("Enter")
    page.get_by_role("link", name="default admin").press("Enter")
    expect(page.locator(".eh-shell")).to_have_attribute("data-instance", "default")


def test_long_text_pushes_no_column_off_a_small_laptop(page, live, endpoint):
    wide = "W" * 90
    endpoint.respond = lambda request: {"score": 1, "reason": wide * 5}
    filters = [{"name": "span_name", "type": "neq", "value": wide}]
    live.webhook_rule(f"{endpoint.url}/{wide}", name=wide, filters=filters)
    live.send_spans([build_span(wide, wide, name=f"{wide}!")])
    live.wait_for_scores(1)
    page.set_viewport_size({"width": 1280, "height": 720})
    for section in ("Traces", "Scores", "Rules", "Templates", "Execution log", "Webhooks"):
        click_link(page, section)
        expect(page.get_by_role("heading", level=1)).to_have_text(section)
        overflow = "table => table.offsetWidth - table.parentElement.clientWidth"
        assert page.locator("table").evaluate(overflow) <= 1, section
