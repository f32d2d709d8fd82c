"""OpenAI's Chat Completions API."""

from typing import Any

from webhooks.endpoints.payloads import JsonObject, as_object, extract_text, list_objects
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AgentError,
    AnswerBuilder,
    raise_incomplete,
    raise_on_error,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn
from webhooks.endpoints.streams import DONE

# Compatible servers have their own words for a normal end.
NORMAL_FINISH_REASONS = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete")
_TOOL_FINISH_REASONS = ("tool_calls", "function_call")


class OpenAiChat(AgentProtocol):
    name = "openai-chat"
    label = "OpenAI Chat Completions"
    agent_name_meaning = "the model"

    def build_request(self, turn: Turn) -> AgentRequest:
        body = {"model": turn.agent_name or "default", "messages": turn.messages}
        return AgentRequest(turn.url, body)

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        builder, finish_reason = AnswerBuilder(), None
        call_ids: dict[str, Any] = {}  # a stream names a call once, and then its index
        for name, event in response.iter_events():
            if name == DONE:
                finish_reason = finish_reason or "stop"
            for choice in list_objects(as_object(event).get("choices"))[:1]:
                raise_on_error(choice)
                _add_message(
                    builder, as_object(choice.get("delta") or choice.get("message")), call_ids
                )
                default = finish_reason if response.is_stream else "stop"
                finish_reason = choice.get("finish_reason") or default
        if finish_reason is None:
            if response.is_stream:
                raise_truncated_stream("a finish_reason")
            raise AgentError("The response is not a chat completion.")
        if finish_reason in _TOOL_FINISH_REASONS:
            builder.clear_text()
        elif str(finish_reason).lower() not in NORMAL_FINISH_REASONS:
            raise_incomplete(finish_reason)
        return builder.build_answer()


def _add_message(builder: AnswerBuilder, message: JsonObject, call_ids: dict[str, Any]) -> None:
    if message.get("role") == "tool":
        builder.add_tool_result(message.get("tool_call_id"), message.get("content"))
        return
    # A refusal is what the user would read, so it is scored as the answer.
    builder.add_text(extract_text(message.get("content")) or message.get("refusal"))
    for offset, call in enumerate(list_objects(message.get("tool_calls"))):
        index, function = str(call.get("index", offset)), as_object(call.get("function"))
        call_id = call_ids[index] = call.get("id") or call_ids.get(index, index)
        arguments = function.get("arguments")
        builder.add_tool_call(call_id, function.get("name"), as_object(arguments) or None)
        builder.add_argument_text(call_id, arguments)


PROTOCOL = OpenAiChat()
