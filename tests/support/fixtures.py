"""Fixtures for every test.

In this process: `api` (Admin key), `apis` (by role), `instance`, and `run_dispatcher()`.
On a real server shared by the session: `server`, and a fresh instance in `live` or `live_apis`.
On a real server of the test's own: `start_server(*serve_args, **variables)`.
"""

import time
from contextlib import ExitStack

import pytest
from django.db.models.signals import post_migrate

from tests.support.api import Api
from tests.support.endpoint import Endpoint
from tests.support.server import Server


def pytest_collection():
    # Roles replace Django's permissions, and writing them again after each test is slow.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


@pytest.fixture
def instance(db):
    """Rolled back after the test. Add `transactional_db` for threads or on-commit callbacks."""
    from evalhub.accounts.instances import create_instance

    return create_instance("default")


@pytest.fixture
def apis(instance):
    from tests.support.tenants import create_keys

    return {role: Api(key) for role, key in create_keys(instance).items()}


@pytest.fixture
def api(apis):
    return apis["admin"]


@pytest.fixture
def run_dispatcher(transactional_db):
    """`run_dispatcher()` runs a real dispatcher here until no work is due, held or running.

    `run_dispatcher(skip_delays=True)` makes waiting rows due at once, until none is left.
    `until=check` runs until `check()` is true, and `ticks=n` for n ticks.
    """
    from evalhub.dispatch.dispatcher import Dispatcher
    from evalhub.dispatch.models import Work

    worker = Dispatcher()

    def is_idle(skip_delays):
        if skip_delays:
            Work.objects.filter(worker_id=None, due_at__gt=time.time()).update(due_at=time.time())
        waiting = Work.objects.filter(worker_id=None, due_at__gt=time.time())
        return not Work.objects.exclude(id__in=waiting).exists()

    def run(until=None, *, skip_delays=False, ticks=None, timeout=60):
        if ticks:
            until = iter([False] * ticks + [True]).__next__
        deadline = time.monotonic() + timeout
        while True:
            idle = is_idle(skip_delays)
            if until() if until else idle:
                return
            assert time.monotonic() < deadline, list(Work.objects.values()[:5])
            worker.tick()
            time.sleep(0.005)

    return run


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def _spare_tenants():
    return []


@pytest.fixture
def live_apis(server, _spare_tenants):
    if not _spare_tenants:
        _spare_tenants.extend(server.new_tenants(20))
    return _spare_tenants.pop()


@pytest.fixture
def live(live_apis):
    return live_apis["admin"]


@pytest.fixture
def start_server(tmp_path_factory):
    with ExitStack() as servers:

        def start(*args, **variables):
            directory = tmp_path_factory.mktemp("server")
            return servers.enter_context(Server(directory, *args, **variables))

        yield start


@pytest.fixture
def scorer():
    """A loopback endpoint that answers 1 until its `respond` is swapped."""
    with Endpoint() as endpoint:
        yield endpoint
