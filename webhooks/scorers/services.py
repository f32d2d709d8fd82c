from typing import Any, TypedDict, Unpack

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub import resources
from evalhub.accounts import history
from evalhub.accounts.models import Actor, Instance
from evalhub.dispatch.config_version import bump_config_version
from evalhub.errors import Conflict
from webhooks.endpoints.models import Webhook
from webhooks.scorers.base import Overrides
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer_spec, get_scorer_classes


class TemplateChanges(TypedDict, total=False):
    name: str
    type: str
    description: str
    score_type: str
    higher_is_better: bool
    clean_value: str
    webhook: Webhook | None
    request_template: str
    prompt: str
    vars: list[str]
    source_code: str
    source_code_language: str
    # Users' JSON, which the template's scorer class validates.
    output_schema: Any
    model_params: Any
    params: Any


def edit_template(template: EvalTemplate, **changes: Unpack[TemplateChanges]) -> None:
    """Apply and validate `changes` without saving."""
    _reject_managed(template)
    before = resources.apply_changes(template, changes)
    if before and template.type != before.type:
        raise ValidationError({"type": "A template's type is fixed once it is created."})
    template.params = template.params or None
    resources.check_fields(template)
    if not template.scorer_class.is_creatable:
        message = f"{template.get_type_display()}s ship with evalhub and cannot be created."
        raise ValidationError({"type": message})
    _reject_foreign_fields(template)
    if not isinstance(template.model_params, dict | None):
        raise ValidationError({"model_params": "Must be a JSON object."})
    template.scorer_class.validate_template(template)
    resources.check_unique(template, "uid")


def save_template(
    template: EvalTemplate, *, actor: Actor, **changes: Unpack[TemplateChanges]
) -> EvalTemplate:
    with transaction.atomic():
        before = resources.load_stored_copy(template)
        edit_template(template, **changes)
        if before:
            _check_rules_still_work(before, template)
            if history.diff_fields(before, template).keys() - {"name", "description"}:
                template.version = before.version + 1
        resources.save_resource(template, actor)
    return template


def delete_template(template: EvalTemplate, *, actor: Actor) -> None:
    _reject_managed(template)
    resources.delete_resource(template, actor, dependents=template.rules.all())


def store_managed_templates(instance: Instance) -> None:
    """Give an instance this release's managed templates."""
    with transaction.atomic():
        stored = {
            each.uid: each for each in EvalTemplate.objects.filter(instance=instance, managed=True)
        }
        for fields in _list_managed_templates():
            template = stored.get(fields["uid"]) or EvalTemplate(instance=instance, managed=True)
            if template.pk and all(getattr(template, name) == fields[name] for name in fields):
                continue
            template.version += bool(template.pk)
            for name, value in fields.items():
                setattr(template, name, value)
            template.save()
            bump_config_version()


def _list_managed_templates() -> list[dict[str, Any]]:
    return [
        {**fields, "type": scorer_class.type}
        for scorer_class in get_scorer_classes().values()
        for fields in scorer_class.managed_templates
    ]


def _reject_foreign_fields(template: EvalTemplate) -> None:
    """A value in another type's field would be ignored silently."""
    own_names = {field.name for field in template.scorer_class.template_fields}
    for scorer_class in get_scorer_classes().values():
        for field in scorer_class.template_fields:
            if field.is_exclusive and field.name not in own_names and getattr(template, field.name):
                message = f"A template of type {template.type} does not use this."
                raise ValidationError({field.name: message})


def _reject_managed(template: EvalTemplate) -> None:
    if template.managed:
        raise ValidationError("A managed template cannot be changed or deleted. Create a copy.")


def _check_rules_still_work(before: EvalTemplate, template: EvalTemplate) -> None:
    for rule in template.rules.select_related("connection"):
        error = _find_spec_error(template, rule.overrides)
        if error and not _find_spec_error(before, rule.overrides):
            raise Conflict(
                f"The rule {rule.name!r} would stop working: {error}", [(rule.uid, rule.name)]
            )


def _find_spec_error(template: EvalTemplate, overrides: Overrides) -> str:
    try:
        build_scorer_spec(template, overrides)
    except ValidationError as error:
        return " ".join(error.messages)
    return ""
