"""Values as safe HTML. Every function escapes what it is given."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from evalhub import jsontext

MAX_SHOWN_CHARACTERS = 200_000
MAX_COLOURED_CHARACTERS = 30_000
EMPTY_VALUE = mark_safe('<span class="eh-muted">&mdash;</span>')

_TONES = {
    "good": ("completed", "complete", "scored", "enabled", "active", "created", "improved"),
    "bad": ("failed", "error", "deleted", "regressed"),
    "warn": ("partial", "missing", "capped"),
    "info": ("running", "updated"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}
_JSON_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(:)?|(-?\d[\d.eE+-]*|true|false|null)')


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str = ""  # shown in place of the value
    tone: str = ""  # good, bad, warn or muted
    url: str = ""


def render_badge(text: object, tone: str = "") -> SafeString:
    """`tone` is good, bad, warn or info. A known status has a default."""
    tone = tone or _TONE_OF.get(str(text).lower(), "")
    return format_html('<span class="eh-badge {}">{}</span>', tone, text)


def render_link(url: str, text: object) -> SafeString:
    return format_html('<a class="eh-link" href="{}">{}</a>', url, text)


def render_titled(title: object, detail: object) -> SafeString:
    """A table cell of two lines."""
    return format_html(
        '<span class="eh-clip">{}</span><span class="eh-clip eh-sub">{}</span>', title, detail
    )


def render_snippet(value: object, length: int = 160) -> SafeString:
    """The start of any value, for a table cell."""
    if value is None or value == "":
        return EMPTY_VALUE
    text = jsontext.to_text(value)
    text = text if len(text) <= length else f"{text[:length]}…"
    return format_html('<span class="eh-snippet">{}</span>', text)


def render_time_ago(moment: datetime | None) -> SafeString:
    if moment is None:
        return EMPTY_VALUE
    seconds = (timezone.now() - moment).total_seconds()
    text = f"{moment:%b} {moment.day}, {moment.year}"
    for limit, unit, name in (
        (60, 1, "s"),
        (3600, 60, "min"),
        (86400, 3600, "h"),
        (2e6, 86400, "d"),
    ):
        if abs(seconds) < limit:
            amount = f"{int(abs(seconds) // unit)} {name}"
            text = f"{amount} ago" if seconds >= 0 else f"in {amount}"
            break
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, text)


def format_duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return EMPTY_VALUE
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    seconds = milliseconds / 1000
    return f"{seconds:.3g} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def format_number(value: float | None) -> str:
    if value is None:
        return EMPTY_VALUE
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 3):g}"


def format_dollars(value: float | None) -> str:
    if value is None:
        return EMPTY_VALUE
    return f"${value:,.2f}" if value >= 1 or value == 0 else f"${value:.6f}".rstrip("0")


def format_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str)


def render_text_block(text: str) -> SafeString:
    return format_html('<pre class="eh-code">{}</pre>', truncate_text(text))


def render_json_block(value: object) -> SafeString:
    text = format_json(value)
    if len(text) > MAX_COLOURED_CHARACTERS:
        return render_text_block(text)
    parts, end = [], 0
    for token in _JSON_TOKEN.finditer(text):
        kind = "key" if token[2] else "string" if token[1] else "literal"
        parts += [text[end : token.start()], f'<span class="{kind}">{escape(token[0])}</span>']
        end = token.end()
    # Between the tokens of JSON there is only punctuation and space.
    return mark_safe(f'<pre class="eh-code">{"".join(parts)}{text[end:]}</pre>')


def render_value_block(value: Any) -> SafeString:
    """Text as text, and JSON, or text that holds JSON, indented."""
    value = jsontext.parse_embedded_json(value)
    return render_text_block(value) if isinstance(value, str) else render_json_block(value)


def truncate_text(text: str) -> str:
    omitted_count = len(text) - MAX_SHOWN_CHARACTERS
    if omitted_count <= 0:
        return text
    return f"{text[:MAX_SHOWN_CHARACTERS]}\n… and {omitted_count:,} more characters"
