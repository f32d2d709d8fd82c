"""Refreshes the state from an API response, without reporting false drift.

The server may normalize a value, such as a filter's operator to a number. After a write, the
private state records a digest of each such pair of configured and stored values. The configured
value stays in the state for as long as neither changes.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from evalhub.client import Json
from evalhub_terraform.conversion import from_api, matches_api_value, to_api, to_comparison_key
from evalhub_terraform.plugin.values import Values, is_known
from evalhub_terraform.schema import Attribute, ResourceSchema


def refresh_values(
    schema: ResourceSchema, old: Values, response: Json, digests: Mapping[str, str]
) -> Values:
    values = dict(old)
    for attribute, api_value in _read_api_values(schema, response):
        value = old.get(attribute.name)
        is_current = value is not None and (
            matches_api_value(attribute, value, api_value)
            or digests.get(attribute.name) == _digest_pair(attribute, value, api_value)
        )
        if not is_current:
            values[attribute.name] = from_api(attribute, api_value)
    for attribute in schema.attributes:
        if attribute.field is None and values.get(attribute.name) is None:
            values[attribute.name] = attribute.default
    return values


def resolve_unknowns(schema: ResourceSchema, planned: Values, response: Json) -> Values:
    """Return the plan, with its unknown values taken from `response`."""
    stored = refresh_values(schema, {}, response, {})
    return {name: value if is_known(value) else stored[name] for name, value in planned.items()}


def digest_normalized_values(
    schema: ResourceSchema, config: Values, response: Json
) -> dict[str, str]:
    return {
        attribute.name: _digest_pair(attribute, value, api_value)
        for attribute, api_value in _read_api_values(schema, response)
        if (value := config[attribute.name]) and not matches_api_value(attribute, value, api_value)
    }


def _read_api_values(schema: ResourceSchema, response: Json) -> list[tuple[Attribute, Any]]:
    variant = (
        response.get(schema.get_attribute(schema.variant).api_name) if schema.variant else None
    )
    return [
        (attribute, response.get(attribute.api_name) if attribute.applies_to(variant) else None)
        for attribute in schema.readable_attributes
    ]


def _digest_pair(attribute: Attribute, value: Any, api_value: Any) -> str:
    pair = [
        to_comparison_key(attribute, to_api(attribute, value)),
        to_comparison_key(attribute, api_value),
    ]
    return hashlib.sha256(json.dumps(pair).encode()).hexdigest()
