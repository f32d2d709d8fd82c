"""W3C trace context for the requests that evalhub sends."""

import hashlib
import os
import random
import time
from functools import cache

from django.conf import settings

_MARKER_DIGITS = 12
_ISSUED_MARKER = slice(3, 3 + _MARKER_DIGITS)  # after the digits that ids made together share

# Ids are not secret, and os.urandom for each would release the GIL on the call threads.
_random = random.Random()
os.register_at_fork(after_in_child=_random.seed)


def generate_trace_id() -> str:
    """Ids made together share three digits, so storing them dirties few index pages."""
    return f"{int(time.time() * 8) & 0xFFF:03x}{_random.getrandbits(116):029x}"


def generate_span_id() -> str:
    return f"{_random.getrandbits(64):016x}"


def format_traceparent(trace_id: str, span_id: str) -> str:
    """The header's value, marked as sampled: otherwise a default SDK records nothing."""
    return f"00-{trace_id}-{span_id}-01"


def generate_evaluator_trace_id() -> str:
    """A fresh id that `is_evaluator_trace` recognizes. Samplers read its random right end."""
    random_part = generate_trace_id()[_MARKER_DIGITS:]
    return _compute_marker(random_part) + random_part


def is_evaluator_trace(trace_id: str) -> bool:
    return trace_id[:_MARKER_DIGITS] == _compute_marker(trace_id[_MARKER_DIGITS:])


def generate_issued_ids() -> tuple[str, str]:
    """The trace id and parent span id for a run's or a test's request to an agent."""
    trace_id = generate_trace_id()
    random_part = trace_id[_ISSUED_MARKER.stop :]
    trace_id = trace_id[: _ISSUED_MARKER.start] + _compute_marker(random_part) + random_part
    return trace_id, get_issued_parent_id(trace_id)


def has_issued_marker(trace_id: str) -> bool:
    return trace_id[_ISSUED_MARKER] == _compute_marker(trace_id[_ISSUED_MARKER.stop :])


def get_issued_parent_id(trace_id: str) -> str:
    """Derived from the trace id, so that ingest recognizes the agent's root span without a query.

    Reversed, since some tracers give their own root span the trace id's low half.
    """
    return trace_id[:15:-1]


def _compute_marker(random_part: str) -> str:
    key = _derive_marker_key(settings.SECRET_KEY)
    digest = hashlib.blake2s(random_part.encode(), key=key, digest_size=_MARKER_DIGITS // 2)
    return digest.hexdigest()


@cache
def _derive_marker_key(secret: str) -> bytes:
    return hashlib.blake2s(secret.encode(), person=b"traceids").digest()
