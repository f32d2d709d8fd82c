"""A code template's settings: their specs, and the values that a rule or run gives them."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import msgspec
from django.core.exceptions import ValidationError

from evalhub import jsontext

MAX_PARAMS = 100
MAX_PARAMS_KB = 256

_NAME = re.compile("[a-z_][a-z0-9_]{0,63}")
_TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "string": ("a string", lambda value: isinstance(value, str)),
    "text": ("a string", lambda value: isinstance(value, str)),
    "number": ("a number", lambda value: type(value) in (int, float)),
    "integer": ("a whole number", lambda value: type(value) in (int, float) and value % 1 == 0),
    "boolean": ("true or false", lambda value: isinstance(value, bool)),
    "string_list": (
        "a list of strings",
        lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
    ),
    "json": ("JSON", lambda value: True),
}


class Spec(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    type: str
    label: str | None = None
    description: str | None = None
    default: Any = None
    required: bool | None = None
    options: list[str] | None = None

    def validate_value(self, value: Any) -> Any:
        if self.type == "enum":
            options = self.options or []
            expected, is_valid = f"one of {jsontext.dumps(options)}", value in options
        else:
            expected, check = _TYPES[self.type]
            is_valid = check(value)
        if not is_valid:
            raise _build_error(
                f"{self.name} must be {expected}, not {jsontext.dumps(value)[:100]}."
            )
        return int(value) if self.type == "integer" else value


def parse_specs(stored: Any) -> list[Spec]:
    _check_size(stored)
    try:
        specs: list[Spec] = msgspec.convert(
            stored or [], Annotated[list[Spec], msgspec.Meta(max_length=MAX_PARAMS)]
        )
    except msgspec.ValidationError as error:
        raise _build_error(
            f"Must be a list of settings, each with a name and type: {error}."
        ) from None
    names = [spec.name for spec in specs]
    for spec in specs:
        if not _NAME.fullmatch(spec.name):
            raise _build_error(
                f"{spec.name[:100]!r} is not a lower-case identifier, like min_length."
            )
        if names.count(spec.name) > 1:
            raise _build_error(f"Two settings are named {spec.name}.")
        if spec.type != "enum" and spec.type not in _TYPES:
            raise _build_error(f"The type of {spec.name} must be one of enum, {', '.join(_TYPES)}.")
        if (spec.type == "enum") != bool(spec.options):
            raise _build_error(f"{spec.name} must have options if, and only if, it is an enum.")
        if spec.default is not None:
            spec.validate_value(spec.default)
    return specs


def resolve_values(specs: list[Spec], values: Mapping[str, Any] | None) -> dict[str, Any]:
    """Every setting by name: the given value, else its default, else None."""
    values = values or {}
    if not isinstance(values, Mapping):
        raise _build_error("Must be a JSON object of values by name.")
    _check_size(values)
    resolved = dict.fromkeys(spec.name for spec in specs)
    if unknown := [name for name in values if name not in resolved]:
        known = ", ".join(resolved) or "none"
        raise _build_error(f"The template has no setting {unknown[0][:100]!r}. It has: {known}.")
    for spec in specs:
        value = spec.default if values.get(spec.name) is None else values[spec.name]
        if value is not None:
            resolved[spec.name] = spec.validate_value(value)
        elif spec.required:
            raise _build_error(f"{spec.name} is required, and has no default.")
    return resolved


def _check_size(value: Any) -> None:
    if len(jsontext.dump_bytes(value)) > MAX_PARAMS_KB * 1024:
        raise _build_error(f"The settings are larger than {MAX_PARAMS_KB} KB.")


def _build_error(message: str) -> ValidationError:
    return ValidationError({"params": ValidationError(message, code="INVALID_PARAMS")})
