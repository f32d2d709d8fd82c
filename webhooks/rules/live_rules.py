"""Rules made ready to match and score."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError

from evalhub.dispatch import queue
from evalhub.dispatch.config_version import get_config_version
from evalhub.dispatch.handlers import LOCAL
from evalhub.monitoring.rollups import Event, RollupBuffer
from evalhub.traces.content import read_root_content
from evalhub.traces.conventions import LLM
from evalhub.traces.spans import SpanData
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.filters import compile_filters
from webhooks.rules.models import Rule
from webhooks.scorers.base import Evaluation, Scorer, ScorerSpec
from webhooks.scorers.context import (
    EVIDENCE_PARTS,
    OUTPUT_PARTS,
    EvaluationContext,
    Part,
    Scope,
    build_span_context,
    build_trace_context,
)
from webhooks.scorers.registry import build_scorer, build_scorer_spec
from webhooks.scoring.executions import ScorerBinding, build_failed_evaluation

SCORE = "score-span"
AWAIT_TRACE = "await-trace"
LIVE_PARTITION = "live"
REPLAY_PARTITION = "replay"

_INPUT_PARTS = (Part.INPUT, Part.INPUT_TEXT)


class _MisconfiguredScorer(Scorer):
    """Stands in when a rule's scorer cannot be built, so that each span says why."""

    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        return build_failed_evaluation("configuration", self.spec.settings["error"])


class LiveRule:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.scorer = _build_rule_scorer(rule)
        self.binding = ScorerBinding(self.scorer.spec, rule.name, rule.pk, rule.uid)
        self.passes_filters = compile_filters(rule.filters)
        # Parsing messages costs more than all else, and a span's raw output does not need it.
        reads = self.scorer.reads
        self._span_parts = reads if self.scorer.requires_span_answer else reads - {Part.OUTPUT}
        self.skip_parts = reads if self.scorer.requires_span_answer else reads & EVIDENCE_PARTS

    def build_span_context(self, span: SpanData) -> EvaluationContext:
        return build_span_context(span, self._span_parts)

    def build_root_context(self, root: SpanData) -> EvaluationContext | None:
        """The trace's context, if no other span can change what the scorer reads. Else None."""
        if root.parent_id or not root.has_content or self.scorer.needs_trace(Scope.TRACE):
            return None
        content, reads = read_root_content(root), self.scorer.reads
        if content is None:
            return None
        lacks_question = content.input is None and not reads.isdisjoint(_INPUT_PARTS)
        lacks_answer = content.output is None and not reads.isdisjoint(OUTPUT_PARTS)
        return None if lacks_question or lacks_answer else build_trace_context(root, (), content)

    def count(self, rollups: RollupBuffer, event: Event, count: int) -> None:
        rollups.add(self.rule.instance_id, self.rule.source, event, count)

    def select_matches(self, spans: Iterable[SpanData]) -> list[SpanData]:
        if self.rule.generation_spans_only and not self.rule.root_spans_only:
            spans = [span for span in spans if span.kind == LLM]
        return list(filter(self.passes_filters, spans) if self.rule.filters else spans)

    def admit(self, rollups: RollupBuffer, count: int) -> int:
        """Return how many of `count` evaluations fit under the rule's hourly cap."""
        rule = self.rule
        return rollups.admit(rule.instance_id, rule.source, count, rule.max_invocations_per_hour)

    @property
    def destination(self) -> str:
        return self.scorer.destination or LOCAL

    def build_batch(
        self,
        kind: str,
        sizes: Mapping[int, int],
        backfill_id: int | None,
        partition: str = LIVE_PARTITION,
    ) -> queue.WorkBatch:
        return queue.WorkBatch(
            kind,
            sizes,
            instance_id=self.rule.instance_id,
            destination=self.destination if kind == SCORE else LOCAL,
            partition=partition if backfill_id is None else queue.BACKGROUND,
            source=self.rule.source if backfill_id is None else Backfill(pk=backfill_id).source,
        )


def is_sampled(trace_id: str, rate: float) -> bool:
    """By trace, so its spans share one decision. A lower rate picks a subset of a higher one's."""
    if rate >= 1:
        return True
    return int.from_bytes(hashlib.blake2s(trace_id.encode(), digest_size=6).digest()) < rate * 2**48


def load_rules(**lookup: Any) -> list[LiveRule]:
    rules = Rule.objects.filter(**lookup).select_related("template__webhook", "connection")
    return [LiveRule(rule) for rule in rules.order_by("id")]


_enabled: dict[int, tuple[int, list[LiveRule]]] = {}


def get_enabled_rules(instance_id: int) -> list[LiveRule]:
    current = get_config_version()
    if instance_id not in _enabled or _enabled[instance_id][0] != current:
        _enabled[instance_id] = current, load_rules(instance=instance_id, enabled=True)
    return _enabled[instance_id][1]


def _build_rule_scorer(rule: Rule) -> Scorer:
    template = rule.template
    try:
        return build_scorer(build_scorer_spec(template, rule.overrides))
    except ValidationError as error:
        settings = {"error": f"The rule cannot score: {' '.join(error.messages)}"}
        identity = (template.uid, template.type, template.name, template.version)
        return _MisconfiguredScorer(ScorerSpec(rule.instance_id, *identity, True, settings))
