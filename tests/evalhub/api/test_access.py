"""Every route, against every role and against another instance. A new route needs a row here."""

import itertools
import re
import time

import pytest
from django.urls import URLResolver, get_resolver

from evalhub.accounts.instances import create_instance
from evalhub.api.names import PREFIX
from tests.evalhub.api.conftest import MARKER
from tests.support.api import Api
from tests.support.tenants import create_keys

ADMIN = {"admin"}
EDITORS = ADMIN | {"editor"}
READERS = EDITORS | {"viewer"}
SENDERS = EDITORS | {"ingest"}
ANY_KEY = READERS | SENDERS

ROUTES = {
    **{
        f"{prefix}/v1/{signal}": {"POST": SENDERS}
        for prefix in ("", "otel", "/otel", "/api/public/otel")
        for signal in ("traces", "logs")
    },
    "/v1/api/whoami": {"GET": ANY_KEY},
    "traces": {"GET": READERS},
    "traces/*": {"GET": READERS},
    "webhooks": {"GET": READERS, "POST": ADMIN},
    "webhooks/*": {"GET": READERS, "PUT": ADMIN, "DELETE": ADMIN},
    "webhook-tests": {"POST": ADMIN},
    "llm-connections": {"GET": READERS, "POST": ADMIN},
    "llm-connections/*": {"GET": READERS, "PUT": ADMIN, "DELETE": ADMIN},
    "eval-templates": {"GET": READERS, "POST": ADMIN},
    "eval-templates/validate": {"POST": ADMIN},
    "eval-templates/*": {"GET": READERS, "PUT": ADMIN, "PATCH": ADMIN, "DELETE": ADMIN},
    "eval-templates/*/test-run": {"POST": ADMIN},
    "evaluation-rules": {"GET": READERS, "POST": ADMIN},
    "evaluation-rules/*": {"GET": READERS, "PATCH": ADMIN, "DELETE": ADMIN},
    "evaluation-rules/*/counts": {"GET": READERS},
    "evaluators": {"POST": ADMIN},
    "v2/scores": {"GET": READERS},
    "scores": {"POST": EDITORS},
    "scores/*": {"GET": READERS},
    "execution-logs": {"GET": READERS},
    "execution-logs/retry": {"POST": ADMIN},
    "v2/backfills": {"GET": READERS, "POST": ADMIN},
    "v2/backfills/*": {"GET": READERS, "DELETE": ADMIN},
    "v2/backfills/*/cancel": {"POST": ADMIN},
    "metrics": {"GET": READERS},
    "datasets": {"GET": READERS, "POST": EDITORS},
    "datasets/*": {"GET": READERS, "PATCH": EDITORS, "DELETE": EDITORS},
    "datasets/*/items": {"GET": READERS},
    "datasets/*/imports": {"POST": EDITORS},
    "datasets/*/import-jobs": {"POST": EDITORS},
    "import-jobs/*": {"GET": READERS},
    "datasets/*/export": {"GET": READERS},
    "datasets/*/runs": {"GET": READERS},
    "datasets/*/schedule": {"GET": READERS, "PUT": EDITORS, "DELETE": EDITORS},
    "dataset-items": {"POST": EDITORS},
    "dataset-items/*": {"GET": READERS, "PUT": EDITORS, "DELETE": EDITORS},
    "jobs": {"GET": READERS, "POST": EDITORS},
    "jobs/*": {"GET": READERS, "PUT": EDITORS},
    "jobs/*/local-calls": {"POST": EDITORS},
    "dataset-run-items": {"GET": READERS, "POST": EDITORS},
    "experiments": {"GET": READERS},
    "experiments/*": {"GET": READERS, "DELETE": EDITORS},
    "experiments/*/rows": {"GET": READERS},
    "experiments/*/comparison": {"GET": READERS},
    "experiments/*/gate": {"POST": READERS},
    "experiments/*/export": {"GET": READERS},
    "experiments/*/retry": {"POST": EDITORS},
    "experiments/*/rescore": {"POST": EDITORS},
}
# The admin's table is tests/admin/routes.py, and "^v1/" only answers 404.
KEYLESS = {"/healthz", "/api/schema/", "/api/docs/", "/^(?:admin)?$", "/^v1/"}
REQUIRED_PARAMETERS = {
    ("GET", "dataset-run-items"): ["datasetRunId"],
    ("GET", "experiments/*/comparison"): ["baseline"],
}
CALLS = [(method, route) for route, methods in ROUTES.items() for method in methods]


def iter_routes(patterns, prefix=""):
    for entry in patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            if pattern != "admin/":
                yield from iter_routes(entry.url_patterns, pattern)
            continue
        route = re.sub("<.*?>", "*", f"/{pattern}".removeprefix(f"/{PREFIX}"))
        view = getattr(entry.callback, "cls", None)
        methods = (
            [m.upper() for m in view.http_method_names if hasattr(view, m)] if view else ["POST"]
        )
        yield from ((method, route) for method in methods if route not in KEYLESS)


