"""The route that evaluates a run's gate."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, ChoiceField

from evalhub.accounts.roles import Ability
from evalhub.api.serializers import Body, Boolean, Integer, Number, Text
from experiments.comparison.api.serializers import ComparisonSerializer
from experiments.comparison.checks import DEFAULT_MIN_COVERAGE, Outcome
from experiments.comparison.gate import GateCriteria, ScoreLimit, evaluate_gate, record_gate_result
from experiments.runs.api.job_views import RunApiView

MAX_LIMITS = 200
OUTCOMES = [outcome.value for outcome in Outcome]


class AverageLimit(Body):
    name = Text(max_length=500, help_text="As in the run's `scores`.")
    limit = Number()


class ItemLimit(Body):
    name = Text(max_length=500, help_text="As in the run's `scores`.")
    limit = Integer(min_value=0)


def _build_limits_field(serializer: type[Body], help_text: str) -> Any:
    return serializer.many_init(required=False, max_length=MAX_LIMITS, help_text=help_text)


class GateRequest(Body):
    baseline = Text(required=False, help_text="The id of a finished run of the same dataset.")
    fail_on_regression = Boolean(default=False)
    min_score = _build_limits_field(AverageLimit, "For scores where higher is better.")
    max_score = _build_limits_field(AverageLimit, "For scores where lower is better.")
    max_worse = _build_limits_field(ItemLimit, "How many items may be worse than in the baseline.")
    max_failures = Integer(min_value=0, default=0, help_text="Rows that may have an error.")
    min_coverage = Number(
        min_value=0,
        max_value=1,
        default=DEFAULT_MIN_COVERAGE,
        help_text="The share of the run that a checked score must cover.",
    )


class GateCheck(Body):
    name = CharField()
    outcome = ChoiceField(OUTCOMES)
    detail = CharField()


class GateResponse(Body):
    outcome = ChoiceField(OUTCOMES, source="result.outcome")
    checks = GateCheck(source="result.checks", many=True)
    comparison = ComparisonSerializer(source="result.comparison", allow_null=True)
    recorded = Boolean(help_text="False for a Viewer's key, which changes nothing.")


class ExperimentGateView(RunApiView):
    write_ability = Ability.READ

    @extend_schema(request=GateRequest, responses={200: GateResponse})
    def post(self, request: Request, id: str) -> Response:
        """Evaluate a run's gate. With an Editor's or Admin's key, the run keeps the outcome."""
        run, fields = self.get_run(id), self.parse_body(GateRequest)
        if "baseline" in fields:
            fields["baseline"] = self.get_run(fields["baseline"])
        for key in fields.keys() & {"min_score", "max_score", "max_worse"}:
            fields[key] = [ScoreLimit(**entry) for entry in fields[key]]
        result = evaluate_gate(run, GateCriteria(**fields))
        if recorded := Ability.EDIT.allows_role(self.key.role):
            record_gate_result(run, result)
        return Response(self.serialize(GateResponse, {"result": result, "recorded": recorded}))
