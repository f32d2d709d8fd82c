"""Finds the scorer types: the classes in `SCORERS` of each `scorers/<package>/scorer.py`."""

from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError

from webhooks import scorers
from webhooks.scorers.base import Overrides, Scorer, ScorerSpec

if TYPE_CHECKING:
    from webhooks.scorers.models import EvalTemplate


@cache
def get_scorer_classes() -> dict[str, type[Scorer]]:
    """Return each class by its template type, in order of `position`."""
    paths = (path for root in scorers.__path__ for path in Path(root).glob("*/scorer.py"))
    modules = [import_module(f"{scorers.__name__}.{path.parent.name}.scorer") for path in paths]
    classes = [scorer_class for module in modules for scorer_class in module.SCORERS]
    return {each.type: each for each in sorted(classes, key=attrgetter("position", "type"))}


def get_type_choices() -> list[tuple[str, str]]:
    return [(each.type, each.label) for each in get_scorer_classes().values()]


def build_scorer_spec(template: EvalTemplate, overrides: Overrides | None = None) -> ScorerSpec:
    """Raises ValidationError if the template cannot score with these overrides."""
    overrides, scorer_class = overrides or Overrides(), template.scorer_class
    if overrides.params and not scorer_class.uses_params:
        raise ValidationError({"params": "Only a code template takes params."})
    return ScorerSpec(
        instance_id=template.instance_id,
        template_uid=template.uid,
        type=template.type,
        name=template.name,
        version=template.version,
        higher_is_better=template.higher_is_better,
        settings=scorer_class.build_settings(template, overrides),
    )


def build_scorer(spec: ScorerSpec) -> Scorer:
    return get_scorer_classes()[spec.type](spec)
