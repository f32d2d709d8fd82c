"""Rows that take several steps: turns and polls."""

import json
import threading
import time

from evalhub.dispatch.dispatcher import Dispatcher
from evalhub.dispatch.models import Work
from evalhub.traces.models import TracePin
from experiments.runs.models import RunItem, RunTurn
from tests.experiments.factory import EXACT, NO_TOOL_ERRORS, get_job_counts, get_score_values
from tests.experiments.runs.test_scoring import build_trace
from tests.support.endpoint import Response
from tests.support.sandbox import share_sandbox
from tests.support.spans import build_span

TEMPLATE = '{"text": {{message}}, "id": {{conversation_id}}, "history": {{messages}}}'
ITEM = {"input": {"turns": ["a", "b", "c"]}, "expectedOutput": "C"}
TRANSCRIPT = [
    {"role": role, "content": content}
    for text in "abc"
    for role, content in (("user", text), ("assistant", text.upper()))
]
SECRET = "s3cr3t-t0ken-0123456789"


def answer_in_upper_case(request):
    return {"answer": request.json["text"].upper()}


def list_texts(agent):
    return [request.json["text"] for request in agent.requests]


def list_pinned_ids():
    return set(TracePin.objects.values_list("trace_id", flat=True))


def build_accepted(location, retry_after=0):
    return Response(202, {"status": "queued"}, {"Location": location, "Retry-After": retry_after})


def test_turns_are_sent_in_order_and_kept(factory, instance, log_in):
    agent = factory.create_agent(answer_in_upper_case, requestTemplate=TEMPLATE)
    run = factory.complete_run(factory.create_dataset([ITEM]), agent, EXACT, repetitions=2)

    row, other_row = factory.list_rows(run)
    assert (row["output"], get_score_values(row)) == ("C", {"exact-match": 1})
    assert [turn["input"] + turn["output"] for turn in row["turns"]] == ["aA", "bB", "cC"]
    trace_ids = [turn["traceId"] for turn in row["turns"]]
    requests = [r for r in agent.requests if r.headers["traceparent"][3:35] in trace_ids]
    assert [r.json["history"] for r in requests] == [TRANSCRIPT[:count] for count in (1, 3, 5)]
    assert len({r.json["id"] for r in requests}) == 1
    assert len({r.json["id"] for r in agent.requests}) == 2
    assert len({r.headers["webhook-id"] for r in agent.requests}) == 6
    assert row["traceId"] == trace_ids[-1]
    assert list_pinned_ids() == {*trace_ids, *(turn["traceId"] for turn in other_row["turns"])}

    export = factory.api.request("GET", f"experiments/{run['id']}/export", format="jsonl")
    exported = json.loads(b"".join(export.streaming_content).splitlines()[0])
    assert [turn["trace_id"] for turn in exported["turns"]] == trace_ids
    factory.api.send_spans(build_trace(requests[0]))
    url = f"/admin/experiments/run/{RunItem.objects.first().run_id}/rows/{row['id']}/"
    page = log_in("viewer", {instance: "viewer"}).get(url).content.decode()
    assert ("Turn 3 of 3" in page, trace_ids[0] in page, trace_ids[1] in page) == (
        True,
        True,
        False,
    )


def test_a_template_without_a_message_gets_the_input_whole(factory):
    agent = factory.create_agent(lambda r: {"answer": "ok"})
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset([ITEM]), agent))
    assert ([r.json for r in agent.requests], row["turns"]) == ([ITEM["input"]], [])


def test_every_scorer_type_reads_the_conversation(factory, settings):
    share_sandbox(settings.DATA_DIR)
    webhook = factory.create_scorer(lambda r: 1, requestTemplate="{{conversation}}")
    value = f"ctx.observation.conversation == {TRANSCRIPT!r}"
    source = f"def evaluate(ctx):\n return EvaluationResult(scores=[Score('same', {value})])"
    model = factory.create_model(lambda r: '{"reasoning": "", "score": 1}')
    judge = {"name": "judge", "type": "llm", "prompt": "Grade {{conversation}}"}
    run = factory.complete_run(
        factory.create_dataset([ITEM]),
        factory.create_agent(answer_in_upper_case, requestTemplate=TEMPLATE),
        webhook,
        factory.create_code_template("code", source),
        factory.api.post("eval-templates", judge)["id"],
        evalConnectionId=model.id,
    )
    assert webhook.requests[0].json == TRANSCRIPT
    assert get_score_values(factory.list_rows(run)[0])["same"] == 1
    prompt = model.requests[0].json["messages"][-1]["content"]
    assert json.loads(prompt.removeprefix("Grade ")) == TRANSCRIPT


