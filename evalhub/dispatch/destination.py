"""One destination inside one dispatcher: its prefetched calls, and the threads that make them."""

import logging
import math
import threading
import time
from collections import deque
from concurrent.futures import Executor

from evalhub.dispatch.handlers import Call, Cause, Claim, Failed, Limits, Outcome, Unserved
from evalhub.dispatch.policy import FailedCall
from evalhub.dispatch.queue import BACKGROUND
from evalhub.dispatch.workers import Lease

log = logging.getLogger(__name__)

# The prefetch holds about this much work at the recent throughput, and at least one call a slot.
PREFETCH_SECONDS = 0.25
MAX_PREFETCH = 1024
MAX_PREFETCH_SIZE = 16 * 1024 * 1024
# Slots are kept this long after the last due row, so that steady traffic does not re-lease them.
LINGER_SECONDS = 0.5

type CallResult = tuple[Claim, Outcome | FailedCall]


def report_internal_error(error: BaseException) -> Failed:
    log.error("A work row failed", exc_info=error)
    return Failed(f"evalhub failed on this row ({type(error).__name__}). Its log says where.")


class Destination:
    def __init__(
        self,
        executor: Executor,
        lease: Lease,
        results: deque[CallResult],
        served_at: dict[str, float],
    ) -> None:
        self.limits = Limits()
        self.is_refused = False  # no call starts until a 429 has reached the shared state
        self.rotation = 0  # which partition claims first
        self.due_seen_at = time.monotonic()
        self._executor, self._lease, self._results = executor, lease, results
        self._served_at = served_at
        self._lock = threading.Lock()
        self._foreground: deque[tuple[Claim, Call]] = deque()
        self._background: deque[tuple[Claim, Call]] = deque()
        self._slot_count = self._running_count = self._finished_count = 0
        self._starting_count = 0  # threads that have yet to take their first call
        self._throughput, self._measured_at = 0.0, time.monotonic()

    @property
    def running_count(self) -> int:
        return self._running_count

    def get_demand(self) -> int:
        if time.monotonic() - self.due_seen_at < LINGER_SECONDS:
            return self.limits.concurrency
        queued = len(self._foreground) + len(self._background)
        return min(self.limits.concurrency, self._running_count + queued)

    def restrict_slots(self, slot_count: int) -> int:
        """Use at most this many slots from now on. Returns the calls still in flight."""
        with self._lock:
            self._slot_count = min(self._slot_count, slot_count)
            return self._running_count

    def grant_slots(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self.start_calls()

    def measure_throughput(self) -> None:
        now = time.monotonic()
        with self._lock:
            finished_count, self._finished_count = self._finished_count, 0
        decay = math.exp((self._measured_at - now) / PREFETCH_SECONDS)
        self._throughput, self._measured_at = self._throughput * decay + finished_count, now

    def get_prefetch_capacity(self, *, background: bool) -> tuple[int, int]:
        """Rows and bytes left to claim. Background rows never displace foreground ones."""
        with self._lock:
            queued = [*self._foreground, *(self._background if background else ())]
            free_slots = max(0, self._slot_count - self._running_count)
            row_count = self._get_prefetch_depth() + free_slots - len(queued)
        return row_count, MAX_PREFETCH_SIZE - sum(claim.size for claim, _ in queued)

    def get_start_capacity(self) -> int:
        """The free slots that no prefetched call is about to take."""
        with self._lock:
            queued = len(self._foreground) + len(self._background)
            return self._slot_count - self._running_count - queued

    def prefetch_call(self, claim: Claim, call: Call) -> None:
        calls = self._background if claim.partition == BACKGROUND else self._foreground
        calls.append((claim, call))

    def add_finished_count(self, row_count: int) -> None:
        with self._lock:
            self._finished_count += row_count

    def evict_prefetched(self, max_count: float, *, evict_all: bool) -> list[Claim]:
        """Remove prefetched calls: all, or those that would wait long or exceed `max_count`."""
        evicted = []
        with self._lock:
            keep_count = min(max_count + self._starting_count, 2 * self._get_prefetch_depth())
            for calls in (self._foreground, self._background):
                while len(calls) > (0 if evict_all else keep_count):
                    evicted.append(calls.pop()[0])
        return evicted

    def start_calls(self) -> None:
        with self._lock:
            queued = len(self._foreground) + len(self._background)
            start_count = max(0, min(self._slot_count - self._running_count, queued))
            self._running_count += start_count
            self._starting_count += start_count
        for _ in range(start_count):
            self._executor.submit(self._run_calls)

    def _get_prefetch_depth(self) -> int:
        depth = min(MAX_PREFETCH, max(self._slot_count, int(self._throughput)))
        return depth if self._slot_count else 0

    def _run_calls(self) -> None:
        finished_count = 0
        while True:
            with self._lock:
                self._finished_count += finished_count
                self._starting_count -= not finished_count
                calls = self._foreground or self._background
                may_call = self._running_count <= self._slot_count and not self.is_refused
                if not (calls and may_call and time.monotonic() < self._lease.valid_until):
                    self._running_count -= 1
                    return
                claim, call = calls.popleft()
            started_at = time.time()
            try:
                outcome = call()
            except BaseException as error:
                outcome = report_internal_error(error)
            if isinstance(outcome, Unserved):
                self._results.append((claim, self._record_failure(outcome, started_at)))
            else:
                self._served_at[claim.destination] = time.time()
                self._results.append((claim, outcome))
            finished_count = 1

    def _record_failure(self, unserved: Unserved, started_at: float) -> FailedCall:
        with self._lock:
            self.is_refused |= unserved.cause == Cause.RATE_LIMITED
            share = max(1, self._slot_count) / self.limits.concurrency
            rate = self._throughput / PREFETCH_SECONDS / share
            is_concurrent = self._running_count - self._starting_count > 1
            return FailedCall(unserved, started_at, time.time(), is_concurrent, rate)
