"""Applies destinations' shared states in one dispatcher: to its results, and to what it claims."""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from evalhub.dispatch import claims, states
from evalhub.dispatch.claims import Result
from evalhub.dispatch.destination import CallResult, Destination
from evalhub.dispatch.policy import (
    BURST_SECONDS,
    DestinationState,
    FailedCall,
    FailedWork,
)

log = logging.getLogger(__name__)

# Without failures to end, a served call is written to a stored state this often.
REPORT_SECONDS = 1


@dataclass(slots=True)
class ThrottleUpdate:
    results: list[Result] = field(default_factory=list)
    permits: dict[str, int] = field(default_factory=dict)  # only of throttled destinations
    recovered_work: list[FailedWork] = field(default_factory=list)


class Throttle:
    def __init__(self, destinations: Mapping[str, Destination]) -> None:
        self.served_at: dict[str, float] = {}  # written by call threads
        self.unused_permits: Counter[str] = Counter()
        self._destinations = destinations
        self._states: dict[str, DestinationState] = {}
        self._expiry_checked_at: dict[str, float] = {}

    def load_states(self, due_names: Collection[str]) -> None:
        self._states = states.load_states({*due_names, *self._destinations, *self.unused_permits})

    def is_open(self, name: str) -> bool:
        return name in self._states and self._states[name].is_open

    def is_blocked(self, name: str) -> bool:
        return name in self._states and time.time() < self._states[name].blocked_until

    def get_max_prefetch(self, name: str) -> float:
        """Prefetched calls could start together, so a throttled destination has few or none."""
        state, now = self._states.get(name) or DestinationState(), time.time()
        if state.is_open or now < state.paused_until:
            return 0
        rate = state.get_rate(now, self._get_max_rate(name))
        return rate if rate == math.inf else int(rate * BURST_SECONDS)

    def expire_work(self, due: Mapping[str, Sequence[str]]) -> None:
        """Fail a batch of the rows that have waited too long at a paused destination."""
        for name, state in self._states.items():
            is_checked = self._expiry_checked_at.get(name) == state.failed_at
            if is_checked or not (state.is_open and name in due):
                continue
            # Set first, so that an error is not repeated on every tick.
            self._expiry_checked_at[name] = state.failed_at
            if claims.expire_rows(name, due[name], state):
                del self._expiry_checked_at[name]

    def list_outdated(self) -> list[str]:
        """The destinations whose stored state lacks a served call or has unused permits."""
        return [
            name
            for name, state in self._states.items()
            if self.unused_permits[name] or _lacks_success(state, self.served_at.get(name, 0))
        ]

    def update_states(
        self, results: Sequence[CallResult], claimable: Collection[str]
    ) -> ThrottleUpdate:
        """Resolve failed calls into outcomes, and take permits. Needs a transaction."""
        update = ThrottleUpdate()
        failures = defaultdict(list)
        for claim, outcome in results:
            if isinstance(outcome, FailedCall):
                failures[claim.destination].append((claim, outcome))
            else:
                update.results.append((claim, outcome))
        throttled = {name for name in claimable if self.get_max_prefetch(name) < math.inf}
        for name in {*failures, *throttled, *self.list_outdated()}:
            with states.edit_state(name) as state:
                self._states[name], was_open = state, state.is_open
                update.recovered_work += state.record_success(self.served_at.get(name, 0))
                update.results += [state.resolve_failure(*each) for each in failures[name]]
                if state.is_open != was_open:
                    message = "A circuit breaker closed" if was_open else "A circuit breaker opened"
                    log.warning(message, extra={"destination": name})
                now, max_rate = time.time(), self._get_max_rate(name)
                if unused_count := self.unused_permits[name]:
                    state.return_permits(now, unused_count, max_rate)
                if name in claimable and (max_prefetch := self.get_max_prefetch(name)) < math.inf:
                    requested = self._destinations[name].get_start_capacity() + int(max_prefetch)
                    update.permits[name] = state.take_permits(now, requested, max_rate)
        self.unused_permits.clear()
        return update

    def _get_max_rate(self, name: str) -> float:
        return self._destinations[name].limits.rate if name in self._destinations else math.inf


def _lacks_success(state: DestinationState, served_at: float) -> bool:
    ends_failures = 0 < state.failing_since <= served_at
    return ends_failures or served_at > state.served_at + REPORT_SECONDS
