"""The dispatcher: claims work in batches, keeps calls in flight, and commits results in batches.

One thread runs `tick` and alone uses the database. Calls run on other threads.
"""

import logging
import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from django.db import connection, transaction

from evalhub.db import bulk
from evalhub.db.database_errors import is_outage, log_outage
from evalhub.db.snapshots import release_read_snapshot
from evalhub.dispatch import claims, slots
from evalhub.dispatch.claims import Result
from evalhub.dispatch.config_version import get_config_version
from evalhub.dispatch.destination import CallResult, Destination, report_internal_error
from evalhub.dispatch.handlers import (
    Call,
    Claim,
    Failed,
    Outcome,
    Wait,
    create_handler,
    read_limits,
)
from evalhub.dispatch.policy import FailedCall, FailedWork
from evalhub.dispatch.queue import BACKGROUND
from evalhub.dispatch.states import requeue_failed_work
from evalhub.dispatch.throttle import Throttle
from evalhub.dispatch.workers import Lease

log = logging.getLogger(__name__)

BUSY_TICK_SECONDS = 0.02
IDLE_TICK_SECONDS = 0.05
OUTAGE_TICK_SECONDS = 0.5
GRACE_SECONDS = 25
MAX_LOST_LEASES = 10
UNRECORDABLE_DELAY_SECONDS = 300


