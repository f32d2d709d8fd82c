"""A comparison's verdict in words, which the admin, the API, MCP and the CLI all show."""

from collections.abc import Iterator

from experiments.comparison.report import Comparison
from experiments.formatting import format_count


def build_headline(comparison: Comparison) -> str:
    return " ".join([*_describe_verdict(comparison), *_describe_missing_results(comparison)])


def _describe_verdict(comparison: Comparison) -> Iterator[str]:
    if comparison.verdict != "inconclusive":
        for verdict in ("regressed", "improved"):
            if names := [each.name for each in comparison.tested if each.result.verdict == verdict]:
                yield f"{verdict.capitalize()}: {', '.join(names)}."
    elif not comparison.scores:
        yield "Inconclusive: the two runs have no numeric score in common."
    elif all(each.result.low is None for each in comparison.scores):
        yield "Inconclusive: there are too few pairs to show any difference."
    else:
        yield "Inconclusive: no score differs by more than chance could explain."


def _describe_missing_results(comparison: Comparison) -> Iterator[str]:
    if newly_failed := comparison.failures["newly_failed"]:
        paired = format_count(comparison.items["paired"], "item")
        yield f"The call newly failed on {newly_failed:,} of {paired}."
    for subject, overview in (("run", comparison.run), ("baseline", comparison.baseline)):
        counts = overview.rows
        for status, count in (("cancelled", counts.cancelled), ("pending", counts.pending)):
            if count:
                yield f"The {subject} has {format_count(count, f'{status} row')}."
    if missing := comparison.items["missing"]:
        yield f"The run is missing {format_count(missing, 'item')} that the baseline has."
