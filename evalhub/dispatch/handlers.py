"""What the layers above register: how each kind of work is done, and each destination's limits."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

# The destination of work that calls nothing.
LOCAL = "local"


class Limits(NamedTuple):
    """The defaults are also those of a destination that was deleted: its work only has to fail."""

    concurrency: int = 16
    rate: float = math.inf  # calls per second


@dataclass(slots=True)
class Claim:
    id: int
    kind: str
    subject_id: int
    attempts: int  # attempts that ended in a retry so far
    lost_leases: int
    created_at: float
    size: int
    refusals: int
    failing_since: float | None
    token: int
    destination: str
    partition: str


@dataclass(slots=True)
class Done:
    value: Any  # passed to `Handler.store_results`


@dataclass(slots=True)
class Wait:
    """Try again later, holding no thread and no slot meanwhile."""

    seconds: float
    reason: str
    attempted: bool = False
    destination: str | None = None  # to move the row, when an edit changed what it calls


@dataclass(slots=True)
class Failed:
    reason: str  # passed to `Handler.store_failure`


type Outcome = Done | Wait | Failed


class Cause(Enum):
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()  # unlikely to depend on the request, such as a refused connection
    ERROR = auto()  # may depend on the request, such as HTTP 500
    UNREPEATABLE = auto()  # as ERROR, but the call may have had side effects


@dataclass(slots=True)
class Unserved:
    """A call that its destination failed or refused. Any other outcome counts as served.

    The dispatcher applies `outcome`, unless the destination is rate-limited or its circuit breaker
    is open. The row then waits, and the attempt is not counted.
    """

    outcome: Outcome
    cause: Cause
    reason: str
    request_key: str  # equal for calls that send the same data
    retry_after: float | None = None


type Call = Callable[[], Outcome | Unserved]


class Handler(ABC):
    """Does one kind of work. An instance lives for one config version, so it may cache settings.

    An exception from any step fails only the row that causes it.
    """

    kind: ClassVar[str]
    # How long a row waits for a paused destination to recover.
    pause_timeout_seconds: ClassVar[int] = 24 * 3600

    @abstractmethod
    def prepare_calls(self, claims: Sequence[Claim]) -> Sequence[Call | Outcome]:
        """Read what the rows need and give, in order, each one's call or its outcome.

        A call runs on its own thread, in one of the destination's slots, without the database.
        """

    @abstractmethod
    def store_results(self, values: Sequence[Any]) -> None:
        """Store results, in the transaction that deletes their rows. It may enqueue more work."""

    @abstractmethod
    def store_failure(self, subject_id: int, reason: str) -> None:
        """Store a failure that `store_results` never saw."""

    @abstractmethod
    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        """Store that the work was cancelled, in the transaction that deletes its rows."""

    def store_expirations(self, subject_ids: Sequence[int], reason: str) -> None:
        """Store that the work reached `pause_timeout_seconds`."""
        for subject_id in subject_ids:
            self.store_failure(subject_id, reason)

    def requeue_failures(self, subject_ids: Sequence[int]) -> None:  # noqa: B027
        """Enqueue again the subjects that failed in an outage that has ended, if still failed."""


type LimitReader = Callable[[list[str]], Mapping[str, Limits]]

_handlers: dict[str, type[Handler]] = {}
_limit_readers: dict[str, LimitReader] = {}


def register_handler(handler: type[Handler]) -> None:
    _handlers[handler.kind] = handler


def register_limits(prefix: str, reader: LimitReader) -> None:
    """`reader` maps destinations named `prefix` or `prefix:...` to their limits."""
    _limit_readers[prefix] = reader


def create_handler(kind: str) -> Handler:
    return _handlers[kind]()


def read_limits(destinations: Iterable[str]) -> dict[str, Limits]:
    limits = dict.fromkeys(destinations, Limits())
    for prefix, reader in _limit_readers.items():
        if own := [name for name in limits if name.partition(":")[0] == prefix]:
            limits.update(reader(own))
    return limits
