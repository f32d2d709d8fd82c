"""The record of who changed what."""

from typing import Any

from django.db import models

from evalhub import jsontext
from evalhub.accounts.models import Actor, Change
from evalhub.db.fields import JsonTextField
from evalhub.outbound.headers import MASK


def record_change(
    changed: Any, action: Change.Action, actor: Actor, fields: dict[str, list[Any]] | None = None
) -> None:
    Change.objects.create(
        instance_id=changed.instance_id,
        actor=actor.name,
        interface=actor.interface,
        action=action,
        kind=changed._meta.verbose_name,
        object_uid=getattr(changed, "uid", changed.pk),
        object_name=str(changed)[:300],
        fields=fields or {},
    )


def diff_fields(old: models.Model | None, new: models.Model) -> dict[str, list[Any]]:
    """{field: [old, new]} for the editable fields that differ. A secret shows only as masks."""
    changes = {}
    for field in new._meta.fields:
        if not field.editable or field.primary_key:
            continue
        pair = [getattr(old, field.name, None), getattr(new, field.name)]
        # Compared as JSON: unlike ==, that tells 1 from True and detects a change of key order.
        before, after = map(jsontext.dumps, pair) if isinstance(field, JsonTextField) else pair
        if before == after or (old is None and pair[1] in ("", [], {})):
            continue
        if getattr(field, "is_secret", False):
            pair = [MASK if value else None for value in pair]
        elif field.is_relation:
            pair = [value and str(value) for value in pair]
        changes[field.name] = pair
    return changes
