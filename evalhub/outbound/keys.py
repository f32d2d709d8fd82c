"""Checks and re-encrypts every encrypted field of every model."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from evalhub.outbound import keyring
from evalhub.outbound.fields import Ciphertext, EncryptedField
from evalhub.outbound.models import KeyCanary, KnownKey


def verify_keys() -> None:
    """Raise ImproperlyConfigured unless the keys decrypt every stored secret."""
    for _, rows in _list_encrypted_columns():
        for token in rows.values_list("token", flat=True):
            keyring.decrypt_token(token)
    KeyCanary.objects.get_or_create(pk=1, defaults={"value": "canary"})
    for key in keyring.get_current_keys():
        get_first_seen_time(key)


def get_first_seen_time(key: str) -> datetime:
    digest = hashlib.sha256(key.encode()).hexdigest()
    return KnownKey.objects.get_or_create(digest=digest)[0].first_seen_at


def reencrypt_secrets() -> int:
    """Re-encrypt every secret with the newest key, and return how many there are.

    Each is replaced in a statement of its own, and only if nobody has changed it meanwhile.
    """
    count = 0
    for name, rows in _list_encrypted_columns():
        for pk in list(rows.values_list("pk", flat=True)):
            row = rows.filter(pk=pk)
            while token := row.values_list("token", flat=True).first():
                ciphertext = Ciphertext(keyring.encrypt_text(keyring.decrypt_token(token)))
                with transaction.atomic():
                    replaced = row.filter(token=token).update(**{name: ciphertext})
                if replaced:
                    count += rows.model is not KeyCanary
                    break
    return count


def _list_encrypted_columns() -> Iterator[tuple[str, QuerySet[Any]]]:
    """Each field's name, and the rows that have a value there, with its ciphertext as `token`."""
    for model in apps.get_models():
        for field in model._meta.get_fields(include_parents=False):
            if isinstance(field, EncryptedField) and not model._meta.proxy:
                rows = model._base_manager.annotate(token=Cast(field.name, TextField()))
                yield field.name, rows.exclude(token="")
