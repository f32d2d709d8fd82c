"""Scorers in a run: failures, aggregates, and the wait for a trace."""

import json
import threading

import pytest

from tests.experiments.factory import (
    EXACT,
    NO_TOOL_ERRORS,
    answer_correctly,
    get_item_numbers,
    get_job_counts,
    get_score_values,
    index_by_name,
)
from tests.support.endpoint import Response
from tests.support.sandbox import share_sandbox
from tests.support.spans import build_span


def test_the_job_completes_only_with_the_last_score(factory):
    gate = threading.Event()
    slow = factory.create_scorer(lambda r: gate.wait(30) and 0.5)
    job = factory.launch_run(factory.create_dataset(2), factory.create_agent(), EXACT, slow)
    factory.run_dispatcher(lambda: len(slow.requests) == 2)
    assert get_job_counts(factory.get_job(job)) == ("running", 2, 0, 0)
    assert [get_score_values(row) for row in factory.list_rows(job)] == [{"exact-match": 1}] * 2

    gate.set()
    assert get_job_counts(factory.finish_job(job)) == ("completed", 2, 2, 0)
    assert [get_score_values(row) for row in factory.list_rows(job)] == [
        {"exact-match": 1, "quality": 0.5}
    ] * 2


def test_a_scorers_failure_stays_on_its_row_and_out_of_averages(factory):
    flaky = factory.create_scorer(lambda r: Response(503) if r.json["output"] == "a1" else 0.8)
    dead = factory.create_scorer(lambda r: Response(400), name="dead")
    items = [{"input": {"n": n}, "expectedOutput": f"a{n}" if n < 2 else None} for n in range(3)]
    run = factory.complete_run(
        factory.create_dataset(items), factory.create_agent(), EXACT, flaky, dead
    )

    row = factory.list_rows(run)[1]
    assert (row["status"], get_score_values(row)) == ("completed", {"exact-match": 1})
    errors = [(e["evaluatorName"], e["statusCode"], e["attempts"]) for e in row["scoreErrors"]]
    assert errors == [("quality", 503, 3), ("dead", 400, 1)]
    assert factory.list_rows(run)[2]["scoreSkips"][0]["evaluatorName"] == "exact-match"
    aggregates = [
        [s[key] for key in ("average", "count", "failed", "skipped")] for s in run["scores"]
    ]
    assert aggregates == [[1, 2, 0, 1], [0.8, 2, 1, 0], [None, 0, 3, 0]]
    assert (run["rows"]["failed"], run["rows"]["withErrors"]) == (0, 3)
    assert len(factory.api.logs(status="failed")) == 4


def test_a_check_that_crashes_does_not_lose_the_output(factory, monkeypatch):
    monkeypatch.setattr("webhooks.scorers.builtin.scorer.BuiltinScorer.score", lambda *_: 1 / 0)
    agent = factory.create_agent()
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(1), agent, EXACT))
    assert (row["output"], len(agent.requests)) == ("a0", 1)
    assert "ZeroDivisionError" in row["scoreErrors"][0]["errorMessage"]


def test_scores_that_share_a_name_are_not_averaged_together(factory, settings):
    share_sandbox(settings.DATA_DIR)
    source = "def evaluate(ctx):\n    return EvaluationResult(scores=[Score(name='fit', value={})])"
    low, high = (
        factory.create_code_template("low", source.format(0.1)),
        factory.create_code_template("high", source.format(0.9)),
    )
    twin = factory.create_scorer(lambda r: 0.5, name="low")
    run = factory.complete_run(factory.create_dataset(2), factory.create_agent(), low, high, twin)
    averages = {score["name"]: score["average"] for score in run["scores"]}
    assert averages == {"fit (low)": 0.1, "fit (high)": 0.9, "low (2)": 0.5}
    assert get_item_numbers(factory.list_rows(run, score="fit (high)", max=0.5)) == []
    assert get_item_numbers(factory.list_rows(run, score="fit (low)", max=0.5)) == [0, 1]


@pytest.mark.usefixtures("no_trace_wait")
def test_a_judges_own_connection_wins(factory):
    verdict = json.dumps({"reasoning": "Close enough.", "score": 0.75})
    own, shared = factory.create_model(lambda r: verdict), factory.create_model(lambda r: verdict)
    judge = {"templateId": "oodle-managed-hallucination-v1", "ruleName": "made up", "model": "big"}
    run = factory.complete_run(
        factory.create_dataset(1),
        factory.create_agent(),
        "oodle-managed-hallucination-v1",
        evaluatorRules=[{**judge, "llmConnectionId": own.id}],
        outputComparerIds=["oodle-managed-output-match-v1"],
        evalConnectionId=shared.id,
    )
    assert [request.json["model"] for request in own.requests] == ["big"]
    assert [request.json["model"] for request in shared.requests] == ["gpt-4o-mini"]
    assert index_by_name(run["scores"])["made up"]["inputTokens"] == 100


