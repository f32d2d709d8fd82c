"""`experiments run --agent-url`, through the installed CLI and a real server."""

import json
import signal
import subprocess
import sys
import threading

import pytest

from tests.cli.conftest import Cli
from tests.experiments.factory import EXACT, NO_TOOL_ERRORS, answer_correctly, index_by_name
from tests.support.endpoint import Response
from tests.support.spans import build_span
from tests.support.waiting import wait_until

SECRET = "local-secret-0123456789"


@pytest.fixture
def cli(live_apis, tmp_path):
    return Cli(live_apis["editor"], tmp_path)


def build_command(dataset, agent, flags="--output-path answer"):
    return f"experiments run --dataset-id {dataset['id']} --agent-url {agent.url}/run {flags}"


def test_runner_imports_without_django():
    code = "import sys, experiments.local.runner; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_rows_are_scored_and_gated_and_headers_stay_local(cli, live_factory, serve):
    def respond(request):
        if request.json["question"] == 3:
            return Response(400, f"Rejected {request.headers['Authorization']}")
        return {
            "answer": SECRET if request.json["question"] == 2 else f"a{request.json['question']}"
        }

    dataset, agent = live_factory.create_dataset(4), serve(respond)
    scorer = live_factory.create_scorer(lambda request: 0.5)
    result = cli.run(
        f"genai {build_command(dataset, agent)} --repetitions 2 --concurrency 3",
        *("--request-template", '{"question": {{input.n}}}', "--evaluator-id", EXACT),
        *("--header", f"Authorization=Bearer {SECRET}", "--evaluator-id", scorer.id),
        status=1,
    )
    run = json.loads(result.stdout)["run"]
    scores, rows = index_by_name(run["scores"]), live_factory.list_rows(run)
    assert (run["rows"]["completed"], run["rows"]["failed"]) == (6, 2)
    assert (scores["exact-match"]["values"]["true"], scores["quality"]["count"]) == (4, 6)
    assert (run["target"]["type"], run["target"]["url"]) == ("local", f"{agent.url}/run")
    assert {row["traceId"] for row in rows} == {
        request.headers["traceparent"][3:35] for request in agent.requests
    }
    assert all(row["metrics"]["latencyMs"] is not None for row in rows)
    assert rows[-1]["errorMessage"].endswith("Its reason: Rejected ********")
    assert SECRET not in str([run, rows, [request.body for request in scorer.requests]])
    assert agent.most_at_once <= 3


def test_conversation_links_its_traces_which_live_rules_leave_out(cli, live_factory, serve):
    api, live_scorer = live_factory.api, serve(lambda request: 1)
    api.webhook_rule(live_scorer.url)

    def respond(request):
        _, trace_id, parent_id, _ = request.headers["traceparent"].split("-")
        ids = {"trace_id": bytes.fromhex(trace_id), "parent_span_id": bytes.fromhex(parent_id)}
        api.send_spans([build_span(**ids)])
        message = {"role": "assistant", "content": f"turn {len(request.json['messages'])}"}
        return {"choices": [{"finish_reason": "stop", "message": message}]}

    dataset = live_factory.create_dataset([{"input": {"turns": ["Hello", "And then?"]}}])
    flags = f"--protocol openai-chat --agent-name shop --evaluator-id {NO_TOOL_ERRORS}"
    [row] = live_factory.list_rows(cli(build_command(dataset, serve(respond), flags))["run"])
    assert (row["output"], row["traceState"], len(row["scores"])) == ("turn 3", "complete", 1)
    assert live_scorer.requests == []


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_run_cannot_pass_until_it_is_resumed(cli, live_factory, serve, interrupt):
    released = threading.Event()

    def respond(request):
        if request.json["n"] == 2:
            released.wait(60)
        return answer_correctly(request)

    dataset, agent = live_factory.create_dataset(3), serve(respond)
    with cli.start_process(
        f"genai {build_command(dataset, agent)}", "--evaluator-id", EXACT
    ) as run:
        wait_until(
            lambda: [job["completed"] for job in live_factory.api.get("jobs")["data"]] == [2], 60
        )
        run.send_signal(interrupt)
        stderr = run.communicate(timeout=30)[1]
    released.set()
    assert run.returncode != 0
    assert "The run is incomplete" in stderr
    assert "continues" not in stderr
    cli.run("genai experiments wait 1 --min-score exact-match=1", status=2)
    resumed = cli(f"experiments retry 1 --agent-url {agent.url} --output-path answer")
    assert (resumed["run"]["scores"][0]["count"], len(agent.requests)) == (3, 4)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--protocol a2a", "needs --agent-url"),
        ("--agent-url ''", "absolute URL"),
        ("--agent-url URL --protocol other", "--protocol: Choose one of"),
        ("--agent-url URL --request-template {{input.absent}}", "no item of the dataset has"),
        ("--webhook-url ''", "--webhook-url"),
    ],
)
def test_invalid_flags_start_no_run(cli, live_factory, serve, flags, message):
    dataset, flags = live_factory.create_dataset(1), flags.replace("URL", serve(str).url)
    assert message in cli.run_failing(f"experiments run --dataset-id {dataset['id']} {flags}")
    assert live_factory.api.get("experiments")["data"] == []
