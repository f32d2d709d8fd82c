from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers

from evalhub.api.resources import AUDIT_FIELDS, ResourceView, SecretHeaders
from evalhub.api.serializers import Boolean, ModelBody, Text
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.llm.services import delete_connection, save_connection
from webhooks.endpoints.status_field import EndpointStatusSerializer


class ConnectionSerializer(ModelBody[LlmConnection]):
    id = Text(source="uid", read_only=True)
    api_key = Text(
        write_only=True,
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=8000,
        help_text="The provider's key, stored encrypted. Empty keeps it; null clears it.",
    )
    has_api_key = Boolean(source="api_key", read_only=True, help_text="Whether a key is stored.")
    endpoint_status = EndpointStatusSerializer(read_only=True)
    custom_headers = SecretHeaders(
        "Sent with each request, and stored encrypted. A map replaces the whole set; "
        "the value ******** keeps that header's stored value."
    )
    custom_models = serializers.ListField(
        child=Text(max_length=200),
        default=list,
        max_length=500,
        help_text="Models to offer in forms.",
    )

    class Meta:
        model = LlmConnection
        fields = [
            "id",
            "name",
            "provider",
            "base_url",
            "api_key",
            "has_api_key",
            "custom_headers",
            "secrets_revision",
            "default_model",
            "custom_models",
            "default_params",
            "enable_default_models",
            "is_default",
            "timeout_seconds",
            "max_concurrency",
            "max_requests_per_second",
            "endpoint_status",
            *AUDIT_FIELDS,
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("api_key") == "":
            del attrs["api_key"]
        elif "api_key" in attrs:
            attrs["api_key"] = attrs["api_key"] or ""
        return attrs


class ConnectionResource(ResourceView):
    queryset = LlmConnection.objects.all()
    serializer_class = ConnectionSerializer
    save_service, delete_service = save_connection, delete_connection


@extend_schema(tags=["llm-connections"])
class ConnectionsView(ConnectionResource, generics.ListCreateAPIView[LlmConnection]):
    operations = {
        "get": "List every LLM connection.",
        "post": "Create an LLM connection.",
    }


@extend_schema(tags=["llm-connections"])
class ConnectionView(ConnectionResource, generics.RetrieveUpdateDestroyAPIView[LlmConnection]):
    operations = {
        "get": "Read an LLM connection, without its key.",
        "put": "Update an LLM connection. Omitted fields keep their value.",
        "delete": "Delete an LLM connection. Judges that use it then fail, saying why.",
    }
