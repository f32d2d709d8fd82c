"""The Terraform-specific part of the schema. The rest comes from the serializers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evalhub.api.serializers import Body
from evalhub_terraform.resource import FORCE_DESTROY
from evalhub_terraform.schema import Attribute, BlockSchema
from experiments.datasets.api.serializers import DatasetSerializer, ItemSerializer
from experiments.schedules.api import ScheduleSerializer
from webhooks.endpoints.api import WebhookSerializer
from webhooks.endpoints.llm.api import ConnectionSerializer
from webhooks.rules.api.rules import RuleSerializer
from webhooks.scorers.api.templates import TemplateSerializer
from webhooks.scorers.registry import get_scorer_classes

Overrides = dict[str, Any]  # fields of an Attribute


@dataclass(frozen=True, kw_only=True)
class ResourceDefinition:
    """`omitted` and `renamed` take the API's names in snake_case, and `overrides` Terraform's."""

    noun: str
    description: str
    serializer: type[Body]
    route: str
    update_method: str = "PUT"
    omitted: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    overrides: Mapping[str, Overrides] = field(default_factory=dict)
    extra: Sequence[Attribute] = ()
    variant: str | None = None
    dataset_name: str | None = None
    found_by_name: bool = False  # has a data source


def _mark_secret(description: str, **overrides: Any) -> Overrides:
    """The API's own description covers masks and empty values, which do not apply to HCL."""
    return {"sensitive": True, "description": f"{description} Removing it clears it.", **overrides}


def _restrict_to(*variants: str, required: bool = False) -> Overrides:
    return {"only_for": variants, "required_for": variants if required else ()}


_IMMUTABLE = {"replaces": True}
_STABLE = {"stable": True}
_REFLECTS_SECRETS = {"reflects_secrets": True}
_HEADERS = "Sent with each request, and stored encrypted."
_TYPES = tuple(name for name, scorer in get_scorer_classes().items() if scorer.is_creatable)

PROVIDER = BlockSchema(
    description="Manages the webhooks, evaluators and datasets of one evalhub instance.",
    attributes=tuple(
        Attribute(name=name, type="string", optional=True, sensitive=secret, description=text)
        for name, secret, text in (
            ("deployment_url", False, "The server's address. Default: `OODLE_DEPLOYMENT`."),
            ("instance", False, "Default: `OODLE_INSTANCE`, or else the key's own instance."),
            (
                "api_key",
                True,
                "An Admin key; Editor is enough for datasets. Default: `OODLE_API_KEY`.",
            ),
        )
    ),
)

RESOURCES = {
    "oodle_genai_webhook": ResourceDefinition(
        noun="webhook",
        description="An endpoint that you host: an agent to run, or a scorer.",
        serializer=WebhookSerializer,
        route="webhooks/{id}",
        overrides={
            "headers": _mark_secret(_HEADERS),
            "signing_secret": _mark_secret("`whsec_` and then base64: signs by Standard Webhooks."),
            "oauth_client_secret": _mark_secret("The OAuth2 client's secret, stored encrypted."),
            "header_names": _REFLECTS_SECRETS,
            "signed": _REFLECTS_SECRETS,
            "secrets_revision": _REFLECTS_SECRETS,
        },
        found_by_name=True,
    ),
    "oodle_genai_llm_connection": ResourceDefinition(
        noun="LLM connection",
        description="A model provider's API, for judges and for runs against a bare model.",
        serializer=ConnectionSerializer,
        route="llm-connections/{id}",
        renamed={"provider": "llm_provider"},
        overrides={
            "api_key": _mark_secret("The provider's key, stored encrypted.", default=None),
            "custom_headers": _mark_secret(_HEADERS, type="string", json=True),
            "has_api_key": _REFLECTS_SECRETS,
            "secrets_revision": _REFLECTS_SECRETS,
        },
    ),
    "oodle_genai_eval_template": ResourceDefinition(
        noun="eval template",
        description="How to score: by a webhook, an LLM judge, an output comparer or code.",
        serializer=TemplateSerializer,
        route="eval-templates/{id}",
        omitted=("managed", "category"),
        variant="type",
        overrides={
            "type": {**_IMMUTABLE, "choices": _TYPES, "description": "What does the scoring."},
            "webhook_id": _restrict_to("webhook", required=True),
            "request_template": _restrict_to("webhook"),
            "prompt": _restrict_to("llm", "output_comparer"),
            # For a webhook template the API repeats webhookId and requestTemplate in this.
            "model_params": _restrict_to("llm", "output_comparer", "code"),
            "source_code": _restrict_to("code", required=True),
            "params": _restrict_to("code"),
        },
        found_by_name=True,
    ),
    "oodle_genai_evaluator": ResourceDefinition(
        noun="evaluator",
        description="A rule that scores live spans with a template.",
        serializer=RuleSerializer,
        route="evaluation-rules/{id}",
        update_method="PATCH",
        omitted=("higher_is_better", "score_type", "clean_value"),  # the template's
        renamed={"evaluator_id": "eval_template_id"},
        variant="evaluator_type",
        overrides={
            "eval_template_id": _IMMUTABLE,
            "evaluator_type": _STABLE,
            "generation_spans_only": {
                "default_for": {
                    name: scorer.generation_spans_only
                    for name, scorer in get_scorer_classes().items()
                }
            },
        },
    ),
    "oodle_genai_dataset": ResourceDefinition(
        noun="dataset",
        description="A named set of items that experiments run on.",
        serializer=DatasetSerializer,
        route="datasets/{id}",
        update_method="PATCH",
        omitted=("item_count", "run_count", "latest_version"),
        renamed={"id": "dataset_id"},
        dataset_name="name",
        overrides={"dataset_id": _STABLE},
        extra=[
            Attribute(
                name=FORCE_DESTROY,
                type="bool",
                optional=True,
                computed=True,
                default=False,
                description="Once applied, lets the dataset be destroyed with its runs.",
            )
        ],
        found_by_name=True,
    ),
    "oodle_genai_dataset_item": ResourceDefinition(
        noun="dataset item",
        description="One input of a dataset, with the output that is expected for it.",
        serializer=ItemSerializer,
        route="dataset-items/{id}",
        omitted=("valid_from", "valid_to"),
        dataset_name="dataset_name",
        overrides={
            "dataset_name": _IMMUTABLE,
            "dataset_id": _STABLE,
            "input": {
                "required": True,
                "optional": False,
                "description": "What the agent is given: any JSON but null.",
            },
            "status": {"choices": ()},  # the server takes either case
            "source_trace_id": _IMMUTABLE,
            "source_observation_id": _IMMUTABLE,
        },
    ),
    "oodle_genai_dataset_schedule": ResourceDefinition(
        noun="schedule",
        description="Runs an experiment on a dataset, by the calendar or at an interval.",
        serializer=ScheduleSerializer,
        route="datasets/{id}/schedule",
        renamed={"id": "schedule_id"},
        dataset_name="dataset_name",
        variant="mode",
        overrides={
            "dataset_name": {**_IMMUTABLE, "required": True, "computed": False},
            "dataset_id": _STABLE,
            "schedule_id": _STABLE,
            "times": _restrict_to("calendar", required=True),
            "timezone": _restrict_to("calendar"),
            "weekdays": _restrict_to("calendar"),
            "days_of_month": _restrict_to("calendar"),
            "interval_value": _restrict_to("interval", required=True),
            "interval_unit": _restrict_to("interval", required=True),
        },
    ),
}
