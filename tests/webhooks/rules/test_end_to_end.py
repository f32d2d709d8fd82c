"""A real server, a real worker, the OpenTelemetry SDK and a loopback scorer."""

import os
import signal
import threading
import time

import psutil
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from tests.support.endpoint import Endpoint
from tests.support.spans import build_span
from tests.support.waiting import wait_until


def respond_after(seconds):
    return lambda request: time.sleep(seconds) or 1


def assert_scored_once_each(api, spans):
    scores = api.wait_for_scores(len(spans), timeout=120)
    wait_until(lambda: api.count("execution-logs", status="completed") == len(spans))
    assert api.count("v2/scores") == len(spans)
    assert sorted(s["observationId"] for s in scores) == sorted(s.span_id.hex() for s in spans)


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_sdk_exports_a_span_and_the_endpoint_scores_it(live_apis, compression):
    api = live_apis["admin"]
    response_body = {"score": 0.4, "label": "partial", "reason": "missed a step"}
    with Endpoint(lambda request: response_body) as scorer:
        api.webhook_rule(scorer.url, webhook={"headers": {"Authorization": "Bearer s3cret"}})
        provider = TracerProvider(resource=Resource.create({"service.name": "shop"}))
        exporter = OTLPSpanExporter(
            f"{api.url}/v1/traces",
            headers={"x-api-key": live_apis["ingest"].key},
            compression=compression,
        )
        provider.add_span_processor(BatchSpanProcessor(exporter))
        attributes = {
            "gen_ai.input.messages": "Où est mon colis ?",
            "gen_ai.output.messages": "Là.",
        }
        with provider.get_tracer("shop").start_as_current_span(
            "chat", attributes=attributes
        ) as sent:
            trace_id = f"{sent.get_span_context().trace_id:032x}"
        provider.shutdown()

        (score,) = api.wait_for_scores(1)

    assert (score["name"], score["value"], score["traceId"]) == ("quality", 0.4, trace_id)
    assert (score["label"], score["comment"]) == ("partial", "missed a step")
    (request,) = scorer.requests
    assert request.headers["Authorization"] == "Bearer s3cret"
    assert (request.json["input"], request.json["output"]) == ("Où est mon colis ?", "Là.")


def test_every_accepted_span_is_scored_once_after_the_server_is_killed(start_server):
    server = start_server()
    spans = [build_span(str(number)) for number in range(600)]
    with Endpoint(respond_after(0.05)) as scorer:
        server.api.webhook_rule(scorer.url)
        server.api.send_spans(spans)
        wait_until(lambda: server.api.count("v2/scores") >= 50)
        server.kill()
        assert len(scorer.requests) < len(spans)

        scorer.respond = lambda request: 1
        server.start()
        server.api.send_spans(spans[:100])  # as an exporter does that never saw its 200
        assert_scored_once_each(server.api, spans)


def test_two_workers_share_a_webhook_and_never_exceed_its_concurrency(start_server):
    server = start_server("--no-worker")
    server.start_worker(), server.start_worker()
    server.wait_for_workers(2)
    spans = [build_span(str(number)) for number in range(400)]
    both_at_work = "from evalhub.dispatch.models import SlotAllocation\nimport time\n" + (
        "while SlotAllocation.objects.filter(held_slots=3).count() < 2: time.sleep(0.02)"
    )
    with Endpoint(respond_after(0.2)) as scorer:
        server.api.webhook_rule(scorer.url, webhook={"maxConcurrency": 6})
        server.api.send_spans(spans)
        server.python(both_at_work)
        scorer.respond = respond_after(0.01)
        assert_scored_once_each(server.api, spans)

    assert scorer.most_at_once == 6
    assert len(scorer.requests) == len(spans)


def test_sigterm_lets_calls_finish_and_leaves_the_rest_queued(start_server):
    server = start_server()
    spans = [build_span(str(number)) for number in range(30)]
    release = threading.Event()
    with Endpoint(lambda request: release.wait(30)) as scorer:
        server.api.webhook_rule(scorer.url, webhook={"maxConcurrency": 5})
        server.api.send_spans(spans)
        wait_until(lambda: len(scorer.requests) == 5)
        descendants = psutil.Process(server.process.pid).children(recursive=True)
        threading.Timer(2, release.set).start()

        assert server.stop() == 0

        assert len(scorer.requests) == 5
        wait_until(lambda: not any(map(is_running, descendants)))
        server.start()
        assert_scored_once_each(server.api, spans)
        assert len(scorer.requests) == len(spans)


def test_the_cluster_is_replaced_when_any_of_its_processes_dies(start_server):
    server = start_server()
    supervisor = psutil.Process(server.process.pid)
    with Endpoint() as scorer:
        server.api.webhook_rule(scorer.url)
        for position in range(5):  # django-q2's sentinel, two workers, monitor and pusher
            wait_until(lambda: len(supervisor.children(recursive=True)) == 5)
            cluster = sorted(supervisor.children(recursive=True), key=lambda process: process.pid)
            cluster[position].kill()
            wait_until(lambda old=cluster: not any(map(is_running, old)))
            server.api.send_spans([build_span()])
            server.api.wait_for_scores(position + 1)


def test_workers_do_not_outlive_a_killed_supervisor(start_server):
    server = start_server()
    descendants = psutil.Process(server.process.pid).children(recursive=True)
    assert descendants

    os.kill(server.process.pid, signal.SIGKILL)

    wait_until(lambda: not any(map(is_running, descendants)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
