"""The schema: each serializer's fields as attributes, with the table's overrides applied."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import Any, get_type_hints

from django.core import validators
from rest_framework import serializers
from rest_framework.fields import empty

from evalhub.api.serializers import Json, Unsupported
from evalhub_terraform.generator.table import PROVIDER, RESOURCES, ResourceDefinition
from evalhub_terraform.plugin.values import Type
from evalhub_terraform.schema import Attribute, DataSourceSchema, ResourceSchema, Schema

Field = serializers.Field[Any, Any, Any, Any]

# Values that change by themselves would show as drift, and links belong to the admin.
_EXCLUDED_FIELDS = ("created_at", "created_by", "updated_at", "endpoint_status", "admin_url")
_RETURN_TYPES: dict[object, Type] = {
    bool: "bool",
    int: "number",
    float: "number",
    str: "string",
    list[str]: ["list", "string"],
}
_INT32_MAX = 2**31 - 1


def build_schema() -> Schema:
    resources = {name: _build_resource(definition) for name, definition in RESOURCES.items()}
    return Schema(
        provider=PROVIDER,
        resources=resources,
        data_sources={
            name: _build_data_source(name, resources[name])
            for name, definition in RESOURCES.items()
            if definition.found_by_name
        },
    )


def _build_resource(definition: ResourceDefinition) -> ResourceSchema:
    by_name = {}
    for wire_name, field in definition.serializer().fields.items():
        name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", wire_name)
        if name not in (*_EXCLUDED_FIELDS, *definition.omitted) and not isinstance(
            field, Unsupported
        ):
            name = definition.renamed.get(name, name)
            by_name[name] = _build_attribute(name, wire_name, field)
    for name, overrides in definition.overrides.items():
        by_name[name] = replace(by_name[name], **overrides)
    if "id" in by_name:
        identity, description = by_name.pop("id"), f"The {definition.noun}'s id."
    else:
        identity, description = by_name[definition.dataset_name or ""], "The dataset's name."
    identity = replace(_make_read_only(identity), name="id", description=description, stable=True)
    attributes = [each for attribute in by_name.values() for each in _expand_attribute(attribute)]
    return ResourceSchema(
        description=definition.description,
        attributes=(identity, *attributes, *definition.extra),
        noun=definition.noun,
        route=definition.route,
        update_method=definition.update_method,
        variant=definition.variant,
        dataset_name=definition.dataset_name,
        id_is_dataset_name="id" in definition.renamed,
    )


def _build_data_source(name: str, resource: ResourceSchema) -> DataSourceSchema:
    return DataSourceSchema(
        description=f"Finds the {resource.noun} that has a given name.",
        attributes=tuple(
            replace(
                _make_read_only(each), required=each.name == "name", computed=each.name != "name"
            )
            for each in resource.readable_attributes
        ),
        resource=name,
    )


def _build_attribute(name: str, wire_name: str, field: Field) -> Attribute:
    element = field.child if isinstance(field, serializers.ListField) else field
    choices = element.choices if isinstance(element, serializers.ChoiceField) else ()
    maximum = _get_limit(field, validators.MaxValueValidator)
    attribute = Attribute(
        name=name,
        field=wire_name,
        type=_get_type(field) or "string",
        json=_get_type(field) is None,
        description=str(field.help_text or ""),
        required=field.required,
        optional=not field.required,
        default=None if field.required else _get_default(field),
        integer=isinstance(field, serializers.IntegerField),
        minimum=_get_limit(field, validators.MinValueValidator),
        # A column's own range differs between databases, and is no limit that users meet.
        maximum=maximum if maximum is not None and maximum < _INT32_MAX else None,
        max_length=_get_limit(field, validators.MaxLengthValidator),
        choices=tuple(map(str, choices)),
    )
    return _make_read_only(attribute) if field.read_only else attribute


def _get_type(field: Field) -> Type | None:
    """None for what only JSON can hold."""
    match field:
        case serializers.BooleanField():
            return "bool"
        case serializers.IntegerField() | serializers.FloatField():
            return "number"
        case serializers.CharField() | serializers.ChoiceField() | serializers.DateTimeField():
            return "string"
        case serializers.ListField() | serializers.DictField():
            element = _get_type(field.child)
            collection = "list" if isinstance(field, serializers.ListField) else "map"
            return [collection, element] if isinstance(element, str) else None
        case serializers.SerializerMethodField():
            method = getattr(field.parent, field.method_name or "")
            return _RETURN_TYPES.get(get_type_hints(method)["return"])
        case Json() | serializers.JSONField() | serializers.BaseSerializer():
            return None
    raise TypeError(f"No Terraform type for {field.field_name}, a {type(field).__name__}.")


def _get_default(field: Field) -> Any:
    if field.default is not empty:
        default = field.default() if callable(field.default) else field.default
        return default.value if isinstance(default, Enum) else default
    if getattr(field, "allow_blank", False):
        return ""
    if isinstance(_get_type(field), list):
        return [] if isinstance(field, serializers.ListField) else {}
    return None


def _get_limit(field: Field, kind: type[validators.BaseValidator]) -> Any:
    return next((each.limit_value for each in field.validators if isinstance(each, kind)), None)


def _make_read_only(attribute: Attribute) -> Attribute:
    return Attribute(
        name=attribute.name,
        type=attribute.type,
        description=attribute.description,
        field=attribute.field,
        json=attribute.json,
        computed=True,
    )


def _expand_attribute(attribute: Attribute) -> Iterator[Attribute]:
    """The attribute in its final form, followed by a secret's two write-only attributes."""
    if not attribute.sensitive:
        # Terraform lets a provider fill in a default only where the attribute is computed.
        has_default = attribute.default is not None or attribute.default_for is not None
        filled_in = attribute.optional and has_default and not attribute.json
        yield replace(attribute, computed=attribute.computed or filled_in)
        return
    write_only_name = f"{attribute.name}_wo"
    yield attribute
    yield replace(
        attribute,
        name=write_only_name,
        field=None,
        default=None,
        write_only=True,
        description=f"As `{attribute.name}`, but kept out of the state and the plan.",
    )
    yield Attribute(
        name=f"{write_only_name}_version",
        type="number",
        optional=True,
        integer=True,
        description=f"Required with `{write_only_name}`. Change it to send a new value.",
    )
