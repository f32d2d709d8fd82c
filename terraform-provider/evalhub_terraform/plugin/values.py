"""Terraform's values as Python's, and their MessagePack form.

A number that no float holds exactly, such as 0.1, travels as text and is a `Decimal` here.
A value that is not known until apply is a MessagePack extension. It stays one, so that
its refinements (not null, a prefix) are returned unchanged.
"""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import msgpack

from evalhub_terraform.plugin import wire_pb2 as wire

# "string", "number", "bool", or a collection such as ["list", "string"].
Type = str | list[str]
Values = dict[str, Any]

UNKNOWN: Any = msgpack.ExtType(0, b"\0")


def is_unknown(value: object) -> bool:
    return isinstance(value, msgpack.ExtType)


def is_known(value: object) -> bool:
    """Whether the value and everything inside it is known."""
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    if isinstance(value, list):
        return all(map(is_known, value))
    return not is_unknown(value)


def decode_values(value: wire.Value, types: Mapping[str, Type]) -> Values:
    """An object's attributes. A null object has none."""
    attributes = msgpack.unpackb(value.msgpack)
    if attributes is None:
        return {}
    return {name: _parse_numbers(attributes[name], kind) for name, kind in types.items()}


def decode_stored_values(text: bytes) -> Values:
    """An object as a state file holds it."""
    stored: Values = json.loads(text, parse_float=Decimal)
    return stored


def encode_values(values: Values, types: Mapping[str, Type]) -> wire.Value:
    """Attributes that `values` lacks are null, and those that `types` lacks are dropped."""
    attributes = {name: values.get(name) for name in types} if values else None
    return wire.Value(msgpack=msgpack.packb(attributes, default=str))


def _parse_numbers(value: Any, kind: Type) -> Any:
    if isinstance(value, dict):
        return {key: _parse_numbers(element, kind[1]) for key, element in value.items()}
    if isinstance(value, list):
        return [_parse_numbers(element, kind[1]) for element in value]
    return Decimal(value) if kind == "number" and isinstance(value, str) else value
