"""Every route of the admin, against every role and against another instance."""

import re

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from evalhub.accounts.instances import create_instance
from evalhub.admin.middleware import UNUSED_VIEWS
from experiments.datasets.models import Dataset
from experiments.runs.models import Run
from tests.admin.routes import NOBODY, PUBLIC_ROUTES, ROUTES, SUPERUSERS, list_served_routes
from webhooks.endpoints.models import Webhook
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate

CALLS = [
    (method, route, allowed)
    for route, row in ROUTES.items()
    for method, allowed in zip(("GET", "POST"), row, strict=True)
]
CACHE_TABLES = re.compile("django_session|experiments_storedsummary")  # a GET may write these
RETRY_ALL = {"action": "retry_selected", "index": 0, "select_across": 1, "_selected_action": [1]}


def send_request(client, method, url):
    """The response, and whether it wrote anything. What it wrote is undone."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.post(url, RETRY_ALL) if method == "POST" else client.get(url)
        response.body = response.getvalue().decode()
        transaction.set_rollback(True)
    writes = [q["sql"] for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    return response, any(not CACHE_TABLES.search(sql) for sql in writes)


def test_every_route_has_a_row():
    routes = [route for route, view in list_served_routes() if view not in UNUSED_VIEWS]
    assert sorted(routes) == sorted([*ROUTES, *PUBLIC_ROUTES])


@pytest.mark.slow
def test_every_route_against_every_role(urls, instance, log_in, superuser):
    clients = {role: log_in(role, {instance: role}) for role in ("admin", "editor", "viewer")}
    violations = []
    for method, route, allowed in CALLS:
        for role, client in {**clients, "superuser": superuser}.items():
            response, wrote = send_request(client, method, urls[route])
            expected = (200, 302) if role in allowed else (403, 405)
            only_experiments = role == "editor" and not route.startswith("experiments/")
            may_write = method == "POST" and role in allowed and role != "viewer"
            if response.status_code not in expected or (
                wrote and (only_experiments or not may_write)
            ):
                violations.append((method, route, role, response.status_code, wrote))
    assert violations == []


def test_every_route_asks_for_a_login(urls, client):
    for method, route, _ in CALLS:
        response, _ = send_request(client, method, urls[route])
        assert response.get("Location", "").startswith("/admin/login/"), route


@pytest.mark.slow
def test_another_instances_admin_finds_and_changes_nothing(urls, log_in):
    non_member = log_in("non-member", {create_instance("other"): "admin"})
    for method, route, allowed in CALLS:
        response, wrote = send_request(non_member, method, urls[route])
        assert "img src=x" not in response.body, route
        assert not wrote, route
        if "trace-check" in route and method == "GET":
            assert "The trace arrived" not in response.body
        elif "<" in route and allowed not in (NOBODY, SUPERUSERS):
            assert response.status_code == 404, (method, route)
        elif "admin" in allowed and "?" not in urls[route]:
            assert response.status_code in (200, 302), (method, route)
        named, _ = send_request(
            non_member, method, f"{urls[route].partition('?')[0]}?instance=default"
        )
        assert named.status_code == 404, route


def test_a_link_cannot_load_another_instances_rows(urls, log_in, superuser):
    non_member = log_in("non-member", {create_instance("other"): "admin"})
    template, run = EvalTemplate.objects.get(managed=False), Run.objects.latest("pk")
    for link in (
        f"webhooks/evaltemplate/add/?copy={template.pk}",
        f"webhooks/evaltemplate/add/?webhook={Webhook.objects.get().pk}",
        f"webhooks/rule/add/?template={template.pk}",
        f"webhooks/backfill/add/?rule={Rule.objects.get().uid}",
        f"webhooks/execution/?rule={Rule.objects.get().uid}",
        f"accounts/change/?object_uid={template.uid}",
        f"experiments/run/?dataset={Dataset.objects.get().uid}",
        f"experiments/run/add/?like={run.pk}",
        f"experiments/run/add/?dataset={run.dataset_id}",
        "experiments/run/compare/?" + "&".join(f"run={each.uid}" for each in Run.objects.all()),
        urls["experiments/dataset/from-span/"].removeprefix("/admin/"),
    ):
        own = superuser.get(f"/admin/{link}", follow=True)
        assert (own.status_code, "img src=x" in own.text) == (200, True), link
        response = non_member.get(f"/admin/{link}", follow=True)
        assert response.status_code in (200, 404), link
        assert "img src=x" not in response.text, link
