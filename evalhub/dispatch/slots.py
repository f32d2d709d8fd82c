"""Allocates each destination's slots to workers, so that its limit holds over all of them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction

from evalhub.db.locks import lock_until_commit
from evalhub.dispatch.destination import Destination
from evalhub.dispatch.models import SlotAllocation

# What one dispatcher aims to keep in flight, over all destinations.
MAX_CALLS = 2048


class SlotCounts(NamedTuple):
    held_slots: int = 0
    requested_slots: int = 0


def divide_slots[Key: (int, str)](total: int, requested: Mapping[Key, int]) -> dict[Key, int]:
    """Max-min fairness: equal shares, with what a small request leaves going to larger ones."""
    granted = {}
    for index, key in enumerate(sorted(requested, key=lambda key: (requested[key], key))):
        granted[key] = min(requested[key], -(-total // (len(requested) - index)))
        total -= granted[key]
    return granted


def rebalance_slots(worker_id: int, destinations: Mapping[str, Destination]) -> None:
    """Update this worker's allocations from its demand and the other workers', and apply them."""
    demands = {name: destination.get_demand() for name, destination in destinations.items()}
    requested = divide_slots(MAX_CALLS, demands)
    granted, changes = _plan_allocations(worker_id, destinations, requested)
    if changes:
        with transaction.atomic():
            lock_until_commit("shares")
            granted, changes = _plan_allocations(worker_id, destinations, requested)
            _store_allocations(worker_id, changes)
    for name, slot_count in granted.items():
        destinations[name].grant_slots(slot_count)


def _plan_allocations(
    worker_id: int, destinations: Mapping[str, Destination], requested: Mapping[str, int]
) -> tuple[dict[str, int], dict[str, SlotCounts]]:
    """The slots to use at each destination, and the allocations that must be stored first."""
    stored: dict[str, dict[int, SlotCounts]] = defaultdict(dict)
    for row in SlotAllocation.objects.all():
        stored[row.destination][row.worker_id] = SlotCounts(row.held_slots, row.requested_slots)
    granted = {}
    changes = {
        name: SlotCounts() for name in stored.keys() - destinations if worker_id in stored[name]
    }
    for name, destination in destinations.items():
        others = stored[name]
        previous = others.pop(worker_id, SlotCounts())
        demands = {worker: counts.requested_slots for worker, counts in others.items()}
        demands[worker_id] = requested[name]
        fair_share = divide_slots(destination.limits.concurrency, demands)[worker_id]
        held_slots = sum(counts.held_slots for counts in others.values())
        free_slots = destination.limits.concurrency - held_slots
        granted[name] = max(0, min(fair_share, free_slots))
        # A slot is released only once no call uses it, and none can start in it.
        running_count = destination.restrict_slots(granted[name])
        current = SlotCounts(max(granted[name], running_count), requested[name])
        if current != previous:
            changes[name] = current
    return granted, changes


def _store_allocations(worker_id: int, changes: Mapping[str, SlotCounts]) -> None:
    SlotAllocation.objects.filter(worker_id=worker_id, destination__in=changes).delete()
    SlotAllocation.objects.bulk_create(
        SlotAllocation(destination=name, worker_id=worker_id, **counts._asdict())
        for name, counts in changes.items()
        if any(counts)
    )
