"""What both encodings and both signals share: the decoded request, and checks on its values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evalhub import jsontext
from evalhub.ingest.errors import RequestTooLargeError
from evalhub.traces.spans import MAX_TIME_NS

MAX_ITEMS = 100_000
MAX_VALUE_DEPTH = 30
MAX_REJECTION_REASONS = 5

ZERO_IDS = {16: bytes(16), 8: bytes(8)}


class InvalidItemError(Exception):
    """One span, log record or resource is invalid. The rest of the request is still stored."""


@dataclass
class Export[T]:
    """The valid items of a request, and a count of the others."""

    items: list[T] = field(default_factory=list)
    rejected_count: int = 0
    rejection_reasons: list[str] = field(default_factory=list)
    _item_count: int = 0

    def count_items(self, count: int) -> None:
        """Call it before reading a group of items, so that too large a request fails early."""
        self._item_count += count
        if self._item_count > MAX_ITEMS:
            raise RequestTooLargeError(
                f"The request has more than {MAX_ITEMS:,} spans or log records."
            )

    def reject_items(self, count: int, path: str, error: InvalidItemError) -> None:
        self.rejected_count += count
        if len(self.rejection_reasons) < MAX_REJECTION_REASONS:
            self.rejection_reasons.append(jsontext.sanitize_text(f"{path}: {error}"))


def build_event(name: str, time_ns: int, attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {"name": name, "timeNs": min(max(time_ns, 0), MAX_TIME_NS), "attributes": attributes}


def encode_double(value: float) -> float | str:
    """JSON has no number for NaN or infinity, so they take the names that protobuf's JSON uses."""
    if math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def increment_depth(depth: int) -> int:
    if depth >= MAX_VALUE_DEPTH:
        raise InvalidItemError(f"an attribute is nested more than {MAX_VALUE_DEPTH} levels deep")
    return depth + 1


def format_id(raw: bytes, size: int, field_name: str) -> str:
    if len(raw) != size or raw == ZERO_IDS[size]:
        raise InvalidItemError(f"{field_name} must be {size} bytes long and not all zeros")
    return raw.hex()
