"""A run's scorers, as it stores them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import msgspec
from django.core.exceptions import ValidationError

from experiments.runs.models import MAX_SCORERS, Run
from experiments.runs.snapshots import check_snapshot_version, dump_snapshot
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.llm.chat import ModelSettings
from webhooks.scorers.base import ScorerSpec
from webhooks.scoring.executions import ScorerBinding

# Editing these in a scorer's webhook or connection does not change how it scores.
_NON_SCORING_FIELDS = ("id", "name", "connection_id", "connection_name", "timeout_seconds")


@dataclass(frozen=True)
class RunScorer:
    key: str  # stored as `scorer_key` on its executions
    spec: ScorerSpec

    @property
    def name(self) -> str:
        return self.spec.name

    def bind(self, run: Run) -> ScorerBinding:
        return ScorerBinding(self.spec, self.name, run_id=run.pk, scorer_key=self.key)


def get_run_scorers(run: Run, *, check_version: bool = True) -> list[RunScorer]:
    """Pass `check_version=False` only to display names, so that no run can break a list."""
    if check_version:
        for stored in run.scorers:
            check_snapshot_version(stored)
    return msgspec.convert(run.scorers, list[RunScorer])


def add_scorers(run: Run, specs: Iterable[ScorerSpec]) -> list[str]:
    """Add the `specs` that the run lacks, under unique names. Return the keys of all `specs`."""
    scorers = {scorer.name: scorer for scorer in get_run_scorers(run)}
    keys = []
    for spec in specs:
        for number in count(1):
            name = spec.name if number == 1 else f"{spec.name[:190]} ({number})"
            if name not in scorers:
                scorers[name] = RunScorer(str(len(scorers)), replace(spec, name=name))
            if are_equivalent_scorers(scorers[name].spec, spec):
                keys.append(scorers[name].key)
                break
    if len(scorers) > MAX_SCORERS:
        raise ValidationError(f"A run can have {MAX_SCORERS} scorers at most.")
    run.scorers = [dump_snapshot(scorer) for scorer in scorers.values()]
    return list(dict.fromkeys(keys))


def are_equivalent_scorers(first: ScorerSpec, second: ScorerSpec) -> bool:
    return _get_fingerprint(first) == _get_fingerprint(second)


def _get_fingerprint(spec: ScorerSpec) -> tuple[Any, ...]:
    """Return what determines a scorer's scores, whichever snapshot version holds `spec`."""
    settings = {key: value for key, value in spec.settings.items() if value is not None}
    for key, endpoint_type in (("webhook", WebhookSettings), ("model", ModelSettings)):
        if isinstance(stored := settings.get(key), dict):
            endpoint: Any = msgspec.convert(stored, endpoint_type)
            with_defaults = asdict(endpoint)
            settings[key] = {k: v for k, v in with_defaults.items() if k not in _NON_SCORING_FIELDS}
    # A built-in check has no settings, so its template's id and version identify it.
    settings = settings or {"template": spec.template_uid, "version": spec.version}
    return spec.type, spec.higher_is_better, msgspec.json.encode(settings, order="sorted")
