"""Sums tokens and cost over a trace, counting each model call once.

A call can be recorded by two instrumentations, in nested or unrelated spans, and again in the
totals of the agent spans above it.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from evalhub.traces.conventions import AGENT, LLM, TOOL
from evalhub.traces.pricing import calculate_cost
from evalhub.traces.spans import SpanData, SpanOutline
from evalhub.traces.tree import walk_tree
from evalhub.traces.usage import NO_USAGE, USAGE_COLUMNS, Usage, merge_usage, read_usage

_RESPONSE_ID_KEYS = ("gen_ai.response.id", "ai.response.id")
# Bounds the search for a duplicate among calls with equal counts, which keeps the time linear.
_MAX_CANDIDATES = 64


@dataclass(slots=True, eq=False)
class _Call:
    """The spans that record one model call or agent run, and the usage that they report."""

    spans: list[SpanOutline]
    usage: Usage
    response_id: str | None = None
    parent: _Call | None = None  # the nearest ancestor whose usage may repeat this
    depth: int = 0  # the number of such ancestors

    def merge_call(self, other: _Call) -> None:
        self.spans += other.spans[: _MAX_CANDIDATES - len(self.spans)]
        self.usage = merge_usage(self.usage, other.usage)
        self.response_id = self.response_id or other.response_id

    def calculate_total(self) -> Usage:
        costs = (calculate_cost(self.usage, s.model, s.provider, s.started_at) for s in self.spans)
        return self.usage._replace(cost_usd=next((c for c in costs if c is not None), None))


def sum_trace_usage(spans: Sequence[SpanOutline]) -> Usage:
    """`cost_usd` is the reported or list price, and None if that of any call is unknown.

    Whole spans are read from their attributes, and outlines from their stored columns.
    """
    calls = _read_calls(spans)
    parents = {call.parent for call in calls}
    duplicates = _merge_duplicates([call for call in calls if call not in parents])
    below: dict[_Call | None, list[_Call | Usage]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: -call.depth):
        if call not in duplicates:
            below[call.parent].append(_combine_with_descendants(call, below[call]))
    return _sum_usage(below[None])


def get_span_usage(span: SpanOutline) -> Usage:
    """The counts that the span reports, with `cost_usd` as reported or else at list price."""
    return _Call([span], _read_span_usage(span)).calculate_total()


def _read_span_usage(span: SpanOutline) -> Usage:
    if isinstance(span, SpanData):
        return read_usage(span.attributes, span.model)
    return Usage(*(getattr(span, name) for name in USAGE_COLUMNS))


def _read_calls(spans: Sequence[SpanOutline]) -> list[_Call]:
    calls = []
    # For each ancestor: the nearest call, and the nearest that is not a model call.
    path: list[tuple[_Call | None, _Call | None]] = [(None, None)]
    for span, depth in walk_tree(spans):
        del path[depth + 1 :]
        parent, aggregate = path[-1]
        usage = _read_span_usage(span)
        has_usage = usage.total_tokens or usage.cost_usd is not None
        if span.kind == TOOL or (span.kind == AGENT and not has_usage):
            # Some frameworks run tools and hand-offs inside the model call that requested them.
            parent = aggregate
        if has_usage:
            call_depth = parent.depth + 1 if parent else 0
            parent = _Call([span], usage, _read_response_id(span), parent, call_depth)
            calls.append(parent)
        path.append((parent, parent if has_usage and span.kind != LLM else aggregate))
    return calls


def _read_response_id(span: SpanOutline) -> str | None:
    attributes = span.attributes if isinstance(span, SpanData) else {}
    return next((str(attributes[key]) for key in _RESPONSE_ID_KEYS if attributes.get(key)), None)


def _merge_duplicates(calls: Sequence[_Call]) -> set[_Call]:
    """Merges each later record of a call into the first, and returns the later ones."""
    duplicates = set()
    recent: dict[object, deque[_Call]] = defaultdict(lambda: deque(maxlen=_MAX_CANDIDATES))
    for call in sorted(calls, key=lambda call: call.spans[0].start_ns):
        same_counts = recent[call.usage.input_tokens, call.usage.output_tokens]
        same_id = recent[call.response_id] if call.response_id else deque()
        if original := next((c for c in (*same_id, *same_counts) if _is_same_call(c, call)), None):
            original.merge_call(call)
            duplicates.add(call)
            if call.depth > original.depth:  # or the ancestors would count the call again
                original.parent, original.depth = call.parent, call.depth
        else:
            same_counts.append(call)
            same_id.append(call)
    return duplicates


def _is_same_call(original: _Call, call: _Call) -> bool:
    first, span = original.spans[0], call.spans[0]
    shorter, longer = sorted((first, span), key=lambda each: each.end_ns - each.start_ns)
    is_concurrent = longer.start_ns <= (shorter.start_ns + shorter.end_ns) // 2 <= longer.end_ns
    if original.response_id and call.response_id:
        # Some local servers draw ids from a small range, so an id alone is not proof.
        has_same_counts = original.usage[:2] == call.usage[:2]
        return original.response_id == call.response_id and (is_concurrent or has_same_counts)
    # One instrumentation records a call once, so its concurrent spans are parallel calls.
    return (
        is_concurrent
        and bool(call.usage.total_tokens)
        and _get_recorder(span) not in map(_get_recorder, original.spans)
        and _may_be_same_model(first.model or "", span.model or "")
    )


def _get_recorder(span: SpanOutline) -> tuple[str, str]:
    return span.scope_name if isinstance(span, SpanData) else "", span.name


def _may_be_same_model(first: str, second: str) -> bool:
    """One name may add a provider's prefix, and the other a release date."""
    first, second = first.rpartition("/")[2], second.rpartition("/")[2]
    return first in second or second in first


