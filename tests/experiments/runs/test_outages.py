"""Runs whose agent, model or scorer is down."""

import threading

import pytest

from evalhub.dispatch import policy
from experiments.runs.plans import RunHandler
from tests.experiments.factory import EXACT, answer_correctly, get_job_counts
from tests.support.endpoint import Raw, Response
from tests.support.server import find_free_port


@pytest.fixture(autouse=True)
def _shorten_probe_interval(monkeypatch):
    monkeypatch.setattr(policy, "MIN_PROBE_SECONDS", 0.05)


@pytest.fixture
def _short_pause_timeout(monkeypatch):
    monkeypatch.setattr(RunHandler, "pause_timeout_seconds", 0)


def wait_for_pause(factory, job):
    factory.run_dispatcher(
        lambda: "paused" in factory.get_job(job)["waitingFor"], skip_delays=True, timeout=20
    )


@pytest.mark.parametrize("response", [Raw([]), Response(503)])
def test_an_agent_s_outage_loses_no_row(factory, response):
    agent = factory.create_agent(lambda request: response, maxConcurrency=1)
    job = factory.launch_run(factory.create_dataset(12), agent, EXACT)
    wait_for_pause(factory, job)

    agent.respond = answer_correctly

    assert get_job_counts(factory.finish_job(job)) == ("completed", 12, 12, 0)
    assert factory.get_run(job)["scores"][0]["count"] == 12


def test_a_scorer_s_outage_loses_no_score(factory):
    scorer = factory.create_scorer(lambda request: Response(503))
    agent = factory.create_agent(
        lambda request: request.json["n"] == 0 or is_released.wait(30), outputPath=""
    )
    is_released = threading.Event()
    job = factory.launch_run(factory.create_dataset(8), agent, scorer)
    factory.run_dispatcher(lambda: factory.api.logs(status="failed"), skip_delays=True)
    is_released.set()
    wait_for_pause(factory, job)

    scorer.respond = lambda request: 1

    assert get_job_counts(factory.finish_job(job)) == ("completed", 8, 8, 0)
    assert [log["status"] for log in factory.api.logs()] == ["completed"] * 8


@pytest.mark.usefixtures("_short_pause_timeout")
def test_a_run_against_a_dead_agent_ends_and_says_so(factory):
    agent = factory.create_agent(url=f"http://127.0.0.1:{find_free_port()}")

    job = factory.finish_job(factory.launch_run(factory.create_dataset(450), agent, EXACT))

    assert get_job_counts(job) == ("completed", 450, 0, 450)
    assert "was unavailable" in job["error"]
    assert all("refused" in row["errorMessage"] for row in factory.list_rows(job))


@pytest.mark.usefixtures("_short_pause_timeout")
def test_a_run_with_a_dead_scorer_ends_and_keeps_its_outputs(factory):
    scorer = factory.create_scorer(lambda request: Response(500))
    job = factory.launch_run(factory.create_dataset(30), factory.create_agent(), scorer, EXACT)

    job = factory.finish_job(job)

    assert get_job_counts(job) == ("completed", 30, 30, 0)
    assert "A scorer failed. The endpoint was unavailable" in job["error"]
    scores = {score["name"]: score for score in factory.get_run(job)["scores"]}
    assert (scores["quality"]["failed"], scores["exact-match"]["count"]) == (30, 30)


def test_an_agent_s_500_is_its_result_and_pauses_nothing(factory):
    agent = factory.create_agent(lambda request: Response(500))

    job = factory.finish_job(factory.launch_run(factory.create_dataset(30), agent, EXACT))

    assert (get_job_counts(job), len(agent.requests)) == (("completed", 30, 0, 30), 30)
