"""The checks that compare a whole value: exact-match and json-match.

An output is text and an expected output is any JSON, so the expected output's type decides how
the text is read.
"""

import re
from contextlib import suppress
from typing import Any

from evalhub import jsontext
from webhooks.scorers.builtin.differences import diff_values, quote_value
from webhooks.scorers.context import EvaluationContext, Part
from webhooks.scorers.json_spans import CONTAINER_START, iter_json_spans

# A citation such as [1], or a Markdown checkbox.
_BRACKETED_MARK = re.compile(r"\[ ?\d{0,3}\]")
_FENCE_LANGUAGE = re.compile(r"\Ajson\w*", re.IGNORECASE)


def check_exact_match(context: EvaluationContext) -> str | None:
    expected = context.expected_output
    if isinstance(expected, str):
        return diff_values(expected.strip(), (context.get_part(Part.OUTPUT_TEXT) or "").strip())
    try:
        return diff_values(expected, _parse_json(context.answer))
    except jsontext.JsonError as error:
        return _describe_invalid_json(expected, error)


def check_json_match(context: EvaluationContext) -> str | None:
    expected, output = context.expected_output, context.answer
    with suppress(jsontext.JsonError):  # text that holds no JSON is itself a JSON string
        expected = _parse_json(expected)
    try:
        return diff_values(expected, _parse_json(output))
    except jsontext.JsonError as error:
        if isinstance(expected, str) and expected == output:
            return None
        values = _find_candidates(output, expected)
        if not values:
            return _describe_invalid_json(expected, error)
    if any(diff_values(values[0], other) for other in values[1:]):
        return "The output has several JSON values that differ."
    return diff_values(expected, values[0])


def find_json_containers(text: str) -> list[Any]:
    """Return the outermost objects and arrays in `text`."""
    spans = [text[span] for span in iter_json_spans(text, CONTAINER_START)]
    unmarked = [span for span in spans if not _BRACKETED_MARK.fullmatch(span)]
    return _parse_valid(unmarked) or _parse_valid(spans)


def _find_candidates(text: str, expected: Any) -> list[Any]:
    """Return the JSON values in `text` that could be its answer."""
    if not isinstance(expected, dict | list):
        # In prose, a number or a word is not recognisably JSON.
        return _parse_valid([_FENCE_LANGUAGE.sub("", each) for each in text.split("```")[1::2]])
    values = find_json_containers(text)
    return [value for value in values if type(value) is type(expected)] or values


def _parse_valid(texts: list[str]) -> list[Any]:
    values = []
    for text in dict.fromkeys(texts):
        with suppress(jsontext.JsonError):
            values.append(jsontext.loads(text))
    return values


def _parse_json(value: Any) -> Any:
    return jsontext.loads(value) if isinstance(value, str) else value


def _describe_invalid_json(expected: Any, error: jsontext.JsonError) -> str:
    return f"Expected {quote_value(expected)}, but the output is not JSON: {error}."
