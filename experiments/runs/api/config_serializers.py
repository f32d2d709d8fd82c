"""Validates the JSON of a job's `config`."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evalhub.api.serializers import Body, Integer, Json, Text, Unsupported, validate_data
from evalhub.outbound.addresses import MAX_URL_LENGTH
from experiments.runs.config import LocalAgent
from experiments.runs.models import MAX_PROMPT_CHARACTERS, MAX_REPETITIONS, MAX_SCORERS
from webhooks.endpoints.templating import MAX_TEMPLATE_LENGTH
from webhooks.scorers.api.templates import MAPPING_VALIDATOR


def build_text_field(help_text: str, max_length: int = 200) -> Text:
    return Text(required=False, allow_blank=True, max_length=max_length, help_text=help_text)


def _build_object_field(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=Json(), required=False, help_text=help_text)


def _build_list_field(child: Any, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=child, required=False, max_length=MAX_SCORERS, help_text=help_text
    )


class ScorerEntrySerializer(Body):
    template_id = build_text_field("The template. Needed unless ruleId names a stored rule.")
    rule_id = build_text_field("A stored rule of this id supplies what the entry leaves out.")
    rule_name = build_text_field("The scorer's name in this run. Default: its template's name.")
    model = build_text_field("A judge's model.")
    llm_connection_id = build_text_field("A judge's own connection.")
    model_params = _build_object_field("Overrides the template's.")
    variable_mapping = Json(
        required=False, validators=[MAPPING_VALIDATOR], help_text="What fills a judge's variables."
    )
    params = _build_object_field("Values for a code template's settings.")
    depends_on_rule_ids = Unsupported("rule chains")


class ScorerChoiceSerializer(Body):
    evaluator_ids = _build_list_field(
        Text(max_length=200), "Templates of any type but output_comparer."
    )
    output_comparer_ids = _build_list_field(
        Text(max_length=200), "Templates of type output_comparer."
    )
    evaluator_rules = _build_list_field(
        ScorerEntrySerializer(), "Evaluators, with settings for this run."
    )
    output_comparer_rules = _build_list_field(
        ScorerEntrySerializer(), "Comparers, with settings for this run."
    )
    eval_connection_id = build_text_field("The connection of each judge that has none of its own.")
    honor_dependencies = Unsupported("rule chains")


class ScheduledConfigSerializer(ScorerChoiceSerializer):
    """A config without the keys that a schedule ignores."""

    ignored_keys = ("datasetId", "runName", "promptLabel")  # a label needs a promptName

    description = build_text_field("What the run tests.", 10_000)
    metadata = Json(required=False, help_text="Any JSON, such as the commit under test.")
    repetitions = Integer(
        min_value=1, max_value=MAX_REPETITIONS, default=1, help_text="Calls for each item."
    )
    webhook_id = build_text_field("The agent to call. With it, the model's settings are not read.")
    webhook_url = build_text_field(
        "Replaces the webhook's URL. It must match one of its allowedUrlPatterns.", MAX_URL_LENGTH
    )
    llm_connection_id = build_text_field("The connection to call, instead of an agent.")
    model = build_text_field("Default: the connection's.")
    model_params = _build_object_field("Request fields for the model, such as max_tokens.")
    prompt_template = build_text_field(
        "The model's prompt, with {{placeholders}}.", MAX_PROMPT_CHARACTERS
    )
    prompt_name = Unsupported("prompt management")
    prompt_version = Unsupported("prompt management")


class RunConfigSerializer(ScheduledConfigSerializer):
    """The dataset to run, the agent or model to call, and the scorers."""

    dataset_id = Text(max_length=200)
    run_name = build_text_field("Default: the run's number in its dataset.")


class LocalAgentSerializer(Body):
    """An agent that the client calls itself, through jobs/{id}/local-calls."""

    url = Text(max_length=MAX_URL_LENGTH, help_text="Shown on the run. The server never calls it.")
    request_template = build_text_field("Checked against the items.", MAX_TEMPLATE_LENGTH)

    def to_internal_value(self, data: Any) -> LocalAgent:
        return LocalAgent(**super().to_internal_value(data))


@extend_schema_field(RunConfigSerializer)
class RunConfigField(Json):
    """Returns the JSON as it was sent, since a job echoes it."""

    def to_internal_value(self, data: Any) -> Any:
        validate_data(RunConfigSerializer, data)
        return data
