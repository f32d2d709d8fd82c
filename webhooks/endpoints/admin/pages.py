"""The webhook editor, with its live preview and Send test."""

import time
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse

from evalhub.accounts.roles import Ability
from evalhub.admin import display
from evalhub.admin.editors import ServiceAdmin, ServiceForm
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import USER_ERRORS, admin_page, get_next_url, render_fragment
from evalhub.admin.paging import get_int_parameter
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import CodeEditor, JsonField, PlainTextarea
from evalhub.traces.selectors import get_span_count
from webhooks.endpoints.admin.previews import build_agent_preview
from webhooks.endpoints.admin.secret_fields import (
    HeadersField,
    SecretField,
    build_authorization,
    split_authorization,
)
from webhooks.endpoints.destinations import load_endpoint_status
from webhooks.endpoints.driver import DEFAULT_BODY, ROOTS, AgentSettings
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.protocols.registry import get_protocols
from webhooks.endpoints.services import delete_webhook, edit_webhook, save_webhook
from webhooks.endpoints.test_requests import SAMPLE_INPUT, build_sample_values, send_webhook_test

TRACE_CHECK_SECONDS = 60
MAX_LISTED_TEMPLATES = 5

_OAUTH_FIELDS = ("oauth_token_url", "oauth_client_id", "oauth_scope")


