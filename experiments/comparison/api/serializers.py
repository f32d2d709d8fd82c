"""Serializers for a comparison, and for rows beside their baseline rows."""

from typing import Any

from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DictField,
    FloatField,
    IntegerField,
    ListField,
    RegexField,
    SerializerMethodField,
)

from evalhub.api.paging import DEFAULT_LIMIT
from evalhub.api.serializers import Body, Query
from evalhub.scores.api import ScoreSerializer
from experiments.comparison.changed_rows import CHANGE_FILTERS
from experiments.comparison.headline import build_headline
from experiments.comparison.report import Comparison
from experiments.runs.api.serializers import (
    RowFilterQuery,
    RunItemSerializer,
    build_metrics_field,
    build_query_field,
    build_run_url,
)
from experiments.runs.models import STATUSES

VERDICTS = ["improved", "regressed", "inconclusive"]


class ComparisonQuery(Query):
    baseline = CharField(help_text="The id of another run of the same dataset.")


def _build_estimate_field(name: str, help_text: str) -> FloatField:
    return FloatField(source=f"result.{name}", allow_null=True, help_text=help_text)


class Difference(Body):
    name = CharField()
    higher_is_better = BooleanField()
    pairs = IntegerField(source="result.pairs", help_text="Items that have it in both runs.")
    mean = _build_estimate_field("mean", "Over the pairs.")
    baseline_mean = _build_estimate_field("baseline_mean", "Over the pairs.")
    difference = _build_estimate_field("difference", "The run's mean minus the baseline's.")
    low = _build_estimate_field("low", "Of the corrected 95% interval. Null with too few pairs.")
    high = _build_estimate_field("high", "Of the corrected 95% interval. Null with too few pairs.")
    better = IntegerField(source="result.better")
    worse = IntegerField(source="result.worse")
    verdict = ChoiceField(VERDICTS, source="result.verdict")
    p_value = FloatField(source="result.p_value", help_text="Two-sided, and corrected.")
    smallest_p_value = FloatField(
        source="result.smallest_p_value", help_text="A lower bound for this number of values."
    )


class CategoryChange(Body):
    name = CharField()
    pairs = IntegerField()
    changed = IntegerField()
    values = DictField(child=IntegerField())
    baseline_values = DictField(child=IntegerField())


class ItemPairing(Body):
    paired = IntegerField()
    changed = IntegerField(help_text="Edited between the runs, so left out.")
    added = IntegerField(help_text="Only in the run.")
    removed = IntegerField(help_text="Only in the baseline.")
    missing = IntegerField(help_text="Removed items that a self-reported run's dataset still had.")


class FailedRows(Body):
    failed = IntegerField()
    baseline_failed = IntegerField()
    newly_failed = IntegerField(help_text="Items that fail now, and did not in the baseline.")
    score_errors = IntegerField(help_text="Rows on which a scorer failed.")
    baseline_score_errors = IntegerField()


class UnpairedScores(Body):
    changed = ListField(child=CharField(), help_text="Their scorer was edited, so left out.")
    added = ListField(child=CharField())
    removed = ListField(child=CharField())


class ComparisonSerializer(Body):
    run_id = CharField(source="run.run.uid")
    run_name = CharField(source="run.run.name")
    baseline_id = CharField(source="baseline.run.uid")
    baseline_name = CharField(source="baseline.run.name")
    verdict = ChoiceField(VERDICTS, help_text="Corrected over the scores and the failed calls.")
    headline = SerializerMethodField(help_text="The verdict in words, and any missing results.")
    scores = Difference(many=True)
    failed_calls = Difference(allow_null=True, help_text="Null if no call failed in either run.")
    categories = CategoryChange(many=True, help_text="Categorical scores, which have no mean.")
    metrics = Difference(many=True)
    items = ItemPairing()
    rows = FailedRows(source="failures")
    scorers = UnpairedScores()
    admin_url = SerializerMethodField()

    def get_headline(self, comparison: Comparison) -> str:
        return build_headline(comparison)

    def get_admin_url(self, comparison: Comparison) -> str:
        url = build_run_url(self, "compare", comparison.run.run)
        return f"{url}&baseline={comparison.baseline.run.uid}"


class BaselineRow(Body):
    matched = BooleanField(help_text="False if the baseline lacks the item, or it was edited.")
    base_status = ChoiceField(STATUSES, required=False)
    base_output = CharField(required=False, allow_blank=True)
    base_trace_id = CharField(required=False, allow_blank=True)
    base_scores = ScoreSerializer(many=True)
    base_metrics = build_metrics_field()


class ComparedRow(RunItemSerializer):
    comparison = BaselineRow(required=False, help_text="Only with compareTo.")


class RowPage(Body):
    cursor = CharField(allow_null=True, help_text="For the next page; null on the last.")
    moved_total = IntegerField(required=False, help_text="With compareTo: rows on all pages.")

    def get_fields(self) -> dict[str, Any]:
        return {"data": ComparedRow(many=True), **super().get_fields()}


class RowQuery(RowFilterQuery):
    limit = IntegerField(min_value=1, default=DEFAULT_LIMIT)
    cursor = RegexField(r"\A[0-9]{1,12}\Z", default="0")
    compare_to = build_query_field(
        "A baseline run. Only rows that changed are listed, unless moved=all."
    )
    moved = build_query_field(f"One of {CHANGE_FILTERS}. Default: any.")
    moved_kind = ChoiceField(["score", "metric"], required=False)
