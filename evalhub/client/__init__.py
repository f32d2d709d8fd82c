"""The REST API's client, shared by the CLI, the MCP server and the Terraform provider."""

from evalhub.client.errors import (
    ApiError,
    ClientError,
    ErrorDetail,
    ForbiddenError,
    NotFoundError,
    RouteNotFoundError,
    SettingsError,
    UnauthorizedError,
    UnreachableError,
    WrongInstanceError,
)
from evalhub.client.http import Client, Json, build_path
from evalhub.client.settings import Settings

__all__ = [
    "ApiError",
    "Client",
    "ClientError",
    "ErrorDetail",
    "ForbiddenError",
    "Json",
    "NotFoundError",
    "RouteNotFoundError",
    "Settings",
    "SettingsError",
    "UnauthorizedError",
    "UnreachableError",
    "WrongInstanceError",
    "build_path",
]
