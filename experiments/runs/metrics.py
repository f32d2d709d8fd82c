"""A row's latency, tokens and cost: from its trace if it has one, else from its call."""

from dataclasses import dataclass

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FloatField,
    OuterRef,
    QuerySet,
    Subquery,
    Sum,
    When,
)
from django.db.models.functions import Coalesce

from evalhub.traces.selectors import TRACE_METRICS, join_trace_metrics
from experiments.runs.models import Run, RunItem, RunTurn


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    expression: F | Coalesce  # NULL where unknown


METRICS = {
    "latencyMs": Metric(
        "Latency", "ms", Coalesce("trace_latency_ms", "duration_ms", output_field=FloatField())
    ),
    "durationMs": Metric("Call duration", "ms", F("duration_ms")),
    "spanCount": Metric("Spans", "spans", F("trace_span_count")),
    "inputTokens": Metric("Input tokens", "tokens", Coalesce("trace_input_tokens", "input_tokens")),
    "outputTokens": Metric(
        "Output tokens", "tokens", Coalesce("trace_output_tokens", "output_tokens")
    ),
    "totalTokens": Metric(
        "Tokens", "tokens", Coalesce("trace_total_tokens", F("input_tokens") + F("output_tokens"))
    ),
    "costUsd": Metric("Cost", "USD", Coalesce("trace_cost_usd", "cost_usd")),
}


def filter_rows_with_metrics(*runs: Run) -> QuerySet[RunItem]:
    """Return the rows of `runs`, which share an instance, joined for the METRICS expressions."""
    return join_metrics(RunItem.objects.filter(run__in=runs), *runs)


def join_metrics(rows: QuerySet[RunItem], *runs: Run) -> QuerySet[RunItem]:
    instance_id = runs[0].instance_id
    rows = join_trace_metrics(rows, instance_id)
    if not RunTurn.objects.filter(run__in=runs).exists():
        return rows
    turns = RunTurn.objects.filter(row=OuterRef("pk"))
    joined_turns = join_trace_metrics(turns, instance_id)
    return rows.alias(
        **{
            name: Case(When(Exists(turns), then=_sum_turns(joined_turns, name)), default=F(name))
            for name in TRACE_METRICS
        }
    )


def _sum_turns(turns: QuerySet[RunTurn], name: str) -> Subquery:
    """NULL unless every turn has the metric, since the others alone would understate it."""
    totals = turns.values("row").annotate(total=Sum(name), missing_count=Count("pk") - Count(name))
    return Subquery(totals.filter(missing_count=0).values("total"))