class Dispatcher:
    def __init__(self) -> None:
        self._lease = Lease()
        self._executor = ThreadPoolExecutor(4 * slots.MAX_CALLS, thread_name_prefix="call")
        self._destinations: dict[str, Destination] = {}
        self._throttle = Throttle(self._destinations)
        self._results: deque[CallResult] = deque()  # filled by call threads
        self._uncommitted: list[CallResult] = []
        self._claims: dict[int, Claim] = {}  # by work id: prefetched, running or uncommitted
        self._get_handler = cache(create_handler)
        self._config_version: int | None = None
        # Whether the database may hold claims that `_claims` does not.
        self._needs_reconciliation = True

    def run(self, should_continue: Callable[[], bool]) -> None:
        """Tick while `should_continue()`, then let calls finish for the grace period."""
        deadline = float("inf")
        while True:
            started_at = time.monotonic()
            if not should_continue():
                deadline = min(deadline, started_at + GRACE_SECONDS)
            is_stopping = deadline != float("inf")
            try:
                self.tick(claiming=not is_stopping)
                interval = BUSY_TICK_SECONDS if self._destinations else IDLE_TICK_SECONDS
            except Exception as error:
                self._recover_from(error)
                interval = OUTAGE_TICK_SECONDS
            if is_stopping and (not self._claims or started_at > deadline):
                break
            time.sleep(max(0.001, started_at + interval - time.monotonic()))
        self._executor.shutdown(wait=False)
        self._lease.release_all()

    def tick(self, *, claiming: bool = True) -> None:
        try:
            self._dispatch_work(claiming=claiming)
        finally:
            release_read_snapshot()

    def _dispatch_work(self, *, claiming: bool) -> None:
        if not self._lease.renew_if_due():
            for destination in self._destinations.values():
                destination.restrict_slots(0)
            self._release_prefetched(evict_all=True)
            self._lease.activate()
        if self._needs_reconciliation:
            self._reconcile_claims()
        due = claims.find_due_partitions() if claiming else {}
        if not (due or self._destinations or self._claims):
            return
        self._throttle.load_states(due)
        self._throttle.expire_work(due)
        due = {name: due[name] for name in due if not self._throttle.is_blocked(name)}
        # Before slots are handed out, or a raised limit would start calls with the old settings.
        self._release_prefetched(evict_all=self._reload_config() or not claiming)
        self._update_destinations(due)
        claimed, permits = self._commit_and_claim(due)
        self._throttle.unused_permits += permits - self._prepare_claims(claimed)

    def _reload_config(self) -> bool:
        current = get_config_version()
        if current == self._config_version:
            return False
        for name, limits in read_limits(self._destinations).items():
            self._destinations[name].limits = limits
        self._get_handler.cache_clear()
        self._config_version = current
        return True

    def _update_destinations(self, due: dict[str, list[str]]) -> None:
        for name, limits in read_limits(due.keys() - self._destinations.keys()).items():
            self._destinations[name] = Destination(
                self._executor, self._lease, self._results, self._throttle.served_at
            )
            self._destinations[name].limits = limits
        now = time.monotonic()
        for name, destination in list(self._destinations.items()):
            destination.measure_throughput()
            if name in due:
                destination.due_seen_at = now
            elif not destination.get_demand():
                del self._destinations[name]
        slots.rebalance_slots(self._lease.worker_id, self._destinations)

    def _release_prefetched(self, *, evict_all: bool) -> None:
        evicted = [
            claim
            for name, destination in self._destinations.items()
            for claim in destination.evict_prefetched(
                self._throttle.get_max_prefetch(name), evict_all=evict_all or destination.is_refused
            )
        ]
        if evicted:
            self._forget_claims(evicted)
            with transaction.atomic():
                claims.release_claims(self._lease.worker_id, only=[claim.id for claim in evicted])

    def _commit_and_claim(self, due: dict[str, list[str]]) -> tuple[list[Claim], Counter[str]]:
        """Both in one transaction: on a busy database, waiting for the lock is the main cost.

        Returns the claims, and the permits that were taken for them at throttled destinations.
        """
        refused = [each for each in self._destinations.values() if each.is_refused]
        self._uncommitted += [self._results.popleft() for _ in range(len(self._results))]
        claimable = [name for name in due if self._has_capacity(name, due[name])]
        claimed, permits = [], Counter[str]()
        if self._uncommitted or claimable or self._throttle.list_outdated():
            try:
                with transaction.atomic():
                    update = self._throttle.update_states(self._uncommitted, claimable)
                    claims.commit_results(update.results, self._get_handler)
                    self._requeue_recovered(update.recovered_work)
                    claimed = [
                        claim
                        for name in claimable
                        for claim in self._claim_rows(name, due[name], update.permits.get(name))
                    ]
                permits.update(update.permits)
            except Exception as error:
                if is_outage(error) or not self._uncommitted:
                    raise
                self._commit_by_bisection([_drop_failed_call(*each) for each in self._uncommitted])
                claimed = []
        self._forget_claims([claim for claim, _ in self._uncommitted])
        self._uncommitted = []
        for destination in refused:
            destination.is_refused = False
        return claimed, permits

    def _requeue_recovered(self, failed_work: Sequence[FailedWork]) -> None:
        """If this fails, the rows stay failed, and the destination still recovers."""
        if not failed_work:
            return
        try:
            with transaction.atomic():
                requeue_failed_work(failed_work)
        except Exception as error:
            if is_outage(error):
                raise
            log.exception("Requeueing failed work after an outage failed")

    def _has_capacity(self, name: str, partitions: list[str]) -> bool:
        only_background = partitions == [BACKGROUND]
        return min(self._destinations[name].get_prefetch_capacity(background=only_background)) > 0

    def _claim_rows(self, name: str, partitions: list[str], permits: int | None) -> list[Claim]:
        """Split the prefetch capacity among the foreground partitions, then fill the rest."""
        destination, worker_id = self._destinations[name], self._lease.worker_id
        if permits == 0:
            return []
        if self._throttle.is_open(name):
            return claims.claim_probe(worker_id, name, partitions)
        foreground = deque(partition for partition in partitions if partition != BACKGROUND)
        destination.rotation += 1
        foreground.rotate(-destination.rotation)
        claimed: list[Claim] = []

        def claim_share(partition: str, capacity: tuple[int, int], share_count: int) -> None:
            row_count = min(capacity[0], permits or capacity[0]) - len(claimed)
            size = capacity[1] - sum(claim.size for claim in claimed)
            if min(row_count, size) > 0:
                quota = (math.ceil(row_count / share_count), math.ceil(size / share_count))
                claimed.extend(claims.claim_rows(worker_id, name, partition, *quota))

        capacity = destination.get_prefetch_capacity(background=False)
        for index, partition in enumerate(foreground):
            claim_share(partition, capacity, len(foreground) - index)
        if BACKGROUND in partitions:
            claim_share(BACKGROUND, destination.get_prefetch_capacity(background=True), 1)
        return claimed

    def _commit_by_bisection(self, results: Sequence[Result]) -> None:
        """Bisect until each result that cannot be stored is isolated, and fail its row."""
        try:
            with transaction.atomic():
                claims.commit_results(results, self._get_handler)
        except Exception as error:
            if is_outage(error):
                raise
            if len(results) > 1:
                self._commit_by_bisection(results[: len(results) // 2])
                self._commit_by_bisection(results[len(results) // 2 :])
                return
            claim, outcome = results[0]
            if isinstance(outcome, Wait) and outcome.seconds == UNRECORDABLE_DELAY_SECONDS:
                raise
            failure = report_internal_error(error)
            # If even its failure cannot be stored, the row is kept, and says why.
            postponed = Wait(UNRECORDABLE_DELAY_SECONDS, failure.reason)
            fallback = postponed if isinstance(outcome, Failed) else failure
            self._commit_by_bisection([(claim, fallback)])

    def _prepare_claims(self, claimed: Sequence[Claim]) -> Counter[str]:
        """Returns the number of calls by destination. The other rows have their outcome at once."""
        batches, call_counts = defaultdict(list), Counter[str]()
        for claim in claimed:
            if claim.lost_leases >= MAX_LOST_LEASES:
                self._claims[claim.id] = claim
                reason = f"Its worker died {claim.lost_leases} times while holding it."
                self._results.append((claim, Failed(reason)))
            else:
                batches[claim.kind].append(claim)
        for kind, batch in batches.items():
            for claim, step in zip(batch, self._prepare_batch(kind, batch), strict=True):
                self._claims[claim.id] = claim
                if callable(step):
                    self._destinations[claim.destination].prefetch_call(claim, step)
                    call_counts[claim.destination] += 1
                else:
                    self._results.append((claim, step))
                    self._destinations[claim.destination].add_finished_count(1)
        for name in {claim.destination for claim in claimed}:
            self._destinations[name].start_calls()
        return call_counts

    def _prepare_batch(self, kind: str, batch: Sequence[Claim]) -> Sequence[Call | Outcome]:
        try:
            return self._get_handler(kind).prepare_calls(batch)
        except Exception as error:
            if is_outage(error):
                raise
            if len(batch) == 1:
                return [report_internal_error(error)]
            halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
            return [step for half in halves for step in self._prepare_batch(kind, half)]

    def _forget_claims(self, ended: Sequence[Claim]) -> None:
        for claim in ended:
            # After a lost lease, the same row may be held again under a newer claim.
            if self._claims.get(claim.id) is claim:
                del self._claims[claim.id]

    def _recover_from(self, error: Exception) -> None:
        if not is_outage(error):
            log.error("A dispatcher tick failed", exc_info=error)
        elif not self._needs_reconciliation:
            log_outage(error)
        self._needs_reconciliation = True
        self._config_version = None  # an edit may have been seen but not applied
        connection.close()

    def _reconcile_claims(self) -> None:
        """Free rows claimed by a transaction whose outcome was never learned, or not prepared."""
        if connection.vendor == "postgresql":
            # The queue swings between empty and huge faster than its statistics follow.
            bulk.execute_sql("SET enable_seqscan = off; SET enable_bitmapscan = off")
        with transaction.atomic():
            claims.release_claims(self._lease.worker_id, keep=self._claims)
        self._needs_reconciliation = False


def _drop_failed_call(claim: Claim, outcome: Outcome | FailedCall) -> Result:
    return claim, outcome.unserved.outcome if isinstance(outcome, FailedCall) else outcome
