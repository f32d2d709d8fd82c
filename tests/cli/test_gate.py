import re
import secrets
import threading
from xml.etree import ElementTree

import pytest
import yaml

from evalhub.cli.gate.polling import wait_for_job
from evalhub.client import Client, NotFoundError, Settings
from tests.client.scenario import EXACT_MATCH, SCORE
from tests.client.scripted_server import build_response, serve_responses
from tests.support.endpoint import Endpoint, Response
from tests.support.server import ROOT
from tests.support.waiting import wait_until

RUN = (
    f"experiments run --dataset-id support --webhook-id staging-agent --evaluator-id {EXACT_MATCH}"
)
REGRESSION = "--baseline latest --fail-on-regression"


def get_outcomes(result):
    return {check["name"]: check["outcome"] for check in result["gate"]["checks"]}


def test_the_documented_job(cli, agent, tmp_path):
    [workflow] = re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/guides/ci.md").read_text(), re.DOTALL
    )
    script = yaml.safe_load(workflow)["jobs"]["evaluate"]["steps"][-1]["run"]
    agent.api.delete("datasets/support")
    agent.add_dataset("support", 20)
    summary = tmp_path / "summary.md"

    def run_job(branch):
        return cli.run_shell(
            script, GITHUB_REF_NAME=branch, GITHUB_STEP_SUMMARY=str(summary)
        ).returncode

    assert run_job("main") == 0
    assert run_job("7/merge") == 0
    assert "gate passed" in summary.read_text()
    agent.wrong = range(7)
    assert run_job("8/merge") == 1
    assert run_job("8/merge") == 1
    assert "gate failed" in summary.read_text()
    report = ElementTree.parse(tmp_path / "reports" / "evalhub.xml")
    failed = [case.get("name") for case in report.findall(".//testcase[failure]")]
    assert failed == [f"regression {SCORE}"]


def test_minimum_scores(cli, agent):
    agent.wrong = range(3)
    assert cli(RUN, "--wait", "--min-score", f"{SCORE}=0.75")["gate"]["outcome"] == "passed"
    result = cli(f"experiments wait 1 --min-score '{SCORE}=0.76' --min-score typo=0", status=1)
    assert get_outcomes(result) == {
        "max-failures": "passed",
        f"min-score {SCORE}": "failed",
        "min-score typo": "failed",
    }


def test_failed_rows_fail_the_gate_regardless_of_scores(cli, agent):
    agent.broken = (0, 1)
    result = cli(RUN, "--min-score", f"{SCORE}=1", status=1)
    assert get_outcomes(result) == {"max-failures": "failed", f"min-score {SCORE}": "passed"}
    cli("experiments wait 1 --max-failures 1", status=1)
    cli("experiments wait 1 --max-failures 2")


def test_a_scorers_failure_counts_as_a_failed_row(cli, live, agent):
    with Endpoint(lambda r: Response(400) if r.json["input"] == {"n": 0} else 1) as scorer:
        live.webhook_rule(scorer.url, name="tone")
        result = cli(f"{RUN} --evaluator-id tone --min-score tone=1", status=1)
    assert get_outcomes(result) == {"max-failures": "failed", "min-score tone": "passed"}


def test_latest_starts_with_no_verdict_and_skips_runs_that_failed(cli, agent):
    assert get_outcomes(cli(f"{RUN} {REGRESSION}", status=2))["regression"] == "undecided"
    agent.wrong = range(2)
    assert get_outcomes(cli(f"{RUN} {REGRESSION}"))[f"regression {SCORE}"] == "passed"
    agent.wrong = range(12)
    for _ in range(2):
        result = cli(f"{RUN} {REGRESSION}", status=1)
        assert (result["comparison"]["baselineName"], result["run"]["gateOutcome"]) == (
            "2",
            "failed",
        )
    assert cli("experiments compare 4 --baseline 3")["verdict"] == "inconclusive"
    assert cli("experiments wait 3 --baseline 1")["comparison"]["scores"][0]["worse"] == 12


def test_five_items_are_too_few_without_repetitions(cli, agent):
    agent.add_dataset("tiny", 5)
    run = f"{RUN} --dataset-id tiny"
    cli(f"{run} --wait --run-name once")
    cli(f"{run} --wait --repetitions 3")
    agent.wrong = range(5)
    result = cli.run(f"genai {run} --baseline once --fail-on-regression", status=2)
    assert "Too few pairs" in result.stderr
    cli(f"{run} --repetitions 3 {REGRESSION}", status=1)


def test_a_run_whose_gate_timed_out_is_not_the_next_baseline(cli, live, agent):
    cli(f"{RUN} --wait")
    release = threading.Event()
    agent.endpoint.respond = lambda request: release.wait(60) and {"answer": "wrong"}
    try:
        assert "continues" in cli.run_failing(f"{RUN} {REGRESSION} --wait-timeout 1s")
    finally:
        release.set()
    wait_until(lambda: not live.get("jobs")["data"])
    assert cli(f"{RUN} {REGRESSION}", status=1)["comparison"]["baselineName"] == "1"


