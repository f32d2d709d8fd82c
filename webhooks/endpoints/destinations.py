"""Webhooks and LLM connections as the dispatcher's destinations: their limits and their status."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily, Metric

from evalhub import resources
from evalhub.accounts.models import Actor
from evalhub.dispatch.handlers import Limits, register_limits
from evalhub.dispatch.states import DestinationStatus, Health, load_statuses, reset_state
from evalhub.monitoring.metrics import register_metric_source
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook

type Endpoint = Webhook | LlmConnection

_MODELS: dict[str, type[Endpoint]] = {"webhook": Webhook, "connection": LlmConnection}


class EndpointStatus(NamedTuple):
    type: str  # a key of _MODELS
    id: int
    name: str
    status: DestinationStatus

    @property
    def url_name(self) -> str:
        return f"admin:webhooks_{_MODELS[self.type]._meta.model_name}_change"


def register_destinations() -> None:
    for prefix, model in _MODELS.items():
        register_limits(prefix, partial(_read_limits, model))
    register_metric_source(_collect_metrics)


def get_destination(endpoint: Endpoint) -> str:
    return f"{'webhook' if isinstance(endpoint, Webhook) else 'connection'}:{endpoint.pk}"


def save_endpoint(endpoint: Endpoint, actor: Actor) -> None:
    """Store a validated endpoint. The edit may have ended its outage, so its state is reset."""
    resources.save_resource(endpoint, actor)
    reset_state(get_destination(endpoint))


def load_endpoint_status(endpoint: Endpoint) -> DestinationStatus:
    name = get_destination(endpoint)
    return load_statuses([name]).get(name, DestinationStatus())


def list_endpoint_statuses(instance_id: int) -> list[EndpointStatus]:
    statuses, healthy = load_statuses(), DestinationStatus()
    return [
        EndpointStatus(prefix, pk, name, statuses.get(f"{prefix}:{pk}", healthy))
        for prefix, model in _MODELS.items()
        for pk, name in model.objects.filter(instance=instance_id).values_list("id", "name")
    ]


def _read_limits(model: type[Endpoint], destinations: list[str]) -> dict[str, Limits]:
    """A name may end in a third segment, for another URL that has the endpoint's limits."""
    ids = {name: int(name.split(":")[1]) for name in destinations}
    rows = model.objects.filter(id__in=ids.values()).values_list(
        "id", "max_concurrency", "max_requests_per_second"
    )
    limits = {pk: Limits(concurrency, rate or math.inf) for pk, concurrency, rate in rows}
    return {name: limits[pk] for name, pk in ids.items() if pk in limits}


def _collect_metrics(instance_id: int) -> Iterator[Metric]:
    endpoints = list_endpoint_statuses(instance_id)
    for state, description in (
        (Health.PAUSED, "1 while the endpoint's circuit breaker is open."),
        (Health.RATE_LIMITED, "1 while calls to the endpoint are slowed after HTTP 429."),
    ):
        gauge = GaugeMetricFamily(f"evalhub_endpoint_{state}", description, labels=["type", "name"])
        for endpoint in endpoints:
            gauge.add_metric([endpoint.type, endpoint.name], endpoint.status.state == state)
        yield gauge
