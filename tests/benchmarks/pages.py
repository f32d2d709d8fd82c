"""Every admin page and list call, on a large database."""

import re
import time
from collections import deque
from html import unescape
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests

from tests.benchmarks import experiments
from tests.benchmarks.live import calculate_p95

SAMPLES = 20
# Downloads are timed apart; the rest leave the admin or end the session.
_NOT_PAGES = re.compile(r"export|logout|^/(?!admin/)")


def fill_database(server, origin, rows):
    """Five rules with their history, a dataset and two runs of 1,000 items. Returns API routes."""
    api = server.api
    rules = [api.webhook_rule(f"{origin}/0/1", name=f"rule {n}", enabled=False) for n in range(5)]
    server.python(f"from tests.benchmarks.seed import seed_database; seed_database({rows})")
    dataset = experiments.create_dataset(api, 1000)
    old, new = (
        experiments.run_experiment(api, dataset, f"{origin}/0/{answer}")[0]["datasetRunId"]
        for answer in (experiments.ANSWER, "Lyon")
    )
    rule, trace = rules[0]["id"], api.scores(name="rule 0", limit=1)[0]["traceId"]
    return [
        *("webhooks", "eval-templates", "evaluation-rules", "llm-connections", "v2/backfills"),
        *("v2/scores", "v2/scores?name=rule 0", "v2/scores?name=none", "v2/scores?page=10000"),
        "v2/scores?page=20000",
        *(
            "v2/scores?evaluatorName=rule 0",
            "v2/scores?scoreValueMin=0.999",
            f"v2/scores?traceId={trace}",
        ),
        *("execution-logs", f"execution-logs?ruleId={rule}", f"execution-logs?traceId={trace}"),
        *(
            f"execution-logs?status={status}"
            for status in ("completed", "failed", "pending", "running")
        ),
        *(
            f"execution-logs?ruleId={rule}&status={status}"
            for status in ("completed", "failed", "skipped")
        ),
        *(f"evaluation-rules/{rule}/counts", f"traces/{trace}", "metrics", "jobs"),
        *("traces", "traces?userId=user-5", "traces?sessionId=none", "traces?state=partial"),
        *("datasets", "datasets/capitals/items", "datasets/capitals/runs", "experiments"),
        *(f"experiments/{new}/rows", f"dataset-run-items?datasetRunId={new}"),
        *(
            f"experiments/{new}/comparison?baseline={old}",
            f"experiments/{new}/rows?compareTo={old}",
        ),
    ]


def measure_p95_ms(fetch, samples=SAMPLES):
    times = []
    for _ in range(samples):
        started = time.perf_counter()
        response = fetch()
        times.append((time.perf_counter() - started) * 1000)
        assert response.status_code == 200, response.url
    return calculate_p95(times)


def time_routes(api, routes):
    return {
        route: measure_p95_ms(lambda route=route: api.request("GET", route)) for route in routes
    }


def log_in(server):
    session = requests.Session()
    session.trust_env = False
    form = f"{server.url}/admin/login/"
    token = session.get(form).cookies["evalhub_csrf"]
    login = {"username": server.username, "password": server.password, "csrfmiddlewaretoken": token}
    assert session.post(form, login).url == f"{server.url}/admin/"
    return session


def time_admin(server, *also):
    """Follows links from the home page, and times one page of each shape."""
    session, times, seen = log_in(server), {}, set()
    waiting = deque(["/admin/", *also])
    while waiting:
        url = urlsplit(waiting.popleft())
        shape = (re.sub(r"/[^/]*\d[^/]*", "/*", url.path), *sorted(dict(parse_qsl(url.query))))
        if shape in seen or _NOT_PAGES.search(url.path) or len(shape) > 3:
            continue
        address = server.url + url.geturl()
        text = session.get(address).text
        if "No span of this trace is stored" in text:  # the benchmark's agent exports none
            continue
        seen.add(shape)
        links = re.findall(r'(?:href|hx-get)="([/?][^"#]*)', text)
        waiting += (urljoin(url.geturl(), unescape(link)) for link in links)
        times[url.geturl()] = measure_p95_ms(lambda address=address: session.get(address))
    return times