def test_a_conversation_resumes_after_its_worker_dies(factory):
    gate = threading.Event()

    def respond(request):
        if len(agent.requests) == 2:
            gate.wait(30)
        return answer_in_upper_case(request)

    agent = factory.create_agent(respond, requestTemplate=TEMPLATE)
    job, dead_worker = factory.launch_run(factory.create_dataset([ITEM]), agent), Dispatcher()
    while len(agent.requests) < 2:
        dead_worker.tick()
        time.sleep(0.005)
    dead_worker._lease.release_all()  # as the supervisor does once the lease has expired

    assert get_job_counts(factory.finish_job(job)) == ("completed", 1, 1, 0)
    gate.set()
    assert list_texts(agent) == ["a", "b", "b", "c"]
    assert len({r.json["id"] for r in agent.requests}) == 1
    assert agent.requests[1].headers["webhook-id"] == agent.requests[2].headers["webhook-id"]
    assert agent.requests[-1].json["history"] == TRANSCRIPT[:5]


def test_each_turn_has_its_own_retry(factory):
    def respond(request):
        return Response(503) if len(agent.requests) % 2 else answer_in_upper_case(request)

    agent = factory.create_agent(respond, requestTemplate=TEMPLATE)
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset([ITEM]), agent))
    assert (row["output"], "".join(list_texts(agent))) == ("C", "aabbcc")


def test_a_failed_turn_keeps_the_transcript_and_a_retry_restarts_it(factory):
    def respond(request):
        if len(agent.requests) == 2:
            return Response(500, {"error": {"message": f"Bad key {request.headers['X-Key']}"}})
        return answer_in_upper_case(request)

    agent = factory.create_agent(respond, requestTemplate=TEMPLATE, headers={"X-Key": SECRET})
    run = factory.complete_run(factory.create_dataset([ITEM]), agent)
    [row] = factory.list_rows(run)
    assert row["errorMessage"] == "The endpoint answered HTTP 500. Its reason: Bad key ********"
    assert (row["output"], [turn["output"] for turn in row["turns"]]) == ("", ["A", None])

    factory.finish_job(factory.api.post(f"experiments/{run['id']}/retry"))
    [row] = factory.list_rows(run)
    assert (row["output"], "".join(list_texts(agent))) == ("C", "ababc")
    assert agent.requests[0].json["id"] != agent.requests[-1].json["id"]
    assert list_pinned_ids() == {turn["traceId"] for turn in row["turns"]}


def test_the_trajectory_covers_every_turns_trace(factory, no_trace_wait):
    agent = factory.create_agent(answer_in_upper_case, requestTemplate=TEMPLATE)
    run = factory.complete_run(factory.create_dataset([ITEM]), agent)

    def rescore_with_traces(*spans):
        factory.api.send_spans(list(spans))
        body = {"evaluatorIds": [NO_TOOL_ERRORS]}
        factory.finish_job(factory.api.post(f"experiments/{run['id']}/rescore", body))
        return get_score_values(factory.list_rows(run)[0])

    first, second, third = agent.requests
    assert rescore_with_traces(*build_trace(second), *build_trace(third)) == {}
    assert rescore_with_traces(*build_trace(first, tool_fails=True)) == {"no-tool-errors": 0}


def test_metrics_are_sums_over_all_turns(factory):
    agent = factory.create_agent(answer_in_upper_case, requestTemplate=TEMPLATE)
    run = factory.complete_run(factory.create_dataset([ITEM]), agent)

    def send_trace(request, input_tokens):
        usage = {"gen_ai.usage.input_tokens": input_tokens, "gen_ai.usage.cost": 0.25}
        trace_id = bytes.fromhex(request.headers["traceparent"][3:35])
        factory.api.send_spans([build_span(attributes=usage, trace_id=trace_id)])
        [row] = factory.list_rows(run, sort="totalTokens")
        return [row["metrics"][name] for name in ("inputTokens", "costUsd", "spanCount")]

    first, second, third = agent.requests
    assert send_trace(third, 300) == send_trace(first, 100) == [None, None, None]
    assert send_trace(second, 200) == [600, 0.75, 3]
    totals = {metric["name"]: metric["total"] for metric in factory.get_run(run)["metrics"]}
    assert (totals["inputTokens"], totals["costUsd"]) == (600, 0.75)
    factory.api.delete(f"experiments/{run['id']}")
    assert not RunTurn.objects.exists()


