"""Decides when a resource's secrets are sent.

The API never returns a secret. It counts changes to them in `secretsRevision`, so a revision other
than the one that followed our last write means that someone else changed one.
"""

from typing import Any

from evalhub_terraform.conversion import is_equivalent, to_api
from evalhub_terraform.plugin.interface import State
from evalhub_terraform.plugin.values import Values, is_known
from evalhub_terraform.schema import Attribute, ResourceSchema

REVISION = "secrets_revision"
# The server refuses to keep a stored secret when its destination changes.
_DESTINATION_ATTRIBUTES = (
    "url",
    "oauth_token_url",
    "allowed_url_patterns",
    "base_url",
    "llm_provider",
)


def list_pending_secrets(schema: ResourceSchema, prior: State, planned: Values) -> list[Attribute]:
    """The secrets to send or to clear. One that Terraform never managed is left alone."""
    prior_values = prior.values
    destination_changed = any(
        prior_values.get(name) != planned.get(name) for name in _DESTINATION_ATTRIBUTES
    )
    resend = destination_changed or prior_values.get(REVISION) != prior.private.get(REVISION)
    return [
        secret
        for secret in schema.secrets
        if (setting := _get_setting(secret, planned)) != _get_setting(secret, prior_values)
        or (resend and setting)
    ]


def get_secret_value(secret: Attribute, config: Values) -> Any:
    """What to send. Write-only values are in the configuration alone, never in the plan."""
    configured = config[secret.name]
    return to_api(
        secret, (config[f"{secret.name}_wo"] if configured is None else configured) or None
    )


def _get_setting(secret: Attribute, values: Values) -> tuple[Any, Any] | None:
    """Its value and its write-only version. An empty value, a module's default, is unset."""
    plain_value, version = values.get(secret.name), values.get(f"{secret.name}_wo_version")
    if is_known(plain_value) and is_equivalent(secret, plain_value, None):
        plain_value = None
    return None if plain_value is None and version is None else (plain_value, version)
