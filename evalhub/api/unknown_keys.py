"""Rejects the keys that a request's reader would not use, naming the nearest known key."""

from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from rest_framework import serializers

from evalhub.api.errors import MAX_PROBLEMS

MAX_KEY_LENGTH = 100  # as quoted in an error
MIN_TYPO_SIMILARITY = 0.7


def reject_unknown_keys(keys: Iterable[str], known: Collection[str], noun: str = "key") -> None:
    unknown = (key[:MAX_KEY_LENGTH] for key in keys if key not in known)
    errors = {key: [_describe_key(key, known, noun)] for key in islice(unknown, MAX_PROBLEMS)}
    if errors:
        raise serializers.ValidationError(errors, code="unknown")


class EntryKeysValidator:
    """Checks the keys of each object in a list that is stored as free JSON."""

    requires_context = True

    def __init__(self, *known: str) -> None:
        self.known = known

    def __call__(self, entries: Any, field: Any) -> None:
        # A stored value may predate this check, and a client may send it back unchanged.
        stored = getattr(field.parent.instance, field.source, None)
        if not isinstance(entries, list) or entries == stored:
            return
        for index, entry in enumerate(entries):
            try:
                reject_unknown_keys(entry if isinstance(entry, dict) else (), self.known)
            except serializers.ValidationError as error:
                errors: Any = {index: error.detail}
                raise serializers.ValidationError(errors) from None


def _describe_key(key: str, known: Collection[str], noun: str) -> str:
    if not known:
        return f"Unknown {noun}. This route takes none."
    similarity, nearest = max((_measure_similarity(key, name), name) for name in known)
    message = f"Unknown {noun}. The nearest known one is {nearest}."
    return message if similarity >= MIN_TYPO_SIMILARITY else f"{message} All: {', '.join(known)}."


def _measure_similarity(first: str, second: str) -> float:
    first, second = (name.lower().replace("_", "") for name in (first, second))
    return SequenceMatcher(None, first, second).ratio()
