"""Editing values that can be written but never read."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from evalhub.errors import attribute_errors_to
from evalhub.outbound.headers import MASK, check_origin_change, keeps_stored_value, merge_headers


def edit_headers(
    stored: dict[str, str], submitted: Mapping[str, str] | None
) -> tuple[dict[str, str], bool]:
    """The headers after an edit, and whether any stored value is among them."""
    return merge_headers(stored, submitted), keeps_stored_value(stored, submitted)


def edit_secret(stored: str, submitted: str | None) -> tuple[str, bool]:
    """The secret after an edit, and whether it is the stored one."""
    if submitted == MASK and not stored:
        raise ValidationError(f"{MASK} keeps a stored value, and there is none.")
    return (stored, bool(stored)) if submitted in (None, MASK) else (submitted or "", False)


def check_secret_origin(old_url: str, new_url: str, kept: Mapping[str, bool]) -> None:
    """`kept` says, for each field, whether the edit keeps a stored secret in it."""
    for field, keeps_secret in kept.items():
        if old_url:
            with attribute_errors_to(field):
                check_origin_change(old_url, new_url, keeps_secret)
