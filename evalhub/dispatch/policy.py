"""One destination's circuit breaker and rate limiter. Pure: every time is an argument."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evalhub.dispatch.handlers import Cause, Claim, Outcome, Unserved, Wait

# The circuit breaker opens at this many failures, of this many different requests.
MIN_FAILURES = 5
MIN_FAILED_REQUESTS = 3
MIN_PROBE_SECONDS = 1
MAX_PROBE_SECONDS = 29  # with the dispatcher's own latency, under 30 s
# A pause lasts this fraction of the outage so far, which bounds the delay after recovery.
BACKOFF_FRACTION = 1 / 3
MAX_FAILED_WORK = 1000

# For this long after a served call, a 429 is a rate limit and not an outage. Many quotas are
# renewed once a minute.
SERVING_SECONDS = 65
# A request that is refused this often may be the cause itself, as one above a token quota is. It
# first stops slowing the destination, and later spends its attempts.
MAX_SLOWING_REFUSALS = 3
MAX_FREE_REFUSALS = 20
MIN_PAUSE_SECONDS = 0.25
INITIAL_RATE = 20
MIN_RATE = 1
# A 429 this soon after the previous one means that the rate is far too high.
OVERSHOOT_SECONDS = 1.5
OVERSHOOT_FACTOR = 0.6
DECREASE_FACTOR = 0.85
# The rate stays level at first, has doubled after DOUBLING_SECONDS, and then rises steeply.
DOUBLING_SECONDS = 12
SLOWDOWN_SECONDS = 30
# Permits accumulate for this long, since dispatchers take them once a tick.
BURST_SECONDS = 0.05
# Keeps every second under a configured rate, despite accumulated permits and calls that start late.
RATE_MARGIN = 2 * BURST_SECONDS
MAX_INTERVAL_SECONDS = 24 * 3600


class FailedCall(NamedTuple):
    unserved: Unserved
    started_at: float
    finished_at: float
    is_concurrent: bool = False  # whether other calls were still in flight
    observed_rate: float = 0  # an estimate of the destination's recent calls per second


class FailedWork(NamedTuple):
    kind: str
    subject_id: int
    is_unavailable: bool  # whether to requeue it even if no other request failed


@dataclass(slots=True)
class DestinationState:
    """What all workers know of a destination. Times are epoch seconds, and 0 means never."""

    served_at: float = 0
    failed_at: float = 0
    reason: str = ""  # of the latest failure
    next_call_at: float = 0

    # The failures since the last served call.
    failing_since: float = 0
    failure_count: int = 0
    failed_keys: list[str] = field(default_factory=list)
    failed_work: list[FailedWork] = field(default_factory=list)
    opened_at: float = 0
    probe_at: float = 0
    recovered_at: float = 0

    base_rate: float = 0
    slowed_at: float = 0
    refusing_since: float = 0
    paused_until: float = 0

    @property
    def is_open(self) -> bool:
        return bool(self.opened_at)

    @property
    def blocked_until(self) -> float:
        if not self.is_open:
            return max(self.next_call_at, self.paused_until)
        paused_until = min(self.paused_until, self.failed_at + MAX_PROBE_SECONDS)
        return max(self.next_call_at, paused_until, self.probe_at)

    @property
    def last_event_at(self) -> float:
        return max(self.failed_at, self.recovered_at, self.paused_until, self.next_call_at)

    def is_obsolete(self, now: float) -> bool:
        """Whether it no longer affects any decision, and can be deleted."""
        return not self.failing_since and now > self.last_event_at + SERVING_SECONDS

    def get_adaptive_rate(self, now: float) -> float:
        """The calls per second that recent 429s allow. Infinite without any."""
        elapsed = max(0, now - self.paused_until)
        if not self.base_rate or elapsed > SLOWDOWN_SECONDS:
            return math.inf
        return self.base_rate * math.exp2((elapsed / DOUBLING_SECONDS) ** 3)

    def get_rate(self, now: float, max_rate: float) -> float:
        return min(self.get_adaptive_rate(now), max_rate / (1 + RATE_MARGIN))

    def take_permits(self, now: float, requested: int, max_rate: float = math.inf) -> int:
        """Return how many of `requested` calls may start now. While open, that is one probe."""
        if requested <= 0 or now < self.blocked_until:
            return 0
        if self.is_open:
            requested, self.probe_at = 1, self._get_next_probe_time(now)
        rate = self.get_rate(now, max_rate)
        if rate == math.inf:
            return requested
        start = max(self.next_call_at, now - BURST_SECONDS)
        count = min(requested, int((now - start) * rate) + 1)
        self.next_call_at = start + min(count / rate, MAX_INTERVAL_SECONDS)
        return count

    def return_permits(self, now: float, count: int, max_rate: float = math.inf) -> None:
        """Give back permits that started no call."""
        self.probe_at = 0
        self.next_call_at -= min(count / self.get_rate(now, max_rate), MAX_INTERVAL_SECONDS)

    def record_success(self, served_at: float) -> list[FailedWork]:
        """Return the work to requeue, if this ends a series of failures."""
        self.served_at = max(self.served_at, served_at)
        if served_at >= self.refusing_since:
            self.refusing_since = 0
        if served_at < self.failing_since:
            return []
        was_outage = len(self.failed_keys) > 1
        recovered = [work for work in self.failed_work if was_outage or work.is_unavailable]
        if self.is_open:
            self.paused_until = min(self.paused_until, served_at)
            self.recovered_at = served_at
        self.failing_since = self.failure_count = 0
        self.opened_at = self.probe_at = 0
        self.failed_keys, self.failed_work = [], []
        return recovered

    def resolve_failure(self, claim: Claim, call: FailedCall) -> tuple[Claim, Outcome]:
        """Record a failed call. Return the row's updated claim, and the outcome to commit."""
        unserved, now = call.unserved, call.finished_at
        self.reason, waiting_reason = unserved.reason, f"Waiting to retry. {unserved.reason}"
        if unserved.cause == Cause.RATE_LIMITED:
            is_free = self._record_refusal(call, claim.refusals)
            delay = _get_refusal_delay(claim.refusals, unserved.retry_after)
            claim = replace(claim, refusals=claim.refusals + 1)
            if is_free:
                return claim, Wait(delay, waiting_reason)
        failing_since = now if claim.failing_since is None else claim.failing_since
        claim = replace(claim, failing_since=failing_since)
        # A row that has failed since before a served call says nothing about the destination.
        indicates_outage = failing_since > self.served_at
        self.failed_at = max(self.failed_at, now)
        if indicates_outage and not self.is_open:
            self._count_failure(unserved.request_key, now)
        if unserved.cause == Cause.UNREPEATABLE:
            return claim, unserved.outcome
        if self.is_open or call.started_at < self.recovered_at:
            # The row keeps its position in the queue, whose head is checked for expiry.
            return claim, Wait(claim.created_at - now, waiting_reason)
        is_final = not isinstance(unserved.outcome, Wait)
        if is_final and now > self.served_at and len(self.failed_work) < MAX_FAILED_WORK:
            self.failing_since = self.failing_since or now
            is_unavailable = indicates_outage and unserved.cause == Cause.UNAVAILABLE
            self.failed_work.append(FailedWork(claim.kind, claim.subject_id, is_unavailable))
        return claim, unserved.outcome

    def has_timed_out(self, created_at: float, timeout_seconds: float) -> bool:
        """Whether a call still failed after a row had waited that long for the recovery."""
        return self.is_open and self.failed_at >= max(created_at, self.opened_at) + timeout_seconds

    def _record_refusal(self, call: FailedCall, refusal_count: int) -> bool:
        """Slow down after a 429. Return whether it spends no attempt."""
        now = call.finished_at
        if refusal_count < MAX_SLOWING_REFUSALS:
            # Calls that were in flight together show one excess, and lower the rate once.
            if call.started_at >= self.slowed_at:
                self.base_rate, self.slowed_at = self._get_reduced_rate(call), now
            self.refusing_since = self.refusing_since or now
            backoff = 0 if call.is_concurrent else _get_backoff(now - self.refusing_since)
            pause = max(MIN_PAUSE_SECONDS, call.unserved.retry_after or backoff)
            self.paused_until = max(self.paused_until, now + pause)
        is_serving = call.is_concurrent or now - self.served_at < SERVING_SECONDS
        return is_serving and refusal_count < MAX_FREE_REFUSALS

    def _count_failure(self, request_key: str, now: float) -> None:
        self.failing_since = self.failing_since or now
        self.failure_count += 1
        if request_key not in self.failed_keys:
            self.failed_keys.append(request_key)
        if self.failure_count >= MIN_FAILURES and len(self.failed_keys) >= MIN_FAILED_REQUESTS:
            self.opened_at = now
            self.probe_at = self._get_next_probe_time(now)

    def _get_next_probe_time(self, now: float) -> float:
        return now + max(MIN_PROBE_SECONDS, _get_backoff(now - self.opened_at))

    def _get_reduced_rate(self, call: FailedCall) -> float:
        now = call.finished_at
        rate = min(self.get_adaptive_rate(now), max(INITIAL_RATE, call.observed_rate))
        if not (call.is_concurrent or self.served_at >= self.slowed_at):
            return rate  # no call was served since the last decrease, so the pause grows instead
        is_overshoot = now - self.paused_until < OVERSHOOT_SECONDS
        return max(MIN_RATE, rate * (OVERSHOOT_FACTOR if is_overshoot else DECREASE_FACTOR))


def _get_refusal_delay(refusal_count: int, retry_after: float | None) -> float:
    """A refused row's own wait, which lets other rows go first."""
    backoff = MIN_PAUSE_SECONDS * math.exp2(min(refusal_count, MAX_FREE_REFUSALS))
    return max(retry_after or 0, min(backoff, MAX_PROBE_SECONDS))


def _get_backoff(outage_seconds: float) -> float:
    return min(outage_seconds * BACKOFF_FRACTION, MAX_PROBE_SECONDS)
