"""What a run calls for each row: an agent's webhook, or a bare model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from evalhub.dispatch.handlers import Outcome, Unserved, Wait
from evalhub.traces.context import generate_trace_id
from experiments.runs.snapshots import AgentSnapshot, LocalSnapshot, ModelSnapshot, parse_target
from webhooks.endpoints.agents import Agent
from webhooks.endpoints.client import WebhookClient
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import MESSAGE_ROOTS, parse_agent_body
from webhooks.endpoints.failures import TOKEN_FAILURE, Failure
from webhooks.endpoints.llm.chat import ChatModel
from webhooks.endpoints.outages import report_agent_call, report_scorer_call
from webhooks.endpoints.templating import TextTemplate
from webhooks.scoring.retries import FIRST_RETRY_SECONDS, get_retry_delay, schedule_retry

# An agent may have side effects, so only calls that it did not process are retried.
RETRIED_STATUSES = (429, 502, 503, 504)


@dataclass(slots=True)
class Attempt:
    trace_id: str
    parent_span_id: str = ""
    output: str | None = None
    failure: Failure | None = None
    duration_ms: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    status_code: int | None = None  # of a failed call
    retry: Wait | None = None  # set if the failed call is to be repeated
    conversation: Conversation | None = None  # None if the other fields hold all of it
    delay_seconds: float | None = None  # set if the row has another turn or poll to make


class Target(ABC):
    """The constructor may read the database. `invoke` runs on a call thread, and must not."""

    # Passes an attempt's outcome on to the endpoint's circuit breaker and rate limit.
    report_call: Callable[[Outcome, Failure | None, int | None, str], Outcome | Unserved]

    @abstractmethod
    def invoke(
        self,
        values: Mapping[str, Any],
        delivery_id: str,
        attempt_count: int,
        conversation: Conversation,
    ) -> Attempt:
        """Make one attempt at the next step of `conversation`, after `attempt_count` failed."""


class AgentTarget(Target):
    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._agent = Agent(WebhookClient.load(snapshot.webhook))
        self.report_call = report_agent_call

    def invoke(
        self,
        values: Mapping[str, Any],
        delivery_id: str,
        attempt_count: int,
        conversation: Conversation,
    ) -> Attempt:
        result = self._agent.advance(conversation, values, delivery_id=delivery_id)
        if result.delay_seconds is not None:
            trace_id = conversation.turns[-1].trace_id
            return Attempt(trace_id, conversation=conversation, delay_seconds=result.delay_seconds)
        attempt, failure = build_attempt(conversation, result.failure), result.failure
        response = result.exchange.response if result.exchange else None
        if failure and failure.kind == "http_status" and response:
            attempt.status_code = response.status
        if failure and not attempt_count and (cause := _get_retry_cause(failure, attempt)):
            delay_seconds = get_retry_delay(FIRST_RETRY_SECONDS, failure.retry_after)
            attempt.retry = Wait(delay_seconds, f"Waiting to retry. {cause}", attempted=True)
        return attempt


def _get_retry_cause(failure: Failure, attempt: Attempt) -> str:
    """Return "" unless the agent did not process the call."""
    if attempt.status_code in RETRIED_STATUSES:
        return f"The agent answered HTTP {attempt.status_code}."
    return failure.message if failure.kind == TOKEN_FAILURE and failure.retryable else ""


def build_attempt(conversation: Conversation, failure: Failure | None) -> Attempt:
    """The result of a conversation that has ended."""
    if not conversation.turns:  # the item could not be sent
        return Attempt(generate_trace_id(), failure=failure)
    turn = conversation.turns[-1]
    attempt = Attempt(
        turn.trace_id, turn.parent_span_id, turn.answer, failure, conversation.duration_ms
    )
    if conversation.is_multi_turn or turn.tool_calls:
        attempt.conversation = conversation.copy_transcript()
    return attempt


class ModelTarget(Target):
    def __init__(self, snapshot: ModelSnapshot) -> None:
        self._model = ChatModel.load(snapshot.model)
        self._prompt = parse_prompt(snapshot.prompt)
        self.report_call = report_scorer_call

    def invoke(
        self,
        values: Mapping[str, Any],
        delivery_id: str,
        attempt_count: int,
        conversation: Conversation,
    ) -> Attempt:
        trace_id = generate_trace_id()
        prompt = self._prompt.render(_build_prompt_values(values, trace_id))
        if prompt == self._prompt.render({}):
            message = "None of the prompt's placeholders finds anything in this item."
            return Attempt(trace_id, failure=Failure("empty_prompt", message))
        completion = self._model.complete(prompt)
        return Attempt(
            trace_id,
            output=self._model.redact_result(completion.text),
            failure=completion.failure,
            duration_ms=completion.duration_ms,
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            cost_usd=completion.cost_usd,
            status_code=completion.status_code,
            retry=schedule_retry(completion.failure, attempt_count),
        )


def parse_prompt(text: str) -> TextTemplate:
    """Any root name is allowed, since it may be a field of the item's input."""
    names = TextTemplate(text, ()).unknown_roots
    if not names:
        raise ValidationError("The prompt needs a placeholder for the item, such as {{input}}.")
    if names & {"expected_output", "expectedOutput"}:
        raise ValidationError("The expected output is for scorers, and never reaches the model.")
    return TextTemplate(text, names, parse_embedded=True)


def _build_prompt_values(values: Mapping[str, Any], trace_id: str) -> dict[str, Any]:
    fields = values["input"] if isinstance(values["input"], dict) else {}
    return {**fields, **values, "trace_id": trace_id}


def check_prompt(prompt: str, items: Iterable[Mapping[str, Any]]) -> None:
    """Reject a placeholder that no item fills: it is a typo, and would render as empty text."""
    template, unresolved = parse_prompt(prompt), None
    for values in items:
        missing = template.find_unknown_paths(_build_prompt_values(values, ""))
        unresolved = [name for name in missing if unresolved is None or name in unresolved]
        if not unresolved:
            return
    if unresolved:
        raise ValidationError(
            f"{{{{{unresolved[0]}}}}} finds nothing in any of the dataset's items."
        )


def check_request_template(text: str, items: Iterable[Mapping[str, Any]]) -> None:
    """Reject a template written for other items, which would send null for every field."""
    template = parse_agent_body(text)
    names = template.list_placeholders(("input", "metadata"))
    if not names or not template.roots_used.isdisjoint(MESSAGE_ROOTS):
        return
    if not any(set(names).difference(template.find_unknown_paths(item)) for item in items):
        placeholders = ", ".join(f"{{{{{name}}}}}" for name in names)
        raise ValidationError(
            f"The webhook's request template reads {placeholders}, "
            "which no item of the dataset has."
        )


def build_target(stored: Mapping[str, Any]) -> Target:
    snapshot = parse_target(stored)
    assert not isinstance(snapshot, LocalSnapshot), "a local agent's calls are never queued"
    return AgentTarget(snapshot) if isinstance(snapshot, AgentSnapshot) else ModelTarget(snapshot)


def leaves_traces(stored: Mapping[str, Any] | None) -> bool:
    return stored is None or stored["type"] != "model"
