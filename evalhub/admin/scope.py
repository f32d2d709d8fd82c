"""The instance that a request works in, and what its user may do there."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from evalhub.accounts.models import Actor, Instance, User
from evalhub.accounts.roles import Ability, Role


@dataclass(frozen=True)
class Scope:
    user: User
    instance: Instance
    roles: dict[Instance, str]  # every instance that the user may open

    @property
    def role(self) -> str:
        return self.roles[self.instance]

    @property
    def actor(self) -> Actor:
        return Actor(self.user.username, "admin")

    def has_ability(self, ability: Ability) -> bool:
        return ability.allows_role(self.role)

    def require_ability(self, ability: Ability) -> None:
        if not self.has_ability(ability):
            raise PermissionDenied

    @property
    def can_edit(self) -> bool:
        return self.has_ability(Ability.EDIT)

    @property
    def can_configure(self) -> bool:
        return self.has_ability(Ability.CONFIGURE)


def get_roles(user: User) -> dict[Instance, str]:
    if user.is_superuser:
        return dict.fromkeys(Instance.objects.all(), Role.ADMIN)
    memberships = user.memberships.select_related("instance").order_by("instance__name")
    return {membership.instance: membership.role for membership in memberships}


def find_scope(request: HttpRequest) -> Scope | None:
    """None before login, and for a user who belongs to no instance."""
    return getattr(request, "evalhub_scope", None)


def get_scope(request: HttpRequest) -> Scope:
    scope = find_scope(request)
    if scope is None:
        raise PermissionDenied
    return scope


def has_ability(request: HttpRequest, ability: Ability | None) -> bool:
    scope = find_scope(request)
    return scope is not None and ability is not None and scope.has_ability(ability)
