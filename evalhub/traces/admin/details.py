"""The template context of a trace's summary, and of one span in full."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from evalhub import jsontext
from evalhub.admin.chat import format_messages
from evalhub.admin.display import truncate_text
from evalhub.admin.scope import get_scope
from evalhub.traces.admin import hooks
from evalhub.traces.admin.listing import TraceFilterForm
from evalhub.traces.admin.waterfall import ICONS
from evalhub.traces.content import Chat, read_chat
from evalhub.traces.conventions import AGENT, TOOL
from evalhub.traces.models import LABELS
from evalhub.traces.search import MAX_FILTER_LENGTH
from evalhub.traces.spans import MAX_TRACE_SPANS, SpanData
from evalhub.traces.summary import TraceData
from evalhub.traces.trace_usage import get_span_usage

MAX_SUMMARY_ITEMS = 50  # of a trace's tool calls, documents and earlier turns
MAX_SPAN_ITEMS = 200  # of a span's attributes, events and links
MAX_VALUE_LENGTH = 2000


@dataclass(frozen=True)
class TruncatedList:
    items: Sequence[Any]
    count: int  # before truncation

    @property
    def omitted_count(self) -> int:
        return self.count - len(self.items)


def build_summary_context(trace: TraceData) -> dict[str, Any]:
    content, list_url = trace.content, reverse("admin:traces_span_changelist")
    context: dict[str, Any] = {
        "trace": trace,
        "max_trace_spans": MAX_TRACE_SPANS,
        "labels": [
            (
                TraceFilterForm.base_fields[name].label,
                value,
                f"{list_url}?{urlencode({name: value})}",
            )
            for name in LABELS
            if (value := getattr(trace, name))
        ],
    }
    for name in ("tool_calls", "documents", "history"):
        items = getattr(content, name)
        context[name] = TruncatedList(items[:MAX_SUMMARY_ITEMS], len(items))
    for name, recorded in (("question", content.input), ("answer", content.output)):
        value = jsontext.parse_embedded_json(recorded)
        context[f"{name}_is_text"] = is_text = isinstance(value, str)
        context[name] = truncate_text(value) if is_text else value
    return context


def build_span_context(request: HttpRequest, span: SpanData) -> dict[str, Any]:
    page_url = f"{reverse('admin:traces_span_trace', args=[span.trace_id])}?span={span.span_id}"
    query = urlencode({"trace": span.trace_id, "span": span.span_id, "next": page_url})
    panels = [(panel.template, panel.context(request, span)) for panel in hooks.panels]
    chat = Chat([], []) if span.kind == TOOL else read_chat(span)
    return {
        "span": span,
        "span_icon": ICONS[span.kind],
        # An agent's tokens may have gone to several models, so they have no one list price.
        "cost": span.cost_usd if span.kind == AGENT else get_span_usage(span).cost_usd,
        "payloads": [
            (heading, jsontext.parse_embedded_json(value), format_messages(messages))
            for heading, value, messages in zip(
                ("Arguments", "Result") if span.kind == TOOL else ("Input", "Output"),
                (span.input, span.output),
                chat,
                strict=True,
            )
        ],
        "span_actions": [
            (action, f"{reverse(action.url_name)}?{query}")
            for action in hooks.actions
            if get_scope(request).has_ability(action.ability)
        ],
        "panels": [(template, context) for template, context in panels if context is not None],
        "attributes": _list_attributes(span.metadata),
        "resource": _list_attributes(span.resource),
        "events": [
            (event["name"], max(event["timeNs"] - span.start_ns, 0) / 1e6, event["attributes"])
            for event in span.events[:MAX_SPAN_ITEMS]
        ],
        "span_links": [link for link in span.links[:MAX_SPAN_ITEMS] if len(link["traceId"]) == 32],
    }


def _list_attributes(attributes: Mapping[str, Any]) -> TruncatedList:
    """Each key, its value as text, and the query that filters the list by it."""
    rows = []
    for key in sorted(attributes)[:MAX_SPAN_ITEMS]:
        value = attributes[key]
        scalar = value[0] if isinstance(value, list) and len(value) == 1 else value
        where = f"{key}={jsontext.to_text(scalar)}"
        can_filter = len(where) <= MAX_FILTER_LENGTH and not isinstance(scalar, list | dict)
        text = jsontext.to_text(value)
        if len(text) > MAX_VALUE_LENGTH:
            text = f"{text[:MAX_VALUE_LENGTH]}…"
        rows.append((key, text, urlencode({"where": where}) if can_filter else None))
    return TruncatedList(rows, len(attributes))
