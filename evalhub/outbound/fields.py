"""Model fields for secrets.

The base class decrypts whatever it is handed, passes ciphertext on when the key is wrong, stores
an expression's text in place of the secret, and shows plaintext in dumps and forms. These fields
do none of that.
"""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import FieldError, ValidationError
from django.db import models
from encrypted_model_fields import fields as base

from evalhub import jsontext
from evalhub.outbound import keyring
from evalhub.outbound.headers import MASK, check_headers, mask_headers

_DUMP_PREFIX = "encrypted:"


class Secret(str):
    def __repr__(self) -> str:
        return repr(MASK if self else "")


class SecretHeaders(dict[str, str]):
    def __repr__(self) -> str:
        return repr(mask_headers(self))


@dataclass(frozen=True)
class Ciphertext:
    """A value that is encrypted already, and is stored as it is."""

    token: str


class EncryptedField(base.EncryptedMixin, models.Field[Any, Any]):  # type: ignore[misc]
    """An empty value is stored as an empty string, anything else as a Fernet token."""

    is_secret = True

    def serialize_value(self, value: Any) -> str:
        raise NotImplementedError

    def deserialize_value(self, text: str) -> Any:
        raise NotImplementedError

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return (
            None
            if value is None
            else self.deserialize_value(value and keyring.decrypt_token(value))
        )

    def get_db_prep_save(self, value: Any, connection: object) -> str:
        if isinstance(value, Ciphertext):
            return value.token
        if hasattr(value, "resolve_expression"):
            raise FieldError(f"{self} is encrypted: it cannot be set by F() or bulk_update().")
        return keyring.encrypt_text(self.serialize_value(value)) if value else ""

    def value_to_string(self, obj: models.Model) -> str:
        token = self.get_db_prep_save(self.value_from_object(obj), None)
        return token and _DUMP_PREFIX + token

    def to_python(self, value: Any) -> Any:
        """Reads a dump. Input goes through `clean`, which never decrypts."""
        if isinstance(value, str) and (not value or value.startswith(_DUMP_PREFIX)):
            return self.from_db_value(value.removeprefix(_DUMP_PREFIX))
        return value

    def clean(self, value: Any, model_instance: models.Model | None) -> Any:
        self.validate(value, model_instance)
        self.run_validators(value)
        return self.deserialize_value(self.serialize_value(value) if value else "")

    def formfield(self, *args: Any, **kwargs: Any) -> None:
        """Left out of generated forms, which would show the value. A form declares its own."""


def _check_text(value: object) -> None:
    if not isinstance(value, str) or jsontext.sanitize_text(value) != value:
        raise ValidationError("This must be text, with no NUL or lone surrogate.")


class EncryptedTextField(EncryptedField):
    default_validators = [_check_text]

    def serialize_value(self, value: str) -> str:
        return value

    def deserialize_value(self, text: str) -> Secret:
        return Secret(text)


class EncryptedHeadersField(EncryptedField):
    """A dict of HTTP headers. The names are encrypted with the values."""

    default_validators = [check_headers]

    def get_default(self) -> SecretHeaders:
        return SecretHeaders(super().get_default() or {})

    def serialize_value(self, value: dict[str, str]) -> str:
        return jsontext.dumps({name: str(text) for name, text in value.items()})

    def deserialize_value(self, text: str) -> SecretHeaders:
        return SecretHeaders(jsontext.load_stored(text) if text else {})
