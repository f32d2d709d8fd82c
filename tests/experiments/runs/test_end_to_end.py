"""Runs on a real server with its own worker."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from tests.experiments.factory import (
    EXACT,
    NO_TOOL_ERRORS,
    ExperimentFactory,
    answer_correctly,
    get_job_counts,
    get_score_values,
    index_by_name,
)
from tests.support.sandbox import share_sandbox
from tests.support.server import find_free_port
from tests.support.waiting import wait_until

TASKS = [
    {"order": 1, "tools": ["lookup_order", "refund"]},
    {"order": 2, "tools": ["search_policy", "lookup_order", "escalate"]},
    {"order": 3, "tools": []},
    {"order": -1, "tools": ["lookup_order"]},
]
COUNTS_STEPS = """
def evaluate(ctx):
    tools = ctx.trace.tools_called()
    used = float("lookup_order" in tools)
    return EvaluationResult(scores=[
        Score(name="looked_up_order", value=used, comment=" ".join(tools)),
        Score(name="steps", value=len(ctx.trace.spans)),
    ])
"""


@pytest.fixture
def agent_url(live):
    port = find_free_port()
    settings = {
        "OTEL_SERVICE_NAME": "support",
        "OTEL_EXPORTER_OTLP_ENDPOINT": live.url,
        "OTEL_EXPORTER_OTLP_HEADERS": f"x-api-key={live.key}",
        "OTEL_INSTRUMENTATION_HTTP_CAPTURE_HEADERS_SERVER_REQUEST": "x-oodle-experiment",
        "NO_PROXY": "127.0.0.1",
    }
    script = Path(__file__).with_name("instrumented_agent.py")

    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [sys.executable, script, str(port)], env=os.environ | settings
    ) as process:
        try:
            wait_until(is_listening)
            yield f"http://127.0.0.1:{port}/run"
        finally:
            process.kill()


def test_an_instrumented_agent_is_scored_on_its_answers_and_its_steps(
    server, live_factory, agent_url
):
    def judge(request):
        prompt = request.json["messages"][-1]["content"]
        if "[agent]" in prompt:
            tools = re.findall(r"^\d+\. \[tool\] (\w+)", prompt, re.MULTILINE)
            score = float("no such order" not in prompt)
            return json.dumps({"reasoning": " ".join(tools), "score": score})
        return json.dumps({"reasoning": "Compared.", "score": float("was refused" not in prompt)})

    factory = live_factory
    share_sandbox(server.data_dir)
    expected = ["Order 1 is settled.", "Order 2 was refused.", "Order 3 is settled.", None]
    items = [{"input": task, "expectedOutput": e} for task, e in zip(TASKS, expected, strict=True)]
    webhook = {"name": "support", "url": agent_url, "outputPath": "answer"}
    body = '{"expected": {{expected_output}}, "steps": {{trajectory}}, "trace": {{trace_id}}}'
    grader = factory.create_scorer(
        lambda r: 1 / len(r.json["steps"]), "brevity", requestTemplate=body
    )
    run = factory.complete_run(
        factory.create_dataset(items),
        None,
        factory.create_code_template("tool use", COUNTS_STEPS),
        grader,
        NO_TOOL_ERRORS,
        webhookId=factory.api.post("webhooks", webhook)["id"],
        evaluatorRules=[{"templateId": "evalhub-trajectory-v1", "ruleName": "path"}],
        outputComparerRules=[{"templateId": "oodle-managed-output-match-v1", "ruleName": "match"}],
        evalConnectionId=factory.create_model(judge).id,
    )

    rows = factory.list_rows(run)
    assert run["traces"] == {"complete": 4, "partial": 0, "missing": 0}
    assert [row["scoreErrors"] for row in rows] == [[]] * 4
    graded = {request.json["trace"]: request.json for request in grader.requests}
    for task, row in zip(TASKS, rows, strict=True):
        spans = factory.api.get(f"traces/{row['traceId']}")["spans"]
        tools = [span["attributes"] for span in spans if span["kind"] == "tool"]
        assert [tool["gen_ai.tool.name"] for tool in tools] == task["tools"]
        assert {tool["gen_ai.tool.call.arguments"] for tool in tools} <= {
            json.dumps({"order": task["order"]})
        }
        tags = [span["attributes"].get("http.request.header.x_oodle_experiment") for span in spans]
        assert [run["id"]] in tags
        assert (row["metrics"]["spanCount"], row["metrics"]["totalTokens"]) == (len(spans), 250)
        assert row["metrics"]["costUsd"] > 0

        scores, in_order = index_by_name(row["scores"]), " ".join(task["tools"])
        assert (scores["looked_up_order"]["comment"] or "") == in_order
        assert (scores["path"]["comment"] or "") == in_order
        assert scores["steps"]["value"] == len(task["tools"]) + 2
        assert graded[row["traceId"]]["expected"] == row["expected"]
    names = ("match", "path", "looked_up_order", "no-tool-errors", "brevity")
    assert [[get_score_values(row).get(name) for name in names] for row in rows] == [
        [1, 1, 1, 1, 1 / 4],
        [0, 1, 1, 1, 1 / 5],
        [1, 1, 0, 1, 1 / 2],
        [None, 0, 1, 0, 1 / 3],
    ]


def test_a_run_survives_sigkill_without_repeating_a_stored_call(start_server, serve):
    server = start_server()
    factory = ExperimentFactory(server.api, serve)
    answers, verdicts = threading.Semaphore(25), threading.Semaphore(10)
    agent = factory.create_agent(
        lambda r: answers.acquire() and answer_correctly(r), maxConcurrency=4
    )
    scorer = factory.create_scorer(lambda r: verdicts.acquire() and 1)
    job = factory.launch_run(factory.create_dataset(60), agent, EXACT, scorer)
    wait_until(lambda: factory.get_job(job)["completed"] == 10)
    wait_until(lambda: len(factory.list_rows(job, status="completed")) == 25)
    stored = factory.list_rows(job, status="completed")

    server.kill()
    answers.release(1000)
    verdicts.release(1000)
    server.start()

    assert get_job_counts(factory.finish_job(job)) == ("completed", 60, 60, 0)
    calls = Counter(request.json["n"] for request in agent.requests)
    assert [calls[row["input"]["n"]] for row in stored] == [1] * 25
    rows = {row["id"]: row for row in factory.list_rows(job)}
    assert all(rows[row["id"]]["traceId"] == row["traceId"] for row in stored)
    assert all(get_score_values(row) == {"exact-match": 1, "quality": 1} for row in rows.values())
    assert factory.api.count("v2/scores") == 120


def test_several_workers_count_each_row_once(start_server, serve):
    server = start_server()
    server.start_worker()
    server.wait_for_workers(2)
    factory = ExperimentFactory(server.api, serve)
    dataset, agent = factory.create_dataset(400), factory.create_agent(maxConcurrency=6)
    scorers = [factory.create_scorer(lambda r: 1, name) for name in ("first", "second")]
    jobs = [factory.launch_run(dataset, agent, EXACT, *scorers, repetitions=n) for n in (1, 3)]

    finished = [get_job_counts(factory.finish_job(job)) for job in jobs]
    assert finished == [("completed", 400, 400, 0), ("completed", 1200, 1200, 0)]
    assert [score["count"] for score in factory.get_run(jobs[1])["scores"]] == [1200] * 3
    assert len(agent.requests) == 1600
    assert agent.most_at_once <= 6
    assert "ERROR" not in server.log
