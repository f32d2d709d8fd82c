"""Webhooks, templates, evaluators and connections, and what live scoring leaves behind."""

import json

from tests.support.endpoint import Response
from tests.support.providers import build_openai_response, build_verdict
from tests.support.spans import build_span
from tests.support.waiting import wait_until

CODE = """def evaluate(ctx):
    return EvaluationResult(scores=[Score(name="length", value=len(ctx.observation.output))])
"""


def test_webhook_lifecycle(cli, live, endpoint):
    endpoint.respond = lambda request: {"answer": request.json}
    body = '{"q": {{input}}}'
    created = cli(
        f"webhooks create --name 'a/b c' --url {endpoint.url} --header 'X-Token=s3cret=='",
        *("--request-template", body, "--output-path", "answer.q", "--timeout", "7"),
    )
    assert (created["headerNames"], created["requestTemplate"]) == (["X-Token"], body)
    assert cli("webhooks get 'a/b c'") == cli("webhooks get", created["id"]) == created

    # What `get` prints can be edited and sent back, masks and all.
    edited = cli.run("genai webhooks get 'a/b c' -o yaml").stdout.replace("a/b c", "renamed")
    updated = cli("webhooks update 'a/b c' -f - --timeout 9", stdin=edited)
    assert (updated["name"], updated["timeoutSeconds"]) == ("renamed", 9)

    assert cli("webhooks test renamed --input 'plain text'")["output"] == "plain text"
    assert cli("webhooks test renamed --input [1]")["output"] == "[1]"
    assert endpoint.requests[-1].headers["X-Token"] == "s3cret=="
    endpoint.respond = lambda request: Response(500, request.headers["X-Token"])
    failed = cli("webhooks test renamed", status=1)
    assert (failed["ok"], failed["statusCode"]) == (False, 500)
    assert "s3cret" not in json.dumps([created, updated, failed])

    cli("webhooks delete renamed --force")
    assert live.get("webhooks")["data"] == []


def test_a_header_flag_changes_only_its_own_header(cli, endpoint):
    webhook = {"name": "agent", "url": endpoint.url, "headers": {"Authorization": "kept"}}
    cli("webhooks create -f - --header X-Env=old --header X-Gone=1", stdin=json.dumps(webhook))
    updated = cli("webhooks update agent --header x-env=new --remove-header x-gone")
    assert sorted(updated["headerNames"]) == ["Authorization", "x-env"]
    cli("webhooks test agent")
    received = endpoint.requests[-1].headers
    assert (received["Authorization"], received["X-Env"]) == ("kept", "new")
    assert "no header typo" in cli.run_failing("webhooks update agent --remove-header typo")


def test_names_work_inside_files(cli, agent, tmp_path):
    template = cli(
        "templates create -f -", stdin="{name: tone, type: webhook, webhookId: staging-agent}"
    )
    assert template["webhookId"] == agent.webhook["id"]
    rule = cli("evaluators create -f -", stdin="name: live\nevaluatorId: tone")
    assert rule["evaluatorId"] == template["id"]
    assert not rule["rootSpansOnly"]
    assert cli("evaluators update live --root-spans-only")["rootSpansOnly"]
    assert cli("evaluators update live --sampling-rate 0.5")["rootSpansOnly"]

    cli("templates pull tone work")
    assert "webhookId: staging-agent" in (tmp_path / "work" / "template.yaml").read_text()
    assert cli("templates push work")["webhookId"] == agent.webhook["id"]

    run = "{datasetId: support, webhookId: staging-agent, evaluatorRules: [{templateId: contains}]}"
    assert cli("experiments run -f - --wait", stdin=run)["run"]["scores"][0]["name"] == "contains"


def test_a_schedule_is_switched_off_and_on_without_being_retyped(cli, agent):
    before = cli("datasets schedule set support --every 6h --webhook-id staging-agent")
    assert not cli("datasets schedule set support --disabled")["enabled"]
    after = cli("datasets schedule set support --enabled")
    for field in ("enabled", "intervalValue", "experimentConfig"):
        assert after[field] == before[field]


def test_live_scoring_from_set_up_to_replay(cli, live, endpoint):
    endpoint.respond = lambda request: Response(400, "not today")
    cli(f"webhooks create --name scorer --url {endpoint.url}")
    cli("templates create --name tone --webhook-id scorer")
    cli("evaluators create --name production --template-id tone")
    assert "used by tone" in cli.run_failing("webhooks delete scorer --force")

    sent = build_span()
    trace_id = sent.trace_id.hex()
    live.send_spans([sent])
    wait_until(lambda: live.logs(status="failed"))
    [failure] = cli("executions list --evaluator-id production --status failed")
    assert (failure["traceId"], failure["statusCode"]) == (trace_id, 400)
    assert "production failed 1" in cli.run("genai scores list").stderr

    endpoint.respond = lambda request: 0.25
    assert cli("executions retry --evaluator-id production --start -1h") == {"queued": 1}
    live.wait_for_scores(1)
    [score] = cli("scores list --start -1h --name tone --max 0.5")
    assert cli("scores list --min 0.5") == []
    assert cli("scores get", score["id"])["value"] == 0.25
    assert cli("evaluators counts production")["scored"] == 1
    assert cli("traces get", trace_id)["spans"][0]["output"] == "answer"
    assert cli("templates test tone --trace", trace_id)["score"] == 0.25
    assert cli("evaluators update production --disable")["enabled"] is False
    assert [rule["name"] for rule in cli("evaluators list --type webhook")] == ["production"]
    assert cli("evaluators list --type code") == []


