"""The LangGraph server's `/runs/wait` and `/runs/stream`."""

import re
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
    raise_on_error,
    raise_paused,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn

_RUN_PATH = re.compile(r"(?:/threads/[^/]+)?(?:/runs(?P<mode>/wait|/stream)?)?$")
_ASSISTANT_TYPES = ("ai", "assistant", "AIMessageChunk")
_ANSWER_KEYS = ("answer", "output", "response", "result")


class LangGraph(AgentProtocol):
    name = "langgraph"
    label = "LangGraph"
    agent_name_meaning = "the assistant or graph"
    requires_agent_name = True

    def build_request(self, turn: Turn) -> AgentRequest:
        match = _RUN_PATH.search(turn.path)
        base, mode = (turn.path[: match.start()], match["mode"]) if match else (turn.path, None)
        body: dict[str, Any] = {
            "assistant_id": turn.agent_name,
            "input": {"messages": turn.messages[-1:] if turn.is_multi_turn else turn.messages},
        }
        # A thread named in the URL would carry one item's messages into the next.
        if turn.is_multi_turn:
            base += f"/threads/{turn.conversation_id}"
            body["if_not_exists"] = "create"
        if mode == "/stream":
            body["stream_mode"] = "values"
        return AgentRequest(turn.build_url(f"{base}/runs{mode or '/wait'}"), body)

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        state: JsonObject = {}
        streamed: dict[str, dict[str, Any]] = {}  # by id
        for name, value in response.parse_events():
            # A graph's state may have a field named `error`, which is no failure of the run.
            if name == "error" or "__error__" in as_object(value):
                raise_failure(as_object(value).get("__error__", value))
            if interrupt := as_object(value).get("__interrupt__"):
                raise_paused([each.get("value") for each in list_objects(interrupt)])
            match name, value:
                case "" | "values", dict():
                    state = value
                case "messages", [dict(chunk), *_]:
                    _merge_chunk(streamed, chunk)
                case "messages/partial" | "messages/complete", list():
                    streamed |= {str(each.get("id")): each for each in list_objects(value)}
                case "updates", dict():
                    for update in map(as_object, value.values()):
                        for each in list_objects(update.get("messages")):
                            streamed[str(each.get("id") or len(streamed))] = each
        messages = list_objects(state.get("messages")) or list(streamed.values())
        if messages and messages[-1].get("is_unfinished"):
            raise_truncated_stream("the last chunk of the message")
        builder = AnswerBuilder()
        new_messages = list_after_user_message(messages)
        for message in new_messages:
            _add_message(builder, message)
        if state.get("structured_response") is not None:
            builder.replace_text(jsontext.to_text(state["structured_response"]))
        elif not new_messages:  # a graph whose state has its own fields
            for value in [state[key] for key in _ANSWER_KEYS if state.get(key)][:1]:
                builder.replace_text(jsontext.to_text(value))
        if not builder.text:
            raise_on_error(state)
        return builder.build_answer()


def _get_type(message: JsonObject) -> Any:
    return message.get("type") or message.get("role")


def _merge_chunk(messages: dict[str, dict[str, Any]], chunk: dict[str, Any]) -> None:
    key = str(chunk.get("id"))
    if chunk.get("type") != "AIMessageChunk":
        messages[key] = chunk
        return
    message = messages.setdefault(key, {"type": "ai", "is_unfinished": True})
    message.setdefault("pieces", []).append(extract_text(chunk.get("content")))
    calls = [call for call in list_objects(chunk.get("tool_calls")) if call.get("name")]
    message.setdefault("streamed_calls", []).extend(calls)
    metadata = as_object(chunk.get("response_metadata"))
    reasons = (metadata.get("finish_reason"), metadata.get("stop_reason"))
    if chunk.get("chunk_position") == "last" or any(reasons):
        message["is_unfinished"] = False


def _add_message(builder: AnswerBuilder, message: JsonObject) -> None:
    text = extract_text(message.get("pieces", message.get("content")))
    if _get_type(message) in _ASSISTANT_TYPES:
        builder.replace_text(text)
        for call in list_objects(message.get("streamed_calls", message.get("tool_calls"))):
            builder.add_tool_call(call.get("id"), call.get("name"), call.get("args"))
    elif _get_type(message) == "tool":
        builder.add_tool_result(
            message.get("tool_call_id"),
            text or message.get("content"),
            name=message.get("name"),
            is_error=message.get("status") == "error",
        )


PROTOCOL = LangGraph()
