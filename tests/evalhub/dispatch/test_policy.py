"""The circuit breaker and the rate limiter, in seeded simulations on a virtual clock."""

import heapq
import math
import random
from collections import Counter, deque
from dataclasses import replace
from itertools import count, pairwise

import pytest

from evalhub.dispatch.handlers import Cause, Claim, Done, Unserved, Wait
from evalhub.dispatch.policy import DestinationState, FailedCall

START = 1_000_000.0
TICK_SECONDS = 0.02
CAUSES = {429: Cause.RATE_LIMITED, 500: Cause.ERROR, 503: Cause.UNAVAILABLE}
SEEDS = range(3)


class Simulation:
    """A dispatcher with three attempts a row. `respond(seconds, row)` returns an HTTP status."""

    def __init__(self, respond, seed=0, *, latency=0.05, retry_after=None, max_rate=math.inf):
        self.respond, self.latency, self.retry_after = respond, latency, retry_after
        self.max_rate, self.random = max_rate, random.Random(seed)
        self.state, self.now = DestinationState(), START
        self.calls, self.scored, self.failed = [], {}, set()
        self.requeued, self.was_open = Counter(), False
        self._waiting, self._in_flight, self._order = [], [], count()

    def enqueue(self, rows, delay=0.0, failing_since=None):
        for row in rows:
            due_at = self.now + delay
            self._push(Claim(row, "k", row, 0, 0, due_at, 0, 0, failing_since, 0, "d", "p"), due_at)

    def run(self, seconds=3600):
        """Returns the elapsed seconds since the start, when no row is left or after `seconds`."""
        deadline = self.now + seconds
        while (self._waiting or self._in_flight) and self.now < deadline:
            self.now += TICK_SECONDS * self.random.uniform(1, 1.5)
            while self._in_flight and self._in_flight[0][0] <= self.now:
                finished_at, _, *call = heapq.heappop(self._in_flight)
                self._finish_call(finished_at, *call)
            self.was_open |= self.state.is_open
            if self.now >= self.state.blocked_until:
                self._start_calls()
        return self.now - START

    def _push(self, claim, due_at):
        heapq.heappush(self._waiting, (due_at, next(self._order), claim))

    def _start_calls(self):
        due = sorted(each for each in self._waiting if each[0] <= self.now)
        if self.state.is_open:
            due.sort(key=lambda each: (each[2].failing_since is not None, self.random.random()))
        requested = min(len(due), 10 - len(self._in_flight))
        for entry in due[: self.state.take_permits(self.now, requested, self.max_rate)]:
            self._waiting.remove(entry)
            status = self.respond(self.now - START, entry[2].id)
            self.calls.append((self.now - START, entry[2].id, status))
            latency = (self.latency if status == 200 else 0.005) * self.random.uniform(0.8, 1.2)
            call = (self.now + latency, next(self._order), entry[2], self.now, status)
            heapq.heappush(self._in_flight, call)

    def _finish_call(self, finished_at, claim, started_at, status):
        if status == 200:
            self.scored[claim.id] = claim.attempts + 1
            for work in self.state.record_success(finished_at):
                self.failed.remove(work.subject_id)
                self.requeued[work.subject_id] += 1
                self.enqueue([work.subject_id], failing_since=0)
            return
        retry = Wait(2**claim.attempts, "", attempted=True) if claim.attempts < 2 else Done(None)
        unserved = Unserved(retry, CAUSES[status], str(status), str(claim.id), self.retry_after)
        call = FailedCall(unserved, started_at, finished_at, bool(self._in_flight))
        claim, outcome = self.state.resolve_failure(claim, call)
        if isinstance(outcome, Wait):
            attempts = claim.attempts + outcome.attempted
            self._push(replace(claim, attempts=attempts), self.now + outcome.seconds)
        else:
            self.failed.add(claim.id)


