"""One web process and three workers score spans and run an experiment while faults are injected.

Every accepted span and item must end in exactly one score or one explained failure or skip.
An outage and a rate limit must cause no failure at all.
"""

import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import requests

from tests.chaos.faults import (
    OUTAGE_STATUS,
    RATE_LIMIT_STATUS,
    TIMEOUT_SECONDS,
    FaultInjectingEndpoint,
    Faults,
)
from tests.support.api import Api
from tests.support.endpoint import Endpoint
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.spans import build_bare_span, build_otlp_body, build_span
from tests.support.waiting import wait_until

SECONDS_PER_ROUND = 55  # roughly; it paces the traffic
AGENT_CONCURRENCY = 16
BATCH = 50
CALL_FAULTS = ("error", "stall", "slow")


def get_expected_score(number):
    return int(number) % 100 / 100


def run_scenario(
    directory, *, on_postgres, seed, spans, items, rounds, report_progress=lambda line: None
):
    """Returns how the spans and the items ended."""
    duration = rounds * SECONDS_PER_ROUND
    scorer_service = FaultInjectingEndpoint(lambda body: get_expected_score(body["input"]), 0.05)
    agent_service = FaultInjectingEndpoint(
        lambda body: body, duration * AGENT_CONCURRENCY / items / 2
    )
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if on_postgres else None
        database_url = postgres.url if postgres else ""
        server = stack.enter_context(Server(directory, "--no-worker", database_url=database_url))
        scorer, agent = (
            stack.enter_context(Endpoint(each)) for each in (scorer_service, agent_service)
        )
        for _ in range(3):
            server.start_worker()
        server.wait_for_workers(3)
        api = server.api
        limits = {"timeoutSeconds": TIMEOUT_SECONDS, "maxConcurrency": 24}
        rule = api.webhook_rule(scorer.url, webhook=limits)
        job = _start_experiment(api, agent.url, rule["evaluatorId"], items)
        sent = [build_bare_span() if n % 50 == 0 else build_span(str(n)) for n in range(spans)]

        exporter, cancelled = stack.enter_context(ThreadPoolExecutor(1)), threading.Event()
        stack.callback(cancelled.set)
        injector = Faults(server, postgres, [scorer_service, agent_service], random.Random(seed))
        faults = [fault for _ in range(rounds) for fault in injector.shuffle_faults()]
        exporter_api, seconds_per_fault = Api(api.key, url=api.url), duration / len(faults)
        # Each fault has its own share of the spans, so none is injected into an idle system.
        for index, fault in enumerate(faults):
            report_progress(fault.__name__.replace("_", " "))
            share = sent[index :: len(faults)]
            export = exporter.submit(
                _export_spans, exporter_api, share, seconds_per_fault, cancelled
            )
            time.sleep(1)
            fault()
            export.result(timeout=120)
        wait_until(lambda: _is_backlog_empty(api), timeout=240, pause=0.5)

        server.wait_for_workers(3)
        assert scorer_service.injected_faults >= {"outage", "rate limit", *CALL_FAULTS}
        for error_marker in ("Traceback", "Deadlock"):
            assert error_marker not in server.log, server.log
        return _check_spans(api, rule, sent), _check_items(api, job, items)


def _start_experiment(api, url, template_id, items):
    dataset = api.post("datasets", {"name": "numbers"})
    lines = "".join(json.dumps({"input": n, "expected_output": n}) + "\n" for n in range(items))
    api.upload("datasets/numbers/imports", "numbers.jsonl", lines.encode())
    limits = {"timeoutSeconds": TIMEOUT_SECONDS, "maxConcurrency": AGENT_CONCURRENCY}
    webhook = api.post("webhooks", {"name": "agent", "url": url, **limits})
    config = {
        "datasetId": dataset["id"],
        "webhookId": webhook["id"],
        "evaluatorIds": [template_id, "evalhub-exact-match-v1"],
    }
    return api.post("jobs", {"type": "llm-experiment", "config": config})


def _export_spans(api, spans, duration, cancelled):
    """As an OTLP exporter does: a batch is sent again after a 503 or a lost connection."""
    started, headers = time.monotonic(), {"Content-Type": "application/x-protobuf"}
    for start in range(0, len(spans), BATCH):
        cancelled.wait(max(0, started + duration * start / len(spans) - time.monotonic()))
        body, status = build_otlp_body(spans[start : start + BATCH]), None
        while status != 200 and not cancelled.wait(0 if status is None else 0.2):
            status = 503
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                status = api.request("POST", "/v1/traces", body, headers=headers).status_code
            assert status in (200, 503), status


def _is_backlog_empty(api):
    return b"\nevalhub_backlog 0.0\n" in api.request("GET", "metrics").content


def _is_outage_or_rate_limit(error):
    return any(f"HTTP {status}" in str(error) for status in (OUTAGE_STATUS, RATE_LIMIT_STATUS))


def _check_spans(api, rule, sent):
    numbers = {each.span_id.hex(): number for number, each in enumerate(sent)}
    logs = api.every("execution-logs", ruleId=rule["id"])
    assert Counter(log["spanId"] for log in logs) == Counter(numbers.keys())
    for log in logs:
        assert log["status"] in ("completed", "failed", "skipped"), log
        assert bool(log["error"]) == (log["status"] != "completed"), log
        assert log["errorClass"] != "internal", log
        assert not _is_outage_or_rate_limit(log["error"]), log
    scores = [s for s in api.every("v2/scores", limit=2000) if s["observationId"] in numbers]
    completed = [log["spanId"] for log in logs if log["status"] == "completed"]
    assert Counter(score["observationId"] for score in scores) == Counter(completed)
    for score in scores:
        assert score["value"] == get_expected_score(numbers[score["observationId"]])
    status_counts = Counter(log["status"] for log in logs)
    counts = api.get(f"evaluation-rules/{rule['id']}/counts")
    rule_counts = Counter(
        completed=counts["scored"], failed=counts["failed"], skipped=counts["skipped"]
    )
    assert (counts["seen"], rule_counts) == (len(sent), status_counts)
    assert status_counts["failed"] < len(sent) / 50
    return status_counts


def _check_items(api, job, items):
    job = api.get(f"jobs/{job['id']}")
    assert (job["status"], job["completed"] + job["failed"]) == ("completed", items), job
    rows = api.every("dataset-run-items", datasetRunId=job["datasetRunId"])
    assert sorted(row["input"] for row in rows) == list(range(items))
    for row in rows:
        values = {score["name"]: score["value"] for score in row["scores"]}
        assert not _is_outage_or_rate_limit(f"{row['errorMessage']} {row['scoreErrors']}"), row
        if row["status"] == "failed":
            assert (bool(row["errorMessage"]), values) == (True, {}), row
        else:
            expected = {"exact-match": 1} | (
                {} if row["scoreErrors"] else {"quality": get_expected_score(row["input"])}
            )
            assert (row["status"], values, len(row["scores"])) == (
                "completed",
                expected,
                len(expected),
            ), row
    status_counts = Counter(row["status"] for row in rows)
    assert status_counts["completed"] > items / 2
    return status_counts
