"""A pytest plugin: pages in the system Chromium that fail their test on any console error."""

import shutil
from urllib.parse import urlsplit

import pytest

VIEWPORT = {"width": 1366, "height": 800}
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
def chromium():
    # Module scope: Playwright keeps an event loop running, which would break later async tests.
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=[LOOPBACK_ONLY])
        yield browser
        browser.close()


@pytest.fixture
def open_browser(chromium):
    """`open_browser(base_url, username, password)` gives a logged-in Playwright page.

    A test that expects an error status removes its entry from `page.problems`.
    """
    contexts, problems = [], []

    def open_page(base_url, username=None, password=None, *, dark=False):
        context = chromium.new_context(
            base_url=base_url, viewport=VIEWPORT, color_scheme="dark" if dark else "light"
        )
        contexts.append(context)
        context.set_default_timeout(20_000)

        def check_origin(request):
            if urlsplit(request.url).netloc not in (urlsplit(base_url).netloc, ""):
                problems.append(f"outside request: {request.url}")

        context.on("request", check_origin)
        page = context.new_page()
        page.problems = problems
        page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        if username:
            page.goto("/admin/login/?next=/admin/")
            page.fill("[name=username]", username)
            page.fill("[name=password]", password)
            page.keyboard.press("Enter")
            page.wait_for_selector(".eh-shell")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def type_code(page, name, text):
    """Replaces the text of the code editor for the form field `name`."""
    page.click(f"textarea[name={name}] + .eh-ace")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)
    page.keyboard.press("Escape")
