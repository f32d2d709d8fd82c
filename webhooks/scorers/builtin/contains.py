"""The contains check."""

from collections.abc import Iterator
from typing import Any

from evalhub import jsontext
from webhooks.scorers.builtin.differences import diff_values, quote_value
from webhooks.scorers.builtin.matches import find_json_containers
from webhooks.scorers.builtin.text_search import BOUNDARY, SearchableText
from webhooks.scorers.context import EvaluationContext, Part


def find_skip_reason(context: EvaluationContext) -> str | None:
    if _is_empty(context.expected_output):
        return "The expected output is empty, so any output would contain it."
    return None


def check_contains(context: EvaluationContext) -> str | None:
    expected, raw_text = context.expected_output, context.get_part(Part.OUTPUT_TEXT) or ""
    # In JSON's own spelling, commas join numbers and escapes hide text.
    values = SearchableText(BOUNDARY.join(_iter_texts(jsontext.parse_embedded_json(raw_text))))
    source = SearchableText(raw_text)
    containers = None
    for part in expected if isinstance(expected, list) else [expected]:
        if isinstance(part, dict | list):
            containers = containers or find_json_containers(raw_text)
            found = any(_has_fields(container, part) for container in containers)
        else:
            phrase = jsontext.to_text(part)
            has_json_syntax = any(character in phrase for character in '"[]{}')
            found = values.contains(phrase) or (has_json_syntax and source.contains(phrase))
        if not found:
            return f"The output does not contain {quote_value(part)}."
    return None


def _iter_texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for each in value:
            yield from _iter_texts(each)
    else:
        yield jsontext.to_text(value)


def _has_fields(output: Any, part: Any) -> bool:
    candidates = [output, *output] if isinstance(output, list) else [output]
    return any(not diff_values(part, each, allow_extra_keys=True) for each in candidates)


def _is_empty(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_empty, value))
    return not value.strip() if isinstance(value, str) else value == {}
