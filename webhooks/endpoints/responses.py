"""Extracts the output from a response: first by the output path, then by the regex.

A message quotes the response only to give a stream's error, so redact it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from evalhub import jsontext
from evalhub.invalid_values import InvalidValueError
from evalhub.outbound.response import MAX_REPLY_BYTES, EndpointResponse, is_stream
from evalhub.regexes import MAX_REGEX_LENGTH, compile_regex
from webhooks.endpoints.json_paths import MISSING, find_at_path, parse_path
from webhooks.endpoints.payloads import find_error_reason, is_error_event, list_event_types
from webhooks.endpoints.streams import (
    DONE,
    METADATA_EVENTS,
    PROGRESS_EVENTS,
    StreamEvent,
    parse_stream,
)

STREAM_MODES = ("join", "last")

_TERMINAL_EVENTS = ("done", "end", "close")


class ResponseError(Exception):
    def __init__(self, message: str, *, has_reason: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.has_reason = has_reason  # whether `message` quotes the endpoint's own reason


class ResponseParser:
    def __init__(
        self, output_path: str = "", output_regex: str = "", stream_mode: str = "join"
    ) -> None:
        self._path = parse_path(output_path)
        self._regex = _compile_output_regex(output_regex) if output_regex else None
        if stream_mode and stream_mode not in STREAM_MODES:
            raise InvalidValueError(f"Choose {' or '.join(STREAM_MODES)}.")
        self.selects_part = bool(self._path or self._regex)
        self._path_text = output_path.strip()
        self._keeps_last = stream_mode == "last"

    @classmethod
    def find_errors(cls, output_path: str, output_regex: str, stream_mode: str) -> dict[str, str]:
        """Return a message for each invalid argument, by its name."""
        errors = {}
        for name, value in (
            ("output_path", output_path),
            ("output_regex", output_regex),
            ("stream_mode", stream_mode),
        ):
            try:
                cls(**{name: value})
            except InvalidValueError as error:
                errors[name] = str(error)
        return errors

    def extract_output(self, response: EndpointResponse) -> str:
        return self.apply_regex(self.apply_path(response))

    def apply_path(self, response: EndpointResponse) -> str:
        if is_stream(media_type := response.media_type):
            return self._extract_from_stream(parse_stream(media_type, response.text))
        return self._extract_from_body(response.text)

    def apply_regex(self, text: str) -> str:
        if self._regex is None:
            return text
        match = self._regex.search(text)
        matched_text: str | None = match.group(min(self._regex.groups, 1)) if match else None
        if matched_text is None:
            raise ResponseError("The output regex does not match the reply.")
        return matched_text

    def _extract_from_body(self, text: str) -> str:
        if not self._path:
            return text
        value = self._find_value(text, "The reply")
        if value is MISSING or value is None:
            raise ResponseError(f"The reply has nothing at the output path {self._path_text}.")
        return jsontext.to_text(value)

    def _extract_from_stream(self, events: Iterable[StreamEvent]) -> str:
        chunks = list(self._iter_chunks(events))
        if not chunks:
            description = (
                f"anything at the output path {self._path_text}" if self._path else "any data"
            )
            raise ResponseError(f"No event of the stream has {description}.")
        return check_text_size(chunks[-1] if self._keeps_last else "".join(chunks))

    def _iter_chunks(self, events: Iterable[StreamEvent]) -> Iterator[str]:
        has_text = False
        for name, data in events:
            value = jsontext.parse_embedded_json(data)
            # The status code was sent before the error, so only this event reports it.
            if is_error_event(name, value):
                message = f"The stream reported an error event: {find_error_reason(value)}"
                raise ResponseError(message, has_reason=True)
            types = list_event_types(name, value)
            if data == DONE or not METADATA_EVENTS.isdisjoint(types):
                continue
            if self._path:
                # Streams mix content with roles and usage, which have nothing at the path.
                if value is data and data.lstrip().startswith(("{", "[")):
                    self._find_value(data, "An event of the stream")  # raises, naming the cause
                found = find_at_path(value, self._path)
                if found is not MISSING and found is not None:
                    yield jsontext.to_text(found)
            elif PROGRESS_EVENTS.isdisjoint(types) and not self._is_end_marker(
                name, data, has_text
            ):
                has_text = True
                yield data

    def _is_end_marker(self, name: str, data: str, follows_text: bool) -> bool:
        """A terminal event may instead hold the whole output."""
        if name not in _TERMINAL_EVENTS:
            return False
        is_empty = data.strip().lower() in ("", "{}", "null", *_TERMINAL_EVENTS)
        return is_empty or (follows_text and not self._keeps_last)

    def _find_value(self, text: str, source: str) -> Any:
        try:
            return find_at_path(jsontext.loads(text), self._path)
        except jsontext.JsonError as error:
            raise ResponseError(
                f"{source} has nothing at the output path {self._path_text}, "
                f"since it is not JSON: {error}."
            ) from None


def _compile_output_regex(pattern: str) -> Any:
    if len(pattern) > MAX_REGEX_LENGTH or jsontext.sanitize_text(pattern) != pattern:
        raise InvalidValueError(f"A regex must be text of at most {MAX_REGEX_LENGTH:,} characters.")
    try:
        return compile_regex(pattern)
    except ValueError as cause:
        raise InvalidValueError(
            f"This is not a valid regex: {cause}. "
            "The syntax is RE2's, which has no lookaround or backreferences."
        ) from None


def check_text_size(text: str) -> str:
    if len(text.encode()) > MAX_REPLY_BYTES:
        raise ResponseError(f"The text of the stream is over {MAX_REPLY_BYTES >> 20} MB.")
    return text
