"""Computes a resource's planned values from its prior state and its configuration."""

from collections.abc import Mapping
from typing import Any

from evalhub_terraform import secrets
from evalhub_terraform.conversion import from_api, is_equivalent
from evalhub_terraform.plugin.interface import Plan, State
from evalhub_terraform.plugin.values import UNKNOWN, Values, is_known
from evalhub_terraform.schema import Attribute, ResourceSchema


def build_plan(
    schema: ResourceSchema, prior: State, config: Values, dataset_names: Mapping[str, str]
) -> Plan:
    prior_values = prior.values
    variant = _plan_variant(schema, prior_values, config)
    planned = {
        attribute.name: _plan_value(attribute, prior_values, config[attribute.name], variant)
        for attribute in schema.attributes
    }
    if not prior_values:
        return Plan(planned)
    sends_secrets = bool(secrets.list_pending_secrets(schema, prior, planned))
    if planned == prior_values and not sends_secrets:
        return Plan(planned)

    for attribute in schema.attributes:
        is_unchanged = attribute.stable or (attribute.reflects_secrets and not sends_secrets)
        if not attribute.settable and not is_unchanged:
            planned[attribute.name] = UNKNOWN
    if schema.id_is_dataset_name and schema.dataset_name:
        planned["id"] = planned[schema.dataset_name]

    def forces_replacement(attribute: Attribute) -> bool:
        planned_value = planned[attribute.name]
        if not is_known(planned_value):
            return True
        is_dataset_name = attribute.name == schema.dataset_name
        if is_dataset_name and planned_value == dataset_names.get(prior_values["dataset_id"]):
            return False  # still its own dataset, which is being renamed
        return not is_equivalent(attribute, prior_values[attribute.name], planned_value)

    immutable = [attribute for attribute in schema.attributes if attribute.replaces]
    return Plan(planned, [each.name for each in immutable if forces_replacement(each)])


def _plan_variant(schema: ResourceSchema, prior_values: Values, config: Values) -> Any:
    if schema.variant is None:
        return None
    return _plan_value(
        schema.get_attribute(schema.variant), prior_values, config[schema.variant], None
    )


def _plan_value(attribute: Attribute, prior_values: Values, configured: Any, variant: Any) -> Any:
    prior_value = prior_values.get(attribute.name)
    if attribute.write_only:
        return None
    if not attribute.settable:
        return prior_value if prior_values else UNKNOWN
    if configured is None:
        return _get_default(attribute, variant) if attribute.computed else None
    # JSON that differs only in formatting is not a change.
    is_comparable = attribute.json and prior_value is not None and is_known(configured)
    if is_comparable and is_equivalent(attribute, prior_value, configured):
        return prior_value
    return configured


def _get_default(attribute: Attribute, variant: Any) -> Any:
    if attribute.default_for is None:
        return from_api(attribute, None)
    if not is_known(variant):
        return UNKNOWN
    return from_api(attribute, attribute.default_for.get(variant))
