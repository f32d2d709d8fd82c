"""A finished run's report, with one layout for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evalhub.cli.output import Columns, build_columns, format_cell
from evalhub.client import Json
from evalhub.client.runs import format_row_errors, list_tested_differences


@dataclass(frozen=True)
class Table:
    title: str
    columns: Columns
    rows: Sequence[Json]


@dataclass
class Report:
    run: Json | None = None
    comparison: Json | None = None
    failures: list[Json] = field(default_factory=list)  # the first few failed rows
    outcome: str | None = None  # the gate's, as the server decided it
    checks: list[Json] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.run['datasetName']}, run {self.run['name']}" if self.run else "Run"

    @property
    def link(self) -> str | None:
        return (self.comparison or self.run or {}).get("adminUrl")

    def to_json(self) -> Json:
        gate = {"outcome": self.outcome, "checks": self.checks}
        return {"run": self.run, "comparison": self.comparison, "gate": gate}

    def build_parts(self) -> Iterator[str | Table]:
        if self.run:
            rows = self.run["rows"]
            unfinished = [
                f", {rows[status]} {status}" for status in ("pending", "cancelled") if rows[status]
            ]
            yield f"{rows['total']} rows, {rows['withErrors']} with errors{''.join(unfinished)}."
            yield Table("Scores", _SCORE_COLUMNS, self.run["scores"])
        if self.comparison:
            yield from build_comparison_parts(self.comparison)
        elif self.run:
            yield Table("For each row", build_columns("name average unit"), self.run["metrics"])
        yield Table(
            "First errors", {"item": "datasetItemId", "error": format_row_errors}, self.failures
        )
        yield Table("Gate", _CHECK_COLUMNS, self.checks)


def build_comparison_parts(comparison: Json) -> Iterator[str | Table]:
    against = f"against run {comparison['baselineName']}"
    yield comparison["headline"]
    yield Table(f"Scores {against}", _COMPARED_COLUMNS, list_tested_differences(comparison))
    yield Table(f"Categories {against}", _CATEGORY_COLUMNS, comparison["categories"])
    yield Table("Latency, tokens and cost", _COMPARED_COLUMNS, comparison["metrics"])
    items, rows = comparison["items"], comparison["rows"]
    excluded = [
        *(f"{items[status]} item(s) {status}" for status in _CHANGES if items[status]),
        *(
            f"score {name} {status}"
            for status in _CHANGES
            for name in comparison["scorers"][status]
        ),
    ]
    if rows["failed"] or rows["baselineFailed"]:
        excluded.append(f"{rows['failed']} failed row(s), {rows['baselineFailed']} in the baseline")
    if excluded:
        yield f"Left out of the scores: {'; '.join(excluded)}."


def _format_interval(score: Json) -> str:
    return (
        ""
        if score["low"] is None
        else f"{format_cell(score['low'])} to {format_cell(score['high'])}"
    )


_CHANGES = ("changed", "added", "removed")
_CHECK_COLUMNS: Columns = {"check": "name", **build_columns("outcome detail")}
_SCORE_COLUMNS: Columns = {
    "score": "name",
    "average": lambda score: score["values"] if score["average"] is None else score["average"],
    "scored": "count",
    **build_columns("failed skipped"),
}
_CATEGORY_COLUMNS: Columns = {
    **build_columns("name pairs changed"),
    "baseline": "baselineValues",
    "run": "values",
}
_COMPARED_COLUMNS: Columns = {
    **build_columns("name pairs"),
    "baseline": "baselineMean",
    "run": "mean",
    "change": "difference",
    "95% interval": _format_interval,
    **build_columns("better worse verdict"),
}
