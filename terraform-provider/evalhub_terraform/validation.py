"""The checks that need no server. An unknown value passes, and is checked once it is known."""

from collections.abc import Iterator
from typing import Any

from evalhub import jsontext
from evalhub_terraform.conversion import is_equivalent
from evalhub_terraform.diagnostics import build_attribute_diagnostic
from evalhub_terraform.plugin.interface import Diagnostic
from evalhub_terraform.plugin.values import Values, is_known
from evalhub_terraform.schema import Attribute, ResourceSchema


def validate_config(schema: ResourceSchema, config: Values) -> list[Diagnostic]:
    diagnostics = [
        build_attribute_diagnostic(attribute, reason)
        for attribute in schema.attributes
        if config[attribute.name] is not None and is_known(config[attribute.name])
        if (reason := _check_value(attribute, config[attribute.name]))
    ]
    return diagnostics or [*_check_variant(schema, config), *_check_secrets(schema, config)]


def _check_value(attribute: Attribute, value: Any) -> str | None:
    if attribute.json:
        return _check_json(value) if value or attribute.required else None
    if attribute.type == "number":
        return _check_number(attribute, value)
    if isinstance(value, list) and None in value:
        return "The list contains a null. compact() removes those."
    if attribute.required and value == "":
        return "It cannot be empty."
    if attribute.choices and value != "":
        given = value if isinstance(value, list) else [value]
        if not set(given) <= set(attribute.choices):
            return f"The choices are: {', '.join(attribute.choices)}."
    if attribute.max_length is not None and len(value) > attribute.max_length:
        return f"Its length is {len(value):,}, and the limit is {attribute.max_length:,}."
    return None


def _check_json(text: str) -> str | None:
    try:
        jsontext.loads(text)
    except jsontext.JsonError as error:
        return f"It must be JSON, such as jsonencode() writes: {error}."
    return None


def _check_number(attribute: Attribute, number: Any) -> str | None:
    if attribute.minimum is not None and number < attribute.minimum:
        return f"It must be at least {attribute.minimum:,.15g}."
    if attribute.maximum is not None and number > attribute.maximum:
        return f"It must be at most {attribute.maximum:,.15g}."
    if attribute.integer and not float(number).is_integer():
        return "It must be an integer."
    return None


def _check_variant(schema: ResourceSchema, config: Values) -> Iterator[Diagnostic]:
    if schema.variant is None:
        return
    variant = config[schema.variant] or schema.get_attribute(schema.variant).default
    if not is_known(variant):
        return
    for attribute in schema.attributes:
        value = config[attribute.name]
        if not is_known(value):
            continue
        unset = is_equivalent(attribute, value, None)
        if unset and variant in attribute.required_for:
            yield build_attribute_diagnostic(
                attribute, f"It is required when {schema.variant} is {variant}."
            )
        elif not unset and not attribute.applies_to(variant):
            allowed = " or ".join(attribute.only_for)
            yield build_attribute_diagnostic(
                attribute, f"It applies only when {schema.variant} is {allowed}."
            )


def _check_secrets(schema: ResourceSchema, config: Values) -> Iterator[Diagnostic]:
    for secret in schema.secrets:
        write_only, version = f"{secret.name}_wo", f"{secret.name}_wo_version"
        given = {
            name: config[name] is not None
            for name in (secret.name, write_only, version)
            if is_known(config[name])
        }
        if given.get(secret.name) and given.get(write_only):
            yield build_attribute_diagnostic(
                secret, f"Set either {secret.name} or {write_only}, not both."
            )
        elif write_only in given and version in given and given[write_only] != given[version]:
            yield build_attribute_diagnostic(
                schema.get_attribute(version), f"Set {write_only} and {version} together."
            )
