import pytest

from experiments.runs.models import Run
from tests.experiments.factory import EXACT, ExperimentFactory, answer_correctly
from tests.support.endpoint import Response

HEADERS = {"X-Key": "stored-value"}


@pytest.fixture
def preview(serve):
    return serve(answer_correctly)


@pytest.fixture
def agent(factory, preview):
    return factory.create_agent(headers=HEADERS, allowedUrlPatterns=[f"{preview.url}/pr-*"])


@pytest.fixture
def editor_client(log_in, instance):
    return log_in("editor", {instance: "editor"})


def test_editor_runs_a_preview_with_the_stored_secrets(
    factory, apis, agent, preview, editor_client
):
    editor = ExperimentFactory(apis["editor"], factory.serve, factory.run_dispatcher)
    url = f"{preview.url}/pr-7"
    run = editor.complete_run(editor.create_dataset(2), agent, EXACT, webhookUrl=url)
    assert (run["scores"][0]["average"], run["target"]["url"], agent.requests) == (1, url, [])
    assert {(each.path, each.headers["X-Key"]) for each in preview.requests} == {
        ("/pr-7", "stored-value")
    }
    assert url in editor_client.get(f"/admin/experiments/run/{Run.objects.get().pk}/change/").text


def test_url_that_matches_no_pattern_is_refused(factory, agent, preview):
    dataset = factory.create_dataset(1)
    for url in (f"{preview.url}/other", f"{preview.url}/pr-1/../other", f"{agent.url}/pr-1", "x"):
        refused = factory.launch_run(dataset, agent, webhookUrl=url, status=400)
        assert "config.webhookUrl" in str(refused)
    without_patterns = factory.create_agent()
    factory.launch_run(dataset, without_patterns, webhookUrl=f"{preview.url}/pr-1", status=400)
    model = {"llmConnectionId": factory.create_model(str).id, "promptTemplate": "{{input}}"}
    factory.launch_run(dataset, webhookUrl=f"{preview.url}/pr-1", status=400, **model)


def test_removing_the_pattern_stops_queued_calls(factory, api, agent, preview):
    job = factory.launch_run(factory.create_dataset(1), agent, webhookUrl=f"{preview.url}/pr-7")
    api.put(f"webhooks/{agent.id}", {"allowedUrlPatterns": []})
    [row] = factory.list_rows(factory.finish_job(job))
    assert "no longer allows this URL" in row["errorMessage"]
    assert preview.requests == []


def test_retry_keeps_the_preview_url(factory, api, agent, preview):
    preview.respond, url = lambda request: Response(400), f"{preview.url}/pr-7"
    run = factory.complete_run(factory.create_dataset(1), agent, webhookUrl=url)
    preview.respond = answer_correctly
    job = factory.finish_job(api.post(f"experiments/{run['id']}/retry"))
    assert (job["completed"], job["settingChanges"], agent.requests) == (1, [], [])


def test_preview_has_its_own_circuit_breaker(factory, api, agent, preview):
    preview.respond = lambda request: Response(503)
    factory.launch_run(factory.create_dataset(12), agent, webhookUrl=f"{preview.url}/pr-7")
    factory.run_dispatcher(until=lambda: len(preview.requests) >= 10)
    factory.run_dispatcher(ticks=20)
    job = factory.launch_run(factory.create_dataset(3), agent)
    factory.run_dispatcher(until=lambda: factory.get_job(job)["completed"] == 3, timeout=10)
    assert api.get(f"webhooks/{agent.id}")["endpointStatus"]["state"] == "healthy"


def test_admin_form_takes_a_preview_url(factory, agent, preview, editor_client):
    dataset = factory.create_dataset(1)
    form = {"dataset": dataset["id"], "target": "webhook", "webhook": agent.id, "repetitions": 1}
    page = "/admin/experiments/run/add/"
    assert "matches none" in editor_client.post(page, form | {"webhook_url": preview.url}).text
    assert (
        editor_client.post(page, form | {"webhook_url": f"{preview.url}/pr-7"}).status_code == 302
    )
    assert Run.objects.get().target_url == f"{preview.url}/pr-7"
