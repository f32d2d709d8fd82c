"""Live scoring: throughput, slow endpoints, ingest, and the delay from span to score."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import urllib3

from tests.support.spans import build_otlp_body, build_span
from tests.support.waiting import wait_until

BATCH = 512
PROTOBUF = {"Content-Type": "application/x-protobuf"}


def build_text(size, number):
    return f"{number} {'Where is my order? It has been a week. ' * (size // 39 + 1)}"[:size]


def build_batches(count, size=500, batch=BATCH):
    spans = [build_span(build_text(size, n), build_text(size, -n)) for n in range(count)]
    return [build_otlp_body(spans[start : start + batch]) for start in range(0, count, batch)]


def post_bodies(api, bodies):
    for body in bodies:
        response = api.request("POST", "/v1/traces", body, headers=PROTOBUF)
        assert response.status_code == 200, response.content


def calculate_p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def measure_bare_loop(url, calls, ca_certs=None):
    """Calls per second of 16 threads that post a ready-made body and store nothing."""
    pool = urllib3.PoolManager(maxsize=16, ca_certs=ca_certs)
    body = json.dumps({"input": build_text(500, 1), "output": build_text(500, 2)}).encode()

    def post_calls(_):
        for _ in range(calls // 16):
            response = pool.request(
                "POST", url, body=body, headers={"Content-Type": "application/json"}
            )
            assert response.status == 200

    with ThreadPoolExecutor(16) as threads:
        started = time.perf_counter()
        list(threads.map(post_calls, range(16)))
        return calls // 16 * 16 / (time.perf_counter() - started)


def get_stored_time(score):
    return datetime.fromisoformat(score["updatedAt"]).timestamp()


def measure_scoring_rate(api, bodies, expected):
    """Scores per second, from the first OTLP request to the last score stored."""
    started = time.time()
    post_bodies(api, bodies)
    # Polling is sparse so that it does not slow the server; the score's own time ends the clock.
    wait_until(lambda: api.count("v2/scores") >= expected, timeout=900, pause=0.5)
    return expected / (max(map(get_stored_time, api.scores())) - started)


def measure_live_scoring(api, url, spans, concurrency=16, size=500):
    api.webhook_rule(url, webhook={"maxConcurrency": concurrency})
    return measure_scoring_rate(api, build_batches(spans, size), spans)


def measure_ingest(api, spans, size=500):
    """Spans per second from one exporter, each batch acknowledged after its commit."""
    bodies = build_batches(spans, size)
    started = time.perf_counter()
    post_bodies(api, bodies)
    return spans / (time.perf_counter() - started)


def measure_score_latency(api, url, rate, samples=100):
    """p95 milliseconds from a span's 200 to its score being readable, with `rate` spans a second
    of other traffic. The scorer is instant, and its time is not subtracted."""
    api.webhook_rule(url, webhook={"maxConcurrency": 16})
    background = type(api)(api.key, api.instance, api.url)
    delays = []

    def keep_sending():
        next_at = time.monotonic()
        while rate and len(delays) < samples:
            post_bodies(background, build_batches(rate // 10))
            next_at += 0.1
            time.sleep(max(0, next_at - time.monotonic()))

    with ThreadPoolExecutor(1) as thread:
        sender = thread.submit(keep_sending)
        try:
            for number in range(samples):
                probe = build_span(build_text(500, number), build_text(500, -number))
                api.send_spans([probe])
                accepted = time.perf_counter()
                wait_until(lambda p=probe: api.scores(traceId=p.trace_id.hex()), pause=0.005)
                delays.append((time.perf_counter() - accepted) * 1000)
                # When idle, long enough for the worker to give up its slots.
                time.sleep(0.037 if rate else 0.637)
        finally:
            samples = 0
        sender.result()
    return calculate_p95(delays)
