"""Form fields for values that can be written but never read.

No widget here renders a value, stored or submitted. A blank input keeps what is stored.
"""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from evalhub.outbound.headers import MASK

AUTHORIZATION = "Authorization"


class SecretInput(forms.Widget):
    template_name = "webhooks/widgets/secret.html"
    stored = False
    removable = True

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        context = super().get_context(name, None, attrs)
        return {**context, "stored": self.stored, "removable": self.removable}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str | None:
        """None keeps the stored value and "" removes it."""
        return data.get(name, "").strip() or ("" if data.get(f"{name}_remove") else None)


class SecretField(forms.Field):
    widget: Any = SecretInput

    def __init__(self, *, removable: bool = True, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)
        self.widget.removable = removable


class HeaderRows(forms.Widget):
    template_name = "webhooks/widgets/headers.html"
    use_fieldset = True
    stored: Sequence[str] = ()  # names

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        # Not even a submitted name is sent back: it may be a whole pasted line, secret and all.
        return {**super().get_context(name, None, attrs), "stored": self.stored}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]]:
        pairs = zip(data.getlist(f"{name}_name"), data.getlist(f"{name}_value"), strict=False)
        return [(header.strip(), text.strip() or MASK) for header, text in pairs if header or text]


class HeadersField(forms.Field):
    """Cleans to a map in which MASK stands for a value left blank."""

    widget = HeaderRows

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)

    def clean(self, value: list[tuple[str, str]]) -> dict[str, str]:
        headers = dict(value)
        if len(headers) < len(value):
            raise ValidationError("A header is given twice.")
        return headers


def split_authorization(headers: Mapping[str, str]) -> tuple[str, str, list[str]]:
    """The scheme (bearer, basic or none), the header's name as stored, and the other names."""
    for name, value in headers.items():
        scheme, space, _ = value.lower().partition(" ")
        if name.lower() == AUTHORIZATION.lower() and space and scheme in ("bearer", "basic"):
            return scheme, name, [other for other in headers if other != name]
    return "none", AUTHORIZATION, list(headers)


def build_authorization(cleaned: Mapping[str, Any], stored_scheme: str) -> str | None:
    """The header's value for the form's choice: None for no header, MASK for the stored one."""
    scheme = cleaned.get("authentication")
    token, user, password = (cleaned.get(name) or "" for name in ("token", "user", "password"))
    if scheme == "bearer" and token:
        return f"Bearer {token.removeprefix('Bearer ')}"
    if scheme == "basic" and (user or password):
        if not user or ":" in user:
            raise ValidationError({"user": "Enter a user name, with no colon in it."})
        return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
    if scheme not in ("bearer", "basic"):
        return None
    if scheme != stored_scheme:
        raise ValidationError({"token" if scheme == "bearer" else "user": "Enter a value."})
    return MASK
