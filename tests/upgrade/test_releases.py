"""What each release stored opens whole in this version, on the database under test."""

import pytest

from tests.support.api import Api
from tests.support.endpoint import Endpoint
from tests.support.server import Server
from tests.support.waiting import wait_until
from tests.upgrade.admin_session import SESSION_COOKIE, AdminSession
from tests.upgrade.recording import (
    ENVIRONMENT,
    RELEASES_DIRECTORY,
    Database,
    Recording,
    is_queue_empty,
    summarize_results,
)
from tests.upgrade.services import TOKENS, FakeServices

WORK_KINDS = {"score-span", "await-trace", "backfill", "feed-run", "answer-row", "score-row"}
# Libraries create these, and evalhub's settings and admin never write to them.
UNUSED_TABLES = {
    "accounts_user_groups",
    "accounts_user_user_permissions",
    "auth_group",
    "auth_group_permissions",
    "axes_accessattemptexpiration",
    "axes_accessfailurelog",
    "axes_accesslog",
    "django_admin_log",
    "django_q_task",
}
# Sessions and lockouts expire, and a recording is older than either lasts.
POSTPONE_EXPIRY = """
UPDATE django_session SET expire_date = '2999-01-01 00:00:00';
UPDATE axes_accessattempt SET attempt_time = CURRENT_TIMESTAMP;
"""

pytestmark = pytest.mark.process


@pytest.fixture
def endpoint():
    with Endpoint(FakeServices()) as running:
        yield running


@pytest.fixture
def server(tmp_path):
    """Not started, so its database is not migrated yet."""
    stopped = Server(tmp_path, "--no-worker", **ENVIRONMENT)
    yield stopped
    stopped.close()


@pytest.fixture
def database(server):
    return Database(server)


@pytest.fixture(params=sorted(path.name for path in RELEASES_DIRECTORY.iterdir()))
def recording(request, database, endpoint):
    loaded = Recording.load(request.param, database.vendor, endpoint.url)
    database.execute(loaded.dump)
    database.execute(POSTPONE_EXPIRY)
    return loaded


def drop_added_fields(actual, recorded):
    if isinstance(actual, dict) and isinstance(recorded, dict):
        return {
            key: drop_added_fields(actual[key], recorded[key]) for key in actual if key in recorded
        }
    if isinstance(actual, list) and isinstance(recorded, list) and len(actual) == len(recorded):
        return list(map(drop_added_fields, actual, recorded, strict=True))
    return actual


def test_recording_covers_every_table_and_work_kind(recording, database):
    empty_tables = {name for name, count in database.count_rows_by_table().items() if not count}
    assert empty_tables == UNUSED_TABLES
    assert {kind for (kind,) in database.query("SELECT kind FROM dispatch_work")} == WORK_KINDS
    for condition in ("attempts > 0", "worker_id IS NOT NULL", "queue LIKE '%|replay'"):
        assert database.query(f"SELECT 1 FROM dispatch_work WHERE {condition}"), condition


def test_stored_data_reads_the_same(recording, server):
    server.start()
    for route, recorded in recording.responses.items():
        assert drop_added_fields(server.api.get(route), recorded) == recorded, route
    assert_keys_keep_their_access(server, recording.credentials)
    assert_logins_are_kept(server, recording.credentials["session"])


def assert_keys_keep_their_access(server, keys):
    viewer = Api(keys["viewer"], url=server.url)
    viewer.get("datasets")
    viewer.post("datasets", {"name": "new"}, status=403)
    Api(keys["revoked"], url=server.url).get("datasets", status=401)
    datasets = Api(keys["second"], "second", server.url).get("datasets")["data"]
    assert [dataset["name"] for dataset in datasets] == ["private"]


def assert_logins_are_kept(server, session_cookie):
    session = AdminSession(server)
    session.cookies[SESSION_COOKIE] = session_cookie
    assert "member-1" in session.get_page("accounts/membership/").text
    assert "each-span" in session.get_page("accounts/change/").text
    assert AdminSession(server).log_in(server.username, server.password).status_code == 302
    assert AdminSession(server).log_in("member-1", "incorrect").status_code == 429


def test_queued_work_finishes_and_old_runs_stay_usable(recording, server, database, endpoint):
    def finish_work():
        wait_until(lambda: is_queue_empty(database), timeout=240, pause=0.5)

    api = server.start().api
    server.start_worker()
    finish_work()
    assert summarize_results(api) == recording.results
    secrets = {request.path: request.headers["Authorization"] for request in endpoint.requests}
    assert secrets == TOKENS
    assert "header-secret" in {request.headers["X-Team"] for request in endpoint.requests}

    runs = {run["name"]: run for run in recording.responses["experiments"]["data"]}
    retried = [runs[name] for name in ("failed-agent", "failed-model", "cancelled")]
    for run in retried:
        api.post(f"experiments/{run['id']}/retry")
    new_jobs = {
        name: api.post("jobs", {"type": "llm-experiment", "config": runs[name]["latestJobConfig"]})
        for name in ("agent", "model")
    }
    finish_work()
    for run in retried:
        rows = api.get(f"experiments/{run['id']}/rows")["data"]
        assert [(row["status"], len(row["scores"])) for row in rows] == [("completed", 5)] * 2
    for name, job in new_jobs.items():
        comparison = api.get(
            f"experiments/{job['datasetRunId']}/comparison", baseline=runs[name]["id"]
        )
        assert comparison["scorers"] == {"changed": [], "added": [], "removed": []}
        assert len(comparison["scores"]) == 5

    # django-q2 stores only failed tasks, such as one that names a function which has moved.
    wait_until(lambda: not database.query("SELECT 1 FROM django_q_ormq"))
    assert database.query("SELECT func, result FROM django_q_task") == []
    assert server.python(RUN_SCHEDULED_JOBS) == ""
    assert "Traceback" not in server.log


RUN_SCHEDULED_JOBS = """
import ast, logging, sys
from django.utils.module_loading import import_string
from django_q.models import Schedule

logging.getLogger().addHandler(logging.StreamHandler(sys.stdout))
for schedule in Schedule.objects.all():
    import_string(schedule.func)(ast.literal_eval(schedule.args))
"""
