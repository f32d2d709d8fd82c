"""Decides when a trace has finished arriving, for live rules and experiments alike."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evalhub.dispatch.handlers import Wait
from evalhub.traces import arrival
from evalhub.traces.spans import SpanOutline, load_outlines_by_trace
from evalhub.traces.state import MISSING, PARTIAL, get_trace_state, has_root_span

# An agent may pause for minutes, for a slow tool or a person's approval.
ROOT_TIMEOUT_SECONDS = 15 * 60
MAX_POLL_SECONDS = 30


class TraceRequest(NamedTuple):
    """A trace to await until it has its root span and has reached the idle timeout."""

    instance_id: int
    trace_id: str
    parent_span_id: str = ""  # the id that a run sent to the agent, whose child is the root
    deadline: float | None = None  # epoch seconds; by default ROOT_TIMEOUT_SECONDS of idle time
    requires_root: bool = True


class TraceWaitResult(NamedTuple):
    state: str
    spans: Sequence[SpanOutline]
    last_arrival: float  # 0 if the trace has no spans


def await_traces(requests: Iterable[TraceRequest]) -> dict[TraceRequest, TraceWaitResult | Wait]:
    """Return each trace as it ended, or the time after which to ask again."""
    by_instance = defaultdict(set)
    for request in requests:
        by_instance[request.instance_id].add(request)
    outcomes = {}
    for instance_id, group in by_instance.items():
        trace_ids = {request.trace_id for request in group}
        # In this order, a span that is stored between the two reads can only prolong the wait.
        outlines = load_outlines_by_trace(instance_id, trace_ids)
        arrivals = arrival.get_last_arrivals(instance_id, trace_ids)
        for request in group:
            spans = outlines.get(request.trace_id, [])
            outcomes[request] = _check_trace(request, spans, arrivals.get(request.trace_id, 0))
    return outcomes


def find_changed_traces(
    results: Iterable[tuple[TraceRequest, TraceWaitResult]],
) -> set[TraceRequest]:
    """Return the requests whose trace has received data since its result was read."""
    by_instance: dict[int, dict[TraceRequest, float]] = defaultdict(dict)
    changed = set()
    for request, result in results:
        by_instance[request.instance_id][request] = result.last_arrival
    for instance_id, seen in by_instance.items():
        arrivals = arrival.get_last_arrivals(instance_id, {request.trace_id for request in seen})
        changed |= {each for each in seen if arrivals.get(each.trace_id, 0) != seen[each]}
    return changed


def _check_trace(
    request: TraceRequest, spans: Sequence[SpanOutline], last_arrival: float
) -> TraceWaitResult | Wait:
    now, idle_timeout = time.time(), arrival.IDLE_TIMEOUT_SECONDS
    idle_seconds = now - last_arrival
    has_root = not request.requires_root or has_root_span(spans, request.parent_span_id)
    if has_root and idle_seconds >= idle_timeout:
        return TraceWaitResult(get_trace_state(spans, request.parent_span_id), spans, last_arrival)
    remaining_seconds = (request.deadline or last_arrival + ROOT_TIMEOUT_SECONDS) - now
    if remaining_seconds <= 0:
        return TraceWaitResult(PARTIAL if spans else MISSING, spans, last_arrival)
    if has_root:
        seconds, reason = idle_timeout - idle_seconds, "Waiting for the rest of the trace."
    elif request.deadline:
        seconds, reason = idle_timeout, "Waiting for the agent's trace."
    else:
        seconds = min(max(idle_seconds / 2, idle_timeout), MAX_POLL_SECONDS)
        reason = "Waiting for the trace's root span."
    return Wait(min(seconds, remaining_seconds), reason)
