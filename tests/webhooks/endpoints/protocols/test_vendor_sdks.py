"""The requests, checked by each vendor's own server or types."""

import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard
from ag_ui import core as ag_ui
from ag_ui.encoder import EventEncoder
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from bedrock_agentcore.runtime import BedrockAgentCoreApp
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from tests.support.waiting import wait_until
from tests.webhooks.endpoints.protocols.helpers import ScriptedAgent
from webhooks.endpoints.protocols.answers import AgentError


@contextmanager
def serve_app(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = server.force_exit = True
        thread.join()


def send_turns(api, protocol, url, *turns):
    return api.post("webhook-tests", {"url": url, "protocol": protocol, "input": {"turns": turns}})


class HistoryExecutor(AgentExecutor):
    """Answers with all the messages of the context, in two chunks of one artifact."""

    def __init__(self):
        self._histories = {}

    async def execute(self, context, event_queue):
        await event_queue.enqueue_event(new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        await updater.start_work(updater.new_agent_message([new_text_part("Thinking.")]))
        history = self._histories.setdefault(context.context_id, [])
        history.append(context.get_user_input())
        if history[-1] == "fail":
            await updater.failed(updater.new_agent_message([new_text_part("Out of credit.")]))
            return
        await updater.add_artifact([new_text_part("Got ")], artifact_id="a")
        await updater.add_artifact([new_text_part(",".join(history))], artifact_id="a", append=True)
        await updater.complete()

    async def cancel(self, context, event_queue):
        raise NotImplementedError


@pytest.mark.parametrize("path", ["/rpc", "/message:send", "/message:stream", "/v1/message:send"])
def test_a2a_server(api, path):
    card = AgentCard(name="support", capabilities=AgentCapabilities(streaming=True))
    handler = DefaultRequestHandler(HistoryExecutor(), InMemoryTaskStore(), card)
    routes = [
        *create_jsonrpc_routes(handler, "/rpc"),
        *create_rest_routes(handler, enable_v0_3_compat=True),
    ]
    with serve_app(FastAPI(routes=routes)) as url:
        result = send_turns(api, "a2a", url + path, "a", "b")
        assert result.get("output") == "Got a,b", result
        assert "Out of credit." in send_turns(api, "a2a", url + path, "a", "fail")["error"]


def test_ag_ui_server(api):
    app = FastAPI()

    @app.post("/")
    def run_agent(run: ag_ui.RunAgentInput):
        ids = {"thread_id": run.thread_id, "run_id": run.run_id}
        text = f"({','.join(message.content for message in run.messages)})"
        events = [
            ag_ui.RunStartedEvent(**ids),
            ag_ui.TextMessageChunkEvent(message_id="1", delta="Let me check."),
            ag_ui.ToolCallChunkEvent(tool_call_id="c", tool_call_name="find", delta="{}"),
            ag_ui.ToolCallResultEvent(message_id="2", tool_call_id="c", content="found"),
            ag_ui.TextMessageChunkEvent(message_id="3", delta=text),
            ag_ui.RunErrorEvent(message="Out of credit.")
            if "fail" in text
            else ag_ui.RunFinishedEvent(**ids),
        ]
        encoder = EventEncoder()
        return StreamingResponse(map(encoder.encode, events), media_type=encoder.get_content_type())

    with serve_app(app) as url:
        assert send_turns(api, "ag-ui", url, "a", "b")["output"] == "(a,(a),b)"
        assert "Out of credit." in send_turns(api, "ag-ui", url, "fail")["error"]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_agentcore_server(api, is_streamed):
    app, histories = BedrockAgentCoreApp(), {}

    def generate_chunks(history):
        yield "Got "
        if history[-1] == "fail":
            raise RuntimeError("Out of credit.")
        yield ",".join(history)

    @app.entrypoint
    def invoke(payload, context):
        history = histories.setdefault(context.session_id, [])
        history.append(payload["prompt"])
        chunks = generate_chunks(history)
        return chunks if is_streamed else {"result": "".join(chunks)}

    with serve_app(app) as url:
        url += "/invocations"
        assert send_turns(api, "agentcore", url, "a", "b")["output"] == "Got a,b"
        assert send_turns(api, "agentcore", url, "c")["output"] == "Got c"
        assert "Out of credit." in send_turns(api, "agentcore", url, "fail")["error"]


@pytest.mark.parametrize(
    ("protocol", "request_type"),
    [
        ("anthropic", MessageCreateParamsNonStreaming),
        ("openai-chat", CompletionCreateParamsNonStreaming),
        ("openai-responses", ResponseCreateParamsNonStreaming),
    ],
)
def test_a_request_matches_the_vendors_type(protocol, request_type):
    adapter = TypeAdapter(request_type)
    roles = ["system", "user", "assistant", "user"]
    for item_input in ("Hello", [{"role": role, "content": role} for role in roles]):
        agent = ScriptedAgent(protocol)
        with pytest.raises(AgentError, match="HTTP 410"):
            agent.run(item_input)
        [body] = agent.bodies
        # Unknown keys are dropped, and iterables are validated only when they are consumed.
        validated = adapter.validate_python(body)
        assert {k: v if isinstance(v, str | int) else list(v) for k, v in validated.items()} == body
