import re
from collections.abc import Mapping
from typing import TypedDict, Unpack

from django.core.exceptions import ValidationError

from evalhub import resources
from evalhub.accounts.models import Actor
from evalhub.errors import attribute_errors_to
from evalhub.outbound.addresses import check_url
from evalhub.outbound.headers import MASK
from evalhub.outbound.signing import check_signing_secret
from webhooks.endpoints.agents import build_agent_settings
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.destinations import save_endpoint
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.protocols.registry import HTTP
from webhooks.endpoints.secrets import check_secret_origin, edit_headers, edit_secret
from webhooks.endpoints.url_patterns import adds_origin, check_url_patterns

_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}")


class WebhookChanges(TypedDict, total=False):
    name: str
    description: str
    url: str
    allowed_url_patterns: list[str]
    protocol: str
    agent_name: str
    # A secret keeps its stored value if it is omitted, None or MASK.
    headers: Mapping[str, str] | None
    signing_secret: str | None
    oauth_client_secret: str | None
    oauth_token_url: str
    oauth_client_id: str
    oauth_scope: str
    timeout_seconds: int
    max_concurrency: int
    max_requests_per_second: float | None
    request_template: str
    output_path: str
    output_regex: str
    stream_mode: str


def edit_webhook(
    webhook: Webhook, *, for_test: bool = False, **changes: Unpack[WebhookChanges]
) -> None:
    """Apply and validate `changes` without saving. A test needs no name."""
    before = resources.apply_changes(webhook, changes) or Webhook()
    with attribute_errors_to("headers"):
        webhook.headers, keeps_header = edit_headers(before.headers, changes.get("headers"))
    with attribute_errors_to("signing_secret"):
        submitted = changes.get("signing_secret")
        webhook.signing_secret, _ = edit_secret(before.signing_secret, submitted)
        if submitted and submitted != MASK:
            check_signing_secret(submitted)
    keeps_client_secret = _edit_client_secret(webhook, before, changes)
    resources.check_fields(webhook, exclude=["name"] if for_test else [])
    _reject_placeholders(webhook)
    scores_spans = before.pk is not None and before.templates.exists()
    if scores_spans and webhook.protocol != HTTP:
        message = f"A template scores with this webhook, so its protocol must be {HTTP}."
        raise ValidationError({"protocol": message})
    with attribute_errors_to("url"):
        check_url(webhook.url, sensitive=webhook.sends_secrets or scores_spans)
    kept_secrets = {"headers": keeps_header, "oauth_client_secret": keeps_client_secret}
    check_secret_origin(before.url, webhook.url, kept_secrets)
    if webhook.oauth_token_url:
        _check_oauth_settings(webhook, before, keeps_client_secret)
    if not for_test:
        _check_allowed_urls(webhook, before, kept_secrets)
    if errors := build_agent_settings(WebhookSettings.from_webhook(webhook)).find_errors():
        raise ValidationError(errors)
    if not for_test:
        resources.check_unique(webhook, "name")


def _edit_client_secret(webhook: Webhook, before: Webhook, changes: WebhookChanges) -> bool:
    """Return whether the stored secret is kept. Clearing the token URL clears all of OAuth2."""
    with attribute_errors_to("oauth_client_secret"):
        submitted = changes.get("oauth_client_secret")
        secret, is_kept = edit_secret(before.oauth_client_secret, submitted)
    if webhook.oauth_token_url:
        webhook.oauth_client_secret = secret
        return is_kept
    if not before.oauth_token_url and (secret or webhook.oauth_client_id or webhook.oauth_scope):
        raise ValidationError({"oauth_token_url": "OAuth2 needs the token endpoint's URL."})
    webhook.oauth_client_secret = webhook.oauth_client_id = webhook.oauth_scope = ""
    return False


def _check_oauth_settings(webhook: Webhook, before: Webhook, keeps_secret: bool) -> None:
    with attribute_errors_to("oauth_token_url"):
        check_url(webhook.oauth_token_url, sensitive=True)
    kept = {"oauth_client_secret": keeps_secret}
    check_secret_origin(before.oauth_token_url, webhook.oauth_token_url, kept)
    for field, name in (("oauth_client_id", "id"), ("oauth_client_secret", "secret")):
        if not getattr(webhook, field).strip():
            raise ValidationError({field: f"OAuth2 needs the client's {name}."})
    if "authorization" in map(str.lower, webhook.headers):
        raise ValidationError({"headers": "OAuth2 sets Authorization, so remove that header."})


def _check_allowed_urls(webhook: Webhook, before: Webhook, kept: Mapping[str, bool]) -> None:
    """A new pattern sends the secrets to new hosts, just as a new URL does."""
    patterns = webhook.allowed_url_patterns
    with attribute_errors_to("allowed_url_patterns"):
        check_url_patterns(patterns)
    kept_fields = [field for field, is_kept in kept.items() if is_kept]
    if kept_fields and adds_origin(before.url, before.allowed_url_patterns, patterns):
        message = (
            "A new URL pattern allows another host, port or scheme. Stored secrets stay with "
            "their host: enter the values again, or remove them."
        )
        raise ValidationError(dict.fromkeys(kept_fields, message))


def _reject_placeholders(webhook: Webhook) -> None:
    explanation = "has a {{...}} placeholder. Only the request body is filled in."
    if _PLACEHOLDER.search(webhook.url):
        raise ValidationError({"url": f"The URL {explanation}"})
    for name, value in webhook.headers.items():
        if _PLACEHOLDER.search(value):
            raise ValidationError({"headers": f"The header {name} {explanation}"})


def save_webhook(webhook: Webhook, *, actor: Actor, **changes: Unpack[WebhookChanges]) -> Webhook:
    edit_webhook(webhook, **changes)
    save_endpoint(webhook, actor)
    return webhook


def delete_webhook(webhook: Webhook, *, actor: Actor) -> None:
    resources.delete_resource(webhook, actor, dependents=webhook.templates.all())
