"""Authentication by API key, and authorization by its role."""

import base64
import binascii
from typing import Any

from django.http import HttpRequest
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from evalhub.accounts.keys import find_key
from evalhub.accounts.models import ApiKey
from evalhub.accounts.roles import Ability


def authorize_request(request: HttpRequest, ability: Ability, instance_name: str | None) -> ApiKey:
    key = authenticate_key(request)
    check_access(key, ability, instance_name)
    return key


def authenticate_key(request: HttpRequest | Request) -> ApiKey:
    secret = _read_secret(request)
    if not secret:
        raise exceptions.NotAuthenticated(
            "Send an API key: as X-API-Key, a Bearer token or the password of Basic auth."
        )
    key = find_key(secret)
    if key is None:
        raise exceptions.AuthenticationFailed("This API key is unknown or was revoked.")
    return key


def check_access(key: ApiKey, ability: Ability, instance_name: str | None) -> None:
    if instance_name is not None and instance_name != key.instance.name:
        raise exceptions.PermissionDenied(
            f"This API key belongs to the instance {key.instance.name!r}, not {instance_name!r}.",
            code="wrong_instance",
        )
    if not ability.allows_role(key.role):
        role_names = " or ".join(role.label for role in ability.value)
        raise exceptions.PermissionDenied(
            f"This needs the {role_names} role, and the API key has the {key.role.title()} role.",
            code="forbidden",
        )


def _read_secret(request: HttpRequest | Request) -> str:
    if secret := request.META.get("HTTP_X_API_KEY"):
        return str(secret).strip()
    scheme, _, credentials = str(request.META.get("HTTP_AUTHORIZATION", "")).partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).decode().partition(":")[2]
        except binascii.Error, ValueError:
            raise exceptions.AuthenticationFailed("The Basic credentials are malformed.") from None
    return ""


class ApiKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        return None, authenticate_key(request)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class RolePermission(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        check_access(view.key, view.get_ability(request.method), view.instance_name)
        return True
