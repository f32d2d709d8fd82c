"""Takes a dataset item through an agent's protocol, or plain HTTP, in resumable steps.

This module imports without Django and performs no I/O but through the `send` function that it is
given, so the server and the CLI share it.
"""

import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.invalid_values import InvalidValueError
from evalhub.outbound.errors import OutboundError
from evalhub.outbound.response import MAX_REPLY_BYTES, EndpointResponse
from webhooks.endpoints import conversations, polling
from webhooks.endpoints.conversations import Conversation, TurnRecord
from webhooks.endpoints.payloads import as_object, find_error_reason
from webhooks.endpoints.protocols.answers import AgentAnswer, AgentError, AgentToolCall
from webhooks.endpoints.protocols.base import AgentResponse, Continue, Message, Turn
from webhooks.endpoints.protocols.registry import HTTP, get_protocols, list_protocol_choices
from webhooks.endpoints.responses import ResponseError, ResponseParser, check_text_size
from webhooks.endpoints.templating import BodyTemplate

DEFAULT_BODY = "{{input}}"
MESSAGE_ROOTS = ("message", "messages")
# The expected output is not among them: it must never reach the agent.
ROOTS = ("input", "metadata", "id", "run", "dataset", "trace_id", *MESSAGE_ROOTS, "conversation_id")
MAX_TRUNCATED_RESULT_LENGTH = 2000


def parse_agent_body(request_template: str) -> BodyTemplate:
    return BodyTemplate(request_template if request_template.strip() else DEFAULT_BODY, ROOTS)


@dataclass(frozen=True, kw_only=True)
class AgentSettings:
    url: str
    protocol: str = HTTP
    agent_name: str = ""
    request_template: str = ""
    output_path: str = ""
    output_regex: str = ""
    stream_mode: str = "join"
    timeout_seconds: float = 60  # for each turn, with its polls

    def find_errors(self) -> dict[str, str]:
        """Return a message for each field, other than the URL, that cannot be saved."""
        errors = ResponseParser.find_errors(self.output_path, self.output_regex, self.stream_mode)
        try:
            parse_agent_body(self.request_template).check_roots()
        except InvalidValueError as error:
            errors["request_template"] = str(error)
        if protocol := get_protocols().get(self.protocol):
            if protocol.requires_agent_name and not self.agent_name.strip():
                errors["agent_name"] = (
                    f"The protocol {protocol.name} needs the name of {protocol.agent_name_meaning}."
                )
            for field in ("request_template", "output_path"):
                if getattr(self, field).strip():
                    errors[field] = (
                        f"The protocol {protocol.name} builds the request and finds the answer. "
                        f"Leave this empty, or choose the protocol {HTTP}."
                    )
        elif self.protocol != HTTP:
            errors["protocol"] = f"Choose one of {', '.join(dict(list_protocol_choices()))}."
        return errors


class HttpRequest(NamedTuple):
    url: str  # a poll's may have another origin, which must get no secret header
    body: bytes | None  # JSON; None for a GET
    headers: Mapping[str, str]
    timeout_seconds: float
    turn_index: int
    carries_message: bool  # false for a poll, and for creating a session


# Returns a response of any status. Raises OutboundError if there is none.
type Send = Callable[[HttpRequest], EndpointResponse]


@dataclass(slots=True)
class _Step:
    conversation: Conversation
    values: Mapping[str, Any]
    turn: Turn | None  # None if a template sends only the item's fields
    record: TurnRecord


