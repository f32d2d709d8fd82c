"""A job's `config` as a typed value, which the API, the admin forms and schedules all build."""

from collections.abc import Mapping
from typing import Any, Self

import msgspec


class _Config(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Self:
        """Parse a config that the API has validated. Unknown keys and nulls are ignored."""
        fields = _drop_nulls(document)
        for key in fields.keys() & {"evaluatorRules", "outputComparerRules"}:
            fields[key] = [_drop_nulls(entry) for entry in fields[key]]
        return msgspec.convert(fields, cls, strict=False)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document


class ScorerEntry(_Config, frozen=True):
    """A template, with settings for one run."""

    template_id: str = ""
    rule_id: str = ""
    rule_name: str = ""
    model: str = ""
    llm_connection_id: str = ""
    model_params: dict[str, Any] | None = None
    variable_mapping: Any = None
    params: dict[str, Any] | None = None


class ScorerConfig(_Config, frozen=True):
    evaluator_ids: list[str] = []
    output_comparer_ids: list[str] = []
    evaluator_rules: list[ScorerEntry] = []
    output_comparer_rules: list[ScorerEntry] = []
    eval_connection_id: str = ""

    def add_scorers(self, other: ScorerConfig) -> Self:
        """Return a copy that also has the scorers of `other`."""
        lists = {
            name: own + [entry for entry in getattr(other, name) if entry not in own]
            for name in ScorerConfig.__struct_fields__
            if isinstance(own := getattr(self, name), list)
        }
        connection_id = self.eval_connection_id or other.eval_connection_id
        return msgspec.structs.replace(self, **lists, eval_connection_id=connection_id)


class RunConfig(ScorerConfig, frozen=True):
    dataset_id: str = ""
    run_name: str = ""
    description: str = ""
    metadata: Any = None
    repetitions: int = 1
    webhook_id: str = ""
    webhook_url: str = ""
    llm_connection_id: str = ""
    model: str = ""
    model_params: dict[str, Any] | None = None
    prompt_template: str = ""


class LocalAgent(msgspec.Struct, frozen=True):
    """What the server knows of an agent that a client calls itself."""

    url: str
    request_template: str = ""


def _drop_nulls(document: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value is not None}
