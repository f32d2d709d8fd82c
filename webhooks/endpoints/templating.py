"""Request bodies and prompts with `{{path}}` placeholders.

A template is parsed once and filled in one pass, so `{{...}}` inside a value stays data.
"""

import difflib
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from evalhub import jsontext
from evalhub.invalid_values import InvalidValueError
from webhooks.endpoints.json_paths import MISSING, Path, find_at_path, parse_path

MAX_TEMPLATE_LENGTH = 256 * 1024
MAX_PLACEHOLDERS = 200

_PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d][\w-]*(?:[.\[][^{}]*|\s*))\}\}")
# An unclosed string runs to the end, so that no text is scanned twice.
_STRING_OR_PLACEHOLDER = re.compile(rf'"(?:[^"\\]|\\.?)*+"?|{_PLACEHOLDER.pattern}', re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Placeholder:
    name: str  # as written, without the braces
    root: str
    path: Path  # below the root
    is_known: bool
    parse_embedded: bool

    def get_value(self, values: Mapping[str, Any]) -> Any:
        if not self.is_known:
            return MISSING
        value = values.get(self.root, MISSING)
        return find_at_path(value, self.path, self.parse_embedded) if self.path else value


class _Template:
    """With `parse_embedded`, a path may lead into JSON that a string holds."""

    def __init__(self, text: str, roots: Collection[str], *, parse_embedded: bool = False) -> None:
        if len(text) > MAX_TEMPLATE_LENGTH:
            raise InvalidValueError(
                f"A template can have at most {MAX_TEMPLATE_LENGTH:,} characters."
            )
        if jsontext.sanitize_text(text) != text:
            raise InvalidValueError("A template cannot hold NUL or a lone surrogate.")
        matches = self._find_placeholders(text)
        if len(matches) > MAX_PLACEHOLDERS:
            raise InvalidValueError(f"A template can have at most {MAX_PLACEHOLDERS} placeholders.")
        self._placeholders = [_parse_placeholder(match, roots, parse_embedded) for match in matches]
        # The text before each placeholder, and after the last.
        offsets = [0, *(offset for match in matches for offset in match.span()), len(text)]
        self._literals = [text[a:b] for a, b in zip(offsets[::2], offsets[1::2], strict=True)]
        self._roots = roots
        self.roots_used = frozenset(each.root for each in self._placeholders if each.is_known)
        self.unknown_roots = frozenset(
            each.root for each in self._placeholders if not each.is_known
        )

    def check_roots(self) -> None:
        """Reject a placeholder that can never have a value. Templates already stored still run."""
        for root in sorted(self.unknown_roots):
            similar = difflib.get_close_matches(root, self._roots, n=1)
            hint = f" Did you mean {{{{{similar[0]}}}}}?" if similar else ""
            raise InvalidValueError(
                f"{{{{{root}}}}} never has a value here.{hint} "
                f"A placeholder starts with one of: {', '.join(self._roots)}."
            )

    def list_placeholders(self, roots: Collection[str]) -> list[str]:
        """The distinct placeholders that start with one of `roots`."""
        return list(dict.fromkeys(each.name for each in self._placeholders if each.root in roots))

    def find_unknown_paths(self, values: Mapping[str, Any]) -> list[str]:
        """The placeholders that find nothing in these values, for a preview to point out."""
        names = (each.name for each in self._placeholders if each.get_value(values) is MISSING)
        return list(dict.fromkeys(names))

    def _find_placeholders(self, text: str) -> list[re.Match[str]]:
        return list(_PLACEHOLDER.finditer(text))


class TextTemplate(_Template):
    """A prompt. A string goes in as it is, any other value as its JSON, and no value as nothing."""

    def render(self, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
        chunks = [self._literals[0]]
        for placeholder, literal in zip(self._placeholders, self._literals[1:], strict=True):
            value = placeholder.get_value(values)
            text = "" if value is MISSING or value is None else jsontext.to_text(value)
            chunks += escape(text), literal
        return "".join(chunks)


class BodyTemplate(_Template):
    """A JSON body. Once accepted, it renders valid JSON whatever the values are."""

    def __init__(self, text: str, roots: Collection[str], *, parse_embedded: bool = False) -> None:
        super().__init__(text, roots, parse_embedded=parse_embedded)
        self._head, *tails = (literal.encode() for literal in self._literals)
        self._parts = list(zip(self._placeholders, tails, strict=True))

    def render(self, values: Mapping[str, Any]) -> bytes:
        chunks = [self._head]
        for placeholder, literal in self._parts:
            value = placeholder.get_value(values)
            # Whether a root itself is parsed depends on the values that are passed in.
            if placeholder.parse_embedded and placeholder.path:
                value = jsontext.parse_embedded_json(value)
            chunks += b"null" if value is MISSING else jsontext.dump_bytes(value), literal
        return b"".join(chunks)

    def _find_placeholders(self, text: str) -> list[re.Match[str]]:
        matches = []
        for match in _STRING_OR_PLACEHOLDER.finditer(text):
            if match[1]:
                matches.append(match)
            elif quoted := _PLACEHOLDER.search(text, *match.span()):
                raise InvalidValueError(
                    f"{_format_position(text, quoted.start())}: {quoted[0]} is inside quotes. "
                    "A placeholder becomes a whole JSON value and brings its own quotes, "
                    "so remove these, as in "
                    f'{{"field": {quoted[0]}}}.'
                )
        _check_json(text)
        return matches


def _parse_placeholder(
    match: re.Match[str], roots: Collection[str], parse_embedded: bool
) -> _Placeholder:
    try:
        root, *path = parse_path(match[1])
    except InvalidValueError as error:
        location = _format_position(match.string, match.start())
        raise InvalidValueError(f"{location}: {error}") from None
    return _Placeholder(match[1].strip(), str(root), tuple(path), root in roots, parse_embedded)


def _check_json(text: str) -> None:
    # null can stand wherever any value can, and nowhere else. The padding keeps positions.
    filled = _STRING_OR_PLACEHOLDER.sub(
        lambda match: "null".ljust(len(match[0])) if match[1] else match[0], text
    )
    try:
        jsontext.loads(filled)
    except jsontext.JsonDepthError as error:
        raise InvalidValueError(f"This is not valid JSON: {error}.") from None
    except jsontext.JsonError as error:
        raise InvalidValueError(
            _describe_syntax_error(text, filled) or f"This is not valid JSON: {error}."
        ) from None


def _describe_syntax_error(text: str, filled: str) -> str | None:
    """The standard parser says where the error is, and what it expected there."""
    try:
        json.loads(filled)
    except json.JSONDecodeError as error:
        location, cause = _format_position(text, error.pos), error.msg.removesuffix(" at")
        message = f"{location}: this is not valid JSON. {cause}."
        if "{{" in text[max(error.pos - 1, 0) : error.pos + 2]:
            message += (
                " A placeholder stands for one whole value, and holds only a path: {{input.a}}."
            )
        return message
    except ValueError, RecursionError:
        pass
    return None


def _format_position(text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return f"Line {line}, column {column}"
