"""What a run sends to its agent, and what it makes of the replies."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from experiments.datasets.models import Dataset
from experiments.runs import services
from experiments.runs.targets import check_prompt
from tests.experiments.factory import (
    EXACT,
    answer_correctly,
    get_item_numbers,
    get_job_counts,
    get_score_values,
    index_by_name,
)
from tests.support.endpoint import Raw, Response


def test_a_run_stores_each_output_and_score(factory):
    dataset = factory.create_dataset(4)
    agent = factory.create_agent(
        lambda r: {"answer": "wrong"} if r.json["n"] == 2 else answer_correctly(r)
    )
    job = factory.launch_run(dataset, agent, EXACT)
    assert get_job_counts(job) == ("pending", 4, 0, 0)
    assert [row["status"] for row in factory.list_rows(job)] == ["pending"] * 4
    assert factory.list_rows(job)[0]["waitingFor"] == job["waitingFor"] == "No worker is running."

    assert get_job_counts(factory.finish_job(job)) == ("completed", 4, 4, 0)
    rows, run = factory.list_rows(job), factory.get_run(job)
    assert [row["output"] for row in rows] == ["a0", "a1", "wrong", "a3"]
    assert [get_score_values(row)["exact-match"] for row in rows] == [1, 1, 0, 1]
    assert [row["datasetItemId"] for row in rows] == [
        item["id"] for item in factory.list_items(dataset)
    ]
    [score] = run["scores"]
    assert (score["average"], score["count"], score["dataType"]) == (0.75, 4, "BOOLEAN")
    assert score["values"] == {"true": 3, "false": 1}
    assert (run["name"], run["source"], run["latestJobStatus"]) == ("1", "oodle", "completed")
    assert len(factory.api.scores(name="exact-match")) == 4


def test_placeholders_and_headers(factory):
    item = {"input": {"q": ['say "hi"']}, "expectedOutput": "TRUTH", "metadata": {"tier": 2}}
    dataset = factory.create_dataset([item], name="support")
    names = "input.q[0] input.absent metadata.tier id run.id run.name dataset.id dataset.name"
    names = [*names.split(), "trace_id"]
    template = "{" + ", ".join(f'"{name}": {{{{{name}}}}}' for name in names) + "}"
    agent = factory.create_agent(
        lambda r: {"answer": "ok"}, requestTemplate=template, headers={"X-A": "b"}
    )
    run = factory.complete_run(dataset, agent, runName="nightly")

    [request], [row] = agent.requests, factory.list_rows(run)
    assert list(request.json.values()) == [
        *('say "hi"', None, 2, row["datasetItemId"], run["id"], "nightly"),
        *(dataset["id"], "support", row["traceId"]),
    ]
    assert re.fullmatch(f"00-{row['traceId']}-[0-9a-f]{{16}}-01", request.headers["traceparent"])
    assert request.headers["X-Oodle-Experiment"] == run["id"]
    assert (request.headers["Content-Type"], request.headers["X-A"]) == ("application/json", "b")


def test_any_text_comes_back_as_it_was(factory):
    text = "nul \x00, é, 😀, {{input}}"
    run = factory.complete_run(
        factory.create_dataset([{"input": {"big": 2**70, "text": text}, "expectedOutput": text}]),
        factory.create_agent(lambda r: {"answer": r.json["text"]}),
        EXACT,
    )
    [row] = factory.list_rows(run)
    assert (row["output"], row["input"]["big"], get_score_values(row)) == (
        text,
        2**70,
        {"exact-match": 1},
    )


def test_each_kind_of_failure_fails_only_its_row(factory):
    replies = {
        0: Response(500, "out of memory"),
        1: {"other": 1},
        2: Response(body=b"x" * (4 * 2**20 + 1)),
        3: Raw([]),
        4: Response(404),
    }
    agent = factory.create_agent(lambda r: replies.get(r.json["n"]) or answer_correctly(r))
    job = factory.finish_job(factory.launch_run(factory.create_dataset(6), agent, EXACT))

    assert get_job_counts(job) == ("completed", 6, 1, 5)
    rows = factory.list_rows(job)
    assert [row["status"] for row in rows] == ["failed"] * 5 + ["completed"]
    for row, expected_text in zip(
        rows, ["HTTP 500", "answer", "4 MB", "onnection", "404"], strict=False
    ):
        assert expected_text in row["errorMessage"]
        assert (row["output"], row["scores"]) == ("", [])
    assert "out of memory" in rows[0]["errorMessage"]
    assert [request.json["n"] for request in agent.requests].count(0) == 1
    [score] = factory.get_run(job)["scores"]
    assert (score["average"], score["count"], score["noOutput"]) == (1, 1, 5)


@pytest.mark.parametrize("status", [502, 503, 504])
def test_an_overloaded_agent_is_retried_once_with_a_fresh_trace_id(factory, status):
    def respond(request):
        tries = sum(earlier.json == request.json for earlier in agent.requests)
        return (
            answer_correctly(request) if request.json["n"] == 0 and tries == 2 else Response(status)
        )

    agent = factory.create_agent(respond)
    rows = factory.list_rows(factory.complete_run(factory.create_dataset(2), agent))

    assert [row["status"] for row in rows] == ["completed", "failed"]
    traces = [request.headers["traceparent"].split("-")[1] for request in agent.requests]
    assert len(set(traces)) == len(traces) == 4
    assert {row["traceId"] for row in rows} == set(traces[2:])


def test_a_timeout_is_not_retried(factory):
    done = threading.Event()
    agent = factory.create_agent(lambda r: done.wait(30), timeoutSeconds=1)
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(1), agent))
    done.set()
    assert (row["status"], len(agent.requests)) == ("failed", 1)
    assert "1 s" in row["errorMessage"]


@pytest.mark.parametrize(("mode", "output"), [("join", "Hello"), ("last", "lo")])
@pytest.mark.parametrize(
    ("content_type", "frame"),
    [("text/event-stream", "data: {}\n\n"), ("application/x-ndjson", "{}\n")],
)
def test_streamed_replies(factory, mode, output, content_type, frame):
    events = [frame.format(json.dumps({"answer": piece})) for piece in ("Hel", "lo")]
    agent = factory.create_agent(
        lambda r: Response(body=iter(events), headers={"Content-Type": content_type}),
        streamMode=mode,
    )
    assert (
        factory.list_rows(factory.complete_run(factory.create_dataset(1), agent))[0]["output"]
        == output
    )


def test_an_echoed_credential_is_masked_and_an_ordinary_header_is_not(factory):
    def respond(request):
        text = f"{request.headers['Authorization']} in {request.headers['X-Env']}"
        return Response(500, text) if request.json["n"] else {"answer": text}

    headers = {"Authorization": "Bearer s3cr3t-t0ken", "X-Env": "production"}
    run = factory.complete_run(
        factory.create_dataset(2), factory.create_agent(respond, headers=headers)
    )
    rows = factory.list_rows(run)
    assert rows[0]["output"] == "******** in production"
    assert "s3cr3t" not in json.dumps([rows, run])


def test_a_run_keeps_the_items_and_settings_it_began_with(factory):
    dataset, agent = factory.create_dataset(3), factory.create_agent()
    scorer = factory.create_scorer(lambda r: 0.5, requestTemplate='{"then": {{expected_output}}}')
    first, second, archived = factory.list_items(dataset)
    factory.api.put(f"dataset-items/{archived['id']}", {"status": "ARCHIVED"})
    job = factory.launch_run(dataset, agent, scorer)

    factory.api.put(f"dataset-items/{first['id']}", {"input": {"n": 9}, "expectedOutput": "new"})
    factory.api.delete(f"dataset-items/{second['id']}")
    factory.api.put(
        f"webhooks/{agent.id}", {"outputPath": "nowhere", "headers": {"X-Key": "rotated"}}
    )
    factory.api.patch(f"eval-templates/{scorer.id}", {"requestTemplate": '{"now": 1}'})
    factory.finish_job(job)

    kept = [(row["input"], row["expected"], row["output"]) for row in factory.list_rows(job)]
    assert kept == [({"n": 0}, "a0", "a0"), ({"n": 1}, "a1", "a1")]
    assert sorted(request.json["then"] for request in scorer.requests) == ["a0", "a1"]
    assert agent.requests[0].headers["X-Key"] == "rotated"


@pytest.mark.parametrize("change", ["moved to another host", "was deleted"])
def test_the_remaining_items_fail_when_the_webhook_is_moved_or_deleted(factory, serve, change):
    gate, other_endpoint = threading.Semaphore(2), serve(answer_correctly)
    agent = factory.create_agent(lambda r: gate.acquire() and answer_correctly(r), maxConcurrency=1)
    job = factory.launch_run(factory.create_dataset(8), agent)
    factory.run_dispatcher(lambda: len(agent.requests) == 3)
    if change == "was deleted":
        factory.api.delete(f"webhooks/{agent.id}")
    else:
        factory.api.put(f"webhooks/{agent.id}", {"url": other_endpoint.url})
    ticks = iter([False, True])
    factory.run_dispatcher(lambda: next(ticks))
    gate.release(10)

    assert get_job_counts(factory.finish_job(job)) == ("completed", 8, 3, 5)
    assert all(change in row["errorMessage"] for row in factory.list_rows(job, status="failed"))
    assert (len(agent.requests), other_endpoint.requests) == (3, [])


def test_repetitions_across_chunks(factory, monkeypatch):
    monkeypatch.setattr("experiments.runs.enqueueing.CHUNK_ROWS", 7)
    agent = factory.create_agent()
    job = factory.launch_run(factory.create_dataset(6), agent, EXACT, repetitions=3)
    assert (len(factory.list_rows(job)), factory.get_run(job)["rows"]["pending"]) == (6, 18)

    assert get_job_counts(factory.finish_job(job)) == ("completed", 18, 18, 0)
    rows = factory.list_rows(job)
    pairs = list(zip(get_item_numbers(rows), (row["repetition"] for row in rows), strict=True))
    assert pairs == [(n, repetition) for n in range(6) for repetition in (1, 2, 3)]
    assert len({row["traceId"] for row in rows}) == len(agent.requests) == 18


def test_a_small_run_does_not_wait_behind_a_large_one(factory):
    gate = threading.Semaphore(12)
    agent = factory.create_agent(lambda r: gate.acquire() and answer_correctly(r), maxConcurrency=1)
    large, small = (
        factory.launch_run(factory.create_dataset(100), agent),
        factory.launch_run(factory.create_dataset(2), agent),
    )
    factory.run_dispatcher(lambda: factory.get_job(small)["status"] == "completed")
    assert factory.get_job(large)["status"] == "running"
    gate.release(100)
    factory.finish_job(large)
    assert agent.most_at_once == 1


def test_a_run_against_a_bare_model(factory):
    def respond(request):
        if len(model.requests) == 1:
            return Response(429, {"error": {"message": "slow down"}})
        return "a" + request.json["messages"][0]["content"].split()[-1]

    model = factory.create_model(respond, maxConcurrency=1)
    items = [{"input": {"n": 1}, "expectedOutput": "a1"}, {"input": {"other": 1}}]
    reader = factory.create_scorer(
        lambda r: len(r.json) == 0, name="steps", requestTemplate="{{trajectory}}"
    )
    config = {"llmConnectionId": model.id, "promptTemplate": "Item {{input.n}}, or {{n}}"}
    run = factory.complete_run(
        factory.create_dataset(items), None, EXACT, reader, modelParams={"top_p": 0.5}, **config
    )

    good, bad = factory.list_rows(run)
    assert model.requests[-1].json["messages"] == [{"role": "user", "content": "Item 1, or 1"}]
    assert model.requests[-1].json["top_p"] == 0.5
    assert (good["output"], get_score_values(good)) == ("a1", {"exact-match": 1, "steps": 1})
    assert (good["metrics"]["totalTokens"], good["metrics"]["spanCount"]) == (120, None)
    assert index_by_name(run["metrics"])["costUsd"]["total"] == good["metrics"]["costUsd"] > 0
    assert "placeholders" in bad["errorMessage"]
    assert run["target"] == {
        "type": "model",
        "id": model.id,
        "name": "gpt-4o-mini",
        "url": model.url,
    }


def test_a_prompts_placeholder_must_be_filled_by_some_item(factory):
    dataset = factory.create_dataset(
        [{"input": {"question": "?"}}, {"input": {"question": "?", "hint": "!"}}]
    )
    config = {"llmConnectionId": factory.create_model(lambda r: "ok").id}
    factory.launch_run(
        dataset, promptTemplate="{{question}} {{hint}} {{run.name}} {{id}}", **config
    )
    error_response = factory.launch_run(
        dataset, promptTemplate="{{hint}} {{qestion}}", status=400, **config
    )
    [error] = error_response["errors"]
    assert (error["field"], "{{qestion}}" in error["message"]) == ("config.promptTemplate", True)


def test_checking_a_prompt_leaves_no_read_snapshot_open(factory, monkeypatch):
    dataset, model = factory.create_dataset(250), factory.create_model(str)

    def rename_dataset():
        Dataset.objects.update(name="renamed")
        connection.close()

    def check_prompt_then_write_concurrently(*args):
        check_prompt(*args)  # returns at the first item, with most items unread
        with ThreadPoolExecutor() as pool:
            pool.submit(rename_dataset).result()
        assert Dataset.objects.get().name == "renamed"

    monkeypatch.setattr(services, "check_prompt", check_prompt_then_write_concurrently)
    job = factory.launch_run(dataset, llmConnectionId=model.id, promptTemplate="{{n}}")
    assert factory.get_run(job)["datasetName"] == "renamed"


def test_a_models_answer_keeps_the_value_of_an_ordinary_header(factory):
    model = factory.create_model(
        lambda r: "production sk-test-0123456789", customHeaders={"X-Env": "production"}
    )
    run = factory.complete_run(
        factory.create_dataset(1), llmConnectionId=model.id, promptTemplate="{{n}}"
    )
    assert factory.list_rows(run)[0]["output"] == "production ********"


@pytest.mark.parametrize(
    ("field", "event_count", "expected_error"),
    [("padding", 5, ""), ("answer", 5, "stream is over 4 MB"), ("padding", 65, "over 64 MB")],
)
def test_a_streams_text_and_size_have_separate_limits(factory, field, event_count, expected_error):
    event = f"data: {json.dumps({'answer': 'a', field: 'x' * 2**20})}\n\n"
    headers = {"Content-Type": "text/event-stream"}
    agent = factory.create_agent(lambda r: Response(200, iter([event] * event_count), headers))
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(1), agent))
    assert expected_error in row["errorMessage"]
    assert row["output"] == ("" if expected_error else "aaaaa")


def test_a_request_template_must_read_a_field_that_some_item_has(factory):
    agent = factory.create_agent(requestTemplate="[{{input.query}}, {{metadata.tier}}, {{id}}]")
    items = [{"input": {"question": "?"}}, {"input": "?"}]
    [error] = factory.launch_run(factory.create_dataset(items), agent, status=400)["errors"]
    assert (error["field"], "{{input.query}}" in error["message"]) == ("config.webhookId", True)
    factory.launch_run(factory.create_dataset([*items, {"input": {"query": "?"}}]), agent)
