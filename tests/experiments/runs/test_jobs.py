"""Launching, cancelling, retrying, rescoring and deleting."""

import threading

import pytest

from evalhub.accounts.instances import create_instance
from evalhub.dispatch.models import Work
from evalhub.scores.models import Score
from evalhub.traces.models import TracePin
from experiments.runs import deletion
from experiments.runs.models import Job, Run, RunItem
from tests.experiments.factory import (
    CONTAINS,
    EXACT,
    ExperimentFactory,
    answer_correctly,
    get_item_numbers,
    get_job_counts,
    get_score_values,
    index_by_name,
)
from tests.support.api import Api
from tests.support.endpoint import Response
from tests.support.tenants import create_keys
from webhooks.scoring.models import Execution

JUDGE, COMPARER = "oodle-managed-hallucination-v1", "oodle-managed-output-match-v1"


def test_a_bad_config_is_refused_naming_the_field(factory):
    dataset, agent, model = (
        factory.create_dataset(1),
        factory.create_agent(),
        factory.create_model(str),
    )
    bare = {"webhookId": "", "llmConnectionId": model.id}
    for change, field, expected_text in [
        ({"datasetId": "nope"}, "datasetId", "no dataset"),
        ({"datasetId": factory.create_dataset([])["id"]}, "datasetId", "no active items"),
        ({"webhookId": "nope"}, "webhookId", "no webhook"),
        ({"webhookId": ""}, "webhookId", "llmConnectionId"),
        ({"repetitions": 21}, "repetitions", "20"),
        ({"repetitions": "2"}, "repetitions", "integer"),
        ({"runName": "a\x00"}, "runName", "Null"),
        ({"evaluatorIds": ["nope"]}, "evaluatorIds", "no template"),
        ({"evaluatorIds": EXACT}, "evaluatorIds", "list"),
        ({"evaluatorIds": [COMPARER]}, "evaluatorIds", "outputComparerIds"),
        ({"outputComparerIds": [EXACT]}, "outputComparerIds", "evaluatorIds"),
        ({"evaluatorIds": [JUDGE]}, "evalConnectionId", "allucination"),
        ({"evalConnectionId": "nope"}, "evalConnectionId", "no LLM connection"),
        (
            {"evaluatorRules": [{"templateId": EXACT, "params": {"a": 1}}]},
            "evaluatorRules[0]",
            "params",
        ),
        (
            {"evaluatorRules": [{"dependsOnRuleIds": ["x"]}]},
            "evaluatorRules[0].dependsOnRuleIds",
            "support",
        ),
        ({"honorDependencies": True}, "honorDependencies", "support"),
        ({"promptName": "greeting"}, "promptName", "support"),
        ({**bare, "promptTemplate": "Hello"}, "promptTemplate", "placeholder"),
        ({**bare, "promptTemplate": "{{expected_output}}"}, "promptTemplate", "never reaches"),
    ]:
        config = {"datasetId": dataset["id"], "webhookId": agent.id, **change}
        [problem] = factory.launch_run(dataset, status=400, **config)["errors"]
        assert problem["field"] == f"config.{field}"
        assert expected_text in problem["message"]
    for body, field in [
        ({"type": "eval_batch", "config": config}, "type"),
        ({"type": "llm-experiment", "config": []}, "config"),
    ]:
        assert factory.api.post("jobs", body, status=400)["errors"][0]["field"] == field
    assert not Run.objects.exists()


def test_runs_are_numbered_listed_and_echo_their_config(factory):
    dataset, other, agent = (
        factory.create_dataset(1),
        factory.create_dataset(1),
        factory.create_agent(),
    )
    factory.complete_run(dataset, agent)
    factory.complete_run(other, agent, runName="baseline")
    job = factory.launch_run(dataset, agent, honorDependencies=False, promptLabel="production")
    assert job["config"]["promptLabel"] == "production"

    def names(route, **query):
        return [run["name"] for run in factory.api.get(route, **query)["data"]]

    assert names("experiments") == ["2", "baseline", "1"]
    assert names(f"datasets/{dataset['name']}/runs") == ["2", "1"]
    assert names("experiments", datasetId=other["id"], name="baseline") == ["baseline"]
    assert names("experiments", source="api") == []
    assert [each["id"] for each in factory.api.get("jobs")["data"]] == [job["id"]]
    factory.finish_job(job)
    assert factory.api.count("jobs") == 0
    assert factory.api.count("jobs", datasetRunId=job["datasetRunId"]) == 1


