"""Resolves the ids in a config to the dataset, target and scorers of a run.

A ValidationError is keyed by the config's field, such as `webhook_id` or `evaluator_rules[0]`.
"""

import hashlib
from dataclasses import replace
from typing import NamedTuple

from django.core.exceptions import ValidationError

from evalhub.accounts.models import Instance, Resource
from evalhub.errors import attribute_errors_to
from evalhub.outbound.addresses import check_url
from experiments.datasets.models import Dataset
from experiments.runs.config import LocalAgent, RunConfig, ScorerConfig, ScorerEntry
from experiments.runs.snapshots import (
    AgentSnapshot,
    ModelSnapshot,
    TargetSnapshot,
    build_local_snapshot,
)
from experiments.runs.targets import parse_prompt
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.llm.chat import ModelSettings, check_params
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.url_patterns import matches_url_patterns
from webhooks.rules.models import Rule
from webhooks.scorers.base import Overrides, ScorerSpec
from webhooks.scorers.judge.scorer import OutputComparer
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer_spec


class ResolvedConfig(NamedTuple):
    dataset: Dataset
    target: TargetSnapshot
    scorers: list[ScorerSpec]


def resolve_config(
    instance: Instance, config: RunConfig, local_agent: LocalAgent | None = None
) -> ResolvedConfig:
    run_connection_id = "" if config.webhook_id else config.llm_connection_id
    return ResolvedConfig(
        _get_resource(Dataset, instance, config.dataset_id, "dataset_id"),
        _resolve_target(instance, config, local_agent),
        resolve_scorers(instance, config, run_connection_id),
    )


def resolve_scorers(
    instance: Instance, config: ScorerConfig, run_connection_id: str = ""
) -> list[ScorerSpec]:
    """A judge uses its own connection, else `eval_connection_id`, else `run_connection_id`."""
    if fallback_id := config.eval_connection_id or run_connection_id:
        _get_resource(LlmConnection, instance, fallback_id, "eval_connection_id")
    specs = []
    for kind, template_ids, entries in (
        ("evaluator", config.evaluator_ids, config.evaluator_rules),
        ("output_comparer", config.output_comparer_ids, config.output_comparer_rules),
    ):
        overridden_ids = {entry.template_id for entry in entries}
        fields = [(f"{kind}_ids", ScorerEntry(u)) for u in template_ids if u not in overridden_ids]
        fields += [(f"{kind}_rules[{index}]", entry) for index, entry in enumerate(entries)]
        for field, entry in fields:
            template, overrides = _resolve_entry(instance, entry, field)
            _check_template_type(template, kind, field)
            overrides = replace(overrides, fallback_connection_uid=fallback_id)
            spec = _build_spec(template, overrides, field)
            specs.append(replace(spec, name=entry.rule_name.strip() or spec.name))
    return specs


def _resolve_target(
    instance: Instance, config: RunConfig, local_agent: LocalAgent | None
) -> TargetSnapshot:
    if config.webhook_url and not config.webhook_id:
        raise ValidationError({"webhook_url": "It replaces a webhook's URL, so give webhookId."})
    if local_agent:
        if config.webhook_id or config.llm_connection_id:
            message = "A run of a local agent takes neither a webhook nor a model."
            raise ValidationError({"webhook_id": message})
        return build_local_snapshot(local_agent.url)
    if config.webhook_id:
        webhook = _get_resource(Webhook, instance, config.webhook_id, "webhook_id")
        if config.webhook_url:
            with attribute_errors_to("webhook_url"):
                return _resolve_preview(webhook, config.webhook_url)
        settings = WebhookSettings.from_webhook(webhook)
        return AgentSnapshot(webhook.uid, webhook.name, settings.destination, settings)
    if not (uid := config.llm_connection_id):
        message = "Name the webhook to run against, or give llmConnectionId and promptTemplate."
        raise ValidationError({"webhook_id": message})
    connection = _get_resource(LlmConnection, instance, uid, "llm_connection_id")
    with attribute_errors_to("prompt_template"):
        parse_prompt(config.prompt_template)
    with attribute_errors_to("model_params"):
        check_params(config.model_params)
    with attribute_errors_to("model"):
        model = ModelSettings.from_connection(connection, config.model, config.model_params)
    return ModelSnapshot(uid, model.model, model.destination, model, config.prompt_template)


def _resolve_preview(webhook: Webhook, url: str) -> AgentSnapshot:
    if not matches_url_patterns(url, webhook.allowed_url_patterns):
        patterns = ", ".join(webhook.allowed_url_patterns) or "it has none"
        raise ValidationError(
            f"The URL matches none of the allowedUrlPatterns of {webhook.name!r} ({patterns}). "
            "An admin can add one."
        )
    check_url(url, sensitive=webhook.sends_secrets)
    settings = replace(WebhookSettings.from_webhook(webhook), url=url)
    # Its own destination, so that a broken preview does not pause calls to the webhook's URL.
    destination = f"{settings.destination}:{hashlib.sha256(url.encode()).hexdigest()[:12]}"
    return AgentSnapshot(webhook.uid, webhook.name, destination, settings, is_preview=True)


def _resolve_entry(
    instance: Instance, entry: ScorerEntry, field: str
) -> tuple[EvalTemplate, Overrides]:
    rule = Rule.objects.filter(instance=instance, uid=entry.rule_id).first()
    template_id = entry.template_id or (rule.template.uid if rule else "")
    template = _get_resource(EvalTemplate, instance, template_id, field)
    stored = rule.overrides if rule and rule.template_id == template.pk else Overrides()
    if entry.llm_connection_id:
        _get_resource(LlmConnection, instance, entry.llm_connection_id, field)
    return template, Overrides(
        connection_uid=entry.llm_connection_id or stored.connection_uid,
        model=entry.model,
        model_params=entry.model_params or stored.model_params,
        variable_mapping=entry.variable_mapping or stored.variable_mapping,
        params=entry.params or stored.params,
    )


def _check_template_type(template: EvalTemplate, kind: str, field: str) -> None:
    is_comparer = template.type == OutputComparer.type
    if is_comparer != (kind == "output_comparer"):
        expected = "outputComparerIds" if is_comparer else "evaluatorIds"
        message = f"{template.name!r} is of type {template.type}, so it belongs in {expected}."
        raise ValidationError({field: message})


def _build_spec(template: EvalTemplate, overrides: Overrides, field: str) -> ScorerSpec:
    try:
        return build_scorer_spec(template, overrides)
    except ValidationError as error:
        if "connection" in getattr(error, "error_dict", ()) and not overrides.connection_uid:
            field = "eval_connection_id"
        message = " ".join(error.messages)
        if repr(template.name) not in message:
            message = f"{template.name!r}: {message}"
        raise ValidationError({field: message}) from None


def _get_resource[T: Resource](model: type[T], instance: Instance, uid: str, field: str) -> T:
    for resource in model._default_manager.filter(instance=instance, uid=uid):
        return resource
    raise ValidationError({field: f"There is no {model._meta.verbose_name} with the id {uid!r}."})
