"""Stores destinations' states, and describes them. A healthy, unlimited destination has none."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial

from django.db import transaction

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.db.locks import lock_until_commit
from evalhub.dispatch.handlers import create_handler
from evalhub.dispatch.models import StoredState, Work
from evalhub.dispatch.policy import DestinationState, FailedWork

STATE_VERSION = 1
ABANDONED_SECONDS = 7 * 24 * 3600


class Health(StrEnum):
    HEALTHY = "healthy"
    RATE_LIMITED = "rate_limited"
    PAUSED = "paused"


@dataclass(frozen=True)
class DestinationStatus:
    state: Health = Health.HEALTHY
    reason: str = ""  # why calls wait
    paused_at: datetime | None = None
    requests_per_second: float | None = None


def load_states(names: Collection[str] | None = None) -> dict[str, DestinationState]:
    """Load the named destinations' states, or all."""
    # Raw SQL, since every busy dispatcher tick reads the table, which is usually empty.
    rows = bulk.fetch_rows("SELECT destination, state FROM dispatch_storedstate")
    return {name: _parse_state(text) for name, text in rows if names is None or name in names}


@contextmanager
def edit_state(name: str) -> Iterator[DestinationState]:
    """Needs a transaction, and must precede the locks that storing results takes."""
    lock_until_commit("destination states")
    state = load_states([name]).get(name) or DestinationState()
    yield state
    if state.is_obsolete(time.time()):
        StoredState.objects.filter(destination=name).delete()
        return
    bulk.insert_rows(
        StoredState,
        ("destination", "state"),
        [(name, jsontext.dumps({"version": STATE_VERSION, **_to_json(state)}))],
        on_conflict="(destination) DO UPDATE SET state = excluded.state",
    )


def reset_state(name: str) -> None:
    """Treat an edited destination as recovered, once the caller's transaction commits."""
    transaction.on_commit(partial(_delete_state, name), robust=True)


def delete_abandoned_states() -> None:
    """Those of destinations that nothing calls any more, such as deleted ones."""
    cutoff = time.time() - ABANDONED_SECONDS
    names = [name for name, state in load_states().items() if state.last_event_at < cutoff]
    if names:
        with transaction.atomic():
            StoredState.objects.filter(destination__in=names).delete()


def requeue_failed_work(failed_work: Iterable[FailedWork]) -> None:
    by_kind = defaultdict(list)
    for work in failed_work:
        by_kind[work.kind].append(work.subject_id)
    for kind, subject_ids in sorted(by_kind.items()):
        create_handler(kind).requeue_failures(subject_ids)
        # Their failures now predate every served call, so they start no further requeue.
        Work.objects.filter(kind=kind, subject_id__in=subject_ids).update(failing_since=0)


def load_statuses(names: Collection[str] | None = None) -> dict[str, DestinationStatus]:
    """Describe the destinations at which calls wait. The others are omitted."""
    now = time.time()
    statuses = {name: _build_status(state, now) for name, state in load_states(names).items()}
    return {name: status for name, status in statuses.items() if status.reason}


def _build_status(state: DestinationState, now: float) -> DestinationStatus:
    if state.is_open:
        reason = "The endpoint is paused until it recovers, because its calls keep failing."
        paused_at = datetime.fromtimestamp(state.opened_at, UTC)
        return DestinationStatus(Health.PAUSED, f"{reason} {state.reason}", paused_at)
    if (rate := state.get_adaptive_rate(now)) < math.inf:
        reason = "Calls are slowed to the endpoint's rate limit, after HTTP 429."
        return DestinationStatus(Health.RATE_LIMITED, reason, requests_per_second=round(rate, 1))
    if state.next_call_at > now:
        return DestinationStatus(reason="Waiting for the endpoint's maxRequestsPerSecond.")
    return DestinationStatus()


def _delete_state(name: str) -> None:
    if not load_states([name]):
        return
    with transaction.atomic():
        with edit_state(name) as state:
            recovered = state.record_success(time.time())
        StoredState.objects.filter(destination=name).delete()
        requeue_failed_work(recovered)


def _to_json(state: DestinationState) -> dict[str, object]:
    return asdict(state) | {"failed_work": list(map(list, state.failed_work))}


def _parse_state(text: str) -> DestinationState:
    fields = jsontext.load_stored(text)
    del fields["version"]
    fields["failed_work"] = [FailedWork(*work) for work in fields["failed_work"]]
    return DestinationState(**fields)
