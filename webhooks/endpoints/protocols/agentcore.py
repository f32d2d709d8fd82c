"""The `/invocations` contract of Amazon Bedrock AgentCore Runtime, which leaves the body open."""

from collections.abc import Iterable
from typing import Any

from evalhub import jsontext
from webhooks.endpoints.payloads import (
    JsonObject,
    as_object,
    extract_text,
    is_tool_event,
    list_event_types,
    list_objects,
)
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AnswerBuilder,
    raise_failure,
    raise_incomplete,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn
from webhooks.endpoints.streams import DONE, METADATA_EVENTS, PROGRESS_EVENTS

SESSION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"
_ANSWER_KEYS = ("result", "response", "output", "answer", "message", "content", "text", "data")
_SKIPPED_EVENTS = METADATA_EVENTS | PROGRESS_EVENTS
_INCOMPLETE_REASONS = ("max_tokens", "interrupt", "guardrail_intervened", "content_filtered")


class AgentCore(AgentProtocol):
    name = "agentcore"
    label = "Bedrock AgentCore"

    def build_request(self, turn: Turn) -> AgentRequest:
        body = {"prompt": turn.require_single_message()}
        return AgentRequest(turn.url, body, {SESSION_HEADER: turn.conversation_id})

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        builder = AnswerBuilder()
        if response.media_type == "text/plain":
            builder.add_text(response.text)
            return builder.build_answer()
        events = [(name, value) for name, value in response.iter_events() if name != DONE]
        objects = [as_object(value) for _, value in events]
        for event in objects:
            if event.get("status") in ("error", "failed") or event.get("force_stop"):
                raise_failure(event.get("force_stop_reason", event))
        if not response.is_stream:
            builder.add_text(_find_answer(events[0][1]))
        elif any(as_object(event.get("event")) for event in objects):
            _add_converse_stream(builder, objects)
        else:
            _add_chunks(builder, events)
        return builder.build_answer()


def _unwrap_answer(value: Any) -> Any:
    """Descend through the usual keys, as in `{"result": {"content": [...]}}`."""
    while keys := [key for key in _ANSWER_KEYS if key in as_object(value)]:
        value = next((value[key] for key in keys if value[key]), value[keys[0]])
    return value


def _find_answer(body: Any) -> str:
    value = _unwrap_answer(body)
    return "" if value is None else extract_text(value) or jsontext.to_text(value)


def _add_chunks(builder: AnswerBuilder, events: list[tuple[str, Any]]) -> None:
    for index, (name, value) in enumerate(events, 1):
        if is_tool_event(name, value):
            builder.clear_text()
        elif _SKIPPED_EVENTS.isdisjoint(list_event_types(name, value)):
            is_object = isinstance(value, dict)
            text = extract_text(_unwrap_answer(value)) if is_object else _find_answer(value)
            # A final event may repeat the whole answer.
            if is_object and index == len(events) and text == builder.text:
                return
            builder.add_text(text)


def _add_converse_stream(builder: AnswerBuilder, events: Iterable[JsonObject]) -> None:
    """Strands relays the model's events, between which it repeats their text in other shapes."""
    call_id, is_open = None, False
    for event in events:
        match event:
            case {"event": {"messageStart": _}}:
                builder.clear_text()
                is_open = True
            case {"event": {"contentBlockStart": {"start": {"toolUse": dict(call)}}}}:
                call_id = call.get("toolUseId")
                builder.add_tool_call(call_id, call.get("name"))
            case {"event": {"contentBlockDelta": {"delta": dict(delta)}}}:
                builder.add_text(delta.get("text"))
                builder.add_argument_text(call_id, as_object(delta.get("toolUse")).get("input"))
            case {"event": {"messageStop": dict(stop)}}:
                if stop.get("stopReason") in _INCOMPLETE_REASONS:
                    raise_incomplete(stop["stopReason"])
                is_open = False
            case {"message": {"content": list(blocks)}}:
                for result in list_objects(
                    [as_object(block).get("toolResult") for block in blocks]
                ):
                    content = extract_text(result.get("content")) or result.get("content")
                    is_error = result.get("status") == "error"
                    builder.add_tool_result(result.get("toolUseId"), content, is_error=is_error)
    if is_open:
        raise_truncated_stream("messageStop")


PROTOCOL = AgentCore()
