"""The API server of Google's Agent Development Kit: `/run` and `/run_sse`."""

from urllib.parse import quote

from evalhub import jsontext
from webhooks.endpoints.payloads import JsonObject, as_object, extract_text, list_objects
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AgentError,
    AnswerBuilder,
    raise_failure,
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

_PAUSE_ACTIONS = ("requestedToolConfirmations", "requestedAuthConfigs")


class Adk(AgentProtocol):
    name = "adk"
    label = "Google ADK"
    agent_name_meaning = "the app"
    requires_agent_name = True
    preview_state = {"session_id": "(a new session)"}

    def build_request(self, turn: Turn) -> AgentRequest:
        text = turn.require_single_message()
        # A user for each conversation, so that state scoped to the user cannot cross items.
        user_id = f"evalhub-{turn.conversation_id}"
        if "session_id" not in turn.state:
            app = f"{turn.path.rpartition('/')[0]}/apps/{quote(turn.agent_name, safe='')}"
            url = turn.build_url(f"{app}/users/{user_id}/sessions")
            return AgentRequest(url, {}, carries_message=False)
        body = {
            "appName": turn.agent_name,
            "userId": user_id,
            "sessionId": turn.state["session_id"],
            "newMessage": {"role": "user", "parts": [{"text": text}]},
        }
        return AgentRequest(turn.url, body)

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer | Continue:
        if "session_id" not in turn.state:
            session_id = as_object(raise_on_error(response.parse_json())).get("id")
            if not isinstance(session_id, str):
                raise AgentError("The response to creating an ADK session has no id.")
            turn.state["session_id"] = session_id
            return Continue.NOW
        builder, is_partial = AnswerBuilder(), False
        for _, value in response.iter_events():
            for event in list_objects(value) or [as_object(value)]:
                if reason := event.get("errorMessage") or event.get("errorCode"):
                    raise_failure(reason)
                if "content" in event:
                    is_partial = bool(event.get("partial"))
                if not event.get("partial"):
                    _add_event(builder, event)
        if is_partial:
            raise_truncated_stream("a complete event")
        return builder.build_answer()


def _add_event(builder: AnswerBuilder, event: JsonObject) -> None:
    actions = as_object(event.get("actions"))
    for action in _PAUSE_ACTIONS:
        if actions.get(action):
            raise_paused({action: actions[action]})
    if (reason := event.get("finishReason")) not in (None, "STOP", "FINISH_REASON_UNSPECIFIED"):
        raise_incomplete(reason)
    if event.get("output") is not None:  # of a workflow's node
        builder.replace_text(jsontext.to_text(event["output"]))
    parts = list_objects(as_object(event.get("content")).get("parts"))
    builder.replace_text(extract_text([part for part in parts if not part.get("thought")]))
    for part in parts:
        if call := as_object(part.get("functionCall")):
            builder.add_tool_call(call.get("id"), call.get("name"), call.get("args"))
        if result := as_object(part.get("functionResponse")):
            value = result.get("response")
            is_error = bool(as_object(value).get("error"))
            builder.add_tool_result(
                result.get("id"), value, name=result.get("name"), is_error=is_error
            )
            if actions.get("skipSummarization") and value and not actions.get("escalate"):
                builder.replace_text(jsontext.to_text(as_object(value).get("result", value)))


PROTOCOL = Adk()
