"""Describes how two JSON values differ, for a failing score's comment."""

from typing import Any

from evalhub import jsontext

MAX_QUOTED_LENGTH = 100


def diff_values(
    expected: Any, actual: Any, path: str = "", *, allow_extra_keys: bool = False
) -> str | None:
    """Describe the first difference of two JSON values. 1 equals 1.0, but not true."""
    location = f" at {path.removeprefix('.')[:MAX_QUOTED_LENGTH]}" if path else ""
    if isinstance(expected, dict) and isinstance(actual, dict):
        if missing := [key for key in expected if key not in actual]:
            return f"The key {quote_value(missing[0])} is missing{location}."
        if not allow_extra_keys and (extra := [key for key in actual if key not in expected]):
            return f"The key {quote_value(extra[0])} is not expected{location}."
        segments: dict[Any, str] = {key: f".{key}" for key in expected}
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        segments = {index: f"[{index}]" for index in range(len(expected))}
    elif expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    else:
        return f"Expected {quote_value(expected)}{location}, found {quote_value(actual)}."
    differences = (
        diff_values(expected[key], actual[key], path + segment, allow_extra_keys=allow_extra_keys)
        for key, segment in segments.items()
    )
    return next(filter(None, differences), None)


def quote_value(value: Any) -> str:
    text = jsontext.dumps(value)
    return text if len(text) <= MAX_QUOTED_LENGTH else text[:MAX_QUOTED_LENGTH] + "…"
