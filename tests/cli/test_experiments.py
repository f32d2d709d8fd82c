import csv
import json
import signal
import threading

from tests.client.scenario import EXACT_MATCH, SCORE
from tests.support.endpoint import Endpoint
from tests.support.waiting import wait_until

RUN = "experiments run --dataset-id support --webhook-id staging-agent"
SCORED_RUN = f"{RUN} --evaluator-id {EXACT_MATCH}"


def test_oodles_commands_create_test_and_run_with_a_comparer(cli, live, agent):
    verdict = json.dumps({"reasoning": "They agree.", "score": 1})
    completion = {"choices": [{"finish_reason": "stop", "message": {"content": verdict}}]}
    agent.endpoint.respond = lambda request: {"answer": f"answer {request.json['number']}"}
    script = """
        oodle genai webhooks create --name "Second agent" --url "$URL" \
          --header "Authorization=Bearer $TOKEN" --output-path answer --timeout 120 \
          --request-template '{"number": {{input.n}}, "run": {{run.name}}}' > /dev/null
        oodle genai webhooks test "Second agent" --input '{"n": 5}' > /dev/null
        oodle genai experiments run --dataset-id "$DS" --webhook-id "Second agent" \
          --output-comparer-id oodle-managed-output-match-v1 --eval-connection-id "$CONN" \
          --evaluator-model large --evaluator-id exact-match
    """
    with Endpoint(lambda request: completion) as model:
        fields = {"provider": "openai", "baseUrl": model.url, "defaultModel": "small"}
        connection = live.post("llm-connections", {"name": "judge", **fields})
        variables = {"DS": agent.dataset["id"], "CONN": connection["id"], "TOKEN": "t0ken"}
        result = cli.run_shell(script, URL=agent.endpoint.url, **variables)
        assert result.returncode == 0, result.stderr
        run = cli("experiments wait", json.loads(result.stdout)["datasetRunId"])["run"]
    assert [(score["count"], score["average"]) for score in run["scores"]] == [(12, 1)] * 2
    assert {request.json["model"] for request in model.requests} == {"large"}
    assert agent.endpoint.requests[0].json == {"number": 5, "run": "test"}
    assert agent.endpoint.requests[-1].headers["Authorization"] == "Bearer t0ken"


def test_flags_override_a_file(cli, agent):
    config = {"datasetId": "support", "webhookId": "staging-agent", "runName": "old"}
    run = cli(
        "experiments run --run-name new --repetitions 2 --wait -f", cli.write_file("r", config)
    )
    assert (run["run"]["name"], run["run"]["rows"]["total"]) == ("new", 24)


def test_compare_rows_and_export(cli, agent):
    first = cli(f"{SCORED_RUN} --wait")["run"]
    agent.wrong = range(8)
    cli(f"{SCORED_RUN} --wait --run-name worse")
    cli(f"{SCORED_RUN} --wait --run-name later")

    [score] = cli("experiments compare worse")["scores"]
    assert (score["verdict"], score["worse"], score["baselineMean"]) == ("regressed", 8, 1)
    table = cli.run("genai experiments compare worse -o table --baseline", first["id"]).stdout
    assert f"Regressed: {SCORE}." in table
    assert "no earlier finished run" in cli.run_failing("experiments compare", first["id"])

    moved = "experiments rows worse --compare-to latest --limit 5 --moved"
    page = cli(moved, f"{SCORE}:worse")
    rest = cli(moved, f"{SCORE}:worse", "--cursor", page["cursor"])
    assert sorted(row["input"]["n"] for row in page["data"] + rest["data"]) == list(range(8))
    assert f"{SCORE}=1" in cli.run(f"genai {moved} all -o table").stdout

    assert len(cli("experiments items worse")) == 12
    exported = cli.run("genai experiments export worse --format csv").stdout.splitlines()
    assert [row["output"] for row in csv.DictReader(exported)].count("no idea") == 8
    assert [run["name"] for run in cli("experiments list support")] == ["later", "worse", "1"]
    for line in ("list", "get worse"):
        assert "0.3333" in cli.run(f"genai experiments {line} -o table").stdout


def test_retry_and_rescore_call_the_agent_no_more_than_needed(cli, agent):
    agent.broken = (3,)
    assert cli(f"{RUN} --wait", status=1)["run"]["rows"]["withErrors"] == 1
    [row] = cli("experiments rows 1 --status failed")["data"]
    assert row["input"] == {"n": 3}
    agent.broken = ()
    assert cli("experiments retry 1 --max-failures 0")["gate"]["outcome"] == "passed"
    rescored = cli(f"experiments rescore 1 --evaluator-id '{SCORE}' --wait")["run"]
    assert rescored["scores"][0]["count"] == 12
    assert len(agent.endpoint.requests) == 13
    actions = {job["action"] for job in cli("experiments jobs --run-id 1")}
    assert actions == {"run", "retry", "rescore"}


def test_a_run_name_is_looked_up_within_a_dataset(cli, agent):
    agent.add_dataset("other", 1)
    cli(f"{RUN} --wait")
    cli(f"{RUN} --wait --dataset-id other")
    assert "2 runs are named '1'" in cli.run_failing("experiments get 1")
    assert "HTTP 409" in cli.run_failing("datasets delete other --force")
    cli("datasets delete support --force --with-runs")
    cli("experiments delete 1 --dataset other --force")
    assert cli("experiments list") == []


def test_a_cancelled_run_gives_no_verdict(cli, live, agent):
    release = threading.Event()
    agent.endpoint.respond = lambda request: release.wait(60)
    try:
        assert "continues" in cli.run_failing(f"{RUN} --run-name slow --wait-timeout 1s")
        wait_until(lambda: cli("experiments status slow")["status"] == "running")
        assert "did not finish" in cli.run_failing(
            f"{RUN} --baseline", cli("experiments get slow")["id"]
        )
        with cli.start_process("genai experiments wait slow") as interrupted:
            wait_until(lambda: "0 of 12 rows" in interrupted.stderr.readline())
            interrupted.send_signal(signal.SIGINT)
            assert "continues" in interrupted.stderr.read()
        assert interrupted.returncode == 130
        with cli.start_process("genai experiments wait slow --max-failures 99") as waiting:
            assert "Waiting" in waiting.stderr.readline()
            job = wait_until(lambda: live.get("experiments")["data"][0]["latestJobId"])
            assert cli("experiments cancel --force", job)["status"] == "cancelled"
            assert "cancelled" in waiting.stderr.read()
        assert waiting.returncode == 2
    finally:
        release.set()


def test_a_terminal_gets_a_bar_a_summary_and_a_link(cli, live, agent):
    output = cli.run_on_terminal(f"{SCORED_RUN} --wait")
    assert "━" in output
    assert "12 rows, 0 with errors" in output
    assert output.split()[-1] == live.get("experiments")["data"][0]["adminUrl"]
