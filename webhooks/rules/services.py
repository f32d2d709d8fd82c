from typing import Any, TypedDict, Unpack

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub import resources
from evalhub.accounts.models import Actor
from evalhub.dispatch import queue
from evalhub.errors import attribute_errors_to
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.rules.filters import clean_filters
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer_spec


class RuleChanges(TypedDict, total=False):
    name: str
    template: EvalTemplate
    enabled: bool
    sampling_rate: float
    max_invocations_per_hour: int
    generation_spans_only: bool | None  # None takes the default of the template's type
    root_spans_only: bool
    connection: LlmConnection | None
    # Users' JSON, which the service validates.
    filters: Any
    variable_mapping: Any
    model_params: Any
    params: Any


def edit_rule(rule: Rule, **changes: Unpack[RuleChanges]) -> None:
    """Apply and check changes without saving."""
    before = resources.apply_changes(rule, changes)
    if rule.template_id is None:
        raise ValidationError({"template": "A rule needs a template."})
    if before and rule.template_id != before.template_id:
        raise ValidationError({"template": "A rule's template is fixed once it is created."})
    if changes.get("generation_spans_only", before and rule.generation_spans_only) is None:
        rule.generation_spans_only = rule.template.scorer_class.generation_spans_only
    for name in ("model_params", "params"):
        if not isinstance(getattr(rule, name), dict | None):
            raise ValidationError({name: "Must be a JSON object."})
    rule.params = rule.params or None
    resources.check_fields(rule)
    with attribute_errors_to("filters"):
        rule.filters = clean_filters(rule.filters)
    # A rule whose connection was deleted must still be able to be switched off.
    if rule.enabled or before is None:
        _check_scorer(rule)
    resources.check_unique(rule, "uid")


def save_rule(rule: Rule, *, actor: Actor, **changes: Unpack[RuleChanges]) -> Rule:
    edit_rule(rule, **changes)
    with transaction.atomic():
        before = resources.load_stored_copy(rule)
        resources.save_resource(rule, actor)
        if before and before.enabled and not rule.enabled:
            queue.cancel_work(rule.source)
    return rule


def delete_rule(rule: Rule, *, actor: Actor) -> None:
    """Its scores and execution logs stay."""
    with transaction.atomic():
        queue.cancel_work(rule.source)
        resources.delete_resource(rule, actor)


def _check_scorer(rule: Rule) -> None:
    if not rule.template.scores_live_spans:
        raise ValidationError(
            {"template": "This template needs a dataset item, so it runs only in experiments."}
        )
    build_scorer_spec(rule.template, rule.overrides)
