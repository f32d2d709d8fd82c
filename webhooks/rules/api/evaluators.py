"""`POST evaluators`: a webhook, its template and a rule in one request."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.resources import SecretHeaders
from evalhub.api.serializers import ModelBody, Number, Text
from evalhub.api.views import ApiView
from webhooks.rules.api.rules import FILTER_OPTIONS, RuleSerializer
from webhooks.rules.evaluators import create_evaluator
from webhooks.rules.models import Rule

_CONFIG_SPELLINGS = {
    "url": "url",
    "header": "headers",
    "headers": "headers",
    "timeoutms": "timeout_ms",
}


class EvaluatorConfig(serializers.Serializer[Any]):
    """Any other key is passed to the endpoint, in the request's `config`."""

    url = Text()
    headers = SecretHeaders("Sent with each request, and stored encrypted.")
    timeout_ms = Number(default=10_000, min_value=1, max_value=600_000)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {k: v for k, v in data.items() if v is not None or k not in self.fields}
        known = super().to_internal_value(data)
        custom = {name: value for name, value in data.items() if name not in self.fields}
        for name in custom:
            # A misspelt `Headers` would otherwise be stored in the clear and sent as config.
            if meant := _CONFIG_SPELLINGS.get(name.lower().replace("_", "")):
                raise serializers.ValidationError({name: f"This key is spelled {meant}."})
        return {"headers": {}, **known, "custom": custom}


class Evaluator(ModelBody[Rule]):
    type = serializers.ChoiceField(["WEBHOOK", "webhook"])
    config = EvaluatorConfig()

    class Meta:
        model = Rule
        fields = [
            "name",
            "type",
            "config",
            "enabled",
            "filters",
            "sampling_rate",
            "max_invocations_per_hour",
        ]
        extra_kwargs = FILTER_OPTIONS


class CreatedEvaluator(RuleSerializer):
    webhook_id = Text(source="template.webhook.uid", read_only=True)

    class Meta(RuleSerializer.Meta):
        fields = [*RuleSerializer.Meta.fields, "webhook_id"]


class EvaluatorsView(ApiView):
    wire_names = {
        "url": "config.url",
        "headers": "config.headers",
        "webhook": "config.url",
        "request_template": "config",
    }

    @extend_schema(request=Evaluator, responses={201: CreatedEvaluator}, tags=["evaluation-rules"])
    def post(self, request: Request) -> Response:
        """Create a webhook, a template and a rule that scores each trace once. Returns the rule."""
        body: Any = self.parse_body(Evaluator)
        del body["type"]
        config = body.pop("config")
        rule = create_evaluator(instance=self.instance, rule=body, actor=self.actor, **config)
        return Response(self.serialize(CreatedEvaluator, rule), status=201)