def test_a_backfill_scores_stored_spans(cli, live, endpoint):
    live.send_spans([build_span()])
    live.webhook_rule(endpoint.url, name="late")
    created = cli("backfills create --name catch-up --evaluator-id late --start -4h --bucket 2h")
    assert created["config"]["bucketSeconds"] == 7200
    live.wait_for_scores(1)
    wait_until(lambda: cli("backfills get catch-up")["status"] == "completed")
    assert "HTTP 400" in cli.run_failing("backfills cancel catch-up --force")
    assert "catch-up" in cli.run("genai backfills list -o table").stdout
    cli("backfills delete catch-up --force")
    assert cli("backfills list")["data"] == []


def test_updating_with_the_output_of_get_changes_nothing(cli, live, endpoint):
    live.webhook_rule(endpoint.url, name="one", samplingRate=0.5)
    live.post("datasets", {"name": "one"})
    live.post("llm-connections", {"name": "one", "provider": "openai", "apiKey": "sk-s3cret"})
    for group in ("templates", "evaluators", "datasets", "connections"):
        before = cli(group, "get", "one")
        after = cli(group, "update", "one", "-f", "-", stdin=json.dumps(before))
        assert after | {"updatedAt": None} == before | {"updatedAt": None}


def test_an_ambiguous_name_is_rejected(cli, live, endpoint):
    first = live.webhook_rule(endpoint.url, name="twin")
    second = live.post("evaluation-rules", {"name": "twin", "evaluatorId": first["evaluatorId"]})
    message = cli.run_failing("evaluators delete twin --force")
    assert first["id"] in message
    assert second["id"] in message


def test_a_connections_key_is_not_evalhubs(cli, live):
    line = f"--api-key {live.key} conn create --name judge --provider openai --api-key sk-s3cret"
    created = cli(line, "--default", OODLE_API_KEY="")
    assert (created["isDefault"], created["hasApiKey"]) == (True, True)
    assert "s3cret" not in json.dumps(created)
    changed = cli("connections update judge -f", cli.write_file("c.yaml", "defaultModel: small"))
    assert changed["defaultModel"] == "small"


def test_a_template_round_trips_through_a_directory(cli, tmp_path):
    template = {"name": "length", "type": "code", "sourceCode": CODE}
    created = cli("templates create -f", cli.write_file("t.json", template))
    cli("templates pull length work")
    source = tmp_path / "work" / "evaluate.py"
    assert source.read_text() == CODE

    source.write_text("def evaluate(:")
    assert "--force" in cli.run_failing("templates pull length work")
    assert "line 1" in cli("templates validate -d work", status=1)["problems"][0]["message"].lower()

    source.write_text(CODE.replace("len(", "2 * len("))
    pushed = cli("templates push work")
    assert (pushed["id"], pushed["sourceCode"]) == (created["id"], source.read_text())
    cli("templates delete length --force")
    assert cli("templates push work")["id"] != created["id"]


def test_a_template_directory_is_tested_without_being_saved(cli, live, endpoint, tmp_path):
    live.webhook_rule(endpoint.url, name="tone")
    cli("templates pull tone work")
    with (tmp_path / "work" / "template.yaml").open("a") as settings:
        settings.write("""requestTemplate: '{"name": {{span_name}}}'\n""")
    span_file = cli.write_file("span.json", {"name": "hello", "tags": {"input.value": "hi"}})
    assert cli("templates test work --span-file", span_file)["score"] == 1
    assert endpoint.requests[0].json == {"name": "hello"}
    assert cli("templates get tone")["requestTemplate"] == ""


def test_a_judges_directory_is_tested_with_its_output_schema(cli, live, endpoint):
    endpoint.respond = lambda request: build_openai_response(build_verdict(9))
    model = {"provider": "vllm", "baseUrl": endpoint.url, "defaultModel": "small"}
    live.post("llm-connections", {"name": "local", **model})
    judge = {"type": "llm", "prompt": "{{output}}", "outputSchema": {"maximum": 5}}
    live.post("eval-templates", {"name": "stars", **judge})
    cli("templates pull stars work")
    assert "maximum" in cli("templates test work --connection-id local", status=1)["error"]


def test_the_tool_calls_check_is_tested_with_item_metadata(cli):
    result = cli("templates test tool-calls --item-metadata", '{"expectedTools": ["lookup"]}')
    assert (result["score"], result["reasoning"]) == (0, 'Call 1, "lookup", is missing.')
