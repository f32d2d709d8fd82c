"""The client's exceptions. `str(error)` is the message to show to the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


class ClientError(Exception):
    """The base of every error that the client raises."""


class SettingsError(ClientError):
    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting  # url, instance or api_key


class UnreachableError(ClientError):
    """No complete response arrived, so a write may or may not have been applied."""


@dataclass(frozen=True)
class ErrorDetail:
    message: str
    code: str = ""
    field: str | None = None


class ApiError(ClientError):
    """The server, or a proxy in front of it, returned an error status or an invalid body."""

    def __init__(
        self,
        status: int,
        message: str,
        details: Sequence[ErrorDetail] = (),
        dependents: Sequence[dict[str, str]] = (),
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.details = details
        self.dependents = dependents

    def __str__(self) -> str:
        lines = [f"{self.message} (HTTP {self.status})"]
        lines += [
            f"  {detail.message}"
            if not detail.field or detail.message.startswith(detail.field)
            else f"  {detail.field}: {detail.message}"
            for detail in self.details
            if detail.message not in self.message
        ]
        lines += [
            f"  used by {dependent.get('name')} ({dependent.get('id')})"
            for dependent in self.dependents
        ]
        return "\n".join(lines)


class UnauthorizedError(ApiError):
    """401: the key is unknown or revoked."""


class ForbiddenError(ApiError):
    """403: the key's role does not allow this."""


class WrongInstanceError(ApiError):
    """403: the key belongs to another instance."""


class NotFoundError(ApiError):
    """404, from evalhub itself, for an object that does not exist. Never a proxy's 404."""


class RouteNotFoundError(ApiError):
    """404 for the route: the address is wrong, or the server is of another version."""


_ERROR_TYPES_BY_STATUS = {401: UnauthorizedError, 403: ForbiddenError, 404: RouteNotFoundError}
_ERROR_TYPES_BY_CODE = {
    (403, "wrong_instance"): WrongInstanceError,
    (404, "not_found"): NotFoundError,
}


def is_transient(error: ClientError) -> bool:
    if isinstance(error, ApiError):
        return error.status == 429 or error.status >= 500
    return isinstance(error, UnreachableError)


def parse_error_response(status: int, body: Any, fallback: str) -> ApiError:
    """Build a response's exception. `fallback` is the message if `body` is not evalhub's."""
    try:
        message = str(body["message"])
        details = [
            ErrorDetail(str(entry["message"]), str(entry.get("code", "")), entry.get("field"))
            for entry in body["errors"]
        ]
        dependents = [dict(entry) for entry in body.get("dependents", ())]
    except TypeError, KeyError, ValueError:
        message, details, dependents = fallback, [], []
    code = details[0].code if details else ""
    error_type = _ERROR_TYPES_BY_CODE.get((status, code)) or _ERROR_TYPES_BY_STATUS.get(
        status, ApiError
    )
    return error_type(status, message, details, dependents)