def test_nulls_in_a_config_are_echoed_and_mean_not_given(factory):
    entries = [{"templateId": EXACT, "ruleName": None, "dependsOnRuleIds": None}]
    config = {"runName": None, "evaluatorIds": None, "evaluatorRules": entries, "repetitions": 2.0}
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), **config)
    assert run["latestJobConfig"] == run["latestJobConfig"] | config
    assert (run["name"], run["scores"][0]["name"], run["repetitions"]) == ("1", "exact-match", 2)


def test_editors_run_and_viewers_read(factory, apis):
    dataset, agent = factory.create_dataset(1), factory.create_agent()
    ExperimentFactory(apis["viewer"], None).launch_run(dataset, agent, status=403)
    job = ExperimentFactory(apis["editor"], None).launch_run(dataset, agent)
    apis["viewer"].put(f"jobs/{job['id']}", {"status": "cancelled"}, status=403)
    assert len(ExperimentFactory(apis["viewer"], None).list_rows(job)) == 1


def test_another_instance_sees_and_uses_nothing(factory, serve):
    dataset, agent, scorer = (
        factory.create_dataset(1),
        factory.create_agent(),
        factory.create_scorer(lambda r: 1),
    )
    run = factory.complete_run(dataset, agent)
    other = ExperimentFactory(
        Api(create_keys(create_instance("other"))["admin"], "other"), serve, factory.run_dispatcher
    )
    own_dataset, own_agent = other.create_dataset(1), other.create_agent()
    own = other.complete_run(own_dataset, own_agent)

    for arguments, field in [
        ((dataset, own_agent), "config.datasetId"),
        ((own_dataset, agent), "config.webhookId"),
        ((own_dataset, own_agent, scorer), "config.evaluatorIds"),
    ]:
        [error] = other.launch_run(*arguments, status=400)["errors"]
        assert (error["field"], "There is no" in error["message"]) == (field, True)
    for route in ("", "/rows", "/export"):
        other.api.get(f"experiments/{run['id']}{route}", status=404)
    other.api.get(f"jobs/{run['latestJobId']}", status=404)
    other.api.get(f"experiments/{own['id']}/comparison", baseline=run["id"], status=404)
    item = {"datasetItemId": factory.list_items(dataset)[0]["id"], "traceId": "t"}
    other.api.post("dataset-run-items", item, status=404)
    other.api.post(
        "scores", {"traceId": factory.list_rows(run)[0]["traceId"], "name": "x", "value": 1}
    )
    assert (other.api.count("experiments"), factory.list_rows(run)[0]["scores"]) == (1, [])


