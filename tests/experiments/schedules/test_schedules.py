from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from experiments.runs.models import Run
from experiments.schedules import firing
from experiments.schedules.firing import fire_due_schedules
from experiments.schedules.models import DatasetSchedule
from tests.experiments.datasets.api_helpers import add_item, create_agent_config
from tests.support.waiting import wait_until

ROUTE = "datasets/qa/schedule"
HOURLY = {"mode": "interval", "intervalValue": 1, "intervalUnit": "hours"}


def create_schedule_fixtures(api, endpoint):
    api.post("datasets", {"name": "qa"})
    add_item(api)
    return {"enabled": True, "experimentConfig": create_agent_config(api, endpoint.url)}


@pytest.fixture
def base(api, endpoint):
    return create_schedule_fixtures(api, endpoint)


def get_next_run_time(api):
    return datetime.fromisoformat(api.get(ROUTE)["nextRunAt"])


def test_a_schedule_echoes_what_was_sent_and_is_replaced_whole(api, base):
    api.get(ROUTE, status=404)
    base["experimentConfig"]["runName"] = "ignored"
    calendar = {"times": ["17:00", "09:00"], "timezone": "Europe/Paris", "daysOfMonth": ["31", "1"]}
    created = api.put(ROUTE, base | calendar, status=200)
    defaults = {"mode": "calendar", "weekdays": [], "lastRunAt": None, "lastError": ""}
    assert created == created | base | calendar | defaults | {"datasetName": "qa"}
    assert api.get(ROUTE) == created

    replaced = api.put(ROUTE, base | HOURLY | {"timezone": ""})
    assert replaced == replaced | {"id": created["id"], "times": [], "timezone": "UTC"}
    api.delete(ROUTE, status=204)
    api.delete(ROUTE, status=404)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"times": []}, "times"),
        ({"times": ["24:00"]}, "times"),
        ({"times": ["9:00"]}, "times"),
        ({"timezone": "../UTC"}, "timezone"),
        ({"weekdays": ["Mon"]}, "weekdays"),
        ({"daysOfMonth": ["32"]}, "daysOfMonth"),
        ({"daysOfMonth": [1]}, "daysOfMonth[0]"),
        ({"mode": "cron"}, "mode"),
        ({"mode": "interval", "intervalValue": 5}, "intervalUnit"),
        (HOURLY | {"intervalUnit": "minutes", "intervalValue": 4}, "intervalValue"),
        (HOURLY | {"intervalUnit": "days", "intervalValue": 366}, "intervalValue"),
        ({"enabled": None}, "enabled"),
        ({"experimentConfig": []}, "experimentConfig"),
        ({"experimentConfig": {"webhookId": "unknown"}}, "experimentConfig.webhookId"),
        ({"experimentConfig": {"repetitions": "2"}}, "experimentConfig.repetitions"),
    ],
)
def test_a_bad_schedule_is_refused_by_field(api, base, fields, field):
    error_response = api.put(ROUTE, base | {"times": ["09:00"]} | fields, status=400)
    assert error_response["errors"][0]["field"] == field


def test_only_a_new_timing_moves_the_next_run(api, base):
    due = api.put(ROUTE, base | HOURLY)["nextRunAt"]
    base["experimentConfig"]["evaluatorIds"] = ["evalhub-exact-match-v1"]
    assert api.put(ROUTE, base | HOURLY)["nextRunAt"] == due
    assert api.put(ROUTE, base | HOURLY | {"intervalValue": 2})["nextRunAt"] > due


def test_missed_firings_collapse_into_one_run(api, base):
    api.put(ROUTE, base | HOURLY)
    due = get_next_run_time(api)
    fire_due_schedules(due - timedelta(seconds=1))
    assert not Run.objects.exists()
    for _ in range(2):
        fire_due_schedules(due + timedelta(hours=5, minutes=10))
    assert Run.objects.count() == 1
    assert get_next_run_time(api) == due + timedelta(hours=6)
    assert api.get(ROUTE)["lastRunAt"]


def test_a_stored_config_with_unknown_keys_still_fires(api, base):
    api.put(ROUTE, base | HOURLY)
    DatasetSchedule.objects.update(experiment_config=base["experimentConfig"] | {"owner": "qa"})
    fire_due_schedules(get_next_run_time(api))
    assert (Run.objects.count(), api.get(ROUTE)["lastError"]) == (1, "")


@pytest.mark.django_db(transaction=True)
def test_several_workers_start_one_run(api, base):
    api.put(ROUTE, base | HOURLY)

    def fire(now):
        try:
            fire_due_schedules(now)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        for _ in range(3):
            list(pool.map(fire, [get_next_run_time(api)] * 6))
    assert Run.objects.count() == 3


def test_a_failed_launch_is_reported_until_one_succeeds(api, base):
    api.put(ROUTE, base | HOURLY)
    api.delete(f"dataset-items/{api.get('datasets/qa/items')['data'][0]['id']}")
    fire_due_schedules(due := get_next_run_time(api))
    failed = api.get(ROUTE)
    assert "item" in failed["lastError"] and failed["lastRunAt"] is None
    assert get_next_run_time(api) > due

    add_item(api)
    fire_due_schedules(get_next_run_time(api))
    assert api.get(ROUTE)["lastError"] == ""
    assert Run.objects.count() == 1


def test_a_schedule_whose_webhook_is_gone_fails_and_can_be_paused(api, base):
    api.put(ROUTE, base | HOURLY)
    api.delete(f"webhooks/{base['experimentConfig']['webhookId']}")
    fire_due_schedules(get_next_run_time(api))
    assert "webhook" in api.get(ROUTE)["lastError"]
    assert api.put(ROUTE, base | HOURLY | {"enabled": False})["nextRunAt"] is None
    api.put(ROUTE, base | HOURLY, status=400)


def test_a_firing_outlives_a_database_outage(api, base, monkeypatch):
    def launch_then_fail(*args, launch=firing.launch_run, **kwargs):
        launch(*args, **kwargs)
        raise OperationalError("the connection was lost")

    api.put(ROUTE, base | HOURLY)
    due = get_next_run_time(api)
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(firing, "launch_run", launch_then_fail)
        fire_due_schedules(due)
    assert DatasetSchedule.objects.get().next_run_at == due
    fire_due_schedules(due)
    assert Run.objects.count() == 1


def test_a_firing_missed_while_the_server_was_down_runs_when_it_starts(start_server, endpoint):
    server = start_server("--no-worker")
    server.api.put(ROUTE, create_schedule_fixtures(server.api, endpoint) | HOURLY)
    missed = timezone.now() - timedelta(days=1)
    server.python(
        "from experiments.schedules.models import DatasetSchedule\n"
        f"DatasetSchedule.objects.update(next_run_at='{missed}')"
    )
    server.start_worker()

    def statuses():
        return [run["latestJobStatus"] for run in server.api.get("datasets/qa/runs")["data"]]

    wait_until(lambda: statuses() == ["completed"], timeout=120, pause=0.5)
    assert get_next_run_time(server.api) > timezone.now()
