"""Masks secrets in what an endpoint wrote. It imports without Django, since the CLI does so too."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

MASK = "********"
# Masking every "1" or "en" in a reply would garble it, and give the value away as well.
MIN_REDACTED_LENGTH = 4
# A result is masked only for values this long: any header's, and one's named like a credential.
MIN_CREDENTIAL_LENGTH = 20
MIN_NAMED_CREDENTIAL_LENGTH = 8

_CREDENTIAL_NAME = re.compile("auth|cookie|credential|key|pass|secret|token", re.IGNORECASE)
_SCHEME_AND_TOKEN = re.compile(r"([A-Za-z][\w-]*) +(.+)")
_COOKIE_VALUE = re.compile(r'=\s*"?([^\s;,"]{8,})')
_NAMED_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": r"\\{1,4}t",
    " ": r"\+",
}


class Redactor:
    """Masks secrets in text that an endpoint wrote. Redact first and shorten afterwards."""

    def __init__(self, values: Iterable[str], min_length: int = MIN_REDACTED_LENGTH) -> None:
        self._values, self._min_length = list(values), min_length

    def __call__(self, text: str) -> str:
        if not self._values:
            return text
        spans = sorted(
            match.span() for pattern in self._patterns for match in pattern.finditer(text)
        )
        pieces: list[str] = []
        offset = 0
        for start, end in spans:
            if start >= offset:
                pieces += text[offset:start], MASK
            offset = max(offset, end)
        return "".join(pieces) + text[offset:]

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        parts = {part for value in self._values for part in _split_secret(value.strip())}
        return [
            re.compile("".join(map(_build_character_pattern, part)))
            for part in parts
            if len(part) >= self._min_length
        ]


def build_result_redactor(headers: Mapping[str, str]) -> Redactor:
    """For outputs and scores, where masking `X-Env: prod` in "product" would change a result."""
    values = (
        value
        for name, value in headers.items()
        if _CREDENTIAL_NAME.search(name) or len(value) >= MIN_CREDENTIAL_LENGTH
    )
    return Redactor(values, MIN_NAMED_CREDENTIAL_LENGTH)


def _split_secret(value: str) -> Iterator[str]:
    yield value
    yield from _COOKIE_VALUE.findall(value)
    if match := _SCHEME_AND_TOKEN.fullmatch(value):
        scheme, token = match.groups()
        yield token
        if scheme.lower() == "basic":
            with suppress(ValueError):
                credentials = b64decode(token).decode()
                user, _, password = credentials.partition(":")
                yield credentials
                yield password or user  # with no password, the user name is the key


def _build_character_pattern(character: str) -> str:
    """A pattern for the character as it is, or escaped for JSON, a URL or HTML."""
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    encodings = [
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        "".join(f"%{byte:02x}" for byte in character.encode()),
        f"&#0?{ord(character)};",
        f"&#x{ord(character):x};",
    ]
    if character in _NAMED_ESCAPES:
        encodings.append(_NAMED_ESCAPES[character])
    # JSON inside JSON doubles the backslashes.
    plain = r"\\{0,3}" * (character in '"/\\') + re.escape(character)
    return f"(?:(?i:{'|'.join(encodings)})|{plain})"
