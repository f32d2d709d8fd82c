"""Anthropic's Messages API."""

from webhooks.endpoints.payloads import JsonObject, as_object, extract_text, list_objects
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AgentError,
    AnswerBuilder,
    raise_incomplete,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import AgentProtocol, AgentRequest, AgentResponse, Turn

API_VERSION = "2026-10-21"
MAX_TOKENS = 8192  # the API requires a limit


class Anthropic(AgentProtocol):
    name = "anthropic"
    label = "Anthropic Messages"
    agent_name_meaning = "the model"

    def build_request(self, turn: Turn) -> AgentRequest:
        model = turn.agent_name or "default"
        messages = [each for each in turn.messages if each["role"] != "system"]
        body = {"model": model, "max_tokens": MAX_TOKENS, "messages": messages}
        if system := [each["content"] for each in turn.messages if each["role"] == "system"]:
            body["system"] = "\n\n".join(system)
        return AgentRequest(turn.url, body, {"anthropic-version": API_VERSION})

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer:
        builder, stop_reason, call_id = AnswerBuilder(), None, None
        for _, event in response.iter_events():
            match event:
                case {"content": list(blocks)}:
                    for block in list_objects(blocks):
                        _add_block(builder, block)
                    stop_reason = event.get("stop_reason") or "end_turn"
                case {"type": "message_start"}:
                    builder.clear_text()
                    stop_reason = None
                case {"type": "content_block_start", "content_block": dict(block)}:
                    call_id = block.get("id")
                    _add_block(builder, block)
                case {"type": "content_block_delta", "delta": dict(delta)}:
                    builder.add_text(delta.get("text"))
                    builder.add_argument_text(call_id, delta.get("partial_json"))
                case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                    stop_reason = reason
                case {"type": "message_stop"}:
                    stop_reason = stop_reason or "end_turn"
        if stop_reason is None:
            if response.is_stream:
                raise_truncated_stream("a stop_reason")
            raise AgentError("The response is not an Anthropic message.")
        if stop_reason not in ("end_turn", "stop_sequence", "tool_use"):
            raise_incomplete(stop_reason)
        if stop_reason == "tool_use":
            builder.clear_text()
        return builder.build_answer()


def _add_block(builder: AnswerBuilder, block: JsonObject) -> None:
    block_type = str(block.get("type"))
    if block_type == "text":
        builder.add_text(block.get("text"))
    elif block_type.endswith("tool_use"):
        builder.add_tool_call(block.get("id"), block.get("name"), block.get("input"))
    elif block_type.endswith("tool_result"):
        content = block.get("content")
        is_error = bool(block.get("is_error") or as_object(content).get("error_code"))
        result = extract_text(content) or content
        builder.add_tool_result(block.get("tool_use_id"), result, is_error=is_error)


PROTOCOL = Anthropic()
