from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import (
    MAX_DESCRIPTION,
    MAX_NAME,
    build_max_concurrency_field,
    build_max_rate_field,
    build_range_validators,
    build_secrets_revision_field,
)
from evalhub.outbound.addresses import MAX_URL_LENGTH
from evalhub.outbound.fields import EncryptedHeadersField, EncryptedTextField
from evalhub.regexes import MAX_REGEX_LENGTH
from webhooks.endpoints.json_paths import MAX_PATH_LENGTH
from webhooks.endpoints.protocols.registry import HTTP, list_protocol_choices
from webhooks.endpoints.templating import MAX_TEMPLATE_LENGTH


class Webhook(Resource):
    """An endpoint that its owner hosts: an agent to run, or a scorer."""

    class StreamMode(models.TextChoices):
        JOIN = "join", "Join the pieces"
        LAST = "last", "Keep the last piece"

    name = models.CharField(max_length=MAX_NAME, help_text="Unique within the instance.")
    description = models.TextField(
        max_length=MAX_DESCRIPTION, blank=True, help_text="What the endpoint does."
    )
    url = models.CharField(
        "URL",
        max_length=MAX_URL_LENGTH,
        help_text="The http(s) address that requests are posted to.",
    )
    allowed_url_patterns = JsonTextField(
        "allowed URL patterns",
        default=list,
        blank=True,
        help_text="Other URLs that a run may call with this webhook's secrets, such as "
        "https://pr-*.preview.example.com/run. In a host, * matches within one label.",
    )
    protocol = models.CharField(
        max_length=20,
        choices=list_protocol_choices,
        default=HTTP,
        help_text="The agent's protocol. With any but http, evalhub builds the request and "
        "finds the answer.",
    )
    agent_name = models.CharField(
        max_length=MAX_NAME,
        blank=True,
        help_text="The app for adk, the assistant or graph for langgraph, and the model for "
        "anthropic, openai-chat and openai-responses.",
    )
    headers = EncryptedHeadersField(blank=True)
    signing_secret = EncryptedTextField(blank=True)
    oauth_token_url = models.CharField(
        "token URL",
        max_length=MAX_URL_LENGTH,
        blank=True,
        help_text="An OAuth2 token endpoint. With it, each call carries a Bearer token from the "
        "client credentials grant.",
    )
    oauth_client_id = models.CharField(
        "client ID", max_length=500, blank=True, help_text="The OAuth2 client's id."
    )
    oauth_client_secret = EncryptedTextField(blank=True)
    oauth_scope = models.CharField(
        "scope", max_length=2000, blank=True, help_text="OAuth2 scopes, separated by spaces."
    )
    secrets_revision = build_secrets_revision_field()
    timeout_seconds = models.IntegerField(
        default=60,
        validators=build_range_validators(1, 600),
        help_text="The longest that one call may take. Scorers get 30 at most, and tests 120.",
    )
    max_concurrency = build_max_concurrency_field()
    max_requests_per_second = build_max_rate_field()
    request_template = models.TextField(
        "request body",
        max_length=MAX_TEMPLATE_LENGTH,
        blank=True,
        help_text="The JSON that experiments send, with {{path}} placeholders. "
        "Empty sends the item's input.",
    )
    output_path = models.CharField(
        max_length=MAX_PATH_LENGTH,
        blank=True,
        help_text="Where the output is in the reply, such as choices[0].message.content. "
        "Empty takes the whole reply.",
    )
    output_regex = models.CharField(
        max_length=MAX_REGEX_LENGTH,
        blank=True,
        help_text="An RE2 pattern searched for in what the path picked. "
        "Its first group, or else the whole match, is the output.",
    )
    stream_mode = models.CharField(
        max_length=10,
        choices=StreamMode.choices,
        default=StreamMode.JOIN.value,
        help_text="How the events of a streamed reply become one output.",
    )

    class Meta(Resource.Meta):
        ordering = ["name"]
        constraints = [
            *Resource.Meta.constraints,
            models.UniqueConstraint(fields=["instance", "name"], name="webhook_unique_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def sends_secrets(self) -> bool:
        return bool(self.headers or self.oauth_token_url)
