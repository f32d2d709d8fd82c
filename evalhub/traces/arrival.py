"""OTLP does not mark the end of a trace, so a trace has ended once it reaches the idle timeout."""

import time
from collections.abc import Iterable

from evalhub.traces.selectors import filter_traces, lock_traces

IDLE_TIMEOUT_SECONDS = 6.0  # exporters flush every 5


def get_last_arrivals(instance_id: int, trace_ids: Iterable[str]) -> dict[str, float]:
    """When each trace last received data, in epoch seconds. A trace without spans is absent."""
    return dict(filter_traces(instance_id, trace_ids).values_list("trace_id", "last_arrival"))


def mark_traces_active(instance_id: int, trace_ids: Iterable[str]) -> None:
    """Restart the idle timeout and invalidate the summary of traces whose spans have changed.

    Call it in the transaction that changes the spans, after the change.
    """
    traces = filter_traces(instance_id, trace_ids)
    lock_traces(traces)
    traces.update(last_arrival=time.time(), is_stale=True)
