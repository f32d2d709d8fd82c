"""Paths into JSON, such as `choices[0].message.content`, for placeholders and output paths."""

import re
from collections.abc import Mapping
from typing import Any

from evalhub import jsontext
from evalhub.invalid_values import InvalidValueError

MAX_PATH_LENGTH = 500
MISSING: Any = object()

Path = tuple[str | int, ...]

_SEGMENT = re.compile(
    r"""\.(?P<key>[^.\[\]{}"|\s](?:[^.\[\]{}"|\n]*[^.\[\]{}"|\s])?)
    | \[(?P<json>-?[0-9]{1,9}|"(?:[^"\\]|\\.)*")\]""",
    re.VERBOSE,
)
_INDEX = re.compile(r"[0-9]{1,9}")


def parse_path(text: str) -> Path:
    """The path's keys and indexes. An empty path names the whole value."""
    if len(text) > MAX_PATH_LENGTH:
        raise InvalidValueError(f"A path can have at most {MAX_PATH_LENGTH} characters.")
    malformed = InvalidValueError(
        f"{jsontext.sanitize_text(text)} is not a path. Join keys with dots "
        "and write indexes as [n], "
        "as in choices[0].message.content."
    )
    remainder = text.strip()
    if remainder and not remainder.startswith("["):
        remainder = f".{remainder}"
    segments: list[str | int] = []
    while remainder:
        segment = _SEGMENT.match(remainder)
        if not segment:
            raise malformed
        try:
            segments.append(segment["key"] or jsontext.loads(segment["json"]))
        except jsontext.JsonError:
            raise malformed from None
        remainder = remainder[segment.end() :]
    return tuple(segments)


def find_at_path(value: Any, path: Path, parse_embedded: bool = False) -> Any:
    """The value at `path`, or MISSING. `parse_embedded` follows it into JSON in a string."""
    if not path:
        return value
    if parse_embedded:
        value = jsontext.parse_embedded_json(value)
    segment = path[0]
    if isinstance(value, list):
        index = int(segment) if isinstance(segment, str) and _INDEX.fullmatch(segment) else segment
        if isinstance(index, int) and -len(value) <= index < len(value):
            return find_at_path(value[index], path[1:], parse_embedded)
    if not isinstance(value, dict | Mapping):
        return MISSING
    # Span attributes have dots in their keys, so several segments may make up one key.
    key = None
    for length, segment in enumerate(path, 1):
        if not isinstance(segment, str):
            break
        key = segment if key is None else f"{key}.{segment}"
        if (
            key in value
            and (found := find_at_path(value[key], path[length:], parse_embedded)) is not MISSING
        ):
            return found
    return MISSING
