"""The names that an evaluator is written against."""

import json
import math
import numbers
import reprlib
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NoReturn

from .limits import MAX_NAME_LENGTH, MAX_SCORES, MAX_VALUE


class InvalidResult(ValueError):
    pass


@dataclass
class Score:
    name: str
    value: Any
    data_type: str | None = None
    comment: str | None = None
    higher_is_better: bool | None = None  # None leaves it to the template
    metadata: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.data_type is None:
            self.data_type = "BOOLEAN" if isinstance(self.value, bool) else "NUMERIC"
        self.validate()

    def passed(self, at: float | None = None) -> bool:
        """Whether the value is on the good side of `at`, 0.5 unless given."""
        threshold = 0.5 if at is None else at
        if self.higher_is_better is False:
            return bool(self.value <= threshold)
        return bool(self.value >= threshold)

    def validate(self) -> None:
        label = f"a non-empty string of at most {MAX_NAME_LENGTH} characters"
        self._expect(_is_label(self.name), "name", label)
        if self.data_type == "NUMERIC":
            expected = (
                f'a finite number, within {MAX_VALUE:g} of 0 (text needs data_type="CATEGORICAL")'
            )
            self._expect(_is_finite(self.value), "value", expected)
        elif self.data_type == "BOOLEAN":
            self._expect(self.value in (True, False), "value", "True or False")
        elif self.data_type == "CATEGORICAL":
            self._expect(_is_label(self.value), "value", label)
        else:
            self._expect(False, "data_type", "NUMERIC, BOOLEAN or CATEGORICAL")
        self._expect(isinstance(self.comment, str | None), "comment", "a string")
        self._expect(isinstance(self.higher_is_better, bool | None), "higher_is_better", "a bool")
        self._expect(_is_json_object(self.metadata), "metadata", "a dict of JSON values")

    def _expect(self, condition: bool, attribute: str, expected: str) -> None:
        if not condition:
            name, actual = reprlib.repr(self.name), reprlib.repr(getattr(self, attribute))
            raise InvalidResult(f"the {attribute} of score {name} must be {expected}, not {actual}")


@dataclass
class EvaluationResult:
    scores: list[Score] = field(default_factory=list)

    def validate(self) -> None:
        if not isinstance(self.scores, list | tuple) or not all(
            isinstance(score, Score) for score in self.scores
        ):
            raise InvalidResult(f"scores must be a list of Score, not {reprlib.repr(self.scores)}")
        if len(self.scores) > MAX_SCORES:
            raise InvalidResult(f"an evaluator may return at most {MAX_SCORES} scores")
        names = set()
        for score in self.scores:
            score.validate()
            if score.name in names:
                raise InvalidResult(f"two scores are named {score.name!r}")
            names.add(score.name)


@dataclass
class ObservationContext:
    input: Any = None
    output: Any = None
    metadata: Any = field(default_factory=dict)
    input_text: str = ""
    output_text: str = ""
    system_prompt: str | None = None
    model_prompt: str | None = None
    history: list[dict[str, Any]] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    conversation: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class ExperimentContext:
    expected_output: Any = None
    metadata: Any = field(default_factory=dict)

    # Langfuse's names for the same two.
    @property
    def item_expected_output(self) -> Any:
        return self.expected_output

    @property
    def item_metadata(self) -> Any:
        return self.metadata


@dataclass
class TraceContext:
    spans: list[dict[str, Any]] = field(default_factory=list)
    state: str = "missing"

    def tools_called(self) -> list[str]:
        return [span["tool_name"] or span["name"] for span in self.spans if span["kind"] == "tool"]


class Scores(dict[str, list[Score]]):
    """Other evaluators' scores: always empty, since evaluators are not chained."""

    def __missing__(self, name: str) -> NoReturn:
        raise LookupError(f"reading another evaluator's scores ({name!r}) is not supported")


@dataclass
class EvaluationContext:
    observation: ObservationContext = field(default_factory=ObservationContext)
    experiment: ExperimentContext | None = None
    trace: TraceContext = field(default_factory=TraceContext)
    params: dict[str, Any] = field(default_factory=dict)
    scores: Scores = field(default_factory=Scores)


PUBLIC = {
    kind.__name__: kind
    for kind in (
        EvaluationContext,
        EvaluationResult,
        ExperimentContext,
        ObservationContext,
        Score,
        Scores,
        TraceContext,
    )
}


def _is_label(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and len(value) <= MAX_NAME_LENGTH


def _is_finite(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and math.fabs(value) <= MAX_VALUE


def _is_json_object(value: object) -> bool:
    if not isinstance(value, dict):
        return value is None
    try:
        json.dumps(value, allow_nan=False)
    except TypeError, ValueError:
        return False
    return True
