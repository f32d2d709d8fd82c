"""Reads one span by all the conventions. Whatever ingest calls here costs only a few look-ups."""

import pkgutil
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.traces.conventions import AGENT, KINDS, LLM, OTHER, TOOL, Convention, instrumentations
from evalhub.traces.conventions.sources import (
    Attributes,
    Computed,
    Derived,
    Events,
    Indexed,
    Source,
    decode_json_string,
    in_event,
)
from evalhub.traces.messages.tool_results import build_tool_result

MAX_LABEL_LENGTH = 500  # of a span's name, and of its service, scope, model and provider
MAX_MESSAGE_LENGTH = 10_000
STATUS_OK, STATUS_ERROR = 1, 2
_REDACTED = "__REDACTED__"

CONVENTIONS: list[Convention] = sorted(
    (
        import_module(f"{instrumentations.__name__}.{module.name}").CONVENTION
        for module in pkgutil.iter_modules(instrumentations.__path__)
    ),
    key=lambda convention: convention.priority,
)


def collect_entries(*field_names: str) -> list[Any]:
    """What all conventions list under these fields, in order. A mapping gives its items."""
    values = (getattr(convention, name) for name in field_names for convention in CONVENTIONS)
    return [
        entry for value in values for entry in (value.items() if isinstance(value, dict) else value)
    ]


class Field:
    """The sources that the conventions list under some fields."""

    def __init__(self, *field_names: str) -> None:
        self.sources: list[Source] = collect_entries(*field_names)
        # With the attribute that each needs, so that one look-up passes over most of them.
        self._keyed_sources = [(_get_key(source), source) for source in self.sources]

    def read_all(self, attributes: Attributes, events: Events = ()) -> Iterator[Any]:
        for key, source in self._keyed_sources:
            if not key or key in attributes:
                value = (
                    attributes[source]
                    if isinstance(source, str)
                    else source.read_value(attributes, events)
                )
                if value is not None and value != _REDACTED:
                    yield value

    def read_first(self, attributes: Attributes, events: Events = ()) -> Any:
        """Empty text counts only if there is no other value."""
        fallback = None
        for value in self.read_all(attributes, events):
            if value != "":
                return value
            fallback = value
        return fallback

    def read_label(self, attributes: Attributes) -> str | None:
        """The first value that is text. Ingest calls this, so it avoids a generator's overhead."""
        for key, source in self._keyed_sources:
            if key in attributes:
                value = (
                    attributes[key]
                    if isinstance(source, str)
                    else source.read_value(attributes, ())
                )
                if label := to_label(value):
                    return label
        return None


def _get_key(source: Source) -> str:
    if isinstance(source, Derived | Computed):
        return source.key
    return source if isinstance(source, str) else ""


class RecordedContent(NamedTuple):
    input: Any
    output: Any


INPUT, OUTPUT = Field("input"), Field("output")
TOOL_ARGUMENTS, TOOL_RESULT = Field("tool_arguments", "input"), Field("tool_result", "output")
_TOOL_NAME, _MODEL, _PROVIDER = Field("tool_name"), Field("model"), Field("provider")
_ERROR_MESSAGE = Field("error_message")

_STATED_OPERATIONS: list[tuple[str, dict[str, str | None] | Callable[[str], str | None]]] = (
    collect_entries("operations")
)
# Agent and tool spans may name a model too, so a model is the weakest hint.
_OPERATION_HINTS: list[tuple[str, str]] = sorted(
    collect_entries("operation_hints"), key=lambda hint: (hint[1] == LLM, hint[1] == AGENT)
)
_NAME_PATTERNS, _NAMED_OPERATIONS = zip(*collect_entries("span_names"), strict=True)
_match_span_name = re.compile("|".join(f"({pattern})" for pattern in _NAME_PATTERNS)).match

_ERROR_MARKERS = collect_entries("error_markers")
_EXCEPTION_TYPE = in_event("exception", "exception.type")
_match_control_flow = re.compile(
    rf"(?:\w+\.)*(?:{'|'.join(collect_entries('control_flow'))})"
).match
# A result is parsed on arrival only if it could hold one of the flags that mark a failure.
_search_failure_flag = re.compile(r"""rror\\?["']?[:=] ?[tT]rue|status": ?"error""").search

