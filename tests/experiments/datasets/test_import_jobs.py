"""Imports that a worker runs from a stored upload."""

from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone
from django_q.models import OrmQ

from experiments.datasets import import_jobs, importing
from experiments.datasets.models import DatasetItem, ImportJob, UploadChunk
from tests.experiments.datasets.api_helpers import list_inputs, upload_file
from tests.experiments.datasets.file_helpers import build_workbook

TEXT = "Frage;Notiz\nä;1\nb;2\nc;3\n"


@pytest.fixture(autouse=True)
def small_chunks(qa, monkeypatch):
    monkeypatch.setattr(import_jobs, "CHUNK_BYTES", 10)
    monkeypatch.setattr(importing, "CHUNK_ROWS", 2)


@pytest.fixture
def after_first_chunk(monkeypatch):
    def install(action):
        def report_then_act(attempt, item_count):
            report_progress(attempt, item_count)
            monkeypatch.setattr(import_jobs._Attempt, "report_progress", report_progress)
            action()

        report_progress = import_jobs._Attempt.report_progress
        monkeypatch.setattr(import_jobs._Attempt, "report_progress", report_then_act)

    return install


def queue_file(api, content=TEXT, name="a.csv", **options):
    job = upload_file(
        api, name, content, route="import-jobs", status=202, inputColumns="Frage", **options
    )
    return f"import-jobs/{job['id']}"


def run_queued_tasks():
    tasks = list(OrmQ.objects.all())
    OrmQ.objects.all().delete()
    for task in tasks:
        assert task.func() == "experiments.datasets.import_jobs.run_import_job"
        import_jobs.run_import_job(*task.args())


def expire_leases():
    ImportJob.objects.update(updated_at=timezone.now() - timedelta(hours=1))


def test_a_job_reports_progress_and_then_its_result(api, after_first_chunk):
    route, seen = queue_file(api, TEXT.encode("cp1252"), encoding="cp1252"), []
    assert (api.get(route)["status"], api.get(route)["waitingFor"]) == (
        "pending",
        "No worker is running.",
    )
    after_first_chunk(lambda: seen.append((api.get(route), list_inputs(api))))
    run_queued_tasks()

    [(running, inputs)] = seen
    assert (running["status"], running["created"], inputs) == ("running", 2, [])
    assert 0 < running["percent"] < 100
    job = api.get(route)
    assert job == job | {
        "status": "completed",
        "created": 3,
        "percent": 100,
        "ignoredColumns": ["Notiz"],
    }
    assert (list_inputs(api), UploadChunk.objects.count()) == (["ä", "b", "c"], 0)


def test_a_workbook_is_read_from_its_stored_chunks(api, monkeypatch):
    monkeypatch.setattr(import_jobs, "CHUNK_BYTES", 1000)
    queue_file(api, build_workbook(["Frage"], ["a"]), "a.xlsx")
    run_queued_tasks()
    assert list_inputs(api) == ["a"]


def test_a_bad_row_fails_the_job_and_leaves_nothing(api):
    route = queue_file(api, TEXT + ";4\n")
    run_queued_tasks()
    job = api.get(route)
    assert (job["status"], job["created"]) == ("failed", 0)
    assert job["error"].startswith("Row 5 has no input")
    assert not DatasetItem.objects.exists() and not UploadChunk.objects.exists()


def test_a_lost_or_doubled_task_imports_once(api):
    queue_file(api)
    OrmQ.objects.all().delete()
    import_jobs.resume_import_jobs()
    import_jobs.resume_import_jobs()
    run_queued_tasks()
    assert list_inputs(api) == ["ä", "b", "c"]


def test_an_interrupted_job_starts_again_when_its_lease_expires(api, after_first_chunk):
    def lose_connection():
        raise OperationalError("the connection was lost")

    route = queue_file(api)
    after_first_chunk(lose_connection)
    run_queued_tasks()
    import_jobs.resume_import_jobs()
    assert (api.get(route)["status"], OrmQ.objects.count()) == ("running", 0)

    expire_leases()
    import_jobs.resume_import_jobs()
    run_queued_tasks()
    assert (api.get(route)["status"], list_inputs(api)) == ("completed", ["ä", "b", "c"])


def test_a_worker_that_was_replaced_publishes_nothing(api, after_first_chunk):
    def take_over():
        expire_leases()
        import_jobs.resume_import_jobs()
        run_queued_tasks()

    route = queue_file(api)
    after_first_chunk(take_over)
    run_queued_tasks()
    assert (api.get(route)["status"], DatasetItem.objects.count()) == ("completed", 3)


def test_a_file_that_stops_every_worker_fails(api):
    route = queue_file(api)
    ImportJob.objects.update(status="running", attempts=import_jobs.MAX_ATTEMPTS)
    expire_leases()
    run_queued_tasks()
    assert "stopped 5 times" in api.get(route)["error"]


def test_abandoned_uploads_and_deleted_datasets_leave_no_rows(api):
    queue_file(api)
    ImportJob.objects.update(status="uploading")
    expire_leases()
    import_jobs.resume_import_jobs()
    assert not ImportJob.objects.exists()

    route = queue_file(api)
    api.delete("datasets/qa")
    run_queued_tasks()
    api.get(route, status=404)
    assert not UploadChunk.objects.exists()


def test_the_dataset_page_shows_progress_and_then_a_failure(api, instance, log_in):
    queue_file(api, TEXT + ";4\n")
    viewer = log_in("viewer", {instance: "viewer"})
    url = f"/admin/experiments/dataset/{ImportJob.objects.get().dataset_id}/"
    assert "Importing a.csv" in viewer.get(f"{url}change/").text
    assert "HX-Refresh" not in viewer.get(f"{url}import-jobs/")

    run_queued_tasks()
    assert viewer.get(f"{url}import-jobs/")["HX-Refresh"] == "true"
    assert "Nothing was imported from a.csv. Row 5" in viewer.get(f"{url}change/").text
