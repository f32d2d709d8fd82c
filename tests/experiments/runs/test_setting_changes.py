from experiments.runs.models import Run
from tests.experiments.factory import EXACT, answer_correctly
from tests.support.endpoint import Response


def retry_run(factory, run):
    return factory.finish_job(factory.api.post(f"experiments/{run['id']}/retry"))


def list_changes(job_or_run):
    keys = ("scorer", "setting", "before", "after")
    return [tuple(map(each.get, keys)) for each in job_or_run["settingChanges"]]


def test_retry_uses_and_records_the_agents_current_settings(factory, api, serve, log_in, instance):
    agent, moved = factory.create_agent(outputPath="typo"), serve(answer_correctly)
    run = factory.complete_run(factory.create_dataset(2), agent, EXACT)
    assert (run["rows"]["failed"], run["settingChanges"]) == (2, [])
    fields = {"url": moved.url, "timeoutSeconds": 90, "outputPath": "answer"}
    api.put(f"webhooks/{agent.id}", fields)
    job, run = retry_run(factory, run), factory.get_run(run)
    assert (run["scores"][0]["average"], run["target"]["url"]) == (1, moved.url)
    assert list_changes(job) == list_changes(run)
    assert list_changes(job) == [
        ("", "url", agent.url, moved.url),
        ("", "timeoutSeconds", "60", "90"),
        ("", "outputPath", "typo", "answer"),
    ]
    viewer = log_in("viewer", {instance: "viewer"})
    page = viewer.get(f"/admin/experiments/run/{Run.objects.get().pk}/change/").text
    assert "output path" in page
    assert "typo" in page


def test_corrected_scorer_stays_one_score(factory, api):
    scorer = factory.create_scorer(lambda r: {"result": 0.5} if r.json["input"]["n"] else 1)
    agent = factory.create_agent()
    run = factory.complete_run(factory.create_dataset(2), agent, scorer)
    api.put(f"webhooks/{scorer.webhook_id}", {"outputPath": "result"})
    api.put(f"webhooks/{agent.id}", {"timeoutSeconds": 5})  # no call is repeated
    assert list_changes(retry_run(factory, run)) == [("quality", "outputPath", "", "result")]
    factory.finish_job(api.post(f"experiments/{run['id']}/rescore", {"evaluatorIds": [scorer.id]}))
    [score] = factory.get_run(run)["scores"]
    assert (score["name"], score["count"], score["average"]) == ("quality", 2, 0.75)
    api.put(f"webhooks/{scorer.webhook_id}", {"outputPath": "other"})
    assert list_changes(retry_run(factory, run)) == []


def test_retry_uses_a_connections_current_url_but_the_runs_model(factory, api):
    broken = factory.create_model(lambda request: Response(404))
    answers = ['{"score": 1, "reasoning": "fine"}', "The model's output."]
    working = factory.create_model(lambda request: answers.pop())
    judge = api.post(
        "eval-templates", {"name": "judge", "type": "llm", "prompt": "Rate {{output}}"}
    )["id"]
    config = {"llmConnectionId": broken.id, "promptTemplate": "{{input}}"}
    run = factory.complete_run(factory.create_dataset(1), None, judge, **config)
    fields = {"baseUrl": working.url, "apiKey": "sk-other-0123456789", "defaultModel": "other"}
    api.put(f"llm-connections/{broken.id}", fields)
    changes = list_changes(retry_run(factory, run))
    assert changes == [(name, "url", broken.url, working.url) for name in ("", "judge")]
    assert [request.json["model"] for request in working.requests] == ["gpt-4o-mini"] * 2
    assert factory.get_run(run)["scores"][0]["count"] == 1
