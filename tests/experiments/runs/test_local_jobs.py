import json

import pytest

from experiments.runs import enqueueing
from experiments.runs.local_jobs import fail_abandoned_jobs
from experiments.runs.models import Job
from tests.experiments.factory import EXACT, NO_TOOL_ERRORS, get_job_counts

AGENT = {"url": "http://localhost:8080/run"}


def start_job(factory, item_count=2, status=201, **config):
    config |= {"datasetId": factory.create_dataset(item_count)["id"]}
    body = {"type": "llm-experiment", "config": {"evaluatorIds": [EXACT]} | config}
    return factory.api.post("jobs", body | {"localAgent": AGENT}, status=status)


def exchange_rows(factory, job, status=200, **body):
    return factory.api.post(f"jobs/{job['id']}/local-calls", body, status=status)


def build_result(call, **fields):
    answer = f"a{call['values']['input']['n']}"
    turn = {
        "message": "",
        "traceparent": call["traceparents"][0],
        "started_at": 0,
        "answer": answer,
    }
    return {"id": call["id"], "conversation": json.dumps({"version": 1, "turns": [turn | fields]})}


def test_job_completes_once_every_chunk_is_reported(factory, monkeypatch):
    monkeypatch.setattr(enqueueing, "CHUNK_ROWS", 2)
    job = start_job(factory, 3)
    calls = exchange_rows(factory, job)["calls"]
    assert [set(call["values"]) for call in calls] == [
        {"input", "metadata", "id", "run", "dataset"}
    ] * 2
    body = {"results": list(map(build_result, calls)), "after": calls[-1]["id"]}
    assert exchange_rows(factory, job, **body) == {"calls": [], "isFinished": False}
    factory.run_dispatcher()
    [last_call] = exchange_rows(factory, job, **body)["calls"]  # repeats the results
    assert get_job_counts(factory.get_job(job)) == ("running", 3, 2, 0)
    assert exchange_rows(factory, job, results=[build_result(last_call)])["isFinished"]
    assert get_job_counts(factory.get_job(job)) == ("completed", 3, 3, 0)


def test_revealed_tool_calls_are_scored(factory, monkeypatch):
    monkeypatch.setattr("experiments.runs.scoring.TRACE_TIMEOUT_SECONDS", 0)
    job = start_job(factory, 1, evaluatorIds=[NO_TOOL_ERRORS])
    [call] = exchange_rows(factory, job)["calls"]
    result = build_result(call, tool_calls=[{"name": "lookup", "error": "not found"}])
    exchange_rows(factory, job, results=[result])
    [row] = factory.list_rows(factory.finish_job(job))
    assert [score["value"] for score in row["scores"]] == [0]


def test_abandoned_job_fails_and_a_plain_retry_does_not_complete_it(factory, api):
    job = start_job(factory)
    first, second = exchange_rows(factory, job)["calls"]
    exchange_rows(factory, job, results=[build_result(first)])
    fail_abandoned_jobs()
    assert factory.get_job(job)["status"] == "running"
    assert "local agent" in factory.list_rows(job)[1]["waitingFor"]
    Job.objects.update(heartbeat_at=0)
    fail_abandoned_jobs()
    assert exchange_rows(factory, job, results=[build_result(second)])["isFinished"]
    assert get_job_counts(factory.get_job(job)) == ("failed", 2, 1, 0)
    assert "--agent-url" in str(api.post(f"experiments/{job['datasetRunId']}/retry", status=409))
    assert factory.get_run(job)["rows"]["cancelled"] == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01"},
        {"answer": None},
        {"duration_ms": 2**70},
        {"answer": 1},
    ],
)
def test_invalid_result_is_refused(factory, fields):
    job = start_job(factory)
    call = exchange_rows(factory, job)["calls"][0]
    exchange_rows(factory, job, 400, results=[build_result(call, **fields)])
    assert factory.get_run(job)["rows"]["pending"] == 2


def test_only_a_local_job_takes_results(factory):
    agent = factory.create_agent()
    start_job(factory, status=400, webhookId=agent.id)
    job = factory.launch_run(factory.create_dataset(1), agent)
    exchange_rows(factory, job, 409)
    factory.finish_job(job)
    factory.api.post(f"experiments/{job['datasetRunId']}/retry", {"localAgent": AGENT}, status=400)