def build_fixed_window(limit, seconds=1):
    counts = Counter()

    def respond(now, row):
        counts[now // seconds] += 1
        return 200 if counts[now // seconds] <= limit else 429

    return respond


def build_sliding_window(limit):
    served = deque([-1.0] * limit, maxlen=limit)
    return lambda now, row: 429 if now - served[0] < 1 else served.append(now) or 200


def build_token_bucket(limit, burst=None):
    tokens, refilled_at = burst or limit, 0.0

    def respond(now, row):
        nonlocal tokens, refilled_at
        tokens, refilled_at = min(burst or limit, tokens + (now - refilled_at) * limit), now
        if tokens < 1:
            return 429
        tokens -= 1
        return 200

    return respond


def build_strict_spacing(limit):
    return build_token_bucket(limit, burst=1)


@pytest.mark.parametrize("retry_after", [None, 1])
@pytest.mark.parametrize("latency", [0.005, 0.5])
@pytest.mark.parametrize(
    "build_limiter",
    [build_fixed_window, build_sliding_window, build_token_bucket, build_strict_spacing],
)
def test_a_rate_limit_costs_no_attempt_and_little_extra_time(build_limiter, latency, retry_after):
    for seed in SEEDS:
        simulation = Simulation(build_limiter(5), seed, latency=latency, retry_after=retry_after)
        simulation.enqueue(range(200))

        elapsed = simulation.run()

        assert simulation.scored == dict.fromkeys(range(200), 1)
        assert elapsed < (72 if build_limiter is build_strict_spacing else 55)
        assert len(simulation.calls) < 260
        assert not simulation.was_open


def test_a_quota_per_minute_loses_nothing():
    simulation = Simulation(build_fixed_window(60, seconds=60))
    simulation.enqueue(range(240))

    assert simulation.run() < 230
    assert simulation.scored == dict.fromkeys(range(240), 1)
    assert len(simulation.calls) < 330


def test_the_speed_returns_once_the_limit_is_lifted():
    limiter = build_sliding_window(5)
    simulation = Simulation(lambda now, row: limiter(now, row) if now < 20 else 200)
    simulation.enqueue(range(600))

    elapsed = simulation.run()

    assert elapsed < 42
    assert sum(seconds > elapsed - 1 for seconds, _, _ in simulation.calls) > 100


def test_retry_after_pauses_every_row():
    simulation = Simulation(lambda now, row: 429 if 1 < now < 1.1 else 200, retry_after=10)
    simulation.enqueue(range(300))

    simulation.run()

    assert not [seconds for seconds, _, _ in simulation.calls if 1.2 < seconds < 11]
    assert len(simulation.scored) == 300


def test_a_request_that_is_always_refused_fails_and_hardly_slows_the_others():
    simulation = Simulation(lambda now, row: 429 if row == 0 else 200)
    for row in range(1000):
        simulation.enqueue([row], delay=row / 2)

    simulation.run()

    assert (simulation.failed, len(simulation.scored)) == ({0}, 999)
    assert max(seconds - row / 2 for seconds, row, _ in simulation.calls if row) < 2


@pytest.mark.parametrize("max_rate", [0.5, 5, 80])
def test_no_second_exceeds_the_configured_rate(max_rate):
    simulation = Simulation(lambda now, row: 200, max_rate=max_rate)
    simulation.enqueue(range(200))

    elapsed = simulation.run()

    starts, window = [seconds for seconds, _, _ in simulation.calls], math.ceil(max_rate)
    shortest = min(b - a for a, b in zip(starts, starts[window:], strict=False))
    assert shortest >= window / max_rate - 1e-6
    assert elapsed < 1.15 * 200 / max_rate


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("outage_seconds", [10, 40, 600])
@pytest.mark.parametrize("arrival_seconds", [0.1, 4])
def test_an_outage_loses_nothing(status, outage_seconds, arrival_seconds):
    recovery = 1 + outage_seconds
    simulation = Simulation(lambda now, row: status if 1 < now < recovery else 200)
    for row in range(60):
        simulation.enqueue([row], delay=row * arrival_seconds)

    simulation.run()

    assert len(simulation.scored) == 60
    assert set(simulation.requeued.values()) <= {1}
    resumed_at = min(seconds for seconds, _, _ in simulation.calls if seconds >= recovery)
    assert resumed_at - recovery < max(arrival_seconds, min(30, outage_seconds / 2))


def test_probes_start_early_back_off_and_spend_no_attempt():
    simulation = Simulation(lambda now, row: 503)
    simulation.enqueue(range(10))

    simulation.run(600)

    gaps = [b[0] - a[0] for a, b in pairwise(simulation.calls[9:])]
    assert gaps[0] < 1.1
    assert 28 < gaps[-1] <= max(gaps) < 30
    assert len(gaps) < 40
    assert not simulation.failed


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_row_alone_keeps_its_three_attempts(status):
    simulation = Simulation(lambda now, row: status)
    simulation.enqueue([0])

    simulation.run()

    assert (len(simulation.calls), simulation.failed, simulation.was_open) == (3, {0}, False)


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_that_always_fail_among_others_do_not_open_the_breaker(seed):
    simulation = Simulation(lambda now, row: 500 if row % 10 == 0 else 200, seed)
    simulation.enqueue(range(100))

    simulation.run()
    simulation.enqueue([101])
    simulation.run()

    assert (simulation.failed, simulation.was_open) == (set(range(0, 100, 10)), False)
    assert len(simulation.calls) == 91 + 3 * 10


def test_rows_that_always_fail_do_not_keep_the_breaker_open():
    simulation = Simulation(lambda now, row: 500 if row < 20 else 200)
    simulation.enqueue(range(20))
    simulation.run(300)
    assert simulation.state.is_open

    simulation.enqueue([20])

    assert simulation.run() < 340
    assert (simulation.failed, list(simulation.scored)) == (set(range(20)), [20])


def test_a_row_times_out_only_if_a_call_fails_after_its_timeout():
    simulation = Simulation(lambda now, row: 503)
    simulation.enqueue(range(10))

    simulation.run(59)
    assert not simulation.state.has_timed_out(START - 1000, 60)
    simulation.run(21)
    assert simulation.state.has_timed_out(START, 60)
    assert not simulation.state.has_timed_out(START + 30, 60)


def test_an_unrepeatable_probe_spends_its_attempt():
    state, outcome = DestinationState(opened_at=START), Done(None)
    claim = Claim(1, "k", 1, 0, 0, START, 0, 0, None, 0, "d", "p")
    call = FailedCall(Unserved(outcome, Cause.UNREPEATABLE, "", "1"), START + 1, START + 2)

    assert state.resolve_failure(claim, call)[1] is outcome
    assert state.record_success(START + 3) == []


def test_a_permit_that_started_no_call_can_be_taken_again():
    for state in (DestinationState(), DestinationState(opened_at=START)):
        assert [state.take_permits(START, 5, max_rate=1) for _ in range(2)] == [1, 0]
        state.return_permits(START, 1, max_rate=1)
        assert state.take_permits(START, 5, max_rate=1) == 1
