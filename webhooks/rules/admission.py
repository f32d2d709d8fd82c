"""Turns spans into executions and work, in the transaction that stores the spans."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from evalhub.dispatch import queue
from evalhub.monitoring.rollups import Event, RollupBuffer, acquire_rollup_lock
from evalhub.traces.context import get_issued_parent_id, has_issued_marker, is_evaluator_trace
from evalhub.traces.pins import find_issued_traces
from evalhub.traces.spans import SpanData, get_start_order, iter_spans, load_outlines_by_trace
from evalhub.traces.tree import may_be_root
from webhooks.rules.live_rules import AWAIT_TRACE, SCORE, LiveRule, get_enabled_rules, is_sampled
from webhooks.rules.retraction import find_replaced_roots, retract_live_executions
from webhooks.rules.trace_cap import TraceCap
from webhooks.scorers.base import Evaluation
from webhooks.scorers.context import EvaluationContext, Part, Scope, build_span_context
from webhooks.scorers.skip_reasons import get_skip_reason
from webhooks.scoring.executions import (
    ExecutionResult,
    ExecutionTarget,
    ScorerBinding,
    open_executions,
    store_results,
)
from webhooks.scoring.models import Status
from webhooks.scoring.selectors import RuleExecution, list_rule_executions

MAX_BUFFERED_EXECUTIONS = 5000


def admit_live_spans(instance_id: int, spans: Sequence[SpanData]) -> None:
    if rules := get_enabled_rules(instance_id):
        admission = Admission(spans, rules)
        for live in rules:
            admission.admit(live, live.rule.sampling_rate)
        admission.store()
        admission.rollups.save()


def readmit_skipped_spans(instance_id: int, spans: Sequence[SpanData]) -> None:
    """Reopen what was skipped, now that log records have added content to `spans`."""
    if rules := get_enabled_rules(instance_id):
        admission = Admission(spans, rules)
        admission.readmit_skipped()
        admission.store()
        admission.rollups.save()


class Admission:
    """One batch of spans, offered to rules one after another.

    A backfill ignores the hourly cap, and adds only its outcomes to a rule's counts.
    """

    def __init__(
        self, spans: Sequence[SpanData], rules: Sequence[LiveRule], backfill_id: int | None = None
    ) -> None:
        # Other exports, workers and reported rows may concern the same traces.
        acquire_rollup_lock()
        self._instance_id = rules[0].rule.instance_id
        trace_ids = {span.trace_id for span in spans}
        trace_ids = {trace_id for trace_id in trace_ids if not is_evaluator_trace(trace_id)}
        self.issued_ids = find_issued_traces(self._instance_id, trace_ids)
        self.backfill_id = backfill_id
        self.rollups = RollupBuffer()
        self.queued_count = 0
        self._spans = [span for span in spans if span.trace_id in trace_ids]
        self._rules = {live.rule.pk: live for live in rules}
        self._opened: list[tuple[ScorerBinding, ExecutionTarget]] = []
        self._skipped: list[ExecutionResult] = []
        self._contexts: dict[tuple[int, frozenset[Part]], EvaluationContext] = {}
        self._deferred_rows: set[int] = set()  # of spans that must await the idle timeout
        self._sizes: dict[int | None, int] = {span.id: span.size for span in spans}
        self._cap = TraceCap(rules if backfill_id is None else (), trace_ids)
        # The whole-trace executions that exist already, by rule id and trace id.
        self._earlier: dict[int, dict[str, RuleExecution]] = defaultdict(dict)
        if any(live.rule.root_spans_only for live in rules):
            for each in list_rule_executions(self._instance_id, trace_ids, scope=""):
                self._earlier[each.rule_id][each.trace_id] = each

    def admit(self, live: LiveRule, sampling_rate: float) -> None:
        self._count(live, Event.SEEN, len(self._spans))
        matched = live.select_matches(self._spans)
        if self.issued_ids:
            self._count_issued(live, [span for span in matched if span.trace_id in self.issued_ids])
            matched = [span for span in matched if span.trace_id not in self.issued_ids]
        sampled = [span for span in matched if is_sampled(span.trace_id, sampling_rate)]
        if live.rule.root_spans_only:
            sampled_out_ids = _get_rooted_traces(matched) - _get_rooted_traces(sampled)
            sampled_out = len(self._exclude_counted(live, sampled_out_ids))
            self._count(live, Event.MATCHED, sampled_out)
            self._admit_traces(live, sampled)
        else:
            sampled_out = len(matched) - len(sampled)
            self._count(live, Event.MATCHED, len(matched))
            self._admit_spans(live, sampled)
        self._count(live, Event.SAMPLED_OUT, sampled_out)
        if len(self._opened) + len(self._skipped) >= MAX_BUFFERED_EXECUTIONS:
            self.store()

    def readmit_skipped(self) -> None:
        spans = {(span.trace_id, span.span_id): span for span in self._spans}
        executions = list_rule_executions(self._instance_id, {trace_id for trace_id, _ in spans})
        skipped = [
            each
            for each in executions
            if each.status == Status.SKIPPED
            and each.rule_id in self._rules
            and (not each.scope or (each.trace_id, each.scope) in spans)
        ]
        retract_live_executions(skipped, self.rollups)
        # An exporter may send a span's question and its answer in two requests.
        self._deferred_rows = {span.id for span in self._spans if span.output is None}
        for each in skipped:
            live = self._rules[each.rule_id]
            if each.scope:
                self._count(live, Event.MATCHED, 1)
                self._admit_spans(live, [spans[each.trace_id, each.scope]])
            else:
                self._await_traces(live, [each.trace_id])

    def store(self) -> None:
        """Write what was admitted, in as few statements for a thousand rules as for one."""
        store_results(self._skipped, self.rollups)
        self._cap.save()
        sizes: dict[tuple[LiveRule, str], dict[int, int]] = defaultdict(dict)
        for pk, rule_id, span_row in open_executions(self._opened):
            kind = AWAIT_TRACE if span_row is None or span_row in self._deferred_rows else SCORE
            sizes[self._rules[rule_id or 0], kind][pk] = self._sizes.get(span_row, 0)
            self.queued_count += 1
        queue.enqueue_work(
            *(live.build_batch(k, each, self.backfill_id) for (live, k), each in sizes.items())
        )
        self._opened, self._skipped = [], []

    def _admit_spans(self, live: LiveRule, spans: Sequence[SpanData]) -> None:
        targets = []
        needs_trace = live.scorer.needs_trace(Scope.SPAN)  # then its context is not known yet
        for span in spans:
            target = self._build_target(span, scope=span.span_id)
            if not needs_trace and (reason := self._get_skip_reason(live, span)):
                self._skipped.append(
                    ExecutionResult(live.binding, target, Evaluation(skipped=reason))
                )
            else:
                targets.append(target)
        if self.backfill_id is None:
            targets = targets[: live.admit(self.rollups, len(targets))]
        self._opened += [(live.binding, target) for target in targets]

    def _get_skip_reason(self, live: LiveRule, span: SpanData) -> str | None:
        key = span.id, live.skip_parts
        if key not in self._contexts:  # rules share a span's context
            self._contexts[key] = build_span_context(span, live.skip_parts)
        return get_skip_reason(live.scorer, self._contexts[key])

    def _admit_traces(self, live: LiveRule, spans: Sequence[SpanData]) -> None:
        """Any span that passes the filters opens its trace, and the root span decides."""
        earlier = self._earlier[live.rule.pk]
        spans = [
            span
            for span in spans
            if span.trace_id in earlier or not self._cap.is_capped(live, span.trace_id)
        ]
        roots = self._select_final_roots(live, spans)
        trace_ids = {span.trace_id for span in spans}
        if earlier and self.backfill_id is None:
            trace_ids |= self._revise_executions(live, earlier, roots)
        new_ids = [each for each in roots if each not in earlier]
        self._count(live, Event.MATCHED, len(new_ids))
        if self.backfill_id is None:
            admitted_ids = self._cap.admit(live, new_ids, self.rollups)
            new_ids = [each for each in new_ids if each in admitted_ids]
        self._opened += [(live.binding, self._build_target(roots[each])) for each in new_ids]
        self._await_traces(live, sorted(trace_ids - earlier.keys() - roots.keys()))

    def _select_final_roots(self, live: LiveRule, spans: Sequence[SpanData]) -> dict[str, SpanData]:
        """By trace id, the roots that can be admitted before their trace has ended."""
        parentless = sorted((span for span in spans if span.parent_id is None), key=get_start_order)
        roots: dict[str, SpanData] = {}
        for span in parentless:
            roots.setdefault(span.trace_id, span)
        if live.rule.max_invocations_per_hour and self.backfill_id is None:
            # A trace that may yet be skipped must not use up the cap.
            return {each: root for each, root in roots.items() if live.build_root_context(root)}
        return roots

    def _revise_executions(
        self, live: LiveRule, earlier: dict[str, RuleExecution], roots: Collection[str]
    ) -> set[str]:
        """Retract from `earlier` what the new spans outdate. Returns the trace ids to reopen."""
        replaced = find_replaced_roots(self._instance_id, list(earlier.values()), self._spans)
        outdated = [
            each
            for trace_id, each in earlier.items()
            if trace_id not in self.issued_ids
            and (
                trace_id in replaced
                or each.status == Status.SKIPPED
                or (each.span_row is None and trace_id in roots)
            )
        ]
        retract_live_executions(outdated, self.rollups)
        for each in outdated:
            root = replaced.get(each.trace_id)
            if root and each.status != Status.SKIPPED and live.passes_filters(root):
                # The trace has passed the sampling and the cap already.
                self._count(live, Event.MATCHED, 1)
                self._opened.append((live.binding, self._build_target(root)))
            else:
                del earlier[each.trace_id]
        rooted_ids = _get_rooted_traces(self._spans) & earlier.keys()
        queue.wake_work(AWAIT_TRACE, [earlier[trace_id].id for trace_id in rooted_ids])
        return {each.trace_id for each in outdated}

    def _await_traces(self, live: LiveRule, trace_ids: Sequence[str]) -> None:
        targets = (ExecutionTarget(each, backfill_id=self.backfill_id) for each in trace_ids)
        self._opened += [(live.binding, target) for target in targets]

    def _build_target(self, span: SpanData, scope: str = "") -> ExecutionTarget:
        return ExecutionTarget(span.trace_id, span.span_id, scope, span.id, None, self.backfill_id)

    def _count_issued(self, live: LiveRule, spans: Sequence[SpanData]) -> None:
        count = len(spans)
        if live.rule.root_spans_only:
            # A trace that has an execution is counted when that is dropped.
            trace_ids = {span.trace_id for span in spans if _is_issued_root(span)}
            trace_ids -= self._earlier[live.rule.pk].keys()
            marked_ids = set(filter(has_issued_marker, trace_ids))
            count = len(marked_ids | self._exclude_counted(live, trace_ids - marked_ids))
        self._count(live, Event.MATCHED, count)
        self._count(live, Event.EXPERIMENT_TRAFFIC, count)

    def _exclude_counted(self, live: LiveRule, trace_ids: set[str]) -> set[str]:
        """A trace that is not scored is counted at the first of its possible roots that matches."""
        if not trace_ids or self.backfill_id is not None:
            return trace_ids
        return trace_ids - {span.trace_id for span in live.select_matches(self._earlier_roots)}

    @cached_property
    def _earlier_roots(self) -> list[SpanData]:
        """The possible roots that earlier batches stored, of traces that have one in this batch."""
        traces = load_outlines_by_trace(self._instance_id, _get_rooted_traces(self._spans))
        roots = (span for spans in traces.values() for span in spans if may_be_root(span))
        return list(iter_spans(root for root in roots if root.id not in self._sizes))

    def _count(self, live: LiveRule, event: Event, count: int) -> None:
        if self.backfill_id is None:
            live.count(self.rollups, event, count)


def _get_rooted_traces(spans: Sequence[SpanData]) -> set[str]:
    return {span.trace_id for span in spans if may_be_root(span)}


def _is_issued_root(span: SpanData) -> bool:
    if has_issued_marker(span.trace_id):
        return span.parent_id in (None, get_issued_parent_id(span.trace_id))
    return may_be_root(span)
