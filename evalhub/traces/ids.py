"""Trace and span ids, which are stored as lower-case hex."""

import re
from collections.abc import Iterable

_is_hex = re.compile("[0-9a-fA-F]{1,32}").fullmatch


def is_trace_id(text: str) -> bool:
    return len(text) == 32 and _is_hex(text) is not None


def format_hex_id_list(ids: Iterable[str]) -> str:
    """An SQL list of literals, since parameters are limited in number. It omits non-hex text."""
    return "('" + "','".join(filter(_is_hex, ids)).lower() + "')"
