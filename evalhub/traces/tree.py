"""A trace as a tree. Parents can be missing, and a faulty sender can make them form a cycle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evalhub.traces.spans import SpanOutline, get_start_order


def may_be_root(span: SpanOutline) -> bool:
    return span.parent_id is None or span.is_entry


def find_root_span[S: SpanOutline](spans: Sequence[S]) -> S | None:
    """The parentless span, or else an entry span whose parent is absent; the first to start.

    An absent parent may yet arrive, so ask only once the trace is idle.
    """
    span_ids = {span.span_id for span in spans}
    candidates = (span for span in spans if may_be_root(span) and span.parent_id not in span_ids)
    return min(
        candidates,
        key=lambda span: (span.parent_id is not None, get_start_order(span)),
        default=None,
    )


def walk_tree[S: SpanOutline](spans: Sequence[S]) -> Iterator[tuple[S, int]]:
    """Every span once, with its depth: parents before children, siblings in the order given."""
    children = _group_children(spans)
    span_ids = {span.span_id for span in spans}
    visited: set[str] = set()
    roots = [span for span in spans if span.parent_id not in span_ids]
    for span in (*roots, *spans):  # a span that no root reaches is in or below a cycle
        if span.span_id not in visited:
            yield from _walk_subtree(span, children, visited)


def _group_children[S: SpanOutline](spans: Sequence[S]) -> dict[str | None, list[S]]:
    children = defaultdict(list)
    for span in spans:
        children[span.parent_id].append(span)
    return children


def _walk_subtree[S: SpanOutline](
    root: S, children: dict[str | None, list[S]], visited: set[str]
) -> Iterator[tuple[S, int]]:
    stack = [(root, 0)]
    while stack:
        span, depth = stack.pop()
        if span.span_id not in visited:
            visited.add(span.span_id)
            yield span, depth
            stack += [(child, depth + 1) for child in reversed(children.get(span.span_id, ()))]
