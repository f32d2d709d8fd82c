"""Stored headers: what can be saved, and how an edit keeps them."""

import re
from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError

from evalhub.outbound.addresses import DEFAULT_PORTS, split_url
from evalhub.outbound.redaction import MASK as MASK

MAX_HEADERS = 50
MAX_NAME_LENGTH = 200
MAX_VALUE_LENGTH = 16_384

RESERVED_NAMES = frozenset(
    {
        *("traceparent", "tracestate", "x-oodle-experiment"),
        *("webhook-id", "webhook-timestamp", "webhook-signature"),
        *("host", "content-length", "content-encoding", "accept-encoding", "expect"),
        *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
        *("proxy-authorization", "proxy-connection"),
    }
)

_NAME = re.compile(rf"[!#$%&'*+.^_`|~0-9A-Za-z-]{{1,{MAX_NAME_LENGTH}}}")
_VALUE = re.compile(r"[\t\x20-\x7e]*")


def check_headers(headers: object) -> None:
    if not isinstance(headers, Mapping):
        raise ValidationError("Headers must be an object of names and values.")
    if len(headers) > MAX_HEADERS:
        raise ValidationError(f"There can be at most {MAX_HEADERS} headers.")
    seen = set()
    for position, (name, value) in enumerate(headers.items(), 1):
        # A bad name is not quoted: it is often a whole pasted line, including the secret.
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValidationError(
                f"The name of header {position} cannot go into an HTTP request. Use up to "
                f"{MAX_NAME_LENGTH} letters, digits and hyphens, with no space or colon."
            )
        if name.lower() in RESERVED_NAMES:
            raise ValidationError(f"The header {name} is reserved and cannot be set.")
        if name.lower() in seen:
            raise ValidationError(f"The header {name} is given twice. Names ignore case.")
        seen.add(name.lower())
        check_header_value(value, f"The value of {name}")


def check_header_value(value: object, subject: str) -> None:
    if not isinstance(value, str):
        raise ValidationError(f"{subject} must be a string.")
    if len(value) > MAX_VALUE_LENGTH:
        raise ValidationError(f"{subject} is longer than {MAX_VALUE_LENGTH:,} characters.")
    if not _VALUE.fullmatch(value):
        raise ValidationError(
            f"{subject} cannot go into an HTTP header. It must be printable ASCII, "
            "with no line break."
        )


def mask_headers(headers: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(headers, MASK)


def merge_headers(stored: Mapping[str, str], submitted: Mapping[str, str] | None) -> dict[str, str]:
    """The headers after an edit. None keeps them all; a map replaces them, but for its masks."""
    if submitted is None:
        return dict(stored)
    check_headers(submitted)
    kept = {name.lower(): value for name, value in stored.items()}
    merged = dict(submitted)
    for name, value in submitted.items():
        if value == MASK:
            if name.lower() not in kept:
                raise ValidationError(f"{name} has no stored value to keep. Enter its value.")
            merged[name] = kept[name.lower()]
    return merged


def keeps_stored_value(stored: Mapping[str, str], submitted: Mapping[str, str] | None) -> bool:
    return bool(stored) and (submitted is None or MASK in submitted.values())


def has_origin_changed(old_url: str, new_url: str) -> bool:
    """Whether the recipient may differ: another host or port, or https turned to http."""
    old, new = split_url(old_url)[0], split_url(new_url)[0]
    if old.host != new.host or (old.scheme, new.scheme) == ("https", "http"):
        return True
    both_default = all(origin.port == DEFAULT_PORTS[origin.scheme] for origin in (old, new))
    return old.port != new.port and not both_default


def check_origin_change(old_url: str, new_url: str, keeps_secret: bool) -> None:
    """Without this, whoever can edit a URL could read the secrets that are sent to it."""
    if keeps_secret and has_origin_changed(old_url, new_url):
        raise ValidationError(
            "The new URL has another host or port, or drops https. Stored secrets stay "
            "with their host: enter the values again, or remove them."
        )
