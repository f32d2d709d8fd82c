"""The dispatcher's rules, on a handler that only records what happens to its rows."""

import threading
import time
from collections import Counter
from functools import partial

import pytest
from django.db import OperationalError, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.dispatch import claims, handlers, queue, slots
from evalhub.dispatch.config_version import bump_config_version
from evalhub.dispatch.dispatcher import MAX_LOST_LEASES, Dispatcher
from evalhub.dispatch.handlers import Done, Handler, Limits, Wait
from evalhub.dispatch.models import SlotAllocation, Work, Worker
from tests.support.waiting import wait_until


@pytest.fixture
def handler(transactional_db, monkeypatch):
    class RecordingHandler(Handler):
        kind = "recorded"
        called, recorded, failed, limits = [], [], {}, {}
        call = staticmethod(Done)
        before_prepare = before_record = before_fail = staticmethod(lambda value: None)

        def prepare_calls(self, batch):
            for claim in batch:
                RecordingHandler.before_prepare(claim.subject_id)
            return [partial(self.run, claim.subject_id) for claim in batch]

        def run(self, subject_id):
            self.called.append(subject_id)
            return RecordingHandler.call(subject_id)

        def store_results(self, values):
            for value in values:
                RecordingHandler.before_record(value)
            transaction.on_commit(lambda: self.recorded.extend(values))

        def store_failure(self, subject_id, reason):
            RecordingHandler.before_fail(subject_id)
            self.failed[subject_id] = reason

        def store_cancellations(self, subject_ids):
            raise AssertionError("Nothing is cancelled in these tests.")

    monkeypatch.setitem(handlers._handlers, "recorded", RecordingHandler)
    monkeypatch.setitem(
        handlers._limit_readers,
        "test",
        lambda names: {n: Limits(RecordingHandler.limits.get(n, 4)) for n in names},
    )
    return RecordingHandler


@pytest.fixture
def unblock():
    event = threading.Event()
    yield event
    event.set()


def enqueue_rows(ids, destination="test:a", partition="live"):
    with transaction.atomic():
        options = {
            "instance_id": 1,
            "destination": destination,
            "partition": partition,
            "source": "s",
        }
        queue.enqueue_work(queue.WorkBatch("recorded", dict.fromkeys(ids, 0), **options))


def tick_until(check, *dispatchers):
    wait_until(lambda: [dispatcher.tick() for dispatcher in dispatchers] and check(), pause=0.005)


def build_failing_step(failing_id, error=ValueError):
    def check(value):
        if value == failing_id:
            raise error("holds a payload")
        return Done(value)

    return check


@pytest.mark.parametrize("step", ["before_prepare", "call", "before_record"])
def test_an_error_fails_its_own_row_only(handler, run_dispatcher, step):
    setattr(handler, step, build_failing_step(7))
    enqueue_rows(range(20))

    run_dispatcher()

    assert sorted(handler.recorded) == [n for n in range(20) if n != 7]
    assert list(handler.failed) == [7]
    assert "ValueError" in handler.failed[7]


def test_a_row_whose_failure_cannot_be_stored_is_kept_and_says_why(handler, run_dispatcher):
    handler.before_record = handler.before_fail = build_failing_step(1)
    enqueue_rows(range(3))

    run_dispatcher()

    assert sorted(handler.recorded) == [0, 2]
    assert "ValueError" in queue.get_waiting_reason(Work.objects.get(), worker_alive=True)


@pytest.mark.parametrize("step", ["before_prepare", "before_record"])
def test_an_outage_loses_nothing_and_repeats_no_call(handler, step):
    def fail_once(value):
        setattr(handler, step, lambda value: None)
        raise OperationalError

    setattr(handler, step, fail_once)
    enqueue_rows(range(10))
    deadline = time.monotonic() + 60

    Dispatcher().run(lambda: len(handler.recorded) < 10 and time.monotonic() < deadline)

    assert sorted(handler.called) == sorted(handler.recorded) == list(range(10))
    assert not (Worker.objects.all() or SlotAllocation.objects.all() or Work.objects.all())


