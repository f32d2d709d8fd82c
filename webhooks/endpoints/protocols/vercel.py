"""Chat routes of Vercel's AI SDK: the UI message stream, the older data stream, or text."""

import re
from collections.abc import Iterable, Iterator

from evalhub import jsontext
from webhooks.endpoints.payloads import (
    JsonObject,
    as_object,
    extract_text,
)
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AnswerBuilder,
    raise_failure,
    raise_incomplete,
    raise_on_error,
    raise_paused,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn

_DATA_STREAM_START = re.compile(r'[0-9a-k]:["{\[]')
_INCOMPLETE_REASONS = ("length", "content-filter", "error")


class Vercel(AgentProtocol):
    name = "vercel"
    label = "Vercel AI SDK"

    def build_request(self, turn: Turn) -> AgentRequest:
        messages = [
            {
                "id": f"{turn.conversation_id}-{index}",
                "role": message["role"],
                "parts": [{"type": "text", "text": message["content"]}],
            }
            for index, message in enumerate(turn.messages)
        ]
        body = {"id": turn.conversation_id, "trigger": "submit-message", "messages": messages}
        return AgentRequest(turn.url, body)

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        builder = AnswerBuilder()
        if response.is_stream:
            events = (as_object(value) or {"type": name} for name, value in response.iter_events())
            _add_events(builder, events)
        elif _DATA_STREAM_START.match(response.text):
            _add_events(builder, _parse_data_stream(response.text))
        elif response.media_type == "text/plain":
            # A text stream marks neither tool calls nor its end, so it is taken whole.
            builder.add_text(response.text)
        else:
            result = as_object(raise_on_error(response.parse_json()))
            builder.add_text(result.get("text") or extract_text(result.get("parts")))
        return builder.build_answer()


def _add_events(builder: AnswerBuilder, events: Iterable[JsonObject]) -> None:
    is_finished = is_new_step = False
    for event in events:
        call_id = event.get("toolCallId")
        match event.get("type"):
            case "start-step":
                is_new_step, is_finished = True, False
            case "text-delta":
                if is_new_step:
                    builder.clear_text()
                is_new_step = False
                builder.add_text(event.get("delta", event.get("textDelta")))
            case "tool-input-start" | "tool-input-available":
                builder.add_tool_call(call_id, event.get("toolName"), event.get("input"))
            case "tool-output-available":
                builder.add_tool_result(call_id, event.get("output"))
            case "tool-input-error" | "tool-output-error":
                builder.add_tool_result(
                    call_id, event.get("errorText"), name=event.get("toolName"), is_error=True
                )
            case "tool-approval-request" if not event.get("isAutomatic"):
                raise_paused("approval of a tool call")
            case "abort":
                raise_incomplete(event.get("reason", "aborted"))
            case "finish" if event.get("finishReason") in _INCOMPLETE_REASONS:
                raise_incomplete(event["finishReason"])
            case "finish" | "[DONE]":
                is_finished = True
    if not is_finished:
        raise_truncated_stream("a finish event")


def _parse_data_stream(text: str) -> Iterator[JsonObject]:
    """Version 4's lines, such as `0:"text"`, as the events of later versions."""
    for line in text.split("\n"):
        code, _, data = line.partition(":")
        try:
            value = jsontext.loads(data)
        except jsontext.JsonError:  # blank, or cut off
            continue
        fields = as_object(value)
        match code:
            case "0":
                yield {"type": "text-delta", "delta": value}
            case "3":
                raise_failure(value)
            case "9":
                yield {**fields, "type": "tool-input-available", "input": fields.get("args")}
            case "a":
                yield {**fields, "type": "tool-output-available", "output": fields.get("result")}
            case "d":
                yield {**fields, "type": "finish"}
            case "f":
                yield {"type": "start-step"}


PROTOCOL = Vercel()
