"""Whether scorers see all of a trace. Live rules, experiments and pages share this definition."""

from collections.abc import Sequence

from evalhub.traces.spans import MAX_TRACE_SPANS, SpanOutline
from evalhub.traces.tree import find_root_span

COMPLETE, PARTIAL, MISSING = "complete", "partial", "missing"


def get_trace_state(spans: Sequence[SpanOutline], parent_span_id: str = "") -> str:
    """`spans` are all that the trace has. More may follow until its idle timeout has passed."""
    if not spans:
        return MISSING
    is_truncated = len(spans) > MAX_TRACE_SPANS or any(
        span.dropped_attributes_count or span.dropped_events_count for span in spans
    )
    return COMPLETE if has_root_span(spans, parent_span_id) and not is_truncated else PARTIAL


def has_root_span(spans: Sequence[SpanOutline], parent_span_id: str = "") -> bool:
    """With the `parent_span_id` that a request carried, only a child of that span is the root."""
    if parent_span_id:
        return any(span.parent_id == parent_span_id for span in spans)
    return find_root_span(spans) is not None
