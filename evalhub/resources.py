"""The steps that the services of every kind of configuration share.

A resource's service is `save_x(x, *, actor, **changes: Unpack[XChanges])`, where XChanges is a
TypedDict. An omitted field keeps its value. Serializers and admin forms both call it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change, Resource
from evalhub.dispatch.config_version import bump_config_version
from evalhub.errors import Conflict


def load_stored_copy[Stored: Resource](resource: Stored) -> Stored | None:
    return type(resource)._default_manager.filter(pk=resource.pk).first() if resource.pk else None


def apply_changes[Stored: Resource](
    resource: Stored, changes: Mapping[str, object]
) -> Stored | None:
    """Set the fields without saving, and return the resource as it is stored, if it is."""
    for name, value in changes.items():
        setattr(resource, name, value)
    return load_stored_copy(resource)


def check_fields(resource: Any, *, exclude: Iterable[str] = ()) -> None:
    resource.clean_fields(exclude={"instance", *exclude})
    for field in resource._meta.fields:
        value = getattr(resource, field.name) if field.editable else None
        if isinstance(value, Resource) and value.instance_id != resource.instance_id:
            raise ValidationError({field.name: f"There is no such {value._meta.verbose_name}."})
    if "name" not in exclude and not resource.name.strip():
        raise ValidationError({"name": "This field cannot be blank."})


def check_unique(resource: Any, field: str) -> None:
    value = getattr(resource, field)
    peers = type(resource).objects.filter(instance=resource.instance_id).exclude(pk=resource.pk)
    if peers.filter(**{field: value}).exists():
        message = f"Another {resource._meta.verbose_name} already has {value!r}."
        raise ValidationError({field: ValidationError(message, code="taken")})


def save_resource(resource: Any, actor: Actor) -> None:
    """Store a validated resource, record the change, and make every process reload."""
    with transaction.atomic():
        before = load_stored_copy(resource)
        changed = history.diff_fields(before, resource)
        if before is None:
            resource.created_by = actor.name
        elif not changed:
            return
        if any(getattr(resource._meta.get_field(name), "is_secret", False) for name in changed):
            resource.secrets_revision = getattr(before, "secrets_revision", 0) + 1
        resource.save()
        action = Change.Action.UPDATED if before else Change.Action.CREATED
        history.record_change(resource, action, actor, changed)
        bump_config_version()


def delete_resource(resource: Resource, actor: Actor, *, dependents: Iterable[Any] = ()) -> None:
    with transaction.atomic():
        if dependent_list := list(dependents):
            names = ", ".join(repr(each.name) for each in dependent_list[:10])
            kinds = dependent_list[0]._meta.verbose_name_plural
            raise Conflict(
                f"The {resource._meta.verbose_name} {str(resource)!r} is used by these {kinds}: "
                f"{names}. Delete them first.",
                [(each.uid, each.name) for each in dependent_list],
            )
        history.record_change(resource, Change.Action.DELETED, actor)
        resource.delete()
        bump_config_version()
