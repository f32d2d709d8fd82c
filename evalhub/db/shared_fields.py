"""Fields and limits that several models share."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

MAX_NAME = 200
MAX_DESCRIPTION = 10_000


def build_range_validators(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def build_max_concurrency_field() -> models.IntegerField[int, int]:
    return models.IntegerField(
        default=10,
        validators=build_range_validators(1, 1000),
        help_text="The most calls in progress at once, over all rules, experiments and workers.",
    )


def build_max_rate_field() -> models.FloatField[float | None, float | None]:
    return models.FloatField(
        null=True,
        blank=True,
        validators=build_range_validators(0, 10_000),
        help_text="The most calls started in a second, over all rules, experiments and workers. "
        "It may be a fraction. Empty or 0 sets no limit.",
    )


def build_secrets_revision_field() -> models.IntegerField[int, int]:
    return models.IntegerField(
        default=0, editable=False, help_text="Rises whenever a stored secret changes."
    )
