from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.names import build_admin_url
from evalhub.api.resources import AUDIT_FIELDS, ResourceView, SecretHeaders
from evalhub.api.serializers import Body, Boolean, Integer, Json, ModelBody, Text
from evalhub.api.views import ApiView
from evalhub.outbound.addresses import MAX_URL_LENGTH
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.services import delete_webhook, edit_webhook, save_webhook
from webhooks.endpoints.status_field import EndpointStatusSerializer
from webhooks.endpoints.test_requests import build_sample_values, send_webhook_test

REQUEST_FIELDS = [
    "url",
    "protocol",
    "agent_name",
    "headers",
    "signing_secret",
    "oauth_token_url",
    "oauth_client_id",
    "oauth_client_secret",
    "oauth_scope",
    "timeout_seconds",
    "request_template",
    "output_path",
    "output_regex",
    "stream_mode",
]


class CallSettings(ModelBody[Webhook]):
    headers = SecretHeaders(
        "Sent with each request, and stored encrypted. A map replaces the whole set; "
        "the value ******** keeps that header's stored value."
    )
    signing_secret = Text(
        write_only=True,
        required=False,
        allow_blank=True,
        max_length=200,
        help_text="Signs each request by the Standard Webhooks scheme: whsec_ and then base64. "
        "Stored encrypted; an empty string stops signing.",
    )
    oauth_client_secret = Text(
        write_only=True,
        required=False,
        allow_blank=True,
        max_length=4096,
        help_text="The OAuth2 client's secret, stored encrypted. An empty oauthTokenUrl clears it.",
    )


class WebhookSerializer(CallSettings):
    id = Text(source="uid", read_only=True)
    allowed_url_patterns = serializers.ListField(
        child=Text(max_length=MAX_URL_LENGTH),
        required=False,
        help_text=Webhook._meta.get_field("allowed_url_patterns").help_text,
    )
    header_names = serializers.SerializerMethodField(help_text="The names of the stored headers.")
    signed = Boolean(
        source="signing_secret", read_only=True, help_text="Whether requests are signed."
    )
    endpoint_status = EndpointStatusSerializer(read_only=True)
    admin_url = serializers.SerializerMethodField(help_text="Its editor in the admin.")

    class Meta:
        model = Webhook
        fields = [
            "id",
            "name",
            "description",
            *REQUEST_FIELDS,
            "allowed_url_patterns",
            "max_concurrency",
            "max_requests_per_second",
            "endpoint_status",
            "header_names",
            "signed",
            "secrets_revision",
            "admin_url",
            *AUDIT_FIELDS,
        ]

    def get_header_names(self, webhook: Webhook) -> list[str]:
        return sorted(webhook.headers)

    def get_admin_url(self, webhook: Webhook) -> str:
        view = self.context["view"]
        return build_admin_url(
            view.request, view.instance.name, "webhooks_webhook_change", webhook.pk
        )


class WebhookResource(ResourceView):
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer
    save_service, delete_service = save_webhook, delete_webhook


@extend_schema(tags=["webhooks"])
class WebhooksView(WebhookResource, generics.ListCreateAPIView[Webhook]):
    operations = {
        "get": "List every webhook.",
        "post": "Create a webhook.",
    }


@extend_schema(tags=["webhooks"])
class WebhookView(WebhookResource, generics.RetrieveUpdateDestroyAPIView[Webhook]):
    operations = {
        "get": "Read a webhook. Header values are masked.",
        "put": "Update a webhook. Omitted fields keep their value.",
        "delete": "Delete a webhook, unless a template uses it.",
    }


class WebhookTest(CallSettings):
    response_serializer = WebhookSerializer  # so that a whole definition can be tested

    webhook_id = Text(required=False, allow_blank=True, help_text="Other fields override its own.")
    input = Json(required=False, help_text="The sample item's input.")
    dataset_item_id = Text(required=False, allow_blank=True, help_text="Used in place of input.")

    class Meta:
        model = Webhook
        fields = ["webhook_id", *REQUEST_FIELDS, "input", "dataset_item_id"]
        extra_kwargs = {"url": {"required": False}}


class ShownExchange(Body):
    request_url = Text(required=False)
    request_headers = serializers.DictField(child=Text(), required=False)
    request_body = Json(required=False)
    status_code = Integer(required=False)
    response_headers = serializers.DictField(child=Text(), required=False)
    response_body = Text(required=False)
    response_body_truncated = Boolean(required=False)
    duration_ms = Integer(required=False)
    unknown_paths = serializers.ListField(
        child=Text(), required=False, help_text="Placeholders that found nothing, and sent null."
    )


class WebhookTestResult(ShownExchange):
    ok = Boolean()
    trace_id = Text()
    output = Text(required=False)
    error = Text(required=False)


class WebhookTestsView(ApiView):
    @extend_schema(request=WebhookTest, responses=WebhookTestResult, tags=["webhooks"])
    def post(self, request: Request) -> Response:
        """Send one request as a run would, storing nothing. A failed call is 200 with ok false."""
        changes = self.parse_body(WebhookTest, partial=True)
        webhook = Webhook(instance=self.instance)
        if webhook_id := changes.pop("webhook_id", ""):
            webhook = self.get_or_404(self.filter_by_instance(Webhook), uid=webhook_id)
        try:
            values = build_sample_values(
                self.instance.pk,
                input=changes.pop("input", None),
                item_uid=changes.pop("dataset_item_id", ""),
            )
        except LookupError as error:
            raise Http404(str(error)) from None
        edit_webhook(webhook, for_test=True, **changes)
        return Response(send_webhook_test(webhook, values))
