"""The ways in which a convention finds a value on a span. A string names an attribute."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evalhub import jsontext

type Attributes = Mapping[str, Any]
type Events = Sequence[Mapping[str, Any]]  # each has a name, timeNs and attributes
type Source = str | Derived | Computed | Indexed | InEvents

# Segments of a flattened key that only name the type of what follows.
_TYPE_SEGMENTS = frozenset({"message", "message_content", "tool_call", "function", "document"})
_MAX_KEY_SEGMENTS = 12


@dataclass(frozen=True, slots=True)
class Derived:
    """A value derived from the JSON in the attribute `key`."""

    key: str
    derive: Callable[[Any], Any]
    required_key: str | None = None  # an attribute that must be present too

    def read_value(self, attributes: Attributes, events: Events) -> Any:
        if self.key in attributes and (self.required_key or self.key) in attributes:
            return self.derive(jsontext.parse_embedded_json(attributes[self.key]))
        return None


@dataclass(frozen=True, slots=True)
class Computed:
    """A value computed from the attributes and events, on spans that have the attribute `key`."""

    key: str
    compute: Callable[[Attributes, Events], Any]

    def read_value(self, attributes: Attributes, events: Events) -> Any:
        return self.compute(attributes, events) if self.key in attributes else None


@dataclass(frozen=True, slots=True)
class InEvents:
    """A value computed from the span's events, which include its log records."""

    compute: Callable[[Events], Any]

    def read_value(self, attributes: Attributes, events: Events) -> Any:
        return self.compute(events) if events else None


@dataclass(frozen=True, slots=True)
class Indexed:
    """A list of objects flattened into keys such as `prefix.0.role`."""

    prefix: str

    def read_value(self, attributes: Attributes, events: Events) -> Any:
        prefix = f"{self.prefix}."
        root = _Node()
        for key in [key for key in attributes if key.startswith(prefix)]:
            path = key.removeprefix(prefix).replace(".contents.", ".content.")
            *parents, leaf = path.split(".", _MAX_KEY_SEGMENTS)
            if not parents or not _is_index(parents[0]):
                continue
            node = root
            for segment in parents:
                if segment not in _TYPE_SEGMENTS:
                    if not isinstance(node.get(segment), _Node):
                        node[segment] = _Node()
                    node = node[segment]
            node[leaf] = attributes[key]
        return _convert_lists(root) or None


def in_event(event_name: str, key: str) -> InEvents:
    """The attribute `key` of the last event named `event_name` that has it."""

    def find_attribute(events: Events) -> Any:
        values = (
            event["attributes"].get(key) for event in events[::-1] if event["name"] == event_name
        )
        return next((value for value in values if value is not None), None)

    return InEvents(find_attribute)


def in_json(key: str, member: str) -> Derived:
    """A member of the JSON object in the attribute `key`."""
    return Derived(key, lambda value: value.get(member) if isinstance(value, dict) else None)


def by_pattern(key: str, pattern: str, required_key: str | None = None) -> Computed:
    """The first group of `pattern` in the attribute `key`, which saves parsing it on arrival."""
    search = re.compile(pattern).search

    def find_group(attributes: Attributes, events: Events) -> str | None:
        text = attributes.get(key)
        return match[1] if isinstance(text, str) and (match := search(text)) else None

    return Computed(required_key or key, find_group)


def decode_json_string(value: Any) -> Any:
    """Text without the quotes of its JSON. Any other value passes through."""
    if isinstance(value, str) and value.startswith('"'):
        with suppress(jsontext.JsonError):  # it may have been truncated
            return jsontext.loads(value)
    return value


class _Node(dict[str, Any]):
    """A level that came from a key's segments, as opposed to an attribute's own object."""


def _convert_lists(node: Any) -> Any:
    if not isinstance(node, _Node):
        return node
    if all(map(_is_index, node)):
        return [_convert_lists(node[index]) for index in sorted(node, key=int)]
    return {name: _convert_lists(child) for name, child in node.items()}


def _is_index(segment: str) -> bool:
    return segment.isdecimal() and len(segment) < 10
