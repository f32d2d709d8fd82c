"""No request, dispatcher tick or periodic job leaves its thread reading an old snapshot."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.http import HttpResponse
from django.urls import path

from evalhub.accounts.models import Instance
from evalhub.dispatch import handlers, periodic, queue
from evalhub.dispatch.dispatcher import Dispatcher

pytestmark = pytest.mark.django_db(transaction=True)

urlpatterns = [path("v1/leak", lambda request: request.META["test.leak"]() or HttpResponse())]


@pytest.fixture(params=["iterator", "cursor"])
def leak_cursor(request):
    """Reads one row and keeps the cursor alive, as a traceback or a reference cycle does."""
    Instance.objects.bulk_create(Instance(name=f"old-{number}") for number in range(5))
    cursors = []

    def leak():
        if request.param == "iterator":
            cursor = Instance.objects.iterator(chunk_size=1)
        else:
            cursor = connection.cursor()
            cursor.execute("SELECT id FROM accounts_instance")
        cursors.append(cursor)
        next(iter(cursor.fetchmany(1)) if request.param == "cursor" else cursor)

    yield leak
    assert cursors, "Nothing called leak()."
    for cursor in cursors:
        cursor.close()


def assert_thread_sees_new_commits():
    def insert_row():
        Instance.objects.bulk_create([Instance(name="new")])
        connection.close()

    with ThreadPoolExecutor() as executor:
        executor.submit(insert_row).result()
    assert Instance.objects.filter(name="new").update(name="renamed") == 1


@pytest.mark.urls(__name__)
def test_request_releases_its_snapshot(leak_cursor, rf):
    # The test client disconnects Django's end-of-request cleanup, so the handler is called.
    environ = rf.get("/v1/leak").environ | {"test.leak": leak_cursor}
    response = WSGIHandler()(environ, lambda status, headers: None)
    response.close()
    assert response.status_code == 200
    assert_thread_sees_new_commits()


def test_periodic_job_releases_its_snapshot(leak_cursor, monkeypatch):
    monkeypatch.setitem(periodic._jobs, "leak", leak_cursor)
    periodic.run_periodic_job("leak")
    assert_thread_sees_new_commits()


def test_dispatcher_tick_releases_its_snapshot(leak_cursor, monkeypatch):
    class LeakingHandler:
        def prepare_calls(self, claims):
            leak_cursor()
            return [handlers.Done(None)]

    monkeypatch.setitem(handlers._handlers, "leak", LeakingHandler)
    batch = queue.WorkBatch(
        "leak", {1: 0}, instance_id=1, destination="a", partition="a", source="a"
    )
    queue.enqueue_work(batch)
    Dispatcher().tick()
    assert_thread_sees_new_commits()
