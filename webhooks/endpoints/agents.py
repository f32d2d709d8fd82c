"""Calls to an agent from the server, as experiments and webhook tests make them."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from evalhub.outbound.errors import OutboundError
from evalhub.outbound.response import EndpointResponse
from evalhub.traces.context import format_traceparent, generate_issued_ids
from webhooks.endpoints.client import Exchange, WebhookClient, WebhookSettings
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import AgentDriver, AgentSettings, HttpRequest
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.protocols.answers import AgentError

MAX_REASON_LENGTH = 1000


def build_agent_settings(settings: WebhookSettings) -> AgentSettings:
    names = AgentSettings.__dataclass_fields__
    return AgentSettings(**{name: getattr(settings, name) for name in names})


def generate_traceparent() -> str:
    return format_traceparent(*generate_issued_ids())


@dataclass(slots=True)
class StepResult:
    exchange: Exchange | None = None  # the last; None if the item could not be sent
    message_exchange: Exchange | None = None  # the last that carried the user's message
    failure: Failure | None = None
    delay_seconds: float | None = None  # until the next step; None after the last, or a failure


class Agent:
    def __init__(self, client: WebhookClient) -> None:
        self.client = client
        self.driver = AgentDriver(
            build_agent_settings(client.settings), generate_traceparent, client.redact_result
        )

    def advance(
        self,
        conversation: Conversation,
        values: Mapping[str, Any],
        *,
        delivery_id: str,
        timeout_cap: float = float("inf"),
    ) -> StepResult:
        """Make one step, as `AgentDriver.advance` does."""
        result = StepResult()

        def send_request(request: HttpRequest) -> EndpointResponse:
            # An endpoint may deduplicate by this id, so only a retry of the same request shares it.
            suffix = f"_turn{request.turn_index + 1}" if request.turn_index else ""
            if not request.carries_message:
                suffix += f"_{uuid.uuid4().hex}"
            result.exchange = exchange = self.client.send_request(
                request.body,
                request.headers,
                url=request.url,
                delivery_id=delivery_id + suffix,
                timeout_cap=min(request.timeout_seconds, timeout_cap),
            )
            if request.carries_message:
                result.message_exchange = exchange
            if exchange.response:
                return exchange.response
            assert exchange.failure
            failure = exchange.failure
            raise OutboundError(failure.kind, failure.message, failure.retryable)

        try:
            result.delay_seconds = self.driver.advance(conversation, values, send_request)
        except AgentError as error:
            result.failure = self._build_failure(error, result.exchange)
        return result

    def _build_failure(self, error: AgentError, exchange: Exchange | None) -> Failure:
        message = self.client.redact(str(error))[:MAX_REASON_LENGTH]
        if exchange and exchange.failure and exchange.failure.kind == error.kind:
            return replace(exchange.failure, message=message, reply_start="")
        if exchange and exchange.response and not error.has_reason:
            return self.client.build_parse_failure(exchange.response, message)
        return Failure(error.kind, message)