def test_cancel_keeps_what_was_stored_and_retry_does_the_rest(factory, monkeypatch):
    monkeypatch.setattr("experiments.runs.enqueueing.CHUNK_ROWS", 4)
    gate = threading.Semaphore(2)
    agent = factory.create_agent(lambda r: gate.acquire() and answer_correctly(r), maxConcurrency=1)
    job = factory.launch_run(factory.create_dataset(150), agent, EXACT)
    factory.run_dispatcher(lambda: factory.get_job(job)["completed"] == 2)
    run_route, job_route = f"experiments/{job['datasetRunId']}", f"jobs/{job['id']}"
    factory.api.post(f"{run_route}/retry", status=409)
    factory.api.put(job_route, {"status": "completed"}, status=400)

    cancelled = factory.api.put(job_route, {"status": "cancelled", "error": "Wrong branch."})
    assert (*get_job_counts(cancelled), cancelled["error"]) == (
        "cancelled",
        150,
        2,
        0,
        "Wrong branch.",
    )
    assert factory.api.put(job_route, {"status": "cancelled"})["error"] == "Wrong branch."
    assert not Work.objects.exists()
    assert RunItem.objects.count() < 150
    rows = factory.get_run(job)["rows"]
    assert [rows[key] for key in ("total", "completed", "cancelled", "pending")] == [150, 2, 148, 0]

    retry = factory.api.post(f"{run_route}/retry", status=201)
    ticks = iter([False, True])
    factory.run_dispatcher(lambda: next(ticks))
    gate.release(200)
    assert get_job_counts(factory.finish_job(retry)) == ("completed", 148, 148, 0)
    assert factory.get_run(job)["scores"][0]["count"] == 150
    assert [request.json["n"] for request in agent.requests].count(1) == 1
    factory.api.put(f"jobs/{retry['id']}", {"status": "cancelled"}, status=400)


def test_cancel_cancels_scorers_too(factory):
    scorer = factory.create_scorer(lambda r: Response(503))
    job = factory.launch_run(factory.create_dataset(2), factory.create_agent(), scorer)
    factory.run_dispatcher(lambda: len(scorer.requests) == 2)
    factory.api.put(f"jobs/{job['id']}", {"status": "cancelled"})
    assert [entry["status"] for entry in factory.api.logs()] == ["cancelled"] * 2
    assert factory.get_run(job)["scores"][0]["cancelled"] == 2


def test_work_that_a_cancel_left_queued_is_not_executed(factory):
    agent = factory.create_agent()
    job = factory.launch_run(factory.create_dataset(3), agent)
    Job.objects.update(status="cancelled")
    factory.run_dispatcher()
    assert ([row["status"] for row in factory.list_rows(job)], agent.requests) == (
        ["cancelled"] * 3,
        [],
    )


@pytest.mark.parametrize("chunk", [2, 1000])
def test_retry_redoes_only_what_failed(factory, monkeypatch, chunk):
    monkeypatch.setattr("experiments.runs.enqueueing.CHUNK_ROWS", chunk)
    agent = factory.create_agent(
        lambda r: Response(500) if r.json["n"] == 0 else answer_correctly(r)
    )
    flaky = factory.create_scorer(lambda r: Response(400) if r.json["output"] == "a3" else 1)
    steady = factory.create_scorer(lambda r: 1, name="steady")
    run = factory.complete_run(factory.create_dataset(4), agent, flaky, steady)
    failed_trace = factory.list_rows(run)[0]["traceId"]
    assert get_item_numbers(factory.list_rows(run, status="failed")) == [0, 3]

    agent.respond, flaky.respond = answer_correctly, lambda r: 0
    for endpoint in (agent, flaky, steady):
        endpoint.requests.clear()
    job = factory.finish_job(factory.api.post(f"experiments/{run['id']}/retry", status=201))

    assert (job["action"], *get_job_counts(job)) == ("retry", "completed", 2, 2, 0)
    assert [request.json for request in agent.requests] == [{"n": 0}]
    assert sorted(request.json["output"] for request in flaky.requests) == ["a0", "a3"]
    assert [request.json["output"] for request in steady.requests] == ["a0"]
    assert [get_score_values(row)["quality"] for row in factory.list_rows(run)] == [0, 1, 1, 0]
    assert factory.get_run(run)["rows"]["withErrors"] == 0
    assert failed_trace not in {*TracePin.objects.values_list("trace_id", flat=True)}
    needless = factory.finish_job(factory.api.post(f"experiments/{run['id']}/retry"))
    assert get_job_counts(needless) == ("completed", 0, 0, 0)


