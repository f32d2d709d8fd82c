"""A trace's spans on a timeline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.safestring import SafeString

from evalhub.admin.paging import Page, get_int_parameter
from evalhub.admin.scope import get_scope
from evalhub.traces.admin import hooks
from evalhub.traces.conventions import AGENT, LLM, OTHER, TOOL
from evalhub.traces.spans import SpanOutline
from evalhub.traces.tree import walk_tree

PAGE_ROWS = 300
MAX_INDENT = 12
ICONS = {AGENT: "smart_toy", LLM: "neurology", TOOL: "build", OTHER: "commit"}


@dataclass(frozen=True)
class Row:
    span: SpanOutline
    icon: str
    style: str  # CSS variables: the indent, and the bar's offset and width in percent
    badges: list[SafeString]


def build_waterfall(
    request: HttpRequest, spans: Sequence[SpanOutline], selected: SpanOutline
) -> Page[Row]:
    """The requested page, or else the one that contains `selected`."""
    tree = list(walk_tree(spans))
    page_count = (len(tree) - 1) // PAGE_ROWS + 1
    index = next(n for n, (span, _) in enumerate(tree) if span.id == selected.id)
    page = min(get_int_parameter(request, "page") or index // PAGE_ROWS + 1, page_count)

    badges = defaultdict(list)
    for badge in hooks.list_badges(get_scope(request).instance.pk, [selected.trace_id]):
        badges[badge.span_id or tree[0][0].span_id].append(badge.html)
    start = min(span.start_ns for span in spans)
    percent = 100 / (max(span.end_ns for span in spans) - start or 1)
    rows = [
        Row(
            span,
            ICONS[span.kind],
            f"--depth:{min(depth, MAX_INDENT)};--from:{(span.start_ns - start) * percent:.2f}%;"
            f"--length:{(span.end_ns - span.start_ns) * percent:.2f}%",
            badges[span.span_id],
        )
        for span, depth in tree[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    ]
    return Page(
        rows,
        f"?page={page - 1}" if page > 1 else None,
        f"?page={page + 1}" if page < page_count else None,
    )