@pytest.fixture
def other_api(apis):
    return Api(create_keys(create_instance("other"))["admin"], "other")


def test_every_route_has_a_row():
    assert sorted(iter_routes(get_resolver().url_patterns)) == sorted(CALLS)


def test_every_route_against_every_role(apis, other_api):
    mismatches = []
    for method, route in CALLS:
        path = route.replace("*", "0" * 32)
        clients = {**apis, "no key": Api(""), "unknown key": Api("eh_unknown")}
        if not route.startswith("/"):
            clients["another instance's admin"] = Api(other_api.key)
        for identity, api in clients.items():
            status = api.request(method, path, {}).status_code
            if identity in ROUTES[route][method]:
                is_expected = status in (200, 400, 404, 415)
            else:
                is_expected = status == (401 if identity.endswith("key") else 403)
            if not is_expected:
                mismatches.append((method, route, identity, status))
    assert mismatches == []


def test_another_instance_finds_none_of_these_objects(api, other_api, ids):
    bodies = {
        "jobs/*": {"status": "cancelled"},
        "datasets/*/schedule": {"enabled": False, "experimentConfig": {}},
    }
    for method, route in CALLS:
        query = dict.fromkeys(REQUIRED_PARAMETERS.get((method, route), ()), ids["experiments"])
        if "*" in route:
            path = route.replace("*", ids[route.partition("/*")[0]])
            if method == "GET":
                assert api.request(method, path, **query).status_code == 200, path
            body = bodies.get(route, {}) if method in ("POST", "PUT") else {}
            response = other_api.request(method, path, body, **query)
            assert (response.status_code, b"no_route" in response.content) == (404, False), (
                method,
                path,
            )
        elif method == "GET":
            response = other_api.request(method, route, **query)
            assert response.status_code == (404 if route == "dataset-run-items" else 200), route
            content = response.content
            assert MARKER.encode() not in content + other_api.request(method, route).content, route


def test_another_instance_cannot_refer_to_these_objects(other_api, ids, create_objects, scorer):
    """Each request succeeds with the instance's own object, and fails with only that id changed."""
    own_ids = create_objects(other_api, "own")
    now = time.time_ns() // 1000
    window = {"name": "b", "startTime": now - 10**10, "endTime": now}
    judge = "oodle-managed-hallucination-v1"
    run_names = (f"run {number}" for number in itertools.count())

    def build_job(**config):
        defaults = {"datasetId": own_ids["dataset"], "webhookId": own_ids["webhooks"]}
        return {
            "type": "llm-experiment",
            "config": {**defaults, "runName": next(run_names), **config},
        }

    # The route, the kind of object that it refers to, the status if foreign, and the body.
    references = [
        ("webhook-tests", "webhooks", 404, lambda id: {"webhookId": id}),
        (
            "webhook-tests",
            "dataset-items",
            404,
            lambda id: {"url": scorer.url, "datasetItemId": id},
        ),
        (
            "eval-templates",
            "webhooks",
            400,
            lambda id: {"name": "t", "type": "webhook", "webhookId": id},
        ),
        (
            f"eval-templates/{own_ids['eval-templates']}/test-run",
            "traces",
            404,
            lambda id: {"traceId": id},
        ),
        (
            f"eval-templates/{judge}/test-run",
            "llm-connections",
            400,
            lambda id: {"connectionId": id},
        ),
        ("evaluation-rules", "eval-templates", 400, lambda id: {"name": "r", "evaluatorId": id}),
        (
            "evaluation-rules",
            "llm-connections",
            400,
            lambda id: {"name": "r", "evaluatorId": judge, "llmConnectionId": id},
        ),
        ("execution-logs/retry", "evaluation-rules", 404, lambda id: {"ruleId": id}),
        ("v2/backfills", "evaluation-rules", 400, lambda id: {**window, "evaluatorIds": [id]}),
        ("dataset-items", "datasets", 404, lambda id: {"datasetName": id, "input": 1}),
        ("dataset-items", "traces", 400, lambda id: {"datasetName": "own", "sourceTraceId": id}),
        (
            "dataset-run-items",
            "dataset-items",
            404,
            lambda id: {"datasetItemId": id, "traceId": "t", "runName": "r"},
        ),
        ("jobs", "dataset", 400, lambda id: build_job(datasetId=id)),
        ("jobs", "webhooks", 400, lambda id: build_job(webhookId=id)),
        ("jobs", "eval-templates", 400, lambda id: build_job(evaluatorIds=[id])),
        (
            "jobs",
            "llm-connections",
            400,
            lambda id: build_job(evaluatorIds=[judge], evalConnectionId=id),
        ),
    ]
    for route, kind, status, build_body in references:
        request_count = len(scorer.requests)
        assert other_api.request("POST", route, build_body(ids[kind])).status_code == status, (
            route,
            kind,
        )
        assert len(scorer.requests) == request_count
        response = other_api.request("POST", route, build_body(own_ids[kind]))
        assert response.status_code in (200, 201), (route, kind, response.content)
