"""Workers' heartbeats, and reclaiming the work of dead workers."""

import logging
import os
import socket
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from evalhub.dispatch import claims
from evalhub.dispatch.models import LEASE_SECONDS, SlotAllocation, Work, Worker

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
# After an outage every heartbeat is late. The others get this long to renew theirs.
RECONNECT_GRACE_SECONDS = 5


def list_live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heartbeat_at__gt=Now() - timedelta(seconds=LEASE_SECONDS))


def expire_worker(host: str, pid: int) -> None:
    """End the lease of a worker known to be dead, without waiting for it to run out."""
    with transaction.atomic():
        Worker.objects.filter(host=host, pid=pid).delete()


class Lease:
    """One dispatcher's right to its claims and slots."""

    def __init__(self) -> None:
        self.worker_id = 0
        self.valid_until = 0.0  # monotonic; no call starts after it
        self._renewed_at = self._connected_since = float("-inf")

    def renew_if_due(self) -> bool:
        """Write a heartbeat if one is due. False when the lease was lost, and a new one begins."""
        started_at = time.monotonic()
        if started_at - self._renewed_at < HEARTBEAT_SECONDS:
            return True
        with transaction.atomic():
            worker_id = self.worker_id
            if not Worker.objects.filter(id=worker_id).update(heartbeat_at=Now()):
                worker_id = Worker.objects.create(
                    host=socket.gethostname(), pid=os.getpid(), heartbeat_at=Now()
                ).id
            now = time.monotonic()
            if now - self._renewed_at > 2 * HEARTBEAT_SECONDS:
                self._connected_since = now
            if now - self._connected_since >= RECONNECT_GRACE_SECONDS:
                Worker.objects.exclude(id__in=list_live_workers()).delete()
            _reclaim_orphans()
        is_same_lease, self.worker_id, self._renewed_at = (
            worker_id == self.worker_id,
            worker_id,
            started_at,
        )
        if is_same_lease:
            self.valid_until = started_at + LEASE_SECONDS
        return is_same_lease

    def activate(self) -> None:
        """Let calls start under a new lease, once nothing of the old one is left."""
        self.valid_until = self._renewed_at + LEASE_SECONDS

    def release_all(self) -> None:
        with transaction.atomic():
            claims.release_claims(self.worker_id)
            SlotAllocation.objects.filter(worker_id=self.worker_id).delete()
            Worker.objects.filter(id=self.worker_id).delete()


def _reclaim_orphans() -> None:
    worker_ids = Worker.objects.values("id")
    SlotAllocation.objects.exclude(worker_id__in=worker_ids).delete()
    orphans = Work.objects.filter(worker_id__isnull=False).exclude(worker_id__in=worker_ids)
    unlocked = orphans.select_for_update(skip_locked=True).values_list("id", flat=True)
    ids = list(unlocked[:20_000])
    if not ids:
        return
    lost = Work.objects.filter(id__in=ids)
    # Rows that keep losing leases are spread over ten seconds, so that one which kills its
    # worker is not claimed with the same other rows every time.
    lost.filter(lost_leases__gte=2).update(due_at=time.time() + F("id") % 100 * 0.1)
    lost.update(
        worker_id=None,
        lost_leases=F("lost_leases") + 1,
        waiting_for="Its worker stopped; another will take it.",
    )
    log.warning("Reclaimed work from a dead worker", extra={"rows": len(ids)})