def test_waiting_holds_no_slot(handler, run_dispatcher):
    handler.limits["test:a"] = 1
    handler.call = lambda n: Wait(600, "Asleep.") if n < 5 else Done(n)
    enqueue_rows(range(6))

    run_dispatcher()

    assert handler.recorded == [5]
    assert set(Work.objects.values_list("worker_id", "waiting_for")) == {(None, "Asleep.")}


def test_a_stuck_destination_does_not_hold_up_another(handler, run_dispatcher, unblock):
    handler.call = lambda n: Done(n) if n < 0 or unblock.wait(60) else None
    enqueue_rows(range(5000), "test:stuck")
    enqueue_rows([-1, -2], "test:healthy")

    run_dispatcher(until=lambda: len(handler.recorded) == 2)

    assert Work.objects.exclude(worker_id=None).count() <= 8


def test_partitions_of_one_destination_are_served_round_robin(handler, run_dispatcher):
    handler.limits["test:a"] = 1
    enqueue_rows(range(3000), partition="run:1")
    enqueue_rows([-1, -2, -3], partition="live")

    run_dispatcher(until=lambda: {-1, -2, -3} <= set(handler.recorded))

    assert handler.called.index(-3) < 100


def test_a_lowered_limit_applies_to_the_next_calls(handler, run_dispatcher):
    semaphore, running, peaks = threading.Semaphore(0), Counter(), []

    def call(n):
        running[n] = 1
        peaks.append(len(running))
        semaphore.acquire(timeout=60)
        del running[n]
        return Done(n)

    handler.call = call
    enqueue_rows(range(12))
    run_dispatcher(until=lambda: len(handler.called) == 4)
    handler.limits["test:a"] = 1
    bump_config_version()
    run_dispatcher(until=lambda: SlotAllocation.objects.get().requested_slots == 1)
    semaphore.release(12)
    run_dispatcher()

    assert (max(peaks[:4]), set(peaks[4:])) == (4, {1})


@pytest.mark.parametrize("claimed_again", [True, False])
def test_a_late_result_commits_unless_its_row_was_claimed_again(handler, claimed_again):
    enqueue_rows([1])
    with transaction.atomic():
        (lost,) = claims.claim_rows(
            404, "test:a", "live", 1, 1
        )  # by a worker whose lease has run out
    Dispatcher().tick(claiming=False)
    assert (Work.objects.get().is_claimed, Work.objects.get().lost_leases) == (False, 1)

    with transaction.atomic():
        fresh = claims.claim_rows(405, "test:a", "live", 1, 1) if claimed_again else []
        results = [(lost, Done("late")), *((claim, Done("fresh")) for claim in fresh)]
        claims.commit_results(results, handlers.create_handler)

    assert handler.recorded == ["fresh" if claimed_again else "late"]


def test_a_worker_that_lost_its_lease_starts_none_of_its_prefetched_calls(handler, unblock):
    handler.limits["test:a"] = 1
    handler.call = lambda n: unblock.wait(60) and Done(n)
    frozen = Dispatcher()
    enqueue_rows(range(3))
    tick_until(lambda: handler.called and Work.objects.exclude(worker_id=None).count() == 2, frozen)

    frozen._lease.valid_until = 0
    unblock.set()
    wait_until(lambda: not frozen._destinations["test:a"].running_count)

    assert handler.called == [0]


def test_a_row_that_keeps_killing_its_worker_is_failed(handler, run_dispatcher):
    enqueue_rows([1])
    Work.objects.update(lost_leases=MAX_LOST_LEASES)

    run_dispatcher()

    assert (handler.called, list(handler.failed)) == ([], [1])


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 50), st.dictionaries(st.integers(), st.integers(0, 50), max_size=8))
def test_slots_are_divided_fairly_and_never_oversubscribed(total, requested):
    granted = slots.divide_slots(total, requested)

    assert sum(granted.values()) == min(total, sum(requested.values()))
    for key, slot_count in granted.items():
        assert slot_count <= requested[key]
        assert slot_count == requested[key] or slot_count >= max(granted.values()) - 1
