"""The Agent-User Interaction protocol."""

import uuid
from typing import Any

from evalhub import jsontext
from webhooks.endpoints.payloads import (
    JsonObject,
    as_object,
    extract_text,
    list_after_user_message,
    list_objects,
)
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AnswerBuilder,
    raise_failure,
    raise_incomplete,
    raise_paused,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn


class AgUi(AgentProtocol):
    name = "ag-ui"
    label = "AG-UI"

    def build_request(self, turn: Turn) -> AgentRequest:
        # Servers that keep the thread recognize earlier messages by id.
        messages = [
            {"id": f"{turn.conversation_id}-{index}", **message}
            for index, message in enumerate(turn.messages)
        ]
        body = {
            "threadId": turn.conversation_id,
            "runId": str(uuid.uuid4()),
            "state": turn.state.get("state", {}),
            "messages": [*turn.state.get("messages", messages[:-1]), messages[-1]],
            "tools": [],
            "context": [],
            "forwardedProps": {},
        }
        return AgentRequest(turn.url, body, {"Accept": "text/event-stream"})

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        builder, is_finished = AnswerBuilder(), False
        message_id = call_id = None
        snapshot: list[dict[str, Any]] = []
        for _, value in response.iter_events():
            event = as_object(value)
            match event.get("type"):
                case "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" if event.get("delta"):
                    if event.get("messageId", message_id) != message_id:
                        message_id = event["messageId"]
                        builder.clear_text()
                    builder.add_text(event["delta"])
                case "TOOL_CALL_START" | "TOOL_CALL_CHUNK" | "TOOL_CALL_ARGS":
                    call_id = event.get("toolCallId") or call_id
                    builder.add_tool_call(call_id, event.get("toolCallName"))
                    builder.add_argument_text(call_id, event.get("delta"))
                case "TOOL_CALL_RESULT":
                    builder.add_tool_result(event.get("toolCallId"), event.get("content"))
                case "MESSAGES_SNAPSHOT":
                    snapshot = list_objects(event.get("messages"))
                    _add_snapshot(builder, snapshot)
                case "STATE_SNAPSHOT" if turn.is_multi_turn:
                    turn.state["state"] = event.get("snapshot")
                case "CUSTOM" if event.get("name") == "on_interrupt":
                    raise_paused(event.get("value"))
                case "RUN_ERROR":
                    raise_failure(event)
                case "RUN_STARTED":
                    is_finished = False
                case "RUN_FINISHED":
                    _check_outcome(event)
                    if not builder.text and event.get("result") is not None:
                        builder.replace_text(jsontext.to_text(event["result"]))
                    is_finished = True
        if not is_finished:
            raise_truncated_stream("RUN_FINISHED")
        answer = builder.build_answer()
        # The server's own history has its message ids and tool calls, so the next turn sends that.
        turn.state.pop("messages", None)
        if snapshot and extract_text(snapshot[-1].get("content")) == answer.text:
            turn.state["messages"] = snapshot
        return answer


def _check_outcome(event: JsonObject) -> None:
    outcome = as_object(event.get("outcome")) or {"type": event.get("outcome") or "success"}
    if outcome.get("type") == "interrupt":
        messages = [each.get("message") for each in list_objects(outcome.get("interrupts"))]
        raise_paused(" ".join(map(str, filter(None, messages))) or event.get("interrupt", "input"))
    if outcome.get("type") != "success":
        raise_incomplete(outcome.get("type"))


def _add_snapshot(builder: AnswerBuilder, messages: list[dict[str, Any]]) -> None:
    for message in list_after_user_message(messages):
        if message.get("role") == "assistant":
            builder.replace_text(extract_text(message.get("content")))
            for call in list_objects(message.get("toolCalls")):
                function = as_object(call.get("function"))
                builder.add_tool_call(
                    call.get("id"), function.get("name"), function.get("arguments")
                )
                builder.clear_text()
        elif message.get("role") == "tool":
            error = message.get("error")
            result = error or message.get("content")
            builder.add_tool_result(message.get("toolCallId"), result, is_error=bool(error))


PROTOCOL = AgUi()
