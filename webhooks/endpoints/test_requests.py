"""Send test for a webhook: a real call, made by the code that runs use, with nothing stored."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol

from evalhub.errors import Busy
from evalhub.traces.context import generate_span_id
from webhooks.endpoints.agents import Agent, StepResult
from webhooks.endpoints.client import WebhookClient, WebhookSettings
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import parse_agent_body
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.models import Webhook

TEST_TIMEOUT_CAP_SECONDS = 120
# Each test holds one of the web server's threads while it waits.
MAX_CONCURRENT_TESTS = 12
SAMPLE_INPUT = {"question": "What is your return policy?"}

_test_slots = threading.BoundedSemaphore(MAX_CONCURRENT_TESTS)


@dataclass(frozen=True, kw_only=True)
class SampleItem:
    """The dataset item that a test or a preview sends."""

    input: Any
    metadata: Any = None
    uid: str = "test"
    dataset_uid: str = "test"
    dataset_name: str = "test"


class SampleItemSource(Protocol):
    """Implemented by the app that owns datasets, which this one cannot import."""

    def find_item(self, instance_id: int, item_uid: str) -> SampleItem | None: ...

    def find_first_item(self, instance_id: int, dataset_uid: str) -> SampleItem | None: ...


_item_source: SampleItemSource


def register_sample_item_source(source: SampleItemSource) -> None:
    global _item_source
    _item_source = source


def build_sample_values(
    instance_id: int, *, input: Any = None, item_uid: str = "", dataset_uid: str = ""
) -> dict[str, Any]:
    """Placeholder values for a test: a dataset item's, a dataset's first item's, or `input`."""
    item = None
    if item_uid:
        item = _item_source.find_item(instance_id, item_uid)
        if item is None:
            raise LookupError(f"There is no dataset item {item_uid!r}.")
    elif dataset_uid:
        item = _item_source.find_first_item(instance_id, dataset_uid)
    item = item or SampleItem(input=SAMPLE_INPUT if input is None else input)
    return {
        "input": item.input,
        "metadata": item.metadata,
        "id": item.uid,
        "run": {"id": "test", "name": "test"},
        "dataset": {"id": item.dataset_uid, "name": item.dataset_name},
    }


def send_webhook_test(webhook: Webhook, values: Mapping[str, Any]) -> dict[str, Any]:
    """`webhook` may be unsaved or edited; validate it with `edit_webhook(..., for_test=True)`."""
    settings = WebhookSettings.from_webhook(webhook)
    timeout = min(settings.timeout_seconds, TEST_TIMEOUT_CAP_SECONDS)
    client = WebhookClient(replace(settings, timeout_seconds=timeout), webhook)
    agent, conversation = Agent(client), Conversation()
    with acquire_test_slot():
        result = _run_conversation(agent, conversation, values)
    turn = conversation.turns[-1] if conversation.turns else None
    fields: dict[str, Any] = {
        "ok": result.failure is None,
        "traceId": turn.trace_id if turn else "",
    }
    if exchange := result.exchange:
        # After polls, the request that carried the message is shown with the final response.
        shown = replace(result.message_exchange or exchange, response=exchange.response)
        _, placeholders = agent.driver.preview_request(values)
        unknown_paths = parse_agent_body(webhook.request_template).find_unknown_paths(placeholders)
        fields |= client.describe_exchange(shown) | {"unknownPaths": unknown_paths}
    if result.failure:
        return {**fields, "error": result.failure.message}
    return {**fields, "output": client.redact((turn and turn.answer) or "")}


def _run_conversation(
    agent: Agent, conversation: Conversation, values: Mapping[str, Any]
) -> StepResult:
    """Return the last step's result. All turns together get TEST_TIMEOUT_CAP_SECONDS."""
    delivery_id, message_exchange = f"test_{generate_span_id()}", None
    timeout_cap: float = TEST_TIMEOUT_CAP_SECONDS
    deadline = time.monotonic() + timeout_cap
    while True:
        result = agent.advance(
            conversation, values, delivery_id=delivery_id, timeout_cap=timeout_cap
        )
        result.message_exchange = message_exchange = result.message_exchange or message_exchange
        if result.delay_seconds is None:
            return result
        timeout_cap = deadline - time.monotonic() - result.delay_seconds
        if timeout_cap <= 0:
            message = f"The test timed out after {TEST_TIMEOUT_CAP_SECONDS} s."
            return replace(result, failure=Failure("timeout", message))
        time.sleep(result.delay_seconds)


@contextmanager
def acquire_test_slot() -> Iterator[None]:
    if not _test_slots.acquire(blocking=False):
        raise Busy(
            f"{MAX_CONCURRENT_TESTS} tests are waiting for their replies. Try again shortly."
        )
    try:
        yield
    finally:
        _test_slots.release()
