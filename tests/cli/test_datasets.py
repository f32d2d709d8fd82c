import json

from tests.client.scenario import EXACT_MATCH
from tests.support.spans import build_span


def test_import_list_export_and_import_again(cli, tmp_path):
    file = cli.write_file("in.csv", "q,lang,a\n=1+1,en,007\nété?,fr,oui\nthird,en,x\n")
    assert "--create" in cli.run_failing("datasets import qa/en", file)
    mapping = "--input-column q --input-column lang --expected-output-column a"
    assert cli(f"datasets import qa/en {file} --create {mapping}") == {"created": 3}

    page = cli.run("genai datasets items list qa/en --limit 2")
    assert (len(json.loads(page.stdout)), "Page 1 of 2" in page.stderr) == (2, True)
    content = [(i["input"], i["expectedOutput"]) for i in cli("ds items list qa/en --all")]
    assert ({"q": "=1+1", "lang": "en"}, "007") in content

    assert len(cli.run("genai datasets export qa/en").stdout.splitlines()) == 3
    cli("datasets export qa/en -f out.csv")
    cli("datasets import copy out.csv --create")
    assert [(i["input"], i["expectedOutput"]) for i in cli("ds items list copy")] == content

    before = (tmp_path / "out.csv").read_bytes()
    assert "No dataset has" in cli.run_failing("datasets export missing -f out.csv")
    assert (tmp_path / "out.csv").read_bytes() == before


def test_item_lifecycle(cli):
    dataset = cli("datasets create --name qa")
    item = cli("datasets items create --input hello --dataset", dataset["id"])
    cli("datasets items update --status archived --expected-output 4", item["id"])
    changed = cli("datasets items get", item["id"])
    assert (changed["status"], changed["expectedOutput"]) == ("ARCHIVED", 4)
    assert cli("datasets items list qa --at", item["validFrom"])[0]["expectedOutput"] is None
    cli("datasets items delete --force", item["id"])
    assert cli("datasets update qa --name empty")["itemCount"] == 0


def test_item_from_a_trace_gets_the_answer_only_with_copy_output(cli, live):
    cli("datasets create --name qa")
    live.send_spans([span := build_span("What is 2+2?", "five")])
    command = f"datasets items create --dataset qa --trace-id {span.trace_id.hex()}"
    for flag, expected in (("", None), ("--copy-output", "five")):
        item = cli(f"{command} {flag}")
        assert (item["input"], item["expectedOutput"]) == ("What is 2+2?", expected)


def test_schedule_lifecycle(cli, agent):
    target = f"--webhook-id staging-agent --evaluator-id {EXACT_MATCH}"
    every = cli(f"datasets schedule set support --every 48h {target}")
    assert (every["mode"], every["intervalValue"], every["intervalUnit"]) == ("interval", 2, "days")
    assert every["experimentConfig"]["webhookId"] == agent.webhook["id"]

    file = cli.write_file("s.yaml", "times: [10:30]\nexperimentConfig: {webhookId: staging-agent}")
    cli(f"datasets schedule set support -f {file} --weekday monday --day-of-month 1 --disabled")
    calendar = cli("datasets schedule get support")
    assert (calendar["times"], calendar["daysOfMonth"]) == (["10:30"], ["1"])
    assert calendar["enabled"] is False

    assert "excludes" in cli.run_failing(
        f"ds schedule set support --every 1h --time 09:00 {target}"
    )
    cli("datasets schedule delete support --force")
    assert "HTTP 404" in cli.run_failing("datasets schedule get support")


def test_creating_an_item_with_the_same_id_updates_it(cli):
    cli("datasets create --name qa")
    for text in ("old", "new"):
        cli(f"datasets items create --dataset qa --id faq/1 --input {text}")
    assert [(i["id"], i["input"]) for i in cli("datasets items list qa")] == [("faq/1", "new")]
    assert cli("datasets items get faq/1")["version"] == 2


def test_push_clears_what_the_directory_no_longer_has(cli, live):
    judge = {"name": "tone", "type": "llm", "prompt": "{{output}}"}
    settings = {
        "description": "Old",
        "higherIsBetter": False,
        "scoreType": "numeric",
        "modelParams": {"temperature": 1},
        "outputSchema": {"maximum": 5},
    }
    expected = live.post("eval-templates", judge | {"name": "plain"})
    live.post("eval-templates", judge | settings)
    cli("templates pull tone work")
    cli.write_file("work/template.yaml", "{name: tone, type: llm}")

    pushed = cli("templates push work")
    assert {name: pushed[name] for name in settings} == {name: expected[name] for name in settings}
    assert cli("templates push work")["version"] == pushed["version"]


def test_a_large_file_is_imported_by_a_worker_with_progress(cli, tmp_path):
    rows = "".join(f"Größe {number} {'x' * 1000};ja;\n" for number in range(2500))
    (tmp_path / "in.csv").write_text(rows, encoding="cp1252")
    command = "datasets import qa in.csv --create --header-row 0 --delimiter ; --input-column 1"

    assert "Set encoding" in cli.run_failing(command)
    result = cli.run(f"genai {command} --encoding windows-1252")
    assert json.loads(result.stdout) == {"created": 2500, "ignoredColumns": ["2", "3"]}
    assert "% of the file" in result.stderr
    assert cli("datasets items list qa --limit 1")[0]["input"].startswith("Größe 0 ")


def test_a_key_beside_a_job_files_config_is_rejected(cli, agent):
    job = {"config": {"datasetId": "support", "webhookId": "staging-agent"}}
    error = cli.run_failing("experiments run -f -", stdin=json.dumps(job | {"repetitions": 3}))
    assert "repetitions: Unknown key" in error
    saved = cli("experiments run -f -", stdin=json.dumps(job))
    assert cli("experiments run -f -", stdin=json.dumps(saved))["id"] != saved["id"]
