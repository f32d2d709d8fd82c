"""Agent2Agent 1.0 and 0.3, over JSON-RPC or HTTP+JSON."""

import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from evalhub import jsontext
from webhooks.endpoints.payloads import (
    JsonObject,
    as_object,
    find_error_reason,
    list_after_user_message,
    list_objects,
)
from webhooks.endpoints.protocols.answers import (
    AgentAnswer,
    AgentError,
    AnswerBuilder,
    raise_failure,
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

# Invalid request, unknown method, invalid params, unsupported version: the agent did not run.
_VERSION_ERROR_CODES = (-32600, -32601, -32602, -32009)
_REST_SUFFIX = re.compile(r"/message(?::|%3[Aa])(send|stream)$")
_EVENT_WRAPPERS = ("task", "statusUpdate", "artifactUpdate", "message", "msg")
_RUNNING_STATES = ("submitted", "working")


@dataclass
class _Task:
    """A task as its events describe it."""

    id: str = ""
    context_id: str = ""
    state: str = ""
    message: JsonObject = field(default_factory=dict)  # of the latest status
    history: list[JsonObject] = field(default_factory=list)
    progress: list[JsonObject] = field(default_factory=list)
    artifacts: dict[str, list[JsonObject]] = field(default_factory=dict)

    def apply_event(self, event: JsonObject) -> None:
        event = as_object(event.get("result", event))
        event = next((as_object(event[key]) for key in _EVENT_WRAPPERS if key in event), event)
        self.context_id = str(event.get("contextId") or self.context_id)
        if "role" in event:  # a message in place of a task
            self.message, self.state = event, self.state or "completed"
            return
        self.id = str(event.get("taskId") or event.get("id") or self.id)
        self.history = list_objects(event.get("history")) or self.history
        for artifact in list_objects(event.get("artifacts", [event.get("artifact")])):
            key = str(artifact.get("artifactId", len(self.artifacts)))
            if not event.get("append"):
                self.artifacts[key] = []
            self.artifacts.setdefault(key, []).extend(_list_parts(artifact))
        if status := as_object(event.get("status")):
            state = str(status.get("state")).lower().removeprefix("task_state_")
            self.state, self.message = state.replace("_", "-"), as_object(status.get("message"))
            if self.state in _RUNNING_STATES:
                self.progress.append(self.message)


class A2a(AgentProtocol):
    name = "a2a"
    label = "A2A"

    def build_request(self, turn: Turn) -> AgentRequest:
        is_old = turn.state.get("version") == "0.3"
        headers = {} if is_old else {"A2A-Version": "1.0"}
        rest = _REST_SUFFIX.search(turn.path)
        params: dict[str, Any]
        if task_id := turn.state.get("running_task"):
            if rest:
                path = f"{turn.path[: rest.start()]}/tasks/{quote(task_id, safe='')}"
                return AgentRequest(turn.build_url(path), None, headers)
            method, params = "tasks/get" if is_old else "GetTask", {"id": task_id}
        else:
            text = turn.require_single_message()
            message: JsonObject = {"role": "ROLE_USER", "parts": [{"text": text}]}
            if is_old and rest:
                message = {"role": "ROLE_USER", "content": [{"text": text}]}
            elif is_old:
                parts = [{"kind": "text", "text": text}]
                message = {"kind": "message", "role": "user", "parts": parts}
            ids = {key: turn.state[key] for key in ("contextId", "taskId") if turn.state.get(key)}
            method = "message/send" if is_old else "SendMessage"
            params = {"message": {"messageId": str(uuid.uuid4()), **message, **ids}}
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return AgentRequest(turn.url, params if rest else call, headers)

    def should_resend(self, turn: Turn, response: AgentResponse) -> bool:
        if "version" in turn.state and "rejection" not in turn.state:
            return False
        body = jsontext.parse_embedded_json(response.text)
        code = as_object(as_object(body).get("error")).get("code")
        if code not in _VERSION_ERROR_CODES and response.status not in (400, 422):
            return False
        reason = find_error_reason(body)
        if "rejection" in turn.state:
            raise_failure(f"{turn.state['rejection']} (as A2A 1.0); {reason} (as A2A 0.3)")
        turn.state |= {"version": "0.3", "rejection": reason}
        return True

    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer | Continue:
        task = _Task()
        for _, event in response.iter_events():
            task.apply_event(as_object(event))
        if not task.state:
            raise AgentError("The response holds neither an A2A task nor a message.")
        is_running = task.state in _RUNNING_STATES
        turn.state.setdefault("version", "1.0")
        turn.state.pop("rejection", None)
        turn.state |= {
            "contextId": task.context_id,
            "running_task": task.id if is_running else "",
            "taskId": task.id if task.state == "input-required" else "",
        }
        if is_running and (response.is_stream or not task.id):
            raise_truncated_stream("a final task state")
        return Continue.POLL if is_running else _build_answer(task)


def _build_answer(task: _Task) -> AgentAnswer:
    status = AnswerBuilder()
    _add_parts(status, _list_parts(task.message))
    if task.state == "auth-required":
        raise_paused(f"authentication. {status.text}".strip())
    if task.state not in ("completed", "input-required"):
        # ADK gives a generic status, and the cause in a message of the history.
        for message in list_after_user_message(task.history):
            if "adk_error_code" in as_object(message.get("metadata")):
                _add_parts(status, _list_parts(message), " ")
        reason = f"The task ended in the state {task.state}. {status.text}"
        raise AgentError(reason.strip(), has_reason=True)

    builder, history = AnswerBuilder(), list_after_user_message(task.history)
    for message in (*task.progress, *history):
        builder.clear_text()
        _add_parts(builder, _list_parts(message))
    last_message = builder.text if history else ""
    builder.clear_text()
    if task.state == "input-required":
        # A question to the user is an answer. A request to approve a tool call is not.
        for part in _list_parts(task.message):
            if "data" in part:
                raise_paused(part["data"])
    else:
        for parts in task.artifacts.values():
            separator = "\n\n" if builder.text else ""
            _add_parts(builder, parts, separator)
    builder.replace_text(builder.text or status.text or last_message)
    return builder.build_answer()


def _list_parts(owner: JsonObject) -> list[dict[str, Any]]:
    return list_objects(owner.get("parts", owner.get("content")))


def _add_parts(builder: AnswerBuilder, parts: Iterable[JsonObject], separator: str = "") -> None:
    """Data parts are the answer only where there is no text."""
    values = []
    for part in parts:
        metadata, data = as_object(part.get("metadata")), as_object(part.get("data"))
        # Frameworks prefix these keys with their own name, as in adk_thought.
        marks = {key.rpartition("_")[2]: value for key, value in metadata.items()}
        if marks.get("thought") or marks.get("type") in ("thinking", "reasoning"):
            continue
        if marks.get("type") == "function_call":
            builder.add_tool_call(data.get("id"), data.get("name"), data.get("args"))
            separator = ""
        elif marks.get("type") == "function_response":
            builder.add_tool_result(data.get("id"), data.get("response"), name=data.get("name"))
        elif "tool_calls" in data or "tool_results" in data:
            _add_langgraph_tools(builder, data)
        elif isinstance(part.get("text"), str):
            builder.add_text(separator + part["text"])
            separator = ""
        elif "data" in part:
            values.append(part["data"])
    if values and not builder.text:
        builder.add_text(jsontext.to_text(values[0] if len(values) == 1 else values))


def _add_langgraph_tools(builder: AnswerBuilder, data: JsonObject) -> None:
    for call in list_objects(data.get("tool_calls")):
        builder.add_tool_call(call.get("id"), call.get("name"), call.get("args"))
    for result in list_objects(data.get("tool_results")):
        builder.add_tool_result(
            result.get("toolCallId"),
            result.get("content"),
            name=result.get("name"),
            is_error=result.get("status") == "error",
        )


PROTOCOL = A2a()
