from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.response import Response

from evalhub.api.paging import PageQuery, build_list_schema
from evalhub.api.resources import Reference, ResourceView, build_id_field
from evalhub.api.serializers import Boolean, ModelBody, Text, Unsupported
from evalhub.api.unknown_keys import EntryKeysValidator
from webhooks.endpoints.models import Webhook
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import get_type_choices
from webhooks.scorers.services import delete_template, save_template

MAPPING_VALIDATOR = EntryKeysValidator(
    "templateVariable", "selectedColumnId", "jsonSelector", "langfuseObject", "objectName"
)
_IN_MODEL_PARAMS = ("webhookId", "requestTemplate")
_PATCH_WRITES_EMPTY = ("clean_value", "params", "request_template", "description")


def flatten_model_params(data: Any, template: EvalTemplate | None = None) -> Any:
    """Oodle's clients put a webhook template's settings inside modelParams."""
    data = _move_model(data, template)
    nested = data.get("modelParams") if isinstance(data, dict) else None
    if isinstance(nested, dict) and nested.keys() & _IN_MODEL_PARAMS:
        rest = {name: nested[name] for name in nested if name not in _IN_MODEL_PARAMS}
        data = {**data, "modelParams": rest or None}
        stored = {}
        if template and template.webhook:
            stored = {
                "webhookId": template.webhook.uid,
                "requestTemplate": template.request_template,
            }
        for name in _IN_MODEL_PARAMS:
            # A response holds both forms. When one is edited and sent back, the edit wins.
            if data.get(name) in (None, "", stored.get(name)):
                data[name] = nested.get(name, data.get(name))
    return data


def _move_model(data: Any, template: EvalTemplate | None) -> Any:
    """Oodle's managed judges have `model` beside modelParams, so copies of them do too."""
    if not isinstance(data, dict) or "model" not in data:
        return data
    data = dict(data)
    model_params = data.get("modelParams") or (template and template.model_params) or {}
    if (model := data.pop("model")) and isinstance(model_params, dict):
        data["modelParams"] = {**model_params, "model": model}
    return data


class TemplateType(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(get_type_choices(), **options)


class TemplateSerializer(ModelBody[EvalTemplate]):
    id = build_id_field()
    webhook_id = Reference(
        Webhook,
        source="webhook",
        required=False,
        allow_blank=True,
        help_text="The webhook that a webhook template calls.",
    )
    vars = serializers.ListField(
        child=Text(max_length=200),
        default=list,
        max_length=100,
        help_text="The prompt's variables.",
    )
    library_pins = Unsupported("code libraries")

    class Meta:
        model = EvalTemplate
        fields = [
            "id",
            "name",
            "type",
            "description",
            "version",
            "managed",
            "category",
            "score_type",
            "higher_is_better",
            "clean_value",
            "webhook_id",
            "request_template",
            "prompt",
            "vars",
            "output_schema",
            "model_params",
            "source_code",
            "source_code_language",
            "params",
            "library_pins",
            "created_by",
            "created_at",
        ]

    @property
    def _is_patch(self) -> bool:
        return bool(self.context["view"].request.method == "PATCH")

    def to_internal_value(self, data: Any) -> Any:
        if self._is_patch and isinstance(data, dict):
            data = {
                name: data[name]
                for name in data
                if name not in ("name", "type") or data[name] != ""
            }
        return super().to_internal_value(flatten_model_params(data, self.instance))

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """In a PATCH, most empty values leave the field unchanged."""
        return {
            name: value
            for name, value in attrs.items()
            if not self._is_patch or value not in ("", [], None) or name in _PATCH_WRITES_EMPTY
        }

    def to_representation(self, instance: EvalTemplate) -> dict[str, Any]:
        fields = super().to_representation(instance)
        if instance.webhook_id:
            fields["modelParams"] = {
                name: fields[name] for name in _IN_MODEL_PARAMS if fields[name]
            }
        return fields


class TemplatePage(build_list_schema(TemplateSerializer, paged=True)):  # type: ignore[misc]
    code_eval_enabled = Boolean()


class TemplateResource(ResourceView):
    queryset = EvalTemplate.objects.select_related("webhook")
    serializer_class = TemplateSerializer
    save_service, delete_service = save_template, delete_template
    wire_names = {"webhook": "webhookId"}


@extend_schema(tags=["eval-templates"])
@extend_schema_view(get=extend_schema(responses=TemplatePage))
class TemplatesView(TemplateResource, generics.ListCreateAPIView[EvalTemplate]):
    operations = {
        "get": "List templates, the managed ones last.",
        "post": "Create a template.",
    }
    query_serializer_class = PageQuery

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        response.data["codeEvalEnabled"] = True
        return response


@extend_schema(tags=["eval-templates"])
class TemplateView(TemplateResource, generics.RetrieveUpdateDestroyAPIView[EvalTemplate]):
    operations = {
        "get": "Read a template.",
        "put": "Update a template. Omitted fields keep their value; empty ones are cleared.",
        "patch": "Update a template. Omitted fields, and most empty ones, keep their value.",
        "delete": "Delete a template, unless a rule uses it.",
    }
