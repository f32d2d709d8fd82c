"""A template's `outputSchema`: the values that a judge's or a webhook's score may have."""

from typing import Any

from django.core.exceptions import ValidationError

from evalhub.db.shared_fields import MAX_NAME
from webhooks.endpoints.responses import ResponseError
from webhooks.scorers.base import ScoreValue, TemplateField
from webhooks.scorers.code.sandbox.guest.limits import MAX_VALUE

MAX_CATEGORIES = 100

CONSTRAINT_KEYS = ("minimum", "maximum", "categories")
_CONSTRAINT_KEYS_BY_TYPE = {
    "": CONSTRAINT_KEYS,
    "numeric": ("minimum", "maximum"),
    "boolean": (),
    "categorical": ("categories",),
}
SCHEMA_FIELDS = (
    TemplateField("score_type"),
    TemplateField("clean_value", show_when="score_type=categorical"),
    TemplateField(
        "output_schema",
        label="Score range or categories",
        help_text="A minimum and maximum for a number, or a list of categories. For a judge, "
        "score and reasoning can also describe in words what each should hold.",
        placeholder='e.g. {"minimum": 1, "maximum": 5}',
    ),
)


class ScoreSchema:
    """Raises ValidationError if `output_schema` does not fit `score_type`, which may be empty."""

    def __init__(self, score_type: str, output_schema: Any) -> None:
        self.options: dict[str, Any] = {} if output_schema is None else output_schema
        _check_options(self.options, score_type)
        self.categories: list[str] = self.options.get("categories", [])
        self._minimum = self.options.get("minimum", -MAX_VALUE)
        self._maximum = self.options.get("maximum", MAX_VALUE)
        if self._minimum >= self._maximum:
            raise ValidationError("minimum must be less than maximum.")

    def build_score(
        self, score_type: str, value: Any, source: str, name: str, higher_is_better: bool
    ) -> ScoreValue:
        """Raises ResponseError, whose message starts with `source` and does not quote `value`."""
        score = ScoreValue(name, score_type.upper(), higher_is_better=higher_is_better)
        if score_type == "categorical":
            score.string_value = self._match_category(value, source)
            return score
        if score_type == "boolean":
            if value not in (True, False):
                raise ResponseError(f"{source} is not true or false.")
        elif type(value) not in (int, float):
            raise ResponseError(f"{source} is not a number.")
        elif not self._minimum <= value <= self._maximum:
            side = f"below {self._minimum}" if value < self._minimum else f"above {self._maximum}"
            raise ResponseError(f"{source} is {side}, outside its minimum and maximum.")
        else:
            bounds = self.options.get("minimum", 0), self.options.get("maximum", 1)
            score.has_custom_range = bounds != (0, 1)
        score.value = float(value)
        return score

    def _match_category(self, value: Any, source: str) -> str:
        if not is_name(value):
            raise ResponseError(f"{source} is not the name of a category.")
        category: str = value.strip()
        if not self.categories or category in self.categories:
            return category
        for known in self.categories:
            if known.casefold() == category.casefold():
                return known
        raise ResponseError(f"{source} is not one of the template's categories.")


def is_name(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= MAX_NAME


def _check_options(options: Any, score_type: str) -> None:
    keys = ("score", "reasoning", *_CONSTRAINT_KEYS_BY_TYPE[score_type])
    if not isinstance(options, dict) or options.keys() - keys:
        condition = f"For a {score_type} score this" if score_type else "This"
        raise ValidationError(
            f"{condition} is an object with any of {', '.join(keys)}. It is not a JSON Schema."
        )
    for key, value in options.items():
        if key in ("score", "reasoning") and not isinstance(value, str):
            raise ValidationError(f"{key} must be a description in words.")
        if key in ("minimum", "maximum") and not (
            type(value) in (int, float) and abs(value) <= MAX_VALUE
        ):
            raise ValidationError(f"{key} must be a number within {MAX_VALUE:g} of 0.")
        if key == "categories" and not (
            isinstance(value, list)
            and 0 < len(value) <= MAX_CATEGORIES
            and all(map(is_name, value))
        ):
            raise ValidationError(f"categories must be a list of 1 to {MAX_CATEGORIES} names.")
