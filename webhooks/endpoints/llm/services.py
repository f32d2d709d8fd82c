from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub import resources
from evalhub.accounts.models import Actor
from evalhub.errors import attribute_errors_to
from evalhub.outbound.addresses import check_url
from evalhub.outbound.headers import check_header_value
from webhooks.endpoints.destinations import save_endpoint
from webhooks.endpoints.llm.chat import check_params
from webhooks.endpoints.llm.models import PROVIDER_URLS, LlmConnection
from webhooks.endpoints.secrets import check_secret_origin, edit_headers, edit_secret


class ConnectionChanges(TypedDict, total=False):
    name: str
    provider: str
    base_url: str
    # A secret keeps its stored value if it is omitted, None or MASK.
    api_key: str | None
    custom_headers: Mapping[str, str] | None
    default_model: str
    custom_models: list[str]
    default_params: Any
    enable_default_models: bool
    is_default: bool
    timeout_seconds: int
    max_concurrency: int
    max_requests_per_second: float | None


def _edit_connection(connection: LlmConnection, changes: ConnectionChanges) -> None:
    before = resources.apply_changes(connection, changes) or LlmConnection()
    with attribute_errors_to("custom_headers"):
        connection.custom_headers, keeps_header = edit_headers(
            before.custom_headers, changes.get("custom_headers")
        )
    with attribute_errors_to("api_key"):
        connection.api_key, keeps_key = edit_secret(before.api_key, changes.get("api_key"))
        check_header_value(connection.api_key, "The key")
    resources.check_fields(connection)
    with attribute_errors_to("default_params"):
        check_params(connection.default_params)
    with attribute_errors_to("base_url"):
        if not connection.url:
            raise ValidationError(f"Only {', '.join(PROVIDER_URLS)} need no base URL.")
        check_url(connection.url, sensitive=True)
    kept = {"api_key": keeps_key, "custom_headers": keeps_header}
    check_secret_origin(before.url, connection.url, kept)
    resources.check_unique(connection, "name")


def save_connection(
    connection: LlmConnection, *, actor: Actor, **changes: Unpack[ConnectionChanges]
) -> LlmConnection:
    _edit_connection(connection, changes)
    with transaction.atomic():
        save_endpoint(connection, actor)
        if connection.is_default:
            defaults = LlmConnection.objects.filter(
                instance=connection.instance_id, is_default=True
            )
            for other in defaults.exclude(pk=connection.pk):
                other.is_default = False
                resources.save_resource(other, actor)
    return connection


def delete_connection(connection: LlmConnection, *, actor: Actor) -> None:
    """Allowed while in use, as at Oodle: its judges then fail, saying why."""
    resources.delete_resource(connection, actor)
