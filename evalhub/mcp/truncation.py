"""Truncates tool results so that they fit an assistant's context window."""

from typing import Any

from evalhub import jsontext
from evalhub.client import ClientError

MAX_RESULT_LENGTH = 16_000
MAX_LIST_ENTRIES = 100
VALUE_LENGTHS = (MAX_RESULT_LENGTH, 4_000, 1_000, 300, 100, 40)

# Users' JSON, of any shape: kept exactly, or truncated as one string.
_CONTENT_FIELDS = frozenset(
    ("input", "output", "expected", "expectedOutput", "metadata", "attributes", "requestBody")
)


def serialize_result(result: Any) -> str:
    """Serialize `result` as JSON, truncating its longest values only as far as necessary."""
    for max_length in VALUE_LENGTHS:
        text = jsontext.dumps(_truncate_value(result, max_length))
        if len(text) <= MAX_RESULT_LENGTH:
            return text
    raise ClientError("The result is too large. Call again with a lower limit.")


def _truncate_value(value: Any, max_length: int) -> Any:
    match value:
        case dict():
            return {
                name: (_truncate_text if name in _CONTENT_FIELDS else _truncate_value)(
                    inner, max_length
                )
                for name, inner in value.items()
                if inner is not None
            }
        case list():
            kept = [_truncate_value(inner, max_length) for inner in value[:MAX_LIST_ENTRIES]]
            omitted_count = len(value) - len(kept)
            return [*kept, f"[cut: {omitted_count} more entries]"] if omitted_count else kept
        case str():
            # Ids, links and cursors are unusable once truncated.
            return _truncate_text(value, max_length if " " in value else max(max_length, 300))
    return value


def _truncate_text(value: Any, max_length: int) -> Any:
    text = jsontext.to_text(value)
    omitted_count = len(text) - max_length
    return (
        f"{text[:max_length]}[cut: {omitted_count} more characters]" if omitted_count > 0 else value
    )