class AgentDriver:
    """`values` holds the item's placeholders: `input`, `metadata`, `id`, `run` and `dataset`."""

    def __init__(
        self,
        settings: AgentSettings,
        generate_traceparent: Callable[[], str],
        redact_result: Callable[[str], str] = str,
    ) -> None:
        self._settings = settings
        self._generate_traceparent, self._redact_result = generate_traceparent, redact_result
        self._protocol = None if settings.protocol == HTTP else get_protocols()[settings.protocol]
        self._body = parse_agent_body(settings.request_template)
        self._parser = ResponseParser(
            settings.output_path, settings.output_regex, settings.stream_mode
        )
        roots = self._body.roots_used
        self._sends_messages = bool(self._protocol) or not roots.isdisjoint(MESSAGE_ROOTS)
        self._needs_id = self._sends_messages or "conversation_id" in roots

    def advance(
        self, conversation: Conversation, values: Mapping[str, Any], send: Send
    ) -> float | None:
        """Send the next turn or poll, and update `conversation`, which can then be stored.

        Returns the seconds until the next step, or None once the last turn has its answer.
        Raises only AgentError, whose message may quote the server and is neither redacted nor
        truncated. Calling again after an error repeats the step.
        """
        try:
            step, turn_count = self._begin_step(conversation, values)
            result = self._exchange(step, send)
            is_last_turn = len(conversation.turns) == turn_count
            # Earlier answers are history, and need not match the regex.
            if is_last_turn and isinstance(result, AgentAnswer):
                result.text = self._parser.apply_regex(result.text)
        except OutboundError as error:
            raise AgentError(error.message, kind=error.kind, has_reason=True) from None
        except ResponseError as error:
            raise AgentError(error.message, has_reason=error.has_reason) from None
        conversation.is_polling = not isinstance(result, AgentAnswer)
        if not isinstance(result, AgentAnswer):
            return result
        step.record.answer = self._redact_result(result.text)
        if result.tool_calls:
            step.record.tool_calls = self._prepare_tool_calls(result.tool_calls)
        return None if is_last_turn else 0.0

    def run(self, conversation: Conversation, values: Mapping[str, Any], send: Send) -> str:
        """Advance to the end, sleeping between polls. Returns the last answer."""
        while (delay_seconds := self.advance(conversation, values, send)) is not None:
            time.sleep(delay_seconds)
        return conversation.turns[-1].answer or ""

    def preview_request(self, values: Mapping[str, Any]) -> tuple[bytes, dict[str, Any]]:
        """Return the body of the first message, and the placeholders' values for it."""
        step, _ = self._begin_step(Conversation(), values)
        if self._protocol and step.turn:
            step.turn.state.update(self._protocol.preview_state)
        return self._build_request(step).body or b"null", self._build_placeholders(step)

    def _begin_step(
        self, conversation: Conversation, values: Mapping[str, Any]
    ) -> tuple[_Step, int]:
        """Return the step, and the number of turns in the input."""
        history: list[Message] = []
        texts, turns = [""], conversation.turns
        if self._needs_id and not conversation.id:
            conversation.id = str(uuid.uuid4())
        if self._sends_messages and conversations.has_turns(values["input"]):
            conversation.is_multi_turn, texts = True, conversations.list_turns(values["input"])
        elif self._sends_messages:
            *history, last = conversations.list_input_messages(values["input"])
            texts = [last["content"]]
        if not conversation.is_polling:
            if turns and turns[-1].answer is None:
                turns.pop()  # a retry gets a new trace
            turns.append(TurnRecord(texts[len(turns)], self._generate_traceparent(), time.time()))
        turn = None
        if self._sends_messages:
            turn = Turn(
                self._settings.url,
                self._settings.agent_name.strip(),
                conversation.id,
                history + conversation.list_messages(),
                conversation.is_multi_turn,
                conversation.protocol_state,
            )
        return _Step(conversation, values, turn, turns[-1]), len(texts)

    def _exchange(self, step: _Step, send: Send) -> AgentAnswer | float:
        """Return the turn's answer, or the seconds until its next poll."""
        conversation, record, protocol = step.conversation, step.record, self._protocol
        request = self._build_request(step)
        try:
            response = send(request)
        except OutboundError as error:
            if conversation.is_polling and error.retryable:
                return self._get_poll_delay(record, None)
            raise
        record.duration_ms = response.duration_ms
        if conversation.is_polling:
            record.duration_ms = round((time.time() - record.started_at) * 1000)
            if response.status in polling.TRANSIENT_STATUSES:
                return self._get_poll_delay(record, response.retry_after)
        is_poll = bool(conversation.poll_url)
        conversation.poll_url = polling.find_poll_url(request.url, response, is_poll=is_poll)
        if conversation.poll_url:
            return self._get_poll_delay(record, response.retry_after)
        if not (protocol and step.turn):
            return AgentAnswer(self._parser.apply_path(_check_status(response)), [])
        parsed = AgentResponse.from_endpoint(response)
        if protocol.should_resend(step.turn, parsed):
            return self._exchange(step, send)
        _check_status(response)
        match protocol.read_response(step.turn, parsed):
            case AgentAnswer() as answer:
                check_text_size(answer.text)
                return answer
            case Continue.POLL:
                return self._get_poll_delay(record, response.retry_after)
            case _:
                return self._exchange(step, send)

    def _build_request(self, step: _Step) -> HttpRequest:
        conversation, record = step.conversation, step.record
        url, timeout = self._settings.url, self._settings.timeout_seconds
        carries_message, body = not conversation.is_polling, None
        headers: Mapping[str, str] = {}
        if self._protocol and step.turn:
            request = self._protocol.build_request(step.turn)
            url, headers = request.url, request.headers
            body = None if request.body is None else jsontext.dump_bytes(request.body)
            carries_message &= request.carries_message
        elif carries_message:
            body = self._body.render(self._build_placeholders(step))
        if conversation.poll_url:
            url, body = conversation.poll_url, None
        if conversation.is_polling:
            remaining_seconds = record.started_at + timeout - time.time()
            timeout = min(timeout, max(remaining_seconds, polling.MIN_POLL_TIMEOUT_SECONDS))
        # Other requests are marked as not sampled, so that they add no spans to the turn's trace.
        traceparent = record.traceparent if carries_message else f"{record.traceparent[:-2]}00"
        headers = {
            **headers,
            "traceparent": traceparent,
            "X-Oodle-Experiment": step.values["run"]["id"],
        }
        turn_index = len(conversation.turns) - 1
        return HttpRequest(url, body, headers, timeout, turn_index, carries_message)

    def _build_placeholders(self, step: _Step) -> dict[str, Any]:
        values = {
            **step.values,
            "trace_id": step.record.trace_id,
            "conversation_id": step.conversation.id,
        }
        if step.turn:
            values |= {"message": step.turn.text, "messages": step.turn.messages}
        return values

    def _get_poll_delay(self, record: TurnRecord, retry_after: float | None) -> float:
        timeout = self._settings.timeout_seconds
        remaining_seconds = record.started_at + timeout - time.time()
        return polling.get_poll_delay(retry_after, remaining_seconds, timeout)

    def _prepare_tool_calls(self, calls: list[AgentToolCall]) -> list[AgentToolCall]:
        """Redact the calls, and truncate their results if they exceed the size of a response."""
        is_too_large = len(jsontext.dump_bytes(calls)) > MAX_REPLY_BYTES
        for call in calls:
            fields = [call.name, call.arguments, call.result, call.error]
            call.name, call.arguments, call.result, call.error = jsontext.map_strings(
                fields, self._redact_result
            )
            if is_too_large and call.result is not None:
                call.result = jsontext.to_text(call.result)[:MAX_TRUNCATED_RESULT_LENGTH]
        return calls


def _check_status(response: EndpointResponse) -> EndpointResponse:
    if response.ok:
        return response
    message = f"The endpoint answered HTTP {response.status}."
    body = jsontext.parse_embedded_json(response.text.strip())
    if body:
        message += f" Its reason: {find_error_reason(body) if as_object(body) else response.text}"
    raise AgentError(message, kind="http_status", has_reason=True)