_PAYLOADS = [*TOOL_ARGUMENTS.sources, *TOOL_RESULT.sources]
_PAYLOAD_KEYS = frozenset(source for source in _PAYLOADS if isinstance(source, str))
_DERIVED_PAYLOADS = [source for source in _PAYLOADS if isinstance(source, Derived)]
_match_indexed_payload = re.compile(
    "|".join(rf"{re.escape(each.prefix)}\.\d" for each in _PAYLOADS if isinstance(each, Indexed))
).match


def to_label(value: Any, max_length: int = MAX_LABEL_LENGTH) -> str | None:
    """Text that a plain column can store. None if `value` is empty or not text."""
    return jsontext.sanitize_text(value[:max_length]) if isinstance(value, str) and value else None


def read_operation(attributes: Attributes, span_name: str) -> str:
    """A kind wins over other operations, since a span can follow two conventions at once."""
    if named := _match_span_name(span_name):
        return str(_NAMED_OPERATIONS[(named.lastindex or 1) - 1])
    stated = None
    for key, operations in _STATED_OPERATIONS:
        if key in attributes and isinstance(value := attributes[key], str):
            operation = operations(value) if callable(operations) else operations.get(value, OTHER)
            if operation in (LLM, TOOL, AGENT):
                return operation
            if operation and stated in (None, OTHER):
                stated = operation
    if stated:
        return stated
    for key, hint in _OPERATION_HINTS:
        if key in attributes:
            return hint
    return OTHER


def read_kind(attributes: Attributes, span_name: str) -> str:
    operation = read_operation(attributes, span_name)
    return operation if operation in KINDS else OTHER


def read_model(attributes: Attributes) -> str | None:
    return _MODEL.read_label(attributes)


def read_provider(attributes: Attributes) -> str | None:
    return _PROVIDER.read_label(attributes)


def read_tool_name(attributes: Attributes, span_name: str) -> str:
    recorded = _TOOL_NAME.read_label(attributes)
    return recorded or span_name.removeprefix("execute_tool ").removesuffix(".__call__")


def read_error(
    kind: str, status: int, status_message: str, attributes: Attributes, events: Events
) -> tuple[bool, str | None]:
    """Whether the span failed, and the error message if it has one."""
    failed = status == STATUS_ERROR
    for key, marker in _ERROR_MARKERS:
        # An explicit OK overrules an attribute that merely names an error.
        if key in attributes and (attributes[key] == marker if marker else status != STATUS_OK):
            failed = True
    message = None
    if failed:
        messages = [status_message, *_ERROR_MESSAGE.read_all(attributes, events)]
        for text in (_EXCEPTION_TYPE.read_value(attributes, events), *messages):
            if isinstance(text, str) and _match_control_flow(text[:MAX_LABEL_LENGTH]):
                return False, None
        message = next(filter(None, messages), None)
    if kind == TOOL and not message:
        result = TOOL_RESULT.read_first(attributes, events)
        if not isinstance(result, str) or ("rror" in result and _search_failure_flag(result)):
            message = build_tool_result(decode_json_string(result)).error
    return (True, to_label(message, MAX_MESSAGE_LENGTH)) if failed or message else (False, None)


def read_recorded_content(kind: str, attributes: Attributes, events: Events) -> RecordedContent:
    fields = (TOOL_ARGUMENTS, TOOL_RESULT) if kind == TOOL else (INPUT, OUTPUT)
    return RecordedContent(*(field.read_first(attributes, events) for field in fields))


def remove_payloads(attributes: Attributes) -> dict[str, Any]:
    """A copy of `attributes` without those that hold the input and output."""
    kept = {
        key: value
        for key, value in attributes.items()
        if key not in _PAYLOAD_KEYS and not _match_indexed_payload(key)
    }
    for source in _DERIVED_PAYLOADS:
        # Some have names, such as "events", that an application may use for something else.
        if source.key in kept and source.read_value(attributes, ()) is not None:
            del kept[source.key]
    return kept
