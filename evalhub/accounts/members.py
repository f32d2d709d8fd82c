"""Memberships. An admin's permissions are limited to the instances that they administer."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change, Membership, User
from evalhub.accounts.roles import Role
from evalhub.errors import Conflict
from evalhub.outbound.headers import MASK


def add_member(member: Membership, username: str, *, by: User, actor: Actor) -> str | None:
    """Saves `member` for the named user. Returns the password if that user had to be created."""
    user = User.objects.filter(username__iexact=username).first()
    password = None
    with transaction.atomic():
        if user is None:
            user = User(username=username, is_staff=True)
            password = replace_password(user)
        elif member.instance.memberships.filter(user=user).exists():
            raise ValidationError({"username": f"{user} is already a member."})
        elif not _administers_all_of(by, user):
            # The name may belong to an unrelated user, who would gain access.
            raise ValidationError(
                {"username": "This name is taken. Choose another, or ask a superuser to add them."}
            )
        member.user = user
        member.full_clean()
        member.save()
        history.record_change(member, Change.Action.CREATED, actor, {"role": [None, member.role]})
    return password


def update_member(member: Membership, *, by: User, actor: Actor) -> None:
    _check_not_own_membership(member, by)
    with transaction.atomic():
        fields = history.diff_fields(Membership.objects.get(pk=member.pk), member)
        if fields:
            member.save()
            history.record_change(member, Change.Action.UPDATED, actor, fields)


def remove_member(member: Membership, *, by: User, actor: Actor) -> None:
    """Also deletes the user, if this was their last membership."""
    _check_not_own_membership(member, by)
    with transaction.atomic():
        history.record_change(member, Change.Action.DELETED, actor)
        member.delete()
        if not member.user.is_superuser and not member.user.memberships.exists():
            member.user.delete()


def reset_member_password(member: Membership, *, by: User, actor: Actor) -> str:
    if not may_reset_password(by, member.user):
        raise Conflict(f"Only a superuser can reset the password of {member.user}.")
    with transaction.atomic():
        password = replace_password(member.user)
        masks = {"password": [MASK, MASK]}
        history.record_change(member, Change.Action.UPDATED, actor, masks)
    return password


def may_reset_password(by: User, user: User) -> bool:
    return by != user and _administers_all_of(by, user)


def replace_password(user: User) -> str:
    """Saves the user with a new random password, which ends their sessions."""
    password = secrets.token_urlsafe(15)
    user.set_password(password)
    user.full_clean()
    user.save()
    return password


def _administers_all_of(by: User, user: User) -> bool:
    """Whether logging in as `user` would give `by` nothing that they do not have."""
    if by.is_superuser:
        return True
    instance_ids = set(user.memberships.values_list("instance", flat=True))
    administered = set(by.memberships.filter(role=Role.ADMIN).values_list("instance", flat=True))
    return not user.is_superuser and bool(instance_ids) and instance_ids <= administered


def _check_not_own_membership(member: Membership, by: User) -> None:
    if member.user == by and not by.is_superuser:
        raise Conflict("You cannot change or remove your own membership. Ask another admin.")
