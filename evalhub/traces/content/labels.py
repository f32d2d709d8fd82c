"""The session, user, release and environment of a trace."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from evalhub import jsontext
from evalhub.traces.conventions.reading import collect_entries, to_label
from evalhub.traces.spans import SpanData


@dataclass(frozen=True, slots=True)
class Labels:
    session_id: str | None = None
    user_id: str | None = None
    release: str | None = None
    environment: str | None = None


# Attribute -> (label, rank). Of a label's attributes, the one with the lowest rank wins.
_LABEL_KEYS = {
    key: (label.name, rank)
    for label in fields(Labels)
    for rank, key in enumerate(collect_entries(label.name))
}
# OpenInference and Pydantic AI record a run's metadata as one JSON object.
_METADATA_MEMBERS = {
    "session_id": "session.id",
    "sessionId": "session.id",
    "thread_id": "gen_ai.conversation.id",
    "user_id": "enduser.id",
    "userId": "enduser.id",
}
_STRANDS_SCOPE = "strands.telemetry.tracer"
_STRANDS_VERSION = re.compile(r"1\.\d\d+\.\d+")


def read_trace_labels(spans: Iterable[SpanData]) -> Labels:
    """Of spans that disagree, the first to start decides. No content is parsed."""
    best: dict[str, tuple[int, int, str]] = {}
    resources: dict[int, Mapping[str, Any]] = {}
    has_strands_span = False

    def add_labels(attributes: Mapping[str, Any], start_ns: int) -> None:
        for key in _LABEL_KEYS.keys() & attributes.keys():
            name, rank = _LABEL_KEYS[key]
            if name not in best or (rank, start_ns) < best[name][:2]:
                value = attributes[key]
                if text := to_label(str(value) if type(value) is int else value):
                    best[name] = rank, start_ns, text

    for span in spans:
        add_labels(span.attributes, span.start_ns)
        for event in span.events:
            add_labels(event["attributes"], span.start_ns)
        if "metadata" in span.attributes and not ("session_id" in best and "user_id" in best):
            add_labels(dict(_read_metadata(span.attributes["metadata"])), span.start_ns)
        resources[id(span.resource)] = span.resource
        has_strands_span = has_strands_span or span.scope_name == _STRANDS_SCOPE
    for resource in resources.values():
        # Strands' own tracer provider sets `service.version` to the version of Strands.
        if has_strands_span and _STRANDS_VERSION.fullmatch(str(resource.get("service.version"))):
            resource = {**resource, "service.version": None}
        add_labels(resource, 2**63)
    return Labels(**{name: text for name, (_, _, text) in best.items()})


def _read_metadata(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(metadata := jsontext.parse_embedded_json(value), dict):
        yield from (
            (key, metadata[name]) for name, key in _METADATA_MEMBERS.items() if name in metadata
        )
