"""Responses recorded from real agent servers, and a driver that needs no socket."""

import json
from pathlib import Path

from evalhub.outbound.response import EndpointResponse
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import AgentDriver, AgentSettings

ANSWER = "Order 1042 ships on Friday."
EVENTS = "text/event-stream"
TRACEPARENT = f"00-{'1' * 32}-{'2' * 16}-01"
# By protocol and name. A scripted model was behind each server; `answer` is null for a failure.
RECORDINGS = {
    path.stem: json.loads(path.read_text())
    for path in sorted(Path(__file__).with_name("recordings").glob("*.json"))
}


def build_response(body, content_type="application/json", status=200, **headers):
    text = body if isinstance(body, str) else json.dumps(body)
    return EndpointResponse(status, {"Content-Type": content_type, **headers}, text.encode(), 1)


def build_stream(*events):
    """Each event is its data, or a tuple of its name and data."""
    named = (event if isinstance(event, tuple) else ("message", event) for event in events)
    text = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in named)
    return build_response(text, EVENTS)


class ScriptedAgent:
    """Answers the driver's requests with `responses`, in order. A plain value is sent as JSON."""

    def __init__(self, protocol, *responses, url="http://agent.test/run", **settings):
        settings = AgentSettings(url=url, protocol=protocol, agent_name="support", **settings)
        self.driver = AgentDriver(settings, lambda: TRACEPARENT)
        self.conversation, self.requests, self.delays = Conversation(), [], []
        self._responses = iter(responses)

    @property
    def bodies(self):
        return [request.body and json.loads(request.body) for request in self.requests]

    def run(self, item_input="Where is order 1042?"):
        values = {"input": item_input, "run": {"id": "run"}}
        while (delay := self.driver.advance(self.conversation, values, self._send)) is not None:
            self.delays.append(delay)
        return self.conversation.turns[-1]

    def _send(self, request):
        self.requests.append(request)
        response = next(self._responses, None) or build_response("no response is left", status=410)
        if isinstance(response, Exception):
            raise response
        return response if isinstance(response, EndpointResponse) else build_response(response)
