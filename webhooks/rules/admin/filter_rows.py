"""A rule's or a backfill's filters as rows of name, operator and value."""

import csv
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.traces.spans import SpanData
from webhooks.rules.filters import COLUMNS, clean_filters

MAX_SUGGESTED_NAMES = 300
OPERATOR_LABELS = {
    "0": "is",
    "1": "is not",
    "2": "matches",
    "3": "does not match",
    "4": "is one of",
    "5": "is none of",
    "GT": "is above",
    "GTE": "is at least",
    "LT": "is below",
    "LTE": "is at most",
}
_LIST_OPERATORS = ("4", "5")

Row = tuple[str, str, str]
Filters = list[dict[str, Any]] | None


class FilterRows(forms.Widget):
    template_name = "webhooks/widgets/filters.html"
    use_fieldset = True

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        context = super().get_context(name, None, attrs)
        return {**context, "rows": value or (), "operators": OPERATOR_LABELS}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        columns = (data.getlist(f"{name}_{part}") for part in ("name", "type", "value"))
        rows = zip(*columns, strict=False)
        return [(key.strip(), kind, text) for key, kind, text in rows if key or text]


class FiltersField(forms.Field):
    widget = FilterRows
    stored: Filters = None

    def __init__(self) -> None:
        super().__init__(
            required=False,
            label="Filters",
            help_text="A span must meet them all. A regular expression matches the whole value. "
            "Separate the values of a list with commas.",
        )

    def clean(self, value: list[Row]) -> Filters:
        # A row is only text, so one that was left alone keeps its stored types.
        untouched = {to_row(entry): entry for entry in self.stored or ()}
        if value == to_rows(self.stored):
            return self.stored
        return clean_filters([untouched.get(row) or _parse_row(*row) for row in value] or None)


def to_rows(filters: Filters) -> list[Row]:
    return [to_row(entry) for entry in filters or ()]


def to_row(entry: dict[str, Any]) -> Row:
    kind = str(entry["type"])
    if kind not in _LIST_OPERATORS:
        return entry["name"], kind, jsontext.to_text(entry.get("value", ""))
    return entry["name"], kind, ", ".join(map(_quote_list_value, entry["multi_value"]))


def _quote_list_value(value: object) -> str:
    """One value of a list, quoted as in CSV where it has to be."""
    text = jsontext.to_text(value)
    is_plain = text and text == text.strip() and not {",", '"'} & {*text}
    return text if is_plain else '"{}"'.format(text.replace('"', '""'))


def describe_filters(filters: Filters) -> list[str]:
    return [f"{name} {OPERATOR_LABELS[kind]} {text}" for name, kind, text in to_rows(filters)]


def suggest_names(spans: Sequence[SpanData]) -> list[str]:
    seen = {f"span::{key}" for span in spans for key in span.metadata}
    seen |= {f"resource::{key}" for span in spans for key in span.resource}
    return [*COLUMNS, *sorted(seen)[:MAX_SUGGESTED_NAMES]]


def _parse_row(name: str, kind: str, text: str) -> dict[str, Any]:
    if kind not in _LIST_OPERATORS:
        return {"name": name, "type": kind, "value": text}
    try:
        values = next(csv.reader([text], skipinitialspace=True))
    except csv.Error as error:
        raise ValidationError(f"The list cannot be read: {error}.") from None
    return {"name": name, "type": kind, "multi_value": values}
