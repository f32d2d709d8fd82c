"""How the apps above this one add to the trace pages, from their own admin modules."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.safestring import SafeString

from evalhub.accounts.roles import Ability
from evalhub.traces.spans import SpanData


@dataclass(frozen=True)
class SpanAction:
    """A button on a span. Its page is opened with `trace`, `span` and `next` in the query."""

    label: str
    icon: str
    url_name: str
    ability: Ability


@dataclass(frozen=True)
class SpanPanel:
    """A section above a span's input. `context` returns None when there is nothing to show."""

    template: str
    context: Callable[[HttpRequest, SpanData], dict[str, Any] | None]


class Badge(NamedTuple):
    """Shown on a row of the waterfall and of the list of traces."""

    trace_id: str
    span_id: str | None  # None for the trace as a whole
    html: SafeString


BadgeSource = Callable[[int, Collection[str]], Iterable[Badge]]  # given instance and trace ids

actions: list[SpanAction] = []
panels: list[SpanPanel] = []
_badge_sources: list[BadgeSource] = []

register_span_action = actions.append
register_span_panel = panels.append
register_badge_source = _badge_sources.append


def list_badges(instance_id: int, trace_ids: Collection[str]) -> list[Badge]:
    return [badge for source in _badge_sources for badge in source(instance_id, trace_ids)]
