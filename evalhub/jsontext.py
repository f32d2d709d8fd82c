"""Users' JSON, read strictly and written faithfully: key order, big integers and text survive."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

MAX_DEPTH = 100

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class JsonError(ValueError):
    """The text is not JSON that we accept. The message names the cause."""


class JsonDepthError(JsonError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_DEPTH} levels deep")


def loads(text: str | bytes) -> Any:
    """Parse JSON from outside: no NaN, no lone surrogate, at most MAX_DEPTH levels."""
    try:
        value = _decode(text)
    except RecursionError:
        raise JsonDepthError from None
    except UnicodeError:
        raise JsonError("the text is not valid UTF-8") from None
    except msgspec.DecodeError as error:
        raise JsonError(_describe_error(error, text)) from None
    if len(text) > 2 * MAX_DEPTH:
        check_depth(value)
    return value


def load_stored(text: str | bytes) -> Any:
    """Parse JSON that `dumps` wrote."""
    return _decode(text)


def dump_bytes(value: object) -> bytes:
    return _encode(value)


def dumps(value: object) -> str:
    return _encode(value).decode()


def escape_text(text: str) -> str:
    """`text` as it appears inside a JSON string, for searching JSON columns."""
    return dumps(text)[1:-1]


def to_text(value: object) -> str:
    """A string as it is, anything else as its JSON."""
    return value if isinstance(value, str) else dumps(value)


def parse_embedded_json(value: Any) -> Any:
    """Parse text that is the JSON of an object or array. Any other value passes through."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return loads(value)
        except JsonError:
            pass
    return value


def parse_json_or_text(text: str) -> Any:
    """What a person typed: JSON, or else text. A number such as 3.10 stays text, as typed."""
    try:
        value = loads(text)
    except JsonError:
        return text
    return text if isinstance(value, float) and repr(value) != text.strip() else value


def sanitize_text(text: str) -> str:
    """Text fit for a plain text column, which can hold neither NUL nor a lone surrogate."""
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def map_strings(value: Any, convert: Callable[[str], str]) -> Any:
    """A copy of `value` with `convert` applied to every string, keys included."""
    if isinstance(value, dict):
        return {convert(key): map_strings(inner, convert) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_strings(inner, convert) for inner in value]
    return convert(value) if isinstance(value, str) else value


def check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise JsonDepthError


def _describe_error(error: Exception, text: str | bytes) -> str:
    cause = str(error).removeprefix("JSON is malformed: ")
    # The parser takes a lone surrogate near the end for text that was cut off.
    if "truncated" in cause and re.search(r"\\+u[dD][89abAB]", repr(text[-12:])):
        return "it holds a lone surrogate"
    return cause
