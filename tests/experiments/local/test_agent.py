import json
import time

import pytest

from experiments.local import agent as local_agent
from tests.support.endpoint import Raw, Response
from webhooks.endpoints.driver import AgentSettings

SECRET = "local-secret-0123456789"


@pytest.fixture(autouse=True)
def _skip_retry_delays(monkeypatch):
    monkeypatch.setattr(local_agent, "FIRST_RETRY_SECONDS", 0)


def call_agent(url, **settings):
    """Return the last turn and the error."""
    call = {
        "id": "1",
        "values": {"input": "Hello", "run": {"id": "run"}},
        "traceparents": [f"00-{index:032x}-{1:016x}-01" for index in range(1, 5)],
        "maxRetries": 3,
    }
    agent = local_agent.LocalAgent(AgentSettings(url=url, **settings), {"X-Key": SECRET}, 1)
    result = agent.call_agent(call)
    assert SECRET not in str(result)
    return json.loads(result["conversation"])["turns"][-1], result["error"]


@pytest.mark.parametrize(("status", "request_count"), [(429, 4), (503, 2), (500, 1)])
def test_only_unprocessed_calls_are_retried_each_with_a_new_trace(serve, status, request_count):
    endpoint = serve(lambda request: Response(status))
    assert f"HTTP {status}" in call_agent(endpoint.url)[1]
    assert len({request.headers["traceparent"] for request in endpoint.requests}) == request_count


def test_headers_do_not_follow_a_redirect_to_another_origin(serve):
    other = serve(lambda request: Response(200, "done"))
    locations = [other.url, "/second"]
    endpoint = serve(lambda request: Response(307, headers={"Location": locations.pop()}))
    assert call_agent(endpoint.url)[0]["answer"] == "done"
    keys = [request.headers["X-Key"] for request in endpoint.requests + other.requests]
    assert keys == [SECRET, SECRET, None]


def test_a_redirect_error_omits_the_query(serve):
    endpoint = serve(lambda request: Response(301, headers={"Location": f"/v2{request.path}"}))
    error = call_agent(f"{endpoint.url}/run?code=function-key")[1]
    assert error == "The endpoint answered 301 (Location: /v2/run). Use the final URL."


@pytest.mark.parametrize("has_framing", [True, False])
def test_timeout_ends_a_slow_stream(serve, has_framing):
    def stream_slowly():
        if not has_framing:
            yield b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
        for _ in range(100):
            time.sleep(0.05)
            yield b"text "

    endpoint = serve(
        lambda r: Response(200, stream_slowly()) if has_framing else Raw(stream_slowly())
    )
    turn, error = call_agent(endpoint.url, timeout_seconds=0.3)
    assert (turn["answer"], error) == (None, "The call timed out after 0.3 s.")


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (Raw([]), "The connection to the agent failed"),
        (Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut"]), "connection to the agent"),
        (Response(200, "x" * (4 * 2**20 + 1)), "over 4 MB"),
        (Response(200, {"echo": SECRET}), 'The reply began: {"echo": "********"}'),
    ],
    ids=["disconnect", "truncated", "too large", "no output"],
)
def test_bad_response_fails_the_row(serve, response, message):
    assert message in call_agent(serve(lambda request: response).url, output_path="answer")[1]
