"""An instance's metrics for Prometheus, read from the database so that any process can answer."""

from collections import Counter
from collections.abc import Callable, Iterator

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector

from evalhub.dispatch import queue, workers
from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import Event

# Clients choose score names. Beyond this many, later ones share a label.
MAX_SCORE_NAMES = 200
OTHER_NAMES = "(other)"

_END_EVENTS = (Event.COMPLETED, Event.FAILED, Event.SKIPPED, Event.CANCELLED)
_DROP_EVENTS = (Event.SAMPLED_OUT, Event.CAPPED, Event.EXPERIMENT_TRAFFIC)

type MetricSource = Callable[[int], Iterator[Metric]]  # given the instance's id

_sources: list[MetricSource] = []


def register_metric_source(source: MetricSource) -> None:
    _sources.append(source)


class InstanceMetrics(Collector):
    def __init__(self, instance_id: int) -> None:
        self.instance_id = instance_id

    def collect(self) -> Iterator[Metric]:
        yield from self._collect_totals()
        backlog = queue.get_backlog(self.instance_id)
        yield GaugeMetricFamily("evalhub_backlog", "Work rows waiting or running.", backlog.rows)
        yield GaugeMetricFamily(
            "evalhub_backlog_oldest_seconds", "Age of the oldest of them.", backlog.oldest_seconds
        )
        yield GaugeMetricFamily(
            "evalhub_workers", "Workers that are alive.", workers.list_live_workers().count()
        )
        for source in _sources:
            yield from source(self.instance_id)

    def _collect_totals(self) -> Iterator[Metric]:
        counts: Counter[tuple[str, ...]] = Counter()
        sums: dict[tuple[str, ...], float] = {}
        failures: Counter[tuple[str, ...]] = Counter()
        endings: Counter[tuple[str, ...]] = Counter()
        drops: Counter[tuple[str, ...]] = Counter()
        names: set[str] = set()
        # In order of first appearance, so that a name never moves between labels.
        rows = Rollup.objects.filter(instance=self.instance_id, hour=Rollup.ALL_TIME).order_by("id")
        for source, event, name, count, total in rows.values_list(
            "source", "event", "name", "count", "total"
        ):
            source = "live" if source.startswith("rule:") else source
            if event in (Event.SCORE, Event.CATEGORY):
                if len(names) < MAX_SCORE_NAMES:
                    names.add(name)
                labels = (name if name in names else OTHER_NAMES, source)
                counts[labels] += count
                sums[labels] = sums.get(labels, 0.0) + total
            elif event in _END_EVENTS:
                endings[source, event] += count
                if event == Event.FAILED:
                    failures[source, name] += count
            elif event in _DROP_EVENTS:
                drops[(event,)] += count
        scores = SummaryMetricFamily("evalhub_score", "Scores stored.", labels=["name", "source"])
        for key, count in counts.items():
            scores.add_metric(key, count, sums[key])
        yield scores
        yield _build_counter(
            "evalhub_evaluations", "Evaluations ended.", ["source", "status"], endings
        )
        yield _build_counter(
            "evalhub_failures", "Evaluations failed.", ["source", "cause"], failures
        )
        yield _build_counter("evalhub_spans_dropped", "Matches left unscored.", ["reason"], drops)


def _build_counter(
    name: str, description: str, labels: list[str], values: Counter[tuple[str, ...]]
) -> Metric:
    family = CounterMetricFamily(name, description, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family
