"""Built-in checks: pass or fail, with no model and no call."""

from collections.abc import Callable
from dataclasses import dataclass

from evalhub import jsontext
from webhooks.endpoints.failures import Failure
from webhooks.scorers.base import Evaluation, Scorer, ScorerSpec, ScoreValue
from webhooks.scorers.builtin import contains, matches, tool_calls
from webhooks.scorers.context import EvaluationContext, Part
from webhooks.scorers.models import EvalTemplate


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    description: str
    find_mismatch: Callable[[EvaluationContext], str | None]  # returns None for a pass
    find_skip_reason: Callable[[EvaluationContext], str | None] = lambda context: None
    reads: frozenset[Part] = frozenset({Part.OUTPUT_TEXT, Part.EXPECTED_OUTPUT})
    # Raise it when a verdict changes: runs are compared only on scores of the same version.
    version: int = 1

    @property
    def scores_live_spans(self) -> bool:
        return self.reads.isdisjoint({Part.EXPECTED_OUTPUT, Part.METADATA})


_CHECKS = {
    f"evalhub-{check.name}-v1": check
    for check in (
        Check("exact-match", "The output equals the expected output.", matches.check_exact_match),
        Check(
            "contains",
            "The output contains the expected output, as whole words and numbers.",
            contains.check_contains,
            contains.find_skip_reason,
            version=2,
        ),
        Check(
            "json-match",
            "The output's JSON is the expected JSON, in any key order.",
            matches.check_json_match,
            version=2,
        ),
        Check(
            "no-tool-errors",
            "No tool call in the trace failed.",
            tool_calls.check_tool_errors,
            reads=frozenset({Part.TOOL_CALLS}),
        ),
        Check(
            "tool-calls",
            "The tool calls are those in the item's metadata.expectedTools, in order.",
            tool_calls.check_tool_calls,
            tool_calls.find_skip_reason,
            reads=frozenset({Part.TOOL_CALLS, Part.METADATA}),
        ),
    )
}


class BuiltinScorer(Scorer):
    type, label, position = "builtin", "Built-in check", 50
    is_creatable = False
    managed_templates = [
        {
            "uid": uid,
            "name": check.name,
            "description": check.description,
            "version": check.version,
            "category": "Built-in checks",
            "score_type": "boolean",
        }
        for uid, check in _CHECKS.items()
    ]

    def __init__(self, spec: ScorerSpec) -> None:
        super().__init__(spec)
        self._check = _CHECKS[spec.template_uid]
        self.reads = self._check.reads
        self.requires_expected_output = Part.EXPECTED_OUTPUT in self.reads
        # A tool call may be among the spans that have not arrived.
        self.requires_complete_trace = Part.TOOL_CALLS in self.reads

    @classmethod
    def can_score_live_spans(cls, template: EvalTemplate) -> bool:
        return _CHECKS[template.uid].scores_live_spans

    def find_missing_input(self, context: EvaluationContext) -> str | None:
        return self._check.find_skip_reason(context)

    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        try:
            mismatch = self._check.find_mismatch(context)
        except tool_calls.ExpectedToolsError as error:
            return Evaluation(failure=Failure("configuration", str(error)))
        comment = mismatch and jsontext.sanitize_text(mismatch)
        return Evaluation(
            [ScoreValue(self.spec.name, "BOOLEAN", float(not mismatch), comment=comment)]
        )


SCORERS = [BuiltinScorer]