def test_revealed_tool_calls_are_the_trajectory_without_a_trace(factory, no_trace_wait):
    def respond(request):
        status = request.json["input"]["messages"][0]["content"]
        tool_messages = [
            {"type": "ai", "tool_calls": [{"id": "1", "name": "find", "args": {"order": 7}}]},
            {"type": "tool", "tool_call_id": "1", "content": f"key {SECRET}", "status": status},
        ]
        return {"messages": [*tool_messages * (status != "none"), {"type": "ai", "content": "ok"}]}

    fields = {"protocol": "langgraph", "agentName": "support", "outputPath": ""}
    agent = factory.create_agent(respond, headers={"X-Key": SECRET}, **fields)
    reader = factory.create_scorer(lambda r: 1, requestTemplate="[{{tool_calls}}, {{trajectory}}]")
    dataset = factory.create_dataset([{"input": text} for text in ("success", "error", "none")])
    rows = factory.list_rows(factory.complete_run(dataset, agent, NO_TOOL_ERRORS, reader))

    assert [get_score_values(row).get("no-tool-errors") for row in rows] == [1, 0, None]
    calls = [{"name": "find", "arguments": {"order": 7}, "result": "key ********", "error": None}]
    assert (rows[0]["toolCalls"], rows[0]["traceState"]) == (calls, "missing")
    [[step]] = [r.json[1] for r in reader.requests if r.json[0] == calls]
    assert (step["tool_name"], step["input"]) == ("find", '{"order":7}')


def test_a_poll_waits_on_the_work_row_and_holds_no_slot(factory):
    def respond(request):
        if request.method == "GET":
            return {"answer": request.path}
        return build_accepted(f"/jobs/{request.json['n']}", retry_after=50)

    agent = factory.create_agent(respond, maxConcurrency=1, headers={"X-Key": SECRET})
    job = factory.launch_run(factory.create_dataset(2), agent)
    factory.run_dispatcher()
    assert [request.method for request in agent.requests] == ["POST"] * 2
    assert [work.due_at > time.time() + 30 for work in Work.objects.all()] == [True] * 2
    assert factory.list_rows(job)[0]["waitingFor"] == "Waiting for the agent's result."

    factory.finish_job(job)
    assert [row["output"] for row in factory.list_rows(job)] == ["/jobs/0", "/jobs/1"]
    assert [request.headers["X-Key"] for request in agent.requests] == [SECRET] * 4
    assert not RunItem.objects.filter(conversation__isnull=False).exists()


def test_polls_end_at_the_timeout(factory):
    agent = factory.create_agent(lambda r: build_accepted("/job"), timeoutSeconds=1)
    [row] = factory.list_rows(factory.complete_run(factory.create_dataset(1), agent))
    assert (row["status"], "no result within 1 s" in row["errorMessage"]) == ("failed", True)
    assert [request.method for request in agent.requests].count("POST") == 1


def test_a_poll_follows_the_address_and_secret_rules(factory, serve):
    storage = serve(
        lambda r: {"answer": "ok"} if r.path == "/a" else Response(303, "", {"Location": "/a"})
    )
    locations = [f"{storage.url}/job", storage.url.replace("http://", "http://user:password@")]
    agent = factory.create_agent(
        lambda r: build_accepted(locations[r.json["n"]]), headers={"X-Key": SECRET}
    )
    rows = factory.list_rows(factory.complete_run(factory.create_dataset(2), agent))

    assert [(row["status"], row["output"]) for row in rows] == [("completed", "ok"), ("failed", "")]
    assert [(r.path, r.headers["X-Key"]) for r in storage.requests] == [
        ("/job", None),
        ("/a", None),
    ]


def test_a_scorers_202_is_polled(factory):
    responses = iter([build_accepted("/job"), {"status": "running"}, {"score": 0.5}])
    scorer = factory.create_scorer(lambda r: next(responses))
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), scorer)
    assert get_score_values(factory.list_rows(run)[0]) == {"quality": 0.5}
    assert [request.method for request in scorer.requests] == ["POST", "GET", "GET"]
