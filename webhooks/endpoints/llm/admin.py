from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from evalhub.admin import display
from evalhub.admin.editors import ServiceAdmin, ServiceForm
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import get_next_url
from evalhub.admin.widgets import JsonField
from webhooks.endpoints.admin.secret_fields import HeadersField, SecretField
from webhooks.endpoints.destinations import load_endpoint_status
from webhooks.endpoints.llm.models import PROVIDER_URLS, LlmConnection
from webhooks.endpoints.llm.services import delete_connection, save_connection


class ConnectionForm(ServiceForm):
    api_key = SecretField(label="API key", help_text="Stored encrypted and never shown.")
    custom_headers = HeadersField(label="Headers", help_text="A blank value is kept.")
    default_params = JsonField(
        required=False, label="Default settings", rows=2, placeholder='e.g. {"max_tokens": 4096}'
    )

    class Meta:
        model = LlmConnection
        fields = [
            *("name", "provider", "base_url", "default_model", "default_params", "is_default"),
            *("timeout_seconds", "max_concurrency", "max_requests_per_second"),
        ]
        labels = {"timeout_seconds": "Timeout, in seconds", "is_default": "The default connection"}
        widgets = {
            "provider": forms.TextInput({"list": "providers"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["custom_headers"].widget.stored = list(self.instance.custom_headers)
        self.fields["api_key"].widget.stored = bool(self.instance.api_key)


@admin.register(LlmConnection)
class ConnectionAdmin(ServiceAdmin):
    save_service, delete_service = save_connection, delete_connection
    form = ConnectionForm
    icon = "neurology"
    intro = "Model providers, for LLM judges and for experiments on a bare model."
    delete_note = "Judges that use it will fail until they are given another."
    change_form_template = "webhooks/connection.html"
    list_display = ["connection", "provider", "model_name", "default", "updated"]
    search_fields = ["name", "provider"]

    @admin.display(description="name", ordering="name")
    def connection(self, connection: LlmConnection) -> str:
        return display.render_titled(connection.name, connection.url)

    @admin.display(description="default model")
    def model_name(self, connection: LlmConnection) -> str:
        return display.render_snippet(connection.default_model)

    @admin.display(description="")
    def default(self, connection: LlmConnection) -> str:
        return display.render_badge("default", "info") if connection.is_default else ""

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {"providers": PROVIDER_URLS, "endpoint_status": obj and load_endpoint_status(obj)}

    def get_url_after_save(self, request: HttpRequest, obj: Any) -> str:
        return get_next_url(request) or self.get_admin_url("changelist")


add_link(
    Link("Settings", "LLM connections", "neurology", "admin:webhooks_llmconnection_changelist", 20)
)
