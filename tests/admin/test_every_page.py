"""What must hold on every page."""

import re
from itertools import product
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.admin.parsed_page import ParsedPage
from tests.admin.routes import ROUTES
from tests.admin.sample_data import MARKUP, SECRET, build_urls, create_sample_data
from webhooks.endpoints.models import Webhook

PAGES = [route for route, (readers, _) in ROUTES.items() if readers]
FORMS = [route for route, (_, writers) in ROUTES.items() if writers]
INVALID_QUERY_VALUES = ["-1", "9" * 30, "%22x%ff", "NaN"]
INVALID_FORM_VALUES = ["", "a\x00b", "9" * 30, "NaN", "[" * 2000, "0001-01-01T00:00"]
TRACE_LIST = "/admin/traces/span/"


def test_no_page_shows_a_secret_or_runs_markup(urls, superuser):
    responses = {route: superuser.get(urls[route], follow=True) for route in PAGES}
    webhook = Webhook.objects.get()
    typed = {
        "target": "span",
        "url": webhook.url,
        "authentication": "none",
        "headers_name": "X-Key",
        "headers_value": "",
        "timeout_seconds": 5,
        "max_concurrency": 1,
        "stream_mode": webhook.stream_mode,
        "type": "webhook",
        "webhook": webhook.pk,
        "request_template": '{"input": {{input}}}',
        "sample": MARKUP,
    }
    parts = ("webhook/preview", "webhook/<pk>/test", "evaltemplate/<pk>/test", "rule/matches")
    for part in parts:
        responses[part] = superuser.post(urls[f"webhooks/{part}/"], typed)
        assert "&lt;img src=x" in responses[part].text, part

    for route, response in responses.items():
        text = response.getvalue().decode()
        assert response.status_code == 200, route
        assert SECRET not in text, route
        assert "<img src=x" not in text or "attachment" in response["Content-Disposition"], route
    assert sum(b"&lt;img src=x" in response.getvalue() for response in responses.values()) > 50


@pytest.mark.slow
def test_query_counts_do_not_grow_with_rows(urls, superuser, factory, instance, log_in):
    def count_queries():
        found, newest = {}, build_urls()
        for route in PAGES:
            superuser.get(newest[route])  # fills the caches
            with CaptureQueriesContext(connection) as queries:
                superuser.get(newest[route])
            found[route] = len(queries)
        return found

    few = count_queries()
    for number in (1, 2):
        create_sample_data(factory, instance, log_in, number)
    assert count_queries() == few


def parse_pages(client, urls):
    """By route, for each page that does not redirect."""
    responses = {route: client.get(urls[route]) for route in PAGES}
    return {
        route: ParsedPage(urls[route], response.text)
        for route, response in responses.items()
        if response.status_code == 200 and response["Content-Type"].startswith("text/html")
    }


def test_a_nul_in_a_url_is_rejected(superuser):
    for url in ("/admin/accounts/change/?q=%00", "/admin/accounts/change/%00/change/"):
        response = superuser.get(url)
        assert (response.status_code, "NUL" in response.text) == (400, True)


def list_query_parameters(client, urls):
    """(path, name) of each query parameter that some page's links or search forms use."""
    parameters = set()
    for page in parse_pages(client, urls).values():
        parameters |= {(urlsplit(page.url).path, name) for name in page.fields["get"]}
        for link in map(urlsplit, page.links):
            parameters |= {(link.path, name) for name in parse_qs(link.query)}
    return {(path, name) for path, name in parameters if name != "instance"}


@pytest.mark.slow
def test_each_query_parameter_handles_invalid_values(urls, superuser):
    parameters = list_query_parameters(superuser, urls)
    assert {"q", "o", "status", "object_uid"} <= {name for _, name in parameters}
    lists = [urls[route] for route in PAGES if route.count("/") == 2]
    parameters |= {(path, name) for path in lists for name in ("page", "before", "after")}
    violations = []
    for (path, name), value in product(sorted(parameters), INVALID_QUERY_VALUES):
        # One at a time, so that no parameter's error hides another's.
        status = superuser.get(f"{path}?{name}={value}", follow=True).status_code
        error_status = 404 if name == "baseline" else 400 if path == TRACE_LIST else None
        if status not in (200, error_status):
            violations.append((path, name, value, status))
    assert violations == []


def test_each_list_filter_selects_rows(urls, superuser):
    def list_ids(url):
        return {row.pk for row in superuser.get(url).context["cl"].result_list}

    checked_count = 0
    for path in (urls[route] for route in PAGES if route.count("/") == 2):
        changelist = (superuser.get(path).context or {}).get("cl")
        for spec in changelist.filter_specs if changelist else ():
            _, *choices = spec.choices(changelist)
            selections = [list_ids(path + choice["query_string"]) for choice in choices]
            all_ids = list_ids(path)
            assert any(selections), (path, spec.title)
            assert len(choices) == 1 or any(ids < all_ids for ids in selections), (path, spec.title)
            checked_count += 1
    assert checked_count >= 5


@pytest.mark.slow
@pytest.mark.parametrize("value", INVALID_FORM_VALUES, ids=lambda value: ascii(value[:20]))
def test_each_form_field_handles_an_invalid_value(urls, superuser, value):
    """The form is shown again or saved. With the other fields valid, the value reaches services."""
    pages, violations, saved_routes = parse_pages(superuser, urls), [], set()
    every_field = {name: value for page in pages.values() for name in page.fields["post"]}
    for route in FORMS:
        initial = pages[route].fields["post"] if route in pages else {}
        initial.pop("csrfmiddlewaretoken", None)
        for body in [every_field, *(initial | {name: value} for name in initial)]:
            with transaction.atomic():
                status = superuser.post(urls[route], body).status_code
                transaction.set_rollback(True)
            if status not in (200, 302):
                violations.append((route, body, status))
            elif status == 302 and body is not every_field:
                saved_routes.add(route)
    assert violations == []
    assert "webhooks/webhook/<object_id>/change/" in saved_routes


def test_an_add_form_focuses_its_name_field(urls, superuser):
    pages = (superuser.get(urls[route]).text for route in PAGES if route.endswith("/add/"))
    fields = re.findall(r'<input[^>]* name="(?:user)?name"[^>]*>', "".join(pages))
    assert len(fields) >= 8
    assert [field for field in fields if "autofocus" not in field] == []
