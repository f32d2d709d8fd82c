"""The checks on a trace's tool calls: no-tool-errors and tool-calls."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from evalhub import jsontext
from webhooks.endpoints.json_paths import MISSING, find_at_path
from webhooks.scorers.builtin.differences import MAX_QUOTED_LENGTH, diff_values, quote_value
from webhooks.scorers.context import EvaluationContext

MAX_QUOTED_ERRORS = 5

_TOOL_NAME = re.compile(r"[\w.:/-]+")


class ExpectedToolsError(ValueError):
    def __init__(self, location: str) -> None:
        super().__init__(
            f"The item's metadata.expectedTools{location} is invalid. It must be a list of tool "
            'names, or of objects with only "name" and "arguments", such as '
            '[{"name": "lookup_order", "arguments": {"id": 7}}].'
        )


class ExpectedCall(NamedTuple):
    name: str
    arguments: Any = None


def check_tool_errors(context: EvaluationContext) -> str | None:
    errors = [
        f"{call['name']} failed" + (f": {error[:MAX_QUOTED_LENGTH]}" if error else "")
        for call in context.tool_calls
        if (error := call["error"]) is not None
    ]
    if len(errors) > MAX_QUOTED_ERRORS:
        errors[MAX_QUOTED_ERRORS:] = [f"and {len(errors) - MAX_QUOTED_ERRORS} more"]
    return "; ".join(errors) or None


def find_skip_reason(context: EvaluationContext) -> str | None:
    with suppress(ExpectedToolsError):  # `check_tool_calls` reports it as a failure
        if (expected := _read_expected_calls(context)) is None:
            return "The item has no metadata.expectedTools to compare with."
        if check_tool_calls(context):
            return None
        for (name, arguments), call in zip(expected, context.tool_calls, strict=True):
            if arguments and call["arguments"] is None:
                return (
                    f"The trace does not record the arguments of {quote_value(name)}. "
                    "Content capture is opt-in in most instrumentations."
                )
    return None


def check_tool_calls(context: EvaluationContext) -> str | None:
    """Raises ExpectedToolsError. Arguments that the trace does not record are not compared."""
    expected, calls = _read_expected_calls(context) or [], context.tool_calls
    for number, ((name, arguments), call) in enumerate(zip(expected, calls, strict=False), 1):
        if call["name"] != name:
            return f"Call {number} is {quote_value(call['name'])}, expected {quote_value(name)}."
        if arguments and call["arguments"] is not None:
            actual = jsontext.parse_embedded_json(call["arguments"])
            if difference := diff_values(arguments, actual, allow_extra_keys=True):
                return f"Call {number}, {quote_value(name)}, has other arguments. {difference}"
    if len(calls) < len(expected):
        return f"Call {len(calls) + 1}, {quote_value(expected[len(calls)].name)}, is missing."
    if len(calls) > len(expected):
        name = calls[len(expected)]["name"]
        return f"Call {len(expected) + 1}, {quote_value(name)}, is not expected."
    return None


def _read_expected_calls(context: EvaluationContext) -> list[ExpectedCall] | None:
    """A spreadsheet's cell gives the list as JSON text, or one name."""
    entries = find_at_path(context.metadata, ("expectedTools",), parse_embedded=True)
    if entries in (MISSING, None, ""):
        return None
    entries = jsontext.parse_embedded_json(entries)
    if isinstance(entries, str) and _TOOL_NAME.fullmatch(entries):
        entries = [entries]
    if not isinstance(entries, list):
        raise ExpectedToolsError("")
    return [_parse_entry(index, entry) for index, entry in enumerate(entries)]


def _parse_entry(index: int, entry: Any) -> ExpectedCall:
    match entry:
        case str(name) if name:
            return ExpectedCall(name)
        case {"name": str(name), **others} if name and others.keys() <= {"arguments"}:
            return ExpectedCall(name, jsontext.parse_embedded_json(others.get("arguments")))
    raise ExpectedToolsError(f"[{index}]")