class WebhookForm(ServiceForm):
    authentication = forms.ChoiceField(
        choices=[
            ("none", "None"),
            ("bearer", "Bearer token"),
            ("basic", "Basic"),
            ("oauth", "OAuth2"),
        ],
        widget=forms.RadioSelect,
    )
    token = SecretField(removable=False, help_text="Sent as Authorization: Bearer.")
    user = SecretField(removable=False, label="User name")
    password = SecretField(removable=False)
    oauth_client_secret = SecretField(removable=False, label="Client secret")
    allowed_url_patterns = forms.CharField(
        label="Allowed URL patterns",
        required=False,
        widget=PlainTextarea({"rows": 2, "placeholder": "https://pr-*.preview.example.com/run"}),
        help_text="One on each line. An editor's run may call a matching URL with this webhook's "
        "secrets, so a pattern for a new host asks for them again.",
    )
    headers = HeadersField(
        label="Headers", help_text="Stored encrypted and never shown. A blank value is kept."
    )
    signing_secret = SecretField(
        label="Signing secret",
        help_text="Signs each request by the Standard Webhooks scheme. Starts with whsec_.",
    )

    class Meta:
        model = Webhook
        fields = [
            *("name", "description", "url", "protocol", "agent_name"),
            *_OAUTH_FIELDS,
            *("timeout_seconds", "max_concurrency", "max_requests_per_second"),
            *("request_template", "output_path", "output_regex", "stream_mode"),
        ]
        labels = {"timeout_seconds": "Timeout, in seconds", "stream_mode": "Streamed replies"}
        help_texts = {
            **dict.fromkeys(("name", "description", "url", "oauth_client_id"), ""),
            "request_template": "Type {{ for the placeholders. Each becomes a JSON value, so "
            "leave out the quotes. Empty sends the item's input.",
        }
        widgets = {
            "url": forms.TextInput({"placeholder": "https://agent.example.com/run"}),
            "request_template": CodeEditor("json", ROOTS, rows=4, placeholder=DEFAULT_BODY),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.scheme, self.header_name, others = split_authorization(self.instance.headers)
        self.fields["protocol"].required = False
        self.initial["authentication"] = "oauth" if self.instance.oauth_token_url else self.scheme
        self.initial["allowed_url_patterns"] = "\n".join(self.instance.allowed_url_patterns)
        self.fields["oauth_client_secret"].widget.stored = bool(self.instance.oauth_client_secret)
        self.fields["headers"].widget.stored = others
        self.fields["token"].widget.stored = self.scheme == "bearer"
        self.fields["user"].widget.stored = self.scheme == "basic"
        self.fields["password"].widget.stored = self.scheme == "basic"
        self.fields["signing_secret"].widget.stored = bool(self.instance.signing_secret)

    def clean_protocol(self) -> str:
        return str(self.cleaned_data["protocol"] or self.instance.protocol)

    def clean_allowed_url_patterns(self) -> list[str]:
        return str(self.cleaned_data["allowed_url_patterns"]).split()

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if cleaned.get("protocol") in get_protocols():  # the page hides these fields
            cleaned |= {"request_template": "", "output_path": ""}
        if cleaned.get("authentication") != "oauth":
            cleaned |= dict.fromkeys((*_OAUTH_FIELDS, "oauth_client_secret"), "")
        elif cleaned.get("oauth_token_url") == "":
            raise ValidationError({"oauth_token_url": "Enter the token endpoint's URL."})
        value = build_authorization(cleaned, self.scheme)
        if value is not None and "headers" in cleaned:
            if self.header_name.lower() in map(str.lower, cleaned["headers"]):
                message = "Authorization is set under Authentication. Remove one of the two."
                raise ValidationError({"headers": message})
            cleaned["headers"] = {self.header_name: value, **cleaned["headers"]}
        return cleaned


class SampleForm(forms.Form):
    sample = JsonField(
        or_text=True, required=False, label="Sample input", initial=SAMPLE_INPUT, rows=3
    )


@admin.register(Webhook)
class WebhookAdmin(ServiceAdmin):
    save_service, delete_service = save_webhook, delete_webhook
    form = WebhookForm
    icon = "webhook"
    intro = "Endpoints that you host: a scorer for live spans, or an agent to run experiments on."
    delete_note = "Past scores and runs stay."
    change_form_template = "webhooks/webhook.html"
    list_display = ["webhook", "address", "used_by", "limits", "updated"]
    search_fields = ["name", "url"]
    ordering = ["name"]

    def get_page(self, request: HttpRequest, rows: QuerySet[Webhook]) -> Any:
        counted = rows.annotate(uses=Count("templates"))
        secrets = ("headers", "signing_secret", "oauth_client_secret")
        return super().get_page(request, counted.defer(*secrets))

    @admin.display(description="name", ordering="name")
    def webhook(self, webhook: Webhook) -> str:
        return display.render_titled(webhook.name, webhook.description)

    @admin.display(description="URL", ordering="url")
    def address(self, webhook: Webhook) -> str:
        return display.render_snippet(webhook.url)

    @admin.display(description="templates")
    def used_by(self, webhook: Any) -> str:
        return display.format_number(webhook.uses or None)

    def limits(self, webhook: Webhook) -> str:
        return f"{webhook.timeout_seconds} s, {webhook.max_concurrency} at once"

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        values = self._build_sample_values(request)
        return {
            "sample_form": SampleForm(request.POST or None),
            "sample": values,
            "endpoint_status": obj and load_endpoint_status(obj),
            "used_by": obj.templates.only("name", "webhook")[:MAX_LISTED_TEMPLATES] if obj else (),
            "from_dataset": values["dataset"] != values["run"],
            "dataset_query": urlencode({"dataset": request.GET.get("dataset", "")}),
            "preview": self._build_preview(request, obj or Webhook()),
        }

    def get_url_after_save(self, request: HttpRequest, obj: Webhook) -> str:
        if next_url := get_next_url(request):
            parts = urlsplit(next_url)
            query = [pair for pair in parse_qsl(parts.query) if pair[0] != "webhook"]
            return parts._replace(query=urlencode([*query, ("webhook", obj.uid)])).geturl()
        return super().get_url_after_save(request, obj)

    @admin_page("preview/", Ability.CONFIGURE, methods=["POST"])
    def preview(self, request: HttpRequest) -> HttpResponse:
        context = {"preview": self._build_preview(request, Webhook())}
        return render_fragment(request, "webhooks/parts/preview.html", context)

    @admin_page("<int:pk>/test/", Ability.CONFIGURE, methods=["POST"])
    def test(self, request: HttpRequest, pk: int) -> HttpResponse:
        form = self.bind_form(request, pk)
        context: dict[str, Any] = {}
        try:
            edit_webhook(form.instance, for_test=True, **form.get_draft_changes())
            context["result"] = send_webhook_test(form.instance, self._build_sample_values(request))
            context["until"] = int(time.time()) + TRACE_CHECK_SECONDS
        except USER_ERRORS as error:
            context["errors"] = form.describe_errors(error)
        return render_fragment(request, "webhooks/parts/webhook_test.html", context)

    @admin_page("trace-check/<slug:trace_id>/")
    def trace_check(self, request: HttpRequest, trace_id: str) -> HttpResponse:
        until = get_int_parameter(request, "until") or 0
        context = {
            "trace_id": trace_id,
            "spans": get_span_count(get_scope(request).instance.pk, trace_id),
            "until": until if time.time() < until else None,
        }
        return render_fragment(request, "webhooks/parts/trace_check.html", context)

    def _build_sample_values(self, request: HttpRequest) -> dict[str, Any]:
        form = SampleForm(request.POST)
        return build_sample_values(
            get_scope(request).instance.pk,
            input=form.cleaned_data["sample"] if form.is_valid() else None,
            dataset_uid=request.GET.get("dataset", ""),
        )

    def _build_preview(self, request: HttpRequest, webhook: Webhook) -> dict[str, Any]:
        protocol, agent_name, template = (
            request.POST.get(name, getattr(webhook, name))
            for name in ("protocol", "agent_name", "request_template")
        )
        if protocol in get_protocols():
            settings = AgentSettings(url="", protocol=protocol, agent_name=agent_name)
        else:
            settings = AgentSettings(url="", request_template=template)
        return build_agent_preview(settings, self._build_sample_values(request))


add_link(Link("Settings", "Webhooks", "webhook", "admin:webhooks_webhook_changelist", 10))
