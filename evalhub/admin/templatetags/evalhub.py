"""The admin's shared components: `{% load evalhub %}`."""

from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any

from django import forms, template
from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from evalhub import jsontext
from evalhub.admin import display
from evalhub.admin.chat import format_conversation, format_last_message
from evalhub.admin.paging import Page
from evalhub.admin.trend import build_trend_chart

register = template.Library()

register.filter("ago", display.render_time_ago)
register.filter("badge", display.render_badge)
register.filter("dollars", display.format_dollars)
register.filter("duration", display.format_duration)
register.filter("json_block", display.render_json_block)
register.filter("number", display.format_number)
register.filter("snippet", display.render_snippet)
register.filter("value_block", display.render_value_block)


@register.filter(name="pairs")
def list_pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `.items` would find a key of that name first."""
    return list(mapping.items())


@register.filter(name="gist")
def render_excerpt(value: Any) -> SafeString:
    """The start of any input or output. Of a conversation, its last message."""
    return display.render_snippet(format_last_message(value))


@register.simple_tag(name="icon")
def render_icon(name: str) -> SafeString:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.simple_tag(name="copy_button")
def render_copy_button(text: str, label: str = "Copy") -> SafeString:
    return format_html(
        '<button type="button" class="eh-copy" data-copy="{}" aria-label="{}">{}</button>',
        text,
        label,
        render_icon("content_copy"),
    )


@register.simple_block_tag(name="copyable")
def render_copyable_code(content: str) -> SafeString:
    """A block of code with a copy button."""
    return render_to_string("evalhub/components.html#copyable", {"text": unescape(content).strip()})


@register.simple_block_tag(name="card")
def render_card(content: str, title: str = "", note: str = "", flush: bool = False) -> SafeString:
    """`flush` drops the padding, for a table."""
    values = {"content": content, "title": title, "note": note, "flush": flush}
    return render_to_string("evalhub/components.html#card", values)


@register.simple_block_tag(name="empty")
def render_empty_state(
    content: str, title: str, text: str = "", symbol: str = "inbox"
) -> SafeString:
    values = {"content": content, "title": title, "text": text, "symbol": symbol}
    return render_to_string("evalhub/components.html#empty", values)


@register.inclusion_tag("evalhub/components.html#stat", name="stat")
def build_stat(
    label: str, value: object, note: str = "", tone: str = "", url: str = ""
) -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "tone": tone, "url": url}


@register.inclusion_tag("evalhub/parts/content.html", name="content")
def build_content_view(value: Any) -> dict[str, Any]:
    """Any input or output: a conversation as chat with a JSON tab, else JSON or text."""
    value = jsontext.parse_embedded_json(value)
    return {"value": value, "chat": format_conversation(value)}


@register.inclusion_tag("evalhub/components.html#columns", name="column_chart")
def build_column_chart(bars: Sequence[display.Bar], title: str) -> dict[str, Any]:
    return {"bars": _scale_bars(bars), "title": title, "label_all": len(bars) <= 12}


@register.inclusion_tag("evalhub/components.html#bars", name="bar_chart")
def build_bar_chart(bars: Sequence[display.Bar]) -> dict[str, Any]:
    return {"bars": _scale_bars(bars)}


def _scale_bars(bars: Sequence[display.Bar]) -> list[tuple[display.Bar, str]]:
    top = max((bar.value for bar in bars), default=0) or 1
    return [(bar, f"{100 * bar.value / top:.1f}") for bar in bars]


register.inclusion_tag("evalhub/components.html#trend", name="trend_chart")(build_trend_chart)


@register.inclusion_tag("evalhub/components.html#pager", name="pager")
def build_pager(page: Page[Any]) -> dict[str, Any]:
    return {"page": page}


@register.inclusion_tag("evalhub/components.html#field", name="field")
def build_field(bound: forms.BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("evalhub/components.html#form_errors", name="form_errors")
def build_form_errors(form: forms.BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag(
    "evalhub/components.html#post_button", takes_context=True, name="post_button"
)
def build_post_button(
    context: template.Context, url: str, label: str, style: str = "", confirm: str = ""
) -> dict[str, Any]:
    token = context.get("csrf_token")
    return {"url": url, "label": label, "style": style, "confirm": confirm, "csrf_token": token}


@register.simple_tag(name="site_address")
def get_site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


@register.simple_tag
def include_with(name: str, values: dict[str, Any], request: HttpRequest, **more: Any) -> str:
    return render_to_string(name, {**values, **more}, request)


@register.simple_tag(name="filter_choices")
def list_filter_choices(changelist: Any, spec: Any) -> list[dict[str, Any]]:
    return list(spec.choices(changelist))
