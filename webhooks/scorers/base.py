"""The scorer interface, shared by live rules, experiments and test runs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from webhooks.endpoints.failures import Failure
from webhooks.scorers.context import EVIDENCE_PARTS, EvaluationContext, Part, Scope

if TYPE_CHECKING:
    from webhooks.scorers.models import EvalTemplate


@dataclass(slots=True)
class ScoreValue:
    name: str
    data_type: str  # NUMERIC, BOOLEAN or CATEGORICAL
    value: float | None = None  # 1.0 or 0.0 for a boolean; None for a category
    string_value: str | None = None
    comment: str | None = None
    label: str | None = None
    metadata: Mapping[str, Any] | None = None
    higher_is_better: bool = True
    has_custom_range: bool = False  # one other than 0 to 1


@dataclass(slots=True)
class Evaluation:
    """The outcome of one attempt: scores, a failure or a skip reason, never two of them."""

    scores: Sequence[ScoreValue] = ()
    failure: Failure | None = None
    skipped: str | None = None
    status_code: int | None = None
    duration_ms: int | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(frozen=True, slots=True)
class ScorerSpec:
    """A template with a rule's or a run's overrides applied.

    Plain JSON with no secret, so a run can store it and score with it after the template changed.
    """

    instance_id: int
    template_uid: str
    type: str
    name: str
    version: int
    higher_is_better: bool
    settings: dict[str, Any]  # the result of `Scorer.build_settings`


@dataclass(frozen=True, slots=True)
class Overrides:
    """What a rule, or a run's entry for a scorer, sets on top of the template."""

    connection_uid: str = ""
    fallback_connection_uid: str = ""  # a run's evalConnectionId
    model: str = ""
    model_params: Mapping[str, Any] | None = None
    variable_mapping: Any = None
    params: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class TemplateField:
    """A field of EvalTemplate that a scorer type uses, and how the editor presents it."""

    name: str
    _: KW_ONLY
    # Whether a value is rejected on the types that do not declare the field, not just ignored.
    is_exclusive: bool = False
    label: str = ""  # this and `help_text` default to the model's
    help_text: str = ""
    syntax: Literal["json", "python", "text"] | None = None  # set for a code editor
    rows: int = 2
    placeholder: str = ""
    initial: str = ""
    completions: Sequence[str] = ()
    show_when: str = ""  # a condition on another field, such as "score_type=categorical"


class Scorer(ABC):
    """One subclass for each template type, listed in `SCORERS` of `scorers/<package>/scorer.py`.

    The constructor may read the database, for secrets. `score` runs on call threads and must not.
    If a resource that the spec refers to was deleted, the constructor still succeeds and `score`
    returns a failure.
    """

    type: ClassVar[str]  # the value of EvalTemplate.type
    label: ClassVar[str]
    position: ClassVar[int] = 100  # the sort key in lists of types
    description: ClassVar[str] = ""
    editor_help: ClassVar[str] = ""
    # A test run's draft that sets the first of these, and names no type, is of this type.
    template_fields: ClassVar[Sequence[TemplateField]] = ()
    managed_templates: ClassVar[Sequence[Mapping[str, Any]]] = ()  # as EvalTemplate fields
    is_creatable: ClassVar[bool] = True  # False if all its templates are managed
    uses_connection: ClassVar[bool] = False  # whether it needs Overrides.connection_uid
    uses_params: ClassVar[bool] = False  # whether it accepts Overrides.params
    generation_spans_only: ClassVar[bool] = True  # the default of a rule's field

    spec: ScorerSpec
    # The dispatcher's key for a call's concurrency slots. None if it is cheap enough to run inline.
    destination: str | None = None
    reads: frozenset[Part] = frozenset()
    scores_live_spans: bool = True  # False if it compares with what a dataset item expects
    # The conditions that `skip_reasons.get_skip_reason` checks, beside `reads`.
    requires_expected_output: bool = False
    requires_complete_trace: bool = False
    requires_span_answer: bool = False  # if it reads the output: skip a span that has no answer
    requires_span_content: bool = True  # skip a span that has none of the content that it reads

    def __init__(self, spec: ScorerSpec) -> None:
        self.spec = spec

    @classmethod  # noqa: B027
    def validate_template(cls, template: EvalTemplate) -> None:
        """Raise ValidationError({field: message}) unless the template can be saved."""

    @classmethod
    def build_settings(cls, template: EvalTemplate, overrides: Overrides) -> dict[str, Any]:
        """Return `ScorerSpec.settings`. Raises ValidationError for invalid overrides."""
        return {}

    @classmethod
    def can_score_live_spans(cls, template: EvalTemplate) -> bool:
        """Override it if `scores_live_spans` differs between this type's templates."""
        return cls.scores_live_spans

    def needs_trace(self, scope: Scope) -> bool:
        """Whether the pipeline must await the whole trace and call `context.add_trace`."""
        if Part.TRAJECTORY in self.reads or self.requires_complete_trace:
            return True
        return scope != Scope.SPAN and not self.reads.isdisjoint(EVIDENCE_PARTS)

    def find_missing_input(self, context: EvaluationContext) -> str | None:
        """Return a reason to skip `context` that is particular to this scorer, if any."""
        return None

    @abstractmethod
    def score(self, context: EvaluationContext, delivery_id: str) -> Evaluation:
        """Make one attempt. A failure is returned, not raised. Retries share a `delivery_id`."""

    def run_test(self, context: EvaluationContext) -> tuple[Evaluation, dict[str, Any]]:
        """`score`, plus this type's own fields of the test run's response."""
        return self.score(context, "test"), {}
