from contextlib import ExitStack

import pytest

from tests.experiments.factory import ExperimentFactory
from tests.support.endpoint import Endpoint


@pytest.fixture
def serve():
    with ExitStack() as endpoints:
        yield lambda respond: endpoints.enter_context(Endpoint(respond))


@pytest.fixture
def factory(api, serve, run_dispatcher):
    return ExperimentFactory(api, serve, run_dispatcher)


@pytest.fixture
def live_factory(live, serve):
    return ExperimentFactory(live, serve)


@pytest.fixture
def no_trace_wait(monkeypatch):
    monkeypatch.setattr("evalhub.traces.arrival.IDLE_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr("experiments.runs.scoring.TRACE_TIMEOUT_SECONDS", 0)
