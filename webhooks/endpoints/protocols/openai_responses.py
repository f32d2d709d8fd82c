"""OpenAI's Responses API."""

from urllib.parse import quote

from webhooks.endpoints.payloads import JsonObject, as_object, extract_text, list_objects
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AnswerBuilder,
    raise_incomplete,
    raise_on_error,
    raise_paused,
    raise_truncated_stream,
)
from webhooks.endpoints.protocols.base import (
    AgentProtocol,
    AgentRequest,
    AgentResponse,
    Continue,
    Turn,
)

_TERMINAL_EVENTS = ("response.completed", "response.failed", "response.incomplete")


class OpenAiResponses(AgentProtocol):
    name = "openai-responses"
    label = "OpenAI Responses"
    agent_name_meaning = "the model"

    def build_request(self, turn: Turn) -> AgentRequest:
        if response_id := turn.state.get("running_response"):
            return AgentRequest(turn.build_url(f"{turn.path}/{quote(response_id, safe='')}"))
        messages = turn.messages if len(turn.messages) > 1 else turn.text
        return AgentRequest(turn.url, {"model": turn.agent_name or "default", "input": messages})

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer | Continue:
        result = _read_stream(response) if response.is_stream else response.parse_json()
        result = as_object(raise_on_error(result))
        status = result.get("status") or "completed"
        if status in ("queued", "in_progress") and result.get("id"):
            turn.state["running_response"] = str(result["id"])
            return Continue.POLL
        turn.state.pop("running_response", None)
        if status != "completed":
            raise_incomplete(as_object(result.get("incomplete_details")).get("reason", status))
        builder = AnswerBuilder()
        if not result.get("output"):
            builder.add_text(result.get("output_text"))
        for item in list_objects(result.get("output")):
            _add_item(builder, item)
        return builder.build_answer()


def _read_stream(response: AgentResponse) -> JsonObject:
    """Some servers leave the output out of the terminal event."""
    items, deltas, result = [], [], None
    for name, value in response.iter_events():
        event = as_object(value)
        event_type = event.get("type", name)
        if event_type == "response.output_item.done":
            items.append(event.get("item"))
        elif event_type == "response.output_text.delta":
            deltas.append(event.get("delta"))
        elif event_type in _TERMINAL_EVENTS:
            result = {"status": event_type.partition(".")[2], **as_object(event.get("response"))}
    if result is None:
        raise_truncated_stream("response.completed")
    output = result.get("output") or items or [{"content": deltas}]
    return {**result, "output": output}


def _add_item(builder: AnswerBuilder, item: JsonObject) -> None:
    item_type, call_id = str(item.get("type", "message")), item.get("call_id") or item.get("id")
    if item_type == "message" and item.get("phase") != "commentary":
        refusals = [part.get("refusal") for part in list_objects(item.get("content"))]
        builder.replace_text(extract_text(item.get("content")) or extract_text(refusals))
    elif item_type == "mcp_approval_request":
        raise_paused(f"approval of the tool {item.get('name')}")
    elif item_type.endswith("_call_output"):
        builder.add_tool_result(call_id, item.get("output"))
    elif item_type.endswith("_call"):
        arguments = item.get("arguments", item.get("action", item.get("input")))
        builder.add_tool_call(call_id, item.get("name", item_type.removesuffix("_call")), arguments)
        if "call_id" not in item:  # the server ran it
            is_error = bool(item.get("error")) or item.get("status") == "failed"
            result = item.get("error") or item.get("output", item.get("results"))
            builder.add_tool_result(call_id, result, is_error=is_error)


PROTOCOL = OpenAiResponses()
