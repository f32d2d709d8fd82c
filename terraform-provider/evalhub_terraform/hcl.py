"""Users' text as HCL."""

import re
import unicodedata


def quote_string(text: str) -> str:
    """A string literal in which nothing is interpolated."""
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: _escape_character(match[0]), text)
    return '"' + escaped.replace("${", "$${").replace("%{", "%%{") + '"'


def to_identifier(text: str) -> str:
    """The nearest ASCII identifier, which is empty if the text has no such letters."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "_", plain.lower()).strip("_")


def _escape_character(character: str) -> str:
    return f"\\{character}" if character in '"\\' else f"\\u{ord(character):04x}"
