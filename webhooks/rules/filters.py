"""A rule's filters: checked and normalised on save, compiled for matching."""

import math
import operator
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.regexes import compile_regex
from evalhub.traces.spans import SpanData

MAX_FILTERS = 50
MAX_CHOICES = 1000

Matcher = Callable[[SpanData], bool]

# The stored form of each operator, then its other spellings.
OPERATORS: dict[int | str, tuple[str, ...]] = {
    0: ("eq", "="),
    1: ("neq", "!="),
    2: ("re", "=~"),
    3: ("nre", "!~"),
    4: ("oneof",),
    5: ("not_oneof",),
    "GT": ("gt",),
    "GTE": ("gte",),
    "LT": ("lt",),
    "LTE": ("lte",),
}
_STORED = {
    spelling: stored
    for stored, spellings in OPERATORS.items()
    for spelling in (str(stored), *spellings)
}
_NEGATIVE, _REGEX, _CHOICE = (1, 3, 5), (2, 3), (4, 5)
_COMPARISONS = {"GT": operator.gt, "GTE": operator.ge, "LT": operator.lt, "LTE": operator.le}

COLUMNS: dict[str, Callable[[SpanData], Any]] = {
    "service_name": lambda span: span.service_name or None,
    "span_name": lambda span: span.name,
    "kind": lambda span: span.kind,
    "model": lambda span: span.model,
    "tool_name": lambda span: span.tool_name,
    "scope_name": lambda span: span.scope_name or None,
    "error": lambda span: span.error,
    "duration_ms": lambda span: span.duration_ms,
    "input_tokens": lambda span: span.input_tokens,
    "output_tokens": lambda span: span.output_tokens,
    "trace_id": lambda span: span.trace_id,
}


def clean_filters(filters: Any) -> list[dict[str, Any]] | None:
    """The filters with operators in their stored form. Raises ValidationError."""
    if filters is None:
        return None
    if not isinstance(filters, list) or len(filters) > MAX_FILTERS:
        raise ValidationError(f"Must be a list of at most {MAX_FILTERS} {{name, type, value}}.")
    cleaned = []
    for number, entry in enumerate(filters, start=1):
        try:
            cleaned.append(_normalize_filter(entry))
            _compile_filter(cleaned[-1])
        except ValueError as error:
            raise ValidationError(f"Filter {number}: {error}") from None
    return cleaned


def compile_filters(filters: list[dict[str, Any]] | None) -> Matcher:
    matchers = [_compile_filter(entry) for entry in filters or ()]
    if len(matchers) == 1:
        return matchers[0]
    return lambda span: all(matches(span) for matches in matchers)


def _normalize_filter(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        raise ValueError("it must be an object with a name, a type and a value.")
    spelling = jsontext.to_text(entry.get("type"))
    if spelling not in _STORED:
        known = ", ".join(spellings[0] for spellings in OPERATORS.values())
        raise ValueError(f"the type {spelling[:40]} is unknown. Use one of {known}.")
    return {**entry, "type": _STORED[spelling]}


def _compile_filter(entry: dict[str, Any]) -> Matcher:
    read, predicate = _build_reader(entry["name"]), _build_predicate(entry)
    negative = entry["type"] in _NEGATIVE

    def matches(span: SpanData) -> bool:
        value = read(span)
        if isinstance(value, list):
            return any(predicate(element) for element in value if element is not None) != negative
        return (value is not None and predicate(value)) != negative

    return matches


def _build_reader(name: str) -> Callable[[SpanData], Any]:
    namespace, _, key = name.partition("::")
    if key and namespace == "span":
        return lambda span: span.attributes.get(key)
    if key and namespace == "resource":
        return lambda span: span.resource.get(key)
    if name in COLUMNS:
        return COLUMNS[name]
    raise ValueError(
        f"write span::{name[:100]} or resource::{name[:100]} for an attribute, "
        f"or one of {', '.join(COLUMNS)}."
    )


def _build_predicate(entry: dict[str, Any]) -> Callable[[Any], bool]:
    """The positive form of the operator."""
    kind, expected = entry["type"], entry.get("value")
    if kind in _CHOICE:
        choices = entry.get("multi_value")
        if not isinstance(choices, list) or not 0 < len(choices) <= MAX_CHOICES:
            raise ValueError(f"this type needs multi_value, a list of 1 to {MAX_CHOICES} values.")
        return _build_choice_predicate(choices)
    if kind in _REGEX:
        pattern = _parse_regex(expected)
        return lambda value: pattern.fullmatch(jsontext.to_text(value)) is not None
    if kind in _COMPARISONS:
        compare, bound = _COMPARISONS[kind], _to_number(expected)
        if math.isnan(bound):
            raise ValueError("this type needs a number as its value.")
        return lambda value: compare(_to_number(value), bound)
    return _build_choice_predicate([expected])


def _build_choice_predicate(choices: list[Any]) -> Callable[[Any], bool]:
    if not all(isinstance(choice, str | int | float) for choice in choices):
        raise ValueError("a value must be a string, a number or a boolean.")
    texts = {jsontext.to_text(choice) for choice in choices}
    numbers = {_to_number(choice) for choice in choices}
    # A double attribute of 1.0 equals "1". Text and integers compare exactly.
    return lambda value: (
        value in numbers if type(value) is float else jsontext.to_text(value) in texts
    )


def _parse_regex(pattern: Any) -> Any:
    if not isinstance(pattern, str):
        raise ValueError("this type needs a regular expression as its value.")
    try:
        return compile_regex(pattern)
    except ValueError as cause:
        raise ValueError(f"the regular expression is not valid RE2: {cause}") from None


def _to_number(value: Any) -> float:
    """NaN, which meets no comparison, for anything that is not a number."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan
