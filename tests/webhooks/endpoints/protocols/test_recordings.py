"""Recorded responses of real agent servers, served over loopback to a real run."""

import pytest

from tests.support.endpoint import Response
from tests.webhooks.endpoints.protocols.helpers import ANSWER, RECORDINGS

# What the error of each failed recording must quote, if not the scripted model's own failure.
REASONS = {
    "a2a-langgraph-stream-fails": "An internal error occurred",
    "a2a-no-version-header-fails": "is not supported",
    "adk-no-session-fails": "Session not found",
    "adk-run-fails": "Internal Server Error",
    "ag-ui-approval": "paused",
    "anthropic-stream-fails": "Overloaded",
    "fasta2a-stream-fails": "in the state failed",
    "langgraph-approval": "paused",
    "langgraph-stream-messages-fails": "OpenAIStreamServerError",
    "langgraph-wait-fails": "OpenAIAPIError",
    "vercel-ai-sdk-fails": "An error occurred",
    "vercel-approval": "paused",
}


def serve_recording(serve, recording):
    """The last response is repeated, for a request that is sent again."""

    def respond(request):
        response = recording["responses"][: len(endpoint.requests)][-1]
        headers = {"Content-Type": response["contentType"]}
        return Response(response["status"], response["body"], headers)

    endpoint = serve(respond)
    return endpoint


def create_webhook(api, serve, protocol, name):
    recording = RECORDINGS[protocol][name]
    endpoint = serve_recording(serve, recording)
    fields = {"url": endpoint.url + recording["path"], "protocol": protocol, "agentName": "support"}
    endpoint.id = api.post("webhooks", {"name": name, **fields})["id"]
    return endpoint


@pytest.mark.parametrize("protocol", RECORDINGS)
def test_a_run_stores_the_final_answer_or_the_servers_reason(factory, serve, protocol):
    single_turn = factory.create_dataset([{"input": {"question": "Where is order 1042?"}}])
    two_turns = factory.create_dataset(
        [{"input": {"turns": ["Where is my order?", "Order 1042."]}}]
    )
    jobs = {
        name: factory.launch_run(
            two_turns if name.endswith("two-turns") else single_turn,
            create_webhook(factory.api, serve, protocol, name),
        )
        for name in RECORDINGS[protocol]
    }
    factory.run_dispatcher(skip_delays=True)

    for name, job in jobs.items():
        [row] = factory.list_rows(job)
        if answer := RECORDINGS[protocol][name]["answer"]:
            assert (name, row["output"], row["errorMessage"]) == (name, answer, "")
        else:
            assert (name, row["status"], row["output"]) == (name, "failed", "")
            assert REASONS.get(name, "overloaded") in row["errorMessage"], name


@pytest.mark.parametrize("protocol", RECORDINGS)
def test_send_test(api, serve, protocol):
    name = next(name for name, each in RECORDINGS[protocol].items() if each["answer"] == ANSWER)
    endpoint = create_webhook(api, serve, protocol, name)

    result = api.post("webhook-tests", {"webhookId": endpoint.id, "input": "Where is it?"})

    assert (result["ok"], result["output"], result["statusCode"]) == (True, ANSWER, 200)
    assert result["requestBody"] == endpoint.requests[-1].json
    assert b"Where is it?" in endpoint.requests[-1].body
    assert result["traceId"] in endpoint.requests[-1].headers["traceparent"]
