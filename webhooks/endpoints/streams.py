"""The events of a streamed response: server-sent events, or JSON Lines."""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evalhub.outbound.response import EVENT_STREAM

DONE = "[DONE]"
# Names of events, or values of their `type`, that never hold an answer's text.
KEEPALIVE_EVENTS = frozenset({"ping", "pong", "heartbeat", "keepalive", "keep-alive", "keep_alive"})
METADATA_EVENTS = KEEPALIVE_EVENTS | {"metadata", "meta"}
PROGRESS_EVENTS = frozenset({"start", "status", "progress", "thinking", "reasoning", "usage"})


class StreamEvent(NamedTuple):
    name: str
    data: str


def parse_stream(media_type: str, text: str) -> Iterator[StreamEvent]:
    lines = io.StringIO(text, newline=None)  # translates CR and CRLF, and no other separator
    if media_type == EVENT_STREAM:
        return _parse_server_sent_events(lines)
    return (StreamEvent("", line.removesuffix("\n")) for line in lines if line.strip())


def _parse_server_sent_events(lines: Iterable[str]) -> Iterator[StreamEvent]:
    """An event that no blank line terminates is discarded, as the standard requires."""
    name = ""
    data: list[str] = []
    for line in lines:
        field, _, value = line.removesuffix("\n").partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.strip()
        elif line == "\n":
            if data or name == "error":
                yield StreamEvent(name, "\n".join(data))
            name, data = "", []
