"""An attribute's value in Terraform and in the API, and equivalence of values."""

import json
from decimal import Decimal
from typing import Any

from evalhub import jsontext
from evalhub_terraform.schema import Attribute


def to_api(attribute: Attribute, value: Any) -> Any:
    """Null stands for the default. A null in a map leaves its key out."""
    if value is None or (attribute.json and value == ""):
        return attribute.default
    if attribute.json:
        return jsontext.loads(value)
    if isinstance(value, dict):
        return {key: element for key, element in value.items() if element is not None}
    if attribute.type == "number":
        return int(value) if attribute.integer else float(value)
    return value


def from_api(attribute: Attribute, value: Any) -> Any:
    if attribute.json:
        return None if to_comparison_key(attribute, value) is None else jsontext.dumps(value)
    if value is None:
        value = attribute.default
    return Decimal(repr(value)) if isinstance(value, float) else value


def to_comparison_key(attribute: Attribute, api_value: Any) -> str | None:
    """A string that is equal for equivalent values, or None for the default."""
    if api_value is None or (not attribute.json and api_value in ("", [], {})):
        return None
    text = _to_canonical_json(api_value)
    return None if text == _to_canonical_json(attribute.default) else text


def matches_api_value(attribute: Attribute, value: Any, api_value: Any) -> bool:
    return to_comparison_key(attribute, to_api(attribute, value)) == to_comparison_key(
        attribute, api_value
    )


def is_equivalent(attribute: Attribute, first: Any, second: Any) -> bool:
    return bool(first == second) or matches_api_value(attribute, first, to_api(attribute, second))


def _to_canonical_json(value: Any) -> str:
    # Compared as text, since in Python `true` equals 1. Terraform writes 1.0 as 1.
    return json.dumps(_normalize_numbers(value), sort_keys=True)


def _normalize_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _normalize_numbers(element) for key, element in value.items()}
    if isinstance(value, list):
        return [_normalize_numbers(element) for element in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
