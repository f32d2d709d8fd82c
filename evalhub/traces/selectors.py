"""ORM access to `Trace` rows, for this package and for models that hold a trace id."""

from collections.abc import Iterable
from typing import Any

from django.db import connection, models
from django.db.models import Expression, F, FilteredRelation, FloatField, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

from evalhub.traces.models import Span, Trace, TracePin
from evalhub.traces.spans import build_trace_condition


def filter_traces(instance_id: int, trace_ids: Iterable[str]) -> QuerySet[Trace]:
    """Any number of ids. The rows' summaries may be stale."""
    return Trace.objects.filter(_match_trace_ids(instance_id, trace_ids))


def filter_spans(instance_id: int, trace_ids: Iterable[str]) -> QuerySet[Span]:
    return Span.objects.filter(_match_trace_ids(instance_id, trace_ids))


def filter_pins(instance_id: int, trace_ids: Iterable[str]) -> QuerySet[TracePin]:
    return TracePin.objects.filter(_match_trace_ids(instance_id, trace_ids))


def _match_trace_ids(instance_id: int, trace_ids: Iterable[str]) -> RawSQL:
    return RawSQL(build_trace_condition(instance_id, trace_ids), (), models.BooleanField())


def get_span_count(instance_id: int, trace_id: str) -> int:
    return sum(filter_traces(instance_id, [trace_id]).values_list("span_count", flat=True))


def lock_traces(traces: QuerySet[Trace]) -> None:
    """Lock the rows in the order in which ingest does, which prevents deadlocks."""
    if connection.features.has_select_for_update:
        list(traces.select_for_update().order_by("trace_id", "instance_id").values_list("id"))


class TraceRelation(models.ForeignObject[Trace | None, Trace | None]):
    """Declare it as `trace` on a model with a `trace_id` column, for `join_trace_metrics`.

    It adds no column and needs no migration.
    """

    requires_unique_target = False  # the join adds the instance

    def __init__(self) -> None:
        fields = ["trace_id"]
        super().__init__(
            Trace, models.DO_NOTHING, fields, fields, related_name="+", null=True, blank=True
        )

    def contribute_to_class(self, cls: type[models.Model], name: str, **options: Any) -> None:  # type: ignore[override]
        super().contribute_to_class(cls, name, private_only=True)


TRACE_METRICS: dict[str, F | Expression] = {
    "trace_latency_ms": Cast(F("own_trace__end_ns") - F("own_trace__start_ns"), FloatField()) / 1e6,
    **{
        f"trace_{name}": F(f"own_trace__{name}")
        for name in ("span_count", "input_tokens", "output_tokens", "total_tokens", "cost_usd")
    },
}


def join_trace_metrics[Row: models.Model](rows: QuerySet[Row], instance_id: int) -> QuerySet[Row]:
    """Alias the TRACE_METRICS of each row's trace, which are NULL if unknown or if it has no spans.

    Tokens and cost are current only for pinned traces.
    """
    trace = FilteredRelation("trace", condition=Q(trace__instance=instance_id))
    joined: QuerySet[Row] = rows.alias(own_trace=trace).alias(**TRACE_METRICS)
    return joined