def _combine_with_descendants(call: _Call, below: Sequence[_Call | Usage]) -> _Call | Usage:
    """A span's usage repeats that of its descendants, so the larger counts, never both."""
    if not below:
        return call
    span, own = call.spans[0], call.usage
    if len(below) == 1 and isinstance(inner := below[0], _Call) and span.kind == LLM:
        inner.merge_call(call)
        return inner
    subtotal = _sum_usage(below)
    if _is_cumulative(span):
        return subtotal
    own_tokens, tokens_below = own.total_tokens or 0, subtotal.total_tokens or 0
    cost = subtotal.cost_usd
    if own.cost_usd is not None:
        covers_all = own.total_tokens is None or own_tokens >= tokens_below
        cost = own.cost_usd if covers_all else max(own.cost_usd, cost or 0)
    elif own_tokens > tokens_below > 0:
        cost = call.calculate_total().cost_usd
    return merge_usage(own, subtotal)._replace(cost_usd=cost)


def _is_cumulative(span: SpanOutline) -> bool:
    """Whether the span's usage may include calls that are not below it.

    Strands sums over an agent's earlier turns, and Pydantic AI over the agent that delegated.
    """
    return span.provider == "strands-agents" or (
        isinstance(span, SpanData) and "gen_ai.aggregated_usage.input_tokens" in span.attributes
    )


def _sum_usage(parts: Sequence[_Call | Usage]) -> Usage:
    totals = [part.calculate_total() if isinstance(part, _Call) else part for part in parts]
    return reduce(_add_usage, totals) if totals else NO_USAGE


def _add_usage(first: Usage, second: Usage) -> Usage:
    sums: list[Any] = [
        other if value is None else value + (other or 0)
        for value, other in zip(first, second, strict=True)
    ]
    if first.cost_usd is None or second.cost_usd is None:
        # The known costs alone would understate the total.
        return Usage(*sums)._replace(cost_usd=None)
    return Usage(*sums)
