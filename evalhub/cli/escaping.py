"""Escapes untrusted text, such as an agent's output, for terminals, CI logs and reports."""

import re

# Control characters except tab and newline, bidirectional marks, and what XML forbids.
UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKDOWN = re.compile(r"[\\`*_{}\[\]()<>#|~!&$]")
_AUTOLINK = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)|(?<=@)", re.IGNORECASE)
# CI runners execute these commands in a job's log.
_RUNNER_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#(?:vso|teamcity)?\[)", re.MULTILINE)


def escape_unsafe(text: str) -> str:
    """Replace unsafe characters with JSON escapes, which preserves the value of JSON text."""
    return UNSAFE_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def escape_for_log(text: str) -> str:
    return _RUNNER_COMMAND.sub(r"\g<0> ", escape_unsafe(text))


def truncate_to_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    return escape_unsafe(line if len(line) <= limit else line[: limit - 1] + "…")


def escape_markdown(text: str) -> str:
    """Text for one table cell: no mark-up, no HTML, no link and no mention."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", escape_unsafe(" ".join(text.split())))
    return _AUTOLINK.sub("\u200b", escaped)