def test_each_push_under_one_name_is_gated_alone(cli, live, agent):
    def push_run(harm):
        for item in live.get("datasets/support/items")["data"]:
            trace = {"traceId": secrets.token_hex(16)}
            live.post("dataset-run-items", {"datasetItemId": item["id"], "runName": "ci", **trace})
            live.post("scores", {"name": "harm", "value": harm, "higherIsBetter": False, **trace})

    push_run(0)
    cli("experiments wait ci --max-score harm=0.5")
    for _ in range(2):
        push_run(0.8)
        flags = "--max-score harm=0.5 --baseline ci --max-worse harm=11"
        outcomes = get_outcomes(cli(f"experiments wait ci {flags}", status=1))
        assert outcomes["max-score harm"] == outcomes["max-worse harm"] == "failed"
    cli("experiments wait ci --min-score harm=0", status=2)
    assert "3 runs are named" in cli.run_failing("experiments delete ci --force")


def test_a_run_recorded_through_the_api_can_be_gated(cli, live, agent):
    [item] = live.get("datasets/support/items", limit=1)["data"]
    row = {"datasetItemId": item["id"], "traceId": "a" * 32, "runName": "by-sdk"}
    live.post("dataset-run-items", {**row, "errorMessage": "crashed"})
    result = cli("experiments wait by-sdk --max-failures 0", status=1)
    assert get_outcomes(result) == {"max-failures": "failed"}
    assert "no job" in cli.run_failing("experiments status by-sdk")


def test_a_changed_scorer_is_reported_and_not_compared(cli, live, agent):
    with Endpoint() as scorer:
        rule = live.webhook_rule(scorer.url, name="tone")
        cli(f"{RUN} --evaluator-id tone --wait")
        live.patch(f"eval-templates/{rule['evaluatorId']}", {"requestTemplate": "{{output}}"})
        scorer.respond = lambda request: 0
        outcomes = get_outcomes(cli(f"{RUN} --evaluator-id tone {REGRESSION}", status=2))
    assert (outcomes["regression tone"], outcomes[f"regression {SCORE}"]) == ("undecided", "passed")


def test_a_run_is_not_its_own_baseline(cli, agent):
    run = cli(f"{RUN} --wait")["run"]["id"]
    assert "own baseline" in cli.run_failing(
        f"experiments wait {run} --baseline {run} --fail-on-regression"
    )


def test_invalid_flags_start_no_run(cli, agent, tmp_path):
    for flags, expected_message in {
        "--fail-on-regression": "--baseline: name a run",
        "--baseline ''": "--baseline: name a run",
        "--min-score a=nan": "--min-score: 'a=nan' is not",
        "--max-worse a=1": "--baseline: name a run",
        "--baseline latest --max-worse a=0.5": "--max-worse: 'a=0.5' is not",
        "--min-coverage 80": "--min-coverage: give a number",
        "--min-score 0.8": "--min-score: '0.8' is not",
    }.items():
        (tmp_path / "old.xml").write_text("an earlier, passing report")
        assert expected_message in cli.run_failing(f"{RUN} {flags} --junit old.xml")
        assert ElementTree.parse(tmp_path / "old.xml").find(".//error") is not None
    assert "File exists: 'old.xml'" in cli.run_failing(f"{RUN} --junit old.xml/inside.xml")
    cli.run_failing(f"{RUN} --baseline absent --junit old.xml")
    assert "absent" in ElementTree.parse(tmp_path / "old.xml").find(".//error").get("message")
    assert agent.api.count("experiments") == 0


def test_reports_escape_untrusted_text(cli, agent, tmp_path):
    hostile = "<img src=x>|[a](b)@all]]>\uffff"
    flags = ["--run-name", hostile, "--junit", "r.xml", "--markdown", "r.md"]
    agent.broken = (0,)
    cli(RUN, *flags, "--min-score", "\x1b[2J=1", status=1)
    suite = ElementTree.parse(tmp_path / "r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "2")
    assert "<img src=x>|" in suite.get("name")
    markdown = (tmp_path / "r.md").read_text()
    assert not re.search(r"(?<!\\)<img|\[a\]\(b\)|@all|\x1b", markdown)
    assert r"\<img src=x\>\|\[a\]\(b\)" in markdown
    assert "HTTP 400" in markdown


def test_polling_retries_transient_errors_only():
    job = {"id": "1", "status": "running", "total": 1, "completed": 0, "failed": 0}
    not_found = {"message": "Gone.", "errors": [{"message": "Gone.", "code": "not_found"}]}
    truncated = build_response(200, b"{", Content_Length=9)
    responses = (
        build_response(502),
        truncated,
        build_response(200, job | {"status": "completed"}),
        build_response(404, not_found),
    )
    with serve_responses(*responses) as server:
        client = Client(Settings(server.url, "key", "default"), "cli", retries=0)
        assert wait_for_job(client, job, None)["status"] == "completed"
        with pytest.raises(NotFoundError):
            wait_for_job(client, job, None)