def build_trace(request, *, with_root=True, tool_fails=False):
    """The spans that an instrumented agent would export for this request."""
    _, trace_id, parent_id, _ = request.headers["traceparent"].split("-")
    ids = {"trace_id": bytes.fromhex(trace_id), "parent_span_id": bytes.fromhex(parent_id)}
    root = build_span(name="agent", attributes={"gen_ai.operation.name": "invoke_agent"}, **ids)
    named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup"}
    tool = build_span(parent=root, attributes=named, status={"code": 2 if tool_fails else 0})
    usage = {"gen_ai.usage.input_tokens": 30, "gen_ai.usage.output_tokens": 12}
    call = build_span(parent=root, attributes={**usage, "gen_ai.request.model": "gpt-4o"})
    return [root, tool, call] if with_root else [tool]


@pytest.fixture
def set_trace_timeout(monkeypatch):
    monkeypatch.setattr("evalhub.traces.arrival.IDLE_TIMEOUT_SECONDS", 0.1)
    return lambda longest: monkeypatch.setattr(
        "experiments.runs.scoring.TRACE_TIMEOUT_SECONDS", longest
    )


def test_only_scorers_that_read_the_trace_wait_for_it(factory, set_trace_timeout):
    set_trace_timeout(300)
    agent, plain = factory.create_agent(), factory.create_scorer(lambda r: 1, name="plain")
    reader = factory.create_scorer(
        lambda r: len(r.json) / 4, name="steps", requestTemplate="{{trajectory}}"
    )
    job = factory.launch_run(factory.create_dataset(3), agent, plain, reader, NO_TOOL_ERRORS)
    factory.run_dispatcher(lambda: len(factory.api.scores()) == 3)
    factory.run_dispatcher(
        lambda: factory.list_rows(job)[0]["waitingFor"] == "Waiting for the agent's trace."
    )
    assert reader.requests == []

    whole, partial, _missing = sorted(agent.requests, key=lambda request: request.json["n"])
    factory.api.send_spans(
        [*build_trace(whole, tool_fails=True), *build_trace(partial, with_root=False)]
    )
    factory.run_dispatcher(lambda: factory.get_job(job)["completed"] == 1)
    assert len(reader.requests) == 1
    set_trace_timeout(0)
    factory.finish_job(job)

    rows, run = factory.list_rows(job), factory.get_run(job)
    assert [row["traceState"] for row in rows] == ["complete", "partial", "missing"]
    assert [get_score_values(row)["steps"] for row in rows] == [0.75, 0.25, 0]
    assert [get_score_values(row).get("no-tool-errors") for row in rows] == [0, None, None]
    assert run["traces"] == {"complete": 1, "partial": 1, "missing": 1}
    assert index_by_name(run["scores"])["no-tool-errors"]["skipped"] == 2
    assert get_item_numbers(factory.list_rows(job, traceState="partial")) == [1]


def test_late_spans_appear_in_rows_and_aggregates(factory):
    agent = factory.create_agent(answer_correctly, maxConcurrency=1)
    run = factory.complete_run(factory.create_dataset(2), agent, EXACT)
    before = factory.list_rows(run)[0]["metrics"]
    assert [before[name] for name in ("spanCount", "totalTokens", "costUsd")] == [None] * 3
    assert list(index_by_name(run["metrics"])) == ["latencyMs", "durationMs"]

    factory.api.send_spans(build_trace(agent.requests[1]))
    traced, untraced = factory.list_rows(run, sort="-spanCount")
    assert (traced["input"], untraced["metrics"]["costUsd"]) == ({"n": 1}, None)
    assert (traced["metrics"]["spanCount"], traced["metrics"]["totalTokens"]) == (3, 42)
    cost = index_by_name(factory.get_run(run)["metrics"])["costUsd"]
    assert (cost["count"], cost["average"]) == (1, traced["metrics"]["costUsd"])


def test_a_rescore_retries_a_trace_that_arrived_too_late(factory, set_trace_timeout):
    set_trace_timeout(0)
    agent = factory.create_agent()
    run = factory.complete_run(factory.create_dataset(1), agent, NO_TOOL_ERRORS)
    assert run["scores"][0]["skipped"] == 1

    set_trace_timeout(300)
    factory.api.send_spans(build_trace(agent.requests[0]))
    factory.finish_job(
        factory.api.post(f"experiments/{run['id']}/rescore", {"evaluatorIds": [NO_TOOL_ERRORS]})
    )
    [row] = factory.list_rows(run)
    assert (row["traceState"], get_score_values(row)) == ("complete", {"no-tool-errors": 1})
