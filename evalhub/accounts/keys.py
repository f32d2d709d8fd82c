"""Creating, finding and revoking API keys."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from evalhub.accounts import history
from evalhub.accounts.models import Actor, ApiKey, Change, Instance
from evalhub.db import bulk


def create_key(
    *, instance: Instance, role: str, actor: Actor, name: str = "", secret: str = ""
) -> tuple[ApiKey, str]:
    """Returns the stored key and its secret, which cannot be read again."""
    # A secret that the operator chose may be short, so none of it is shown in lists.
    prefix = f"eh_{secrets.token_hex(4)}"
    secret = secret or f"{prefix}_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        instance=instance, role=role, name=name, prefix=prefix, digest=_hash_secret(secret)
    )
    key.full_clean()
    with transaction.atomic():
        key.save()
        history.record_change(key, Change.Action.CREATED, actor, {"role": [None, role]})
    return key, secret


def revoke_key(key: ApiKey, *, actor: Actor) -> None:
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        with transaction.atomic():
            key.save(update_fields=["revoked_at"])
            history.record_change(key, Change.Action.UPDATED, actor, {"revoked": [False, True]})


def find_key(secret: str) -> ApiKey | None:
    """Every export runs this, and building it with the ORM took a quarter of a small request."""
    rows = bulk.fetch_rows(
        "SELECT k.id, k.instance_id, k.name, k.role, k.prefix, i.name "
        f"FROM {ApiKey._meta.db_table} k JOIN {Instance._meta.db_table} i ON i.id = k.instance_id "
        "WHERE k.digest = %s AND k.revoked_at IS NULL",
        [_hash_secret(secret)],
    )
    if not rows:
        return None
    *values, instance_name = rows[0]
    # The other fields are deferred, as with QuerySet.only().
    key = ApiKey.from_db("default", ["id", "instance_id", "name", "role", "prefix"], values)
    key.instance = Instance.from_db("default", ["id", "name"], [key.instance_id, instance_name])
    return key


def _hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
