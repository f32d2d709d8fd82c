"""Scores that programs write themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from evalhub.accounts.models import Instance
from evalhub.scores.models import MAX_VALUE, Score
from evalhub.traces.ids import is_trace_id

DataType = Score.DataType
MAX_CATEGORY_LENGTH = 1000

type ScoreHook = Callable[[Score], None]

_linkers: list[ScoreHook] = []
_listeners: list[ScoreHook] = []


@dataclass(frozen=True, kw_only=True)
class ScoreInput:
    """What a program sends for a score. None stands for a field that it omitted."""

    trace_id: str
    name: str
    uid: str | None = None
    value: object = None  # a number, a boolean or a category
    data_type: str | None = None
    source: str | None = None
    string_value: str | None = None
    label: str | None = None
    comment: str | None = None
    metadata: object = None
    higher_is_better: bool | None = None
    observation_id: str | None = None
    config_id: str | None = None
    environment: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_ms: int | None = None
    agrees_with_expected_output: bool | None = None


def register_score_linker(linker: ScoreHook) -> None:
    """Call `linker` before `create_score` saves, in its transaction, to find the score's row."""
    _linkers.append(linker)


def register_score_listener(listener: ScoreHook) -> None:
    """Call `listener` after `create_score` saves, in its transaction."""
    _listeners.append(listener)


def create_score(instance: Instance, given: ScoreInput) -> Score:
    """Sending an id that is already stored returns that score, so a retry is harmless."""
    fields = {name: value for name, value in vars(given).items() if value is not None}
    texts = ("observation_id", "evaluator_name", "template_uid", "config_id", "environment")
    score = Score(instance=instance, **{**dict.fromkeys(texts, ""), "source": "API", **fields})
    _parse_value(score)
    if is_trace_id(score.trace_id.lower()):
        score.trace_id = score.trace_id.lower()
    if score.uid and score.uid.isdigit():
        raise ValidationError({"uid": "Ids of digits alone are evalhub's own. Use a UUID."})
    with transaction.atomic():
        if score.uid and (stored := Score.objects.filter(instance=instance, uid=score.uid).first()):
            if any(getattr(stored, name) != getattr(score, name) for name in fields):
                taken = ValidationError("Another score already has this id.", code="taken")
                raise ValidationError({"uid": taken})
            return stored
        for linker in _linkers:
            linker(score)
        score.save()
        for listener in _listeners:
            listener(score)
    return score


def link_score_to_row(score: Score, run_id: int, row_id: int) -> None:
    """Link an unsaved score. An earlier one of its name stays stored, unlinked from the row."""
    score.run_id, score.run_item_id = run_id, row_id
    earlier = Score.objects.filter(run_id=run_id, name=score.name, run_item_id=row_id)
    earlier.filter(evaluator_name=score.evaluator_name).update(run_item_id=None)


def adopt_trace_scores(instance_id: int, trace_id: str, run_id: int, row_id: int) -> None:
    """Link the scores that programs wrote for a trace to a run, the latest of each to the row."""
    found = Score.objects.filter(trace_id=trace_id, instance=instance_id)
    unlinked = sorted((s for s in found if not (s.execution_id or s.run_id)), key=lambda s: s.pk)
    latest = {(score.name, score.evaluator_name): score.pk for score in unlinked}
    Score.objects.filter(id__in=[score.pk for score in unlinked]).update(run_id=run_id)
    Score.objects.filter(id__in=latest.values()).update(run_item_id=row_id)


def _parse_value(score: Score) -> None:
    value: Any = score.value
    if isinstance(value, str):
        score.string_value, value = value, None
    if not score.data_type:
        score.data_type = DataType.BOOLEAN if isinstance(value, bool) else DataType.NUMERIC
        if value is None and score.string_value:
            score.data_type = DataType.CATEGORICAL
    if score.data_type == DataType.CATEGORICAL:
        if not score.string_value:
            raise ValidationError({"string_value": "A categorical score needs its category."})
        if len(score.string_value) > MAX_CATEGORY_LENGTH:
            raise ValidationError(
                {"value": f"A category has at most {MAX_CATEGORY_LENGTH:,} characters."}
            )
        score.value = None
        return
    if not isinstance(value, int | float) or abs(value) > MAX_VALUE:
        raise ValidationError({"value": f"Must be a number, of size at most {MAX_VALUE:g}."})
    if score.data_type == DataType.BOOLEAN and value not in (0, 1):
        raise ValidationError({"value": "A boolean score is 1 or 0."})
    score.value = float(value)
