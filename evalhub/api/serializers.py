"""Serializers for JSON bodies: camelCase names, strict types, values echoed untouched."""

from collections.abc import Collection, Iterable
from typing import Any, ClassVar

from django.db import models
from django.http import QueryDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import empty

from evalhub.api.names import to_camel_case
from evalhub.api.unknown_keys import reject_unknown_keys
from evalhub.db.fields import JsonTextField


class Text(serializers.CharField):
    default_error_messages = {"invalid": "Must be a string."}

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "trim_whitespace": False})

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class Integer(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, bool | str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool | str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Boolean(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


@extend_schema_field(OpenApiTypes.ANY)
class Json(serializers.Field[Any, Any, Any, Any]):
    """Any JSON value. The parser has checked it already."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_null": True, **options})

    def to_internal_value(self, data: Any) -> Any:
        return data

    def to_representation(self, value: Any) -> Any:
        return value


@extend_schema_field(OpenApiTypes.ANY)
class Unsupported(Json):
    """A field of Oodle's API that evalhub does not build. Only its empty value is accepted."""

    def __init__(self, feature: str) -> None:
        self.feature = feature
        help_text = f"Must be empty: evalhub does not support {feature}."
        super().__init__(write_only=True, required=False, help_text=help_text)

    def run_validation(self, data: Any = empty) -> Any:
        if data is not empty and data:
            raise serializers.ValidationError(
                f"evalhub does not support {self.feature}.", code="unsupported"
            )
        raise serializers.SkipField


class StrictSerializer(serializers.Serializer[Any]):
    """A JSON object in which an unknown key is an error."""

    default_error_messages = {"invalid": "Expected a JSON object."}
    key_noun: ClassVar[str] = "key"
    # Keys that are accepted and have no effect, like the read-only fields.
    ignored_keys: ClassVar[Collection[str]] = ()
    # The serializer of the GET response, if it is another. Its other fields count as read-only.
    response_serializer: ClassVar[type[Body] | None] = None

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            self.check_keys(data)
            # Null means "not given", except where null is itself a value.
            data = {
                name: value
                for name, value in data.items()
                if value is not None or (name in self.fields and self.fields[name].allow_null)
            }
        return super().to_internal_value(data)

    def check_keys(self, keys: Iterable[str]) -> None:
        if others := [key for key in keys if key not in self.fields]:
            ignored = {*self.ignored_keys, *(self.response_serializer or Body)().fields}
            writable = [str(name) for name, field in self.fields.items() if not field.read_only]
            unknown = (key for key in others if key not in ignored)
            reject_unknown_keys(unknown, writable, self.key_noun)


class Body(StrictSerializer):
    """Declare fields in snake_case: clients see camelCase, and validated_data has snake_case."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        renamed = {}
        for name, field in super().get_fields().items():
            wire_name = to_camel_case(name)
            if isinstance(field, serializers.SerializerMethodField):
                field.method_name = field.method_name or f"get_{name}"
            elif field.source is None and wire_name != name:
                field.source = name
            renamed[wire_name] = field
        return renamed

    def is_valid(self, *, raise_exception: bool = False) -> bool:
        if self.initial_data is None:  # DRF's own error for a body of `null` is "No data provided"
            self.fail("invalid")
        return super().is_valid(raise_exception=raise_exception)


class Form(Body):
    """Reads a QueryDict. Use DRF's own fields, which parse numbers and booleans from text."""

    key_noun = "field"

    def to_internal_value(self, data: Any) -> Any:
        data = data or QueryDict()  # DRF gives an empty body as a plain dict
        self.check_keys(data)
        fields = {}
        for name, field in self.fields.items():
            values = self.select_values(data.getlist(name))
            is_list = isinstance(field, serializers.ListField)
            if not is_list and any(value != values[0] for value in values[1:]):
                raise serializers.ValidationError({str(name): [f"Send this {self.key_noun} once."]})
            if values:
                fields[name] = values if is_list else values[0]
        return super().to_internal_value(fields)

    def select_values(self, values: list[Any]) -> list[Any]:
        return values


class Query(Form):
    """Query parameters. An empty one counts as omitted."""

    key_noun = "query parameter"
    ignored_keys = ("projectId",)  # the view accepts only the default project

    def select_values(self, values: list[Any]) -> list[Any]:
        return list(filter(None, values))


class ModelBody[Model: models.Model](Body, serializers.ModelSerializer[Model]):
    """Types, limits, defaults and help come from the model. Saving is a service's job."""

    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.BigIntegerField: Integer,
        models.BooleanField: Boolean,
        models.CharField: Text,
        models.FloatField: Number,
        models.IntegerField: Integer,
        models.PositiveIntegerField: Integer,
        models.PositiveSmallIntegerField: Integer,
        models.TextField: Text,
        JsonTextField: Json,
    }

    def get_validators(self) -> list[Any]:
        return []  # uniqueness is the model's rule

    def build_standard_field(self, field_name: str, model_field: Any) -> tuple[Any, Any]:
        field_class, options = super().build_standard_field(field_name, model_field)
        if model_field.has_default() and not options.get("read_only"):
            options["default"] = model_field.get_default()
            options.pop("required", None)
        return field_class, options


def validate_data(
    serializer: type[Body], data: Any, *, partial: bool = False, view: object = None
) -> dict[str, Any]:
    validator = serializer(data=data, partial=partial, context={"view": view})
    validator.is_valid(raise_exception=True)
    return dict(validator.validated_data)