def test_rescore_adds_scorers_without_calling_the_agent(factory):
    agent = factory.create_agent(
        lambda r: Response(500) if r.json["n"] == 0 else answer_correctly(r)
    )
    run = factory.complete_run(factory.create_dataset(3), agent, EXACT)
    route, scorer = f"experiments/{run['id']}/rescore", factory.create_scorer(lambda r: 0.25)
    assert factory.api.post(route, {}, status=400)["errors"][0]["field"] == "evaluatorIds"

    job = factory.finish_job(
        factory.api.post(route, {"evaluatorIds": [EXACT, CONTAINS, scorer.id]})
    )
    assert (get_job_counts(job), len(agent.requests)) == (("completed", 2, 2, 0), 3)
    assert get_score_values(factory.list_rows(run)[1]) == {
        "exact-match": 1,
        "contains": 1,
        "quality": 0.25,
    }

    factory.api.patch(f"eval-templates/{scorer.id}", {"requestTemplate": "{{output}}"})
    factory.finish_job(factory.api.post(route, {"evaluatorIds": [scorer.id]}))
    scored = {name: s["count"] for name, s in index_by_name(factory.get_run(run)["scores"]).items()}
    assert scored == {"exact-match": 2, "contains": 2, "quality": 2, "quality (2)": 2}


def test_delete_removes_one_run_and_stops_it(factory, monkeypatch):
    monkeypatch.setattr(deletion, "BATCH_SIZE", 2)
    dataset, agent = factory.create_dataset(5), factory.create_agent()
    kept = factory.complete_run(dataset, agent, EXACT)
    scorer = factory.create_scorer(lambda r: Response(503))
    job = factory.launch_run(dataset, agent, EXACT, scorer)
    factory.run_dispatcher(lambda: len(scorer.requests) >= 5)
    factory.api.post(
        "scores", {"traceId": factory.list_rows(job)[0]["traceId"], "name": "mine", "value": 1}
    )

    factory.api.delete(f"experiments/{job['datasetRunId']}", status=204)
    factory.run_dispatcher(skip_delays=True)
    factory.api.get(f"jobs/{job['id']}", status=404)
    remaining = [model.objects.count() for model in (RunItem, Execution, TracePin, Score, Work)]
    assert remaining == [5, 5, 5, 6, 0]
    assert factory.get_run(kept) == kept


def test_a_deletion_that_was_interrupted_is_finished_later(factory):
    run = factory.complete_run(factory.create_dataset(2), factory.create_agent(), EXACT)
    Run.objects.update(deleted_at=Run.objects.get().created_at - deletion.ABANDONED_AFTER)
    factory.api.get(f"experiments/{run['id']}", status=404)
    deletion.finish_deletions()
    assert not (Run.with_deleted.exists() or RunItem.objects.exists() or Score.objects.exists())


def test_a_cancelled_retry_keeps_the_failures_it_had_not_redone(factory):
    scorer = factory.create_scorer(lambda r: Response(400))
    run = factory.complete_run(factory.create_dataset(2), factory.create_agent(), scorer)
    retry = factory.api.post(f"experiments/{run['id']}/retry")
    factory.api.put(f"jobs/{retry['id']}", {"status": "cancelled"})
    assert factory.get_run(run)["scores"][0]["failed"] == 2
    assert [row["scoreErrors"][0]["statusCode"] for row in factory.list_rows(run)] == [400, 400]


def test_work_carries_its_size_so_that_large_rows_are_fetched_few_at_a_time(factory):
    dataset = factory.create_dataset([{"input": "x" * 5000}])
    factory.api.post("dataset-items", {"datasetName": dataset["name"], "input": "x" * 7000})
    scorer = factory.create_scorer(lambda r: Response(503))
    job = factory.launch_run(
        dataset, factory.create_agent(lambda r: {"answer": "y" * 1000}), scorer
    )

    def list_work_sizes_in_kb():
        return sorted(size // 1000 for size in Work.objects.values_list("size", flat=True))

    assert list_work_sizes_in_kb() == [5, 7]
    factory.run_dispatcher(lambda: len(scorer.requests) == 2)
    assert list_work_sizes_in_kb() == [6, 8]
    factory.finish_job(job)
    factory.api.post(f"experiments/{job['datasetRunId']}/retry")
    assert list_work_sizes_in_kb() == [6, 8]
