"""The JSON value that a table's cell stands for."""

import ast
import json
import unicodedata
from typing import Any

from evalhub import jsontext

# An export's last column. It names the row's cells that are written as JSON because plain text
# would not bring them back: the number 4, the empty string, text with spaces at its ends.
JSON_COLUMNS = "json_columns"
MAX_PYTHON_LITERAL_LENGTH = 256 * 1024  # its syntax tree takes over a hundred times as much memory


def parse_cell(cell: str) -> Any:
    """A JSON object or array as that JSON, a blank as None, and anything else as text."""
    trimmed = cell.strip()
    if not trimmed:
        return None
    if (value := jsontext.parse_embedded_json(trimmed)) is not trimmed:
        return value
    # Several lines may be code, whose indentation matters.
    return unicodedata.normalize("NFC", cell if "\n" in trimmed else trimmed)


def parse_handwritten_cell(cell: str) -> Any:
    """`parse_cell`, which also reads a list or dict as Python prints it, and so pandas saves it."""
    value = parse_cell(cell)
    if not isinstance(value, str) or value[0] + value[-1] not in ("[]", "{}"):
        return value
    try:
        literal = ast.literal_eval(value[:MAX_PYTHON_LITERAL_LENGTH])
        as_json = jsontext.loads(json.dumps(literal))
    except SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError:
        return value
    # Python would read NumPy's ['a' 'b'] as ['ab'], and JSON has no tuples or numeric keys.
    is_exact = repr(as_json).replace(" ", "") == value.replace(" ", "")
    return as_json if is_exact else value


def is_round_trip_safe(value: Any) -> bool:
    """Whether reading the value's cell gives the value again."""
    if isinstance(value, str):
        return "\r" not in value and "\x00" not in value and parse_cell(value) == value
    return value is None or isinstance(value, dict | list)
