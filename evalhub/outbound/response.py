"""An endpoint's response. It imports without Django, since the CLI reads responses too."""

import codecs
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache

from urllib3 import BaseHTTPResponse

from evalhub.outbound.errors import OutboundError

# Both are counted after decompression. The first also limits the text extracted from a stream.
MAX_REPLY_BYTES = 4 * 1024 * 1024
MAX_STREAM_BYTES = 64 * 1024 * 1024
MAX_RETRY_AFTER_SECONDS = 60.0
MAX_REDIRECTS = 3
EVENT_STREAM = "text/event-stream"

_READ_BYTES = 64 * 1024
_JSON_LINES = re.compile(r"application/(x-)?(ndjson|jsonl|jsonlines|json-lines)")
# Subsets of UTF-8, and Python's codecs that are not character sets.
_DECODED_AS_UTF_8 = re.compile(r"ascii|utf-[78]|idna|punycode|undefined|.*escape")


@dataclass(slots=True)
class EndpointResponse:
    status: int
    headers: Mapping[str, str]  # names compare without case
    body: bytes
    duration_ms: int
    url: str = ""  # after redirects; the base of a relative Location

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return _parse_content_type(self.headers.get("Content-Type", ""))[0]

    @property
    def text(self) -> str:
        encoding = _parse_content_type(self.headers.get("Content-Type", ""))[1]
        return self.body.decode(encoding, "replace")

    @property
    def retry_after(self) -> float | None:
        """The seconds that Retry-After asks for, up to MAX_RETRY_AFTER_SECONDS."""
        value = self.headers.get("Retry-After", "")
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            return clamp_retry_after(mktime_tz(date) - time.time() if date else float(value))
        return None


def clamp_retry_after(seconds: float) -> float:
    return min(max(0.0, seconds), MAX_RETRY_AFTER_SECONDS)


def is_stream(media_type: str) -> bool:
    return media_type == EVENT_STREAM or _JSON_LINES.fullmatch(media_type) is not None


def read_body(response: BaseHTTPResponse) -> bytes:
    chunks, size, limit = [], 0, _get_body_limit(response.headers.get("Content-Type", ""))
    while chunk := response.read(_READ_BYTES):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            raise OutboundError("too_large", f"The reply is over {limit >> 20} MB.")
    return b"".join(chunks)


def _get_body_limit(content_type: str) -> int:
    return MAX_STREAM_BYTES if is_stream(_parse_content_type(content_type)[0]) else MAX_REPLY_BYTES


@lru_cache(maxsize=256)
def _parse_content_type(value: str) -> tuple[str, str]:
    """Return the media type and the codec. A missing or unknown charset means UTF-8."""
    header, encoding = Message(), "utf-8-sig"
    with suppress(LookupError, ValueError, TypeError):
        header["Content-Type"] = value
        name = codecs.lookup(header.get_content_charset("utf-8")).name
        b" ".decode(name, "replace")  # raises LookupError for a binary codec, such as zlib
        encoding = encoding if _DECODED_AS_UTF_8.fullmatch(name) else name
    return value.partition(";")[0].strip().lower(), encoding
