"""Runs that combine OAuth2, previews, protocols, conversations, polls and rate limits."""

import json
from itertools import count

import pytest

from tests.experiments.factory import get_score_values
from tests.support.endpoint import Response
from tests.support.token_server import TokenServer

TURNS = [{"input": {"turns": ["a", "b"]}}]
ADK = {"protocol": "adk", "agentName": "support", "outputPath": ""}
SECRET = "s3cr3t-t0ken-0123456789"


def build_accepted(location):
    return Response(202, {"status": "queued"}, {"Location": location, "Retry-After": 0})


def respond_as_adk(request):
    if request.path.endswith("/sessions"):
        return {"id": "session"}
    text = request.json["newMessage"]["parts"][0]["text"]
    return [{"content": {"parts": [{"text": f"{text} {request.headers['Authorization']}"}]}}]


def run_item(factory, agent, items=1, **config):
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(items), agent, **config))
    return row


def test_a_preview_gets_the_session_and_the_token_and_the_transcript_masks_it(factory, serve):
    tokens = TokenServer(serve)
    preview = serve(tokens.protect(respond_as_adk))
    agent = factory.create_agent(allowedUrlPatterns=[f"{preview.url}/pr-*"], **ADK, **tokens.fields)

    row = run_item(factory, agent, TURNS, webhookUrl=f"{preview.url}/pr-7/run")

    assert [turn["output"] for turn in row["turns"]] == ["a Bearer ********", "b Bearer ********"]
    assert preview.requests[0].path.startswith("/pr-7/apps/support/users/")
    assert (len(preview.requests), len(tokens.tokens), agent.requests) == (3, 1, [])


def test_a_token_revoked_between_polls_is_renewed_without_a_second_post(factory, serve):
    tokens = TokenServer(serve)

    def respond(request):
        if request.method == "GET":
            return {"answer": " ".join(tokens.tokens)}
        tokens.revoked.update(tokens.tokens)
        return build_accepted("/job")

    agent = factory.create_agent(tokens.protect(respond), **tokens.fields)
    assert run_item(factory, agent)["output"] == "******** ********"
    assert [request.method for request in agent.requests] == ["POST", "GET", "GET"]


def test_a_poll_of_another_origin_gets_no_token(factory, serve):
    tokens, storage = TokenServer(serve), serve(lambda request: {"answer": "ok"})
    agent = factory.create_agent(lambda request: build_accepted(storage.url), **tokens.fields)
    assert run_item(factory, agent)["output"] == "ok"
    assert storage.requests[0].headers["Authorization"] is None


def test_a_relative_location_resolves_against_the_redirect_target(factory, serve):
    target = serve(lambda r: {"answer": r.path} if r.method == "GET" else build_accepted("jobs/1"))
    redirect = Response(307, "", {"Location": f"{target.url}/v2/run"})
    agent = factory.create_agent(
        lambda r: redirect if r.method == "POST" else Response(404), headers={"X-Key": SECRET}
    )
    assert run_item(factory, agent)["output"] == "/v2/jobs/1"
    assert [request.headers["X-Key"] for request in target.requests] == [None, None]


def test_429s_in_a_conversation_keep_its_session_and_repeat_no_served_turn(factory):
    def respond(request):
        return Response(429) if len(agent.requests) in (3, 4) else respond_as_adk(request)

    agent = factory.create_agent(respond, **ADK)
    row = run_item(factory, agent, TURNS)
    assert [turn["output"] for turn in row["turns"]] == ["a None", "b None"]
    assert len({request.json["userId"] for request in agent.requests[1:]}) == 1
    assert len(agent.requests) == 5


def test_each_turn_of_a_protocol_is_polled(factory):
    def respond(request):
        if request.method == "GET":
            return {"choices": [{"message": {"content": request.path}}]}
        return build_accepted(f"/{len(request.json['messages'])}")

    agent = factory.create_agent(respond, protocol="openai-chat", outputPath="")
    assert [turn["output"] for turn in run_item(factory, agent, TURNS)["turns"]] == ["/1", "/3"]


def test_a_retry_uses_the_corrected_protocol_for_a_conversation(factory, api):
    agent = factory.create_agent(respond_as_adk, protocol="openai-chat", outputPath="")
    run = factory.complete_run(factory.create_dataset(TURNS), agent)
    agent.respond = respond_as_adk
    api.put(f"webhooks/{agent.id}", ADK)
    factory.finish_job(api.post(f"experiments/{run['id']}/retry"))
    assert factory.list_rows(run)[0]["output"] == "b None"


@pytest.mark.parametrize("location", ["key", "name", "failed-job", "redirect"])
def test_an_echoed_secret_is_masked(factory, location):
    call = {"id": "1", "name": SECRET if location == "name" else "find", "args": {SECRET: 1}}
    messages = [{"type": "ai", "tool_calls": [call]}, {"type": "ai", "content": "ok"}]
    responses = iter(
        {
            "failed-job": [build_accepted("/job"), {"status": "failed", "error": SECRET}],
            "redirect": [build_accepted("/job"), Response(301, "", {"Location": f"/{SECRET}"})],
        }.get(location, [{"messages": messages}])
    )
    fields = {"protocol": "langgraph", "agentName": "support", "outputPath": ""}
    agent = factory.create_agent(lambda r: next(responses), headers={"X-Key": SECRET}, **fields)
    text = json.dumps(run_item(factory, agent))
    assert (SECRET in text, "********" in text) == (False, True)


@pytest.mark.parametrize(
    "job",
    [
        {"status": "IN_QUEUE"},
        {"state": "waiting"},
        {"task_status": "PENDING"},
        {"runtimeStatus": "Running"},
        {"done": False},
    ],
    ids=str,
)
def test_an_unfinished_job_is_not_the_answer(factory, job):
    responses = iter([build_accepted("/job"), job, Response(200, "ok")])
    agent = factory.create_agent(lambda request: next(responses), outputPath="")
    assert run_item(factory, agent)["output"] == "ok"


@pytest.mark.parametrize(
    "job",
    [
        {"runtimeStatus": "Failed", "output": "No stock."},
        {"task_status": "FAILURE", "output": "No stock."},
        {"done": True, "error": {"message": "No stock."}, "output": ""},
    ],
    ids=str,
)
def test_a_failed_job_is_not_the_answer(factory, job):
    responses = iter([build_accepted("/job"), job])
    row = run_item(factory, factory.create_agent(lambda r: next(responses), outputPath="output"))
    assert (row["status"], "No stock." in row["errorMessage"]) == ("failed", True)


def test_a_scorer_polls_with_a_token_through_a_429(factory, serve):
    tokens, request_count = TokenServer(serve), count()
    responses = [build_accepted("/job"), Response(429, "", {"Retry-After": 0}), {"score": 0.5}]
    scorer = factory.create_scorer(tokens.protect(lambda r: responses[next(request_count)]))
    factory.api.put(f"webhooks/{scorer.webhook_id}", tokens.fields)
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), scorer)
    assert get_score_values(factory.list_rows(run)[0]) == {"quality": 0.5}
