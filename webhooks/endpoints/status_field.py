"""The `endpointStatus` field of webhooks and LLM connections."""

from functools import cached_property

from rest_framework import serializers

from evalhub.api.serializers import Body, Number, Text
from evalhub.dispatch.states import DestinationStatus, Health, load_statuses
from webhooks.endpoints.destinations import Endpoint, get_destination


class EndpointStatusSerializer(Body):
    """Whether calls are paused by the circuit breaker, or slowed after HTTP 429."""

    state = serializers.ChoiceField([health.value for health in Health])
    reason = Text(allow_blank=True, help_text="Why calls wait, if they do.")
    paused_at = serializers.DateTimeField(allow_null=True)
    requests_per_second = Number(allow_null=True, help_text="The rate allowed, while slowed.")

    def get_attribute(self, instance: Endpoint) -> DestinationStatus:
        return self._statuses.get(get_destination(instance), DestinationStatus())

    @cached_property
    def _statuses(self) -> dict[str, DestinationStatus]:
        """One query serves every row of a list."""
        return load_statuses()
