from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import (
    MAX_NAME,
    build_max_concurrency_field,
    build_max_rate_field,
    build_range_validators,
    build_secrets_revision_field,
)
from evalhub.outbound.addresses import MAX_URL_LENGTH
from evalhub.outbound.fields import EncryptedHeadersField, EncryptedTextField

PROVIDER_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com/v1beta/openai",
}


class LlmConnection(Resource):
    """A model provider's API, for judges and for runs against a bare model."""

    name = models.CharField(max_length=MAX_NAME, help_text="Unique within the instance.")
    provider = models.CharField(
        max_length=50,
        help_text="anthropic for the Messages API; openai, or any other name with a base URL, "
        "for OpenAI-compatible chat completions.",
    )
    base_url = models.CharField(
        "base URL",
        max_length=MAX_URL_LENGTH,
        blank=True,
        help_text="The API's address. Empty means the provider's own.",
    )
    api_key = EncryptedTextField("API key", blank=True)
    custom_headers = EncryptedHeadersField(blank=True)
    secrets_revision = build_secrets_revision_field()
    default_model = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="Used when nothing else names a model."
    )
    custom_models = JsonTextField(default=list, blank=True)
    default_params = JsonTextField(
        null=True,
        blank=True,
        help_text="Fields sent in every request, under the provider's own names.",
    )
    enable_default_models = models.BooleanField(
        default=True, help_text="Stored for Oodle's clients. Any model name can be used."
    )
    is_default = models.BooleanField(
        default=False, help_text="Picked first in forms. One connection at most has it."
    )
    timeout_seconds = models.IntegerField(
        default=120,
        validators=build_range_validators(1, 600),
        help_text="The longest that one call may take.",
    )
    max_concurrency = build_max_concurrency_field()
    max_requests_per_second = build_max_rate_field()

    class Meta(Resource.Meta):
        verbose_name = "LLM connection"
        ordering = ["name"]
        constraints = [
            *Resource.Meta.constraints,
            models.UniqueConstraint(fields=["instance", "name"], name="connection_unique_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        return self.base_url or PROVIDER_URLS.get(self.provider.lower(), "")
