"""Parses scores from the text that was extracted from a webhook's response.

No message here quotes the response, which may echo a secret.
"""

from collections.abc import Callable
from typing import Any

from evalhub import jsontext
from evalhub.db.shared_fields import MAX_NAME
from webhooks.endpoints.responses import ResponseError
from webhooks.scorers.base import ScorerSpec, ScoreValue
from webhooks.scorers.code.sandbox.guest.limits import MAX_SCORES
from webhooks.scorers.score_schema import ScoreSchema, is_name

_DEFAULT_RANGE = {"minimum": 0, "maximum": 1}
_SCORE_TYPES: dict[type, str] = {
    bool: "boolean",
    int: "numeric",
    float: "numeric",
    str: "categorical",
}
_JSON_TYPE_NAMES: dict[type, str] = {
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}
_SCORE_FORMS = (
    'A score is a number from 0 to 1, true or false, or an object such as {"score": 0.8}. '
    "The template's outputSchema can set another range, or categories."
)
_SCHEMA_FORMS = "A score must fit the template's outputSchema."


class ScoreParser:
    """An endpoint may echo its request's headers, so all text in a score goes through `redact`."""

    def __init__(self, spec: ScorerSpec, redact: Callable[[str], str], selects_part: bool) -> None:
        self._spec, self._redact = spec, redact
        self._source = "What was picked from the reply" if selects_part else "The reply"
        constraints = spec.settings.get("output_schema") or {}
        has_range = not constraints.keys().isdisjoint(_DEFAULT_RANGE)
        self._schema = ScoreSchema("", constraints if has_range else _DEFAULT_RANGE | constraints)
        self._forms = _SCHEMA_FORMS if constraints else _SCORE_FORMS
        has_categories = bool(self._schema.categories)
        is_categorical = has_categories or spec.settings.get("is_categorical")
        # The score types that a list of scores may have, and that a single score may have.
        self._types = {"numeric", "boolean", *(["categorical"] if is_categorical else [])}
        declared = {"numeric": has_range, "categorical": has_categories}
        self._single_types = {name for name in declared if declared[name]} or self._types
        # Without either, an error page would become a category.
        self._accepts_plain_text = is_categorical and (has_categories or selects_part)

    def parse_scores(self, text: str) -> list[ScoreValue]:
        """Raises ResponseError. An empty list means that the scorer skipped."""
        match reply := self._parse_json(text):
            case {"scores": list(entries)} if reply.get("score") is None:
                return self._parse_entries(entries)
            case {"score": value}:
                score = self._build_single_score(value, 'The reply\'s "score"')
                return [self._add_details(score, reply)]
            case dict():
                message = f'{self._source} is an object without "score" or a list of "scores".'
                raise ResponseError(f"{message} {self._forms}")
        return [self._build_single_score(reply, self._source)]

    def _parse_json(self, text: str) -> Any:
        if not text.strip():
            raise ResponseError(f"{self._source} is empty. {self._forms}")
        try:
            return jsontext.loads(text)
        except jsontext.JsonError as error:
            if self._accepts_plain_text and not text.lstrip().startswith(("{", "[")):
                return text
            raise ResponseError(f"{self._source} is not JSON: {error}. {self._forms}") from None

    def _parse_entries(self, entries: list[Any]) -> list[ScoreValue]:
        if len(entries) > MAX_SCORES:
            raise ResponseError(f'The reply has {len(entries):,} "scores", over {MAX_SCORES}.')
        scores: dict[str, ScoreValue] = {}
        for index, entry in enumerate(entries):
            source = f"The reply's scores[{index}]"
            if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
                raise ResponseError(f'{source} must be an object with "name" and "value".')
            name = self._clean_text(entry["name"]).strip()
            if not is_name(name):
                raise ResponseError(f"{source}.name must have 1 to {MAX_NAME} characters.")
            if name in scores:
                raise ResponseError(f"{source}.name repeats the name of an earlier score.")
            score = self._build_score(entry.get("value"), f"{source}.value", name, self._types)
            match entry.get("higherIsBetter"):
                case bool(direction):
                    score.higher_is_better = direction
                case other if other is not None:
                    raise ResponseError(f"{source}.higherIsBetter must be true or false.")
            scores[name] = self._add_details(score, entry)
        return list(scores.values())

    def _build_single_score(self, value: Any, source: str) -> ScoreValue:
        if self._single_types == {"categorical"} and isinstance(value, int | float):
            value = jsontext.dumps(value)  # a category may be named "1" or "true"
        return self._build_score(value, source, self._spec.name, self._single_types)

    def _build_score(self, value: Any, source: str, name: str, types: set[str]) -> ScoreValue:
        score_type = _SCORE_TYPES.get(type(value), "")
        if score_type not in types:
            type_name = _JSON_TYPE_NAMES.get(type(value), "null")
            raise ResponseError(f"{source} is {type_name}. {self._forms}")
        try:
            score = self._schema.build_score(
                score_type, value, source, name, self._spec.higher_is_better
            )
        except ResponseError as error:
            raise ResponseError(f"{error.message} {self._forms}") from None
        score.string_value = score.string_value and self._clean_text(score.string_value)
        return score

    def _add_details(self, score: ScoreValue, fields: dict[str, Any]) -> ScoreValue:
        label, reason = fields.get("label"), fields.get("reason") or fields.get("reasoning")
        score.label = None if label is None else self._clean_text(label)
        score.comment = None if reason is None else self._clean_text(reason)
        if not isinstance(metadata := fields.get("metadata"), dict | None):
            raise ResponseError('The reply\'s "metadata" must be an object.')
        score.metadata = jsontext.map_strings(metadata, self._redact)
        return score

    def _clean_text(self, value: Any) -> str:
        return self._redact(jsontext.sanitize_text(jsontext.to_text(value)))
