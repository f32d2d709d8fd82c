import json

from evalhub.mcp.truncation import MAX_RESULT_LENGTH
from tests.client.scenario import EXACT_MATCH, SCORE
from tests.support.endpoint import Response
from tests.support.spans import build_span
from tests.support.waiting import wait_until

WEBHOOKS, EXPERIMENTS = "manage_genai_webhooks", "manage_genai_experiments"


def test_a_draft_webhook_with_a_protocol_is_tested(mcp_client, endpoint):
    endpoint.respond = lambda request: {"answer": request.json["assistant_id"]}
    draft = {"url": endpoint.url, "protocol": "langgraph", "agentName": "support"}
    assert mcp_client(WEBHOOKS, action="test", **draft)["output"] == "support"


def test_webhooks_are_managed_without_seeing_a_secret(mcp_client, live, endpoint):
    assert "Never ask" in mcp_client.list_tools()[WEBHOOKS].description
    constant = '{"ping": 1}'
    created = mcp_client(
        WEBHOOKS, action="create", name="agent", url=endpoint.url, requestTemplate=constant
    )
    assert created["requestTemplate"] == constant
    assert created["adminUrl"].startswith(f"{live.url}/admin/")

    live.put(f"webhooks/{created['id']}", {"headers": {"Authorization": "Bearer s3cret"}})
    endpoint.respond = lambda request: request.headers["Authorization"]
    headers = {"Authorization": "********", "X-Team": "qa"}
    replies = [
        mcp_client(WEBHOOKS, action="update", id="agent", headers=headers),
        mcp_client(WEBHOOKS, action="get", webhookId=created["id"]),
        mcp_client(WEBHOOKS, action="list"),
        mcp_client(WEBHOOKS, action="test", id="agent"),
    ]
    assert replies[1]["headerNames"] == ["Authorization", "X-Team"]
    assert endpoint.requests[0].headers["Authorization"] == "Bearer s3cret"
    assert "s3cret" not in json.dumps(replies)

    replaced = mcp_client(WEBHOOKS, action="update", name="agent", headers={"x-team": "dev"})
    assert replaced["headerNames"] == ["Authorization", "x-team"]
    removed = mcp_client(WEBHOOKS, action="update", name="agent", headers={"X-Team": None})
    assert removed["headerNames"] == ["Authorization"]
    assert mcp_client(WEBHOOKS, action="test", name="agent")["requestUrl"] == created["url"]
    assert endpoint.requests[-1].headers["Authorization"] == "Bearer s3cret"

    mcp_client(WEBHOOKS, action="delete", id="agent")
    assert live.get("webhooks")["data"] == []


def test_experiments_are_run_compared_and_retried(mcp_client, agent):
    ids = {"datasetId": agent.dataset["id"], "webhookId": agent.webhook["id"]}
    job = mcp_client(EXPERIMENTS, action="run", evaluatorIds=[EXACT_MATCH], **ids)
    status = mcp_client(EXPERIMENTS, action="status", jobId=job["id"], waitSeconds=30)
    assert status["run"]["scores"][0]["average"] == 1

    agent.wrong, agent.broken = range(8), (11,)
    names = {"datasetId": "support", "webhookId": "staging-agent", "evaluatorIds": [SCORE]}
    mcp_client(EXPERIMENTS, action="run", runName="next", waitSeconds=30, **names)
    comparison = mcp_client("compare_genai_experiments", runId="next")
    assert comparison["verdict"] == comparison["scores"][0]["verdict"] == "regressed"
    worse = comparison["worseRows"][0]
    assert (worse["output"], worse["baselineScores"]) == ("no idea", {SCORE: 1})

    [failure] = mcp_client("read_genai_failures", runId="next")["data"]
    assert (failure["input"], "400" in failure["error"]) == ({"n": 11}, True)
    agent.broken = ()
    mcp_client(EXPERIMENTS, action="retry", runId="next", waitSeconds=30)
    assert mcp_client(EXPERIMENTS, action="get", runId="next")["rows"]["withErrors"] == 0

    page = mcp_client(EXPERIMENTS, action="rows", runId="next", limit=10)
    rest = mcp_client(EXPERIMENTS, action="rows", runId="next", cursor=page["cursor"])
    assert len(page["data"] + rest["data"]) == 12
    assert len(mcp_client(EXPERIMENTS, action="list", datasetId="support")["data"]) == 2


def test_live_results_are_readable(mcp_client, live, endpoint):
    endpoint.respond = lambda r: Response(400, "refused") if r.json["input"] == "bad" else 0.5
    live.webhook_rule(endpoint.url, name="tone")
    good = build_span()
    live.send_spans([good, build_span("bad", parent=good)])
    live.wait_for_scores(1)
    wait_until(lambda: live.logs(status="failed"))

    scores = mcp_client("read_genai_scores", name="tone")
    assert ([score["value"] for score in scores["data"]], scores["summary"][0]["count"]) == (
        [0.5],
        1,
    )
    assert mcp_client("read_genai_scores", scoreValueMin=0.6)["data"] == []
    [failure] = mcp_client("read_genai_failures", evaluatorId="tone")["data"]
    assert failure["responseBody"] == "refused"
    assert mcp_client("read_genai_evaluators", id="tone")["counts"]["failed"] == 1
    templates = mcp_client("read_genai_evaluators", kind="templates")["data"]
    assert EXACT_MATCH in [template["id"] for template in templates]
    trace = mcp_client("read_genai_trace", traceId=good.trace_id.hex(), offset=1)
    assert [step["input"] for step in trace["spans"]] == ["bad"]


def test_large_content_is_truncated_and_marked(connect, live):
    live.post("datasets", {"name": "big"})
    for _ in range(20):
        live.post("dataset-items", {"datasetName": "big", "input": {"text": ["long"] * 20_000}})
    text = connect(live).call_tool("read_genai_datasets", {"datasetId": "big"})
    assert len(text) <= MAX_RESULT_LENGTH
    items = json.loads(text)["data"]
    assert [item["id"] for item in items] == [
        i["id"] for i in live.get("datasets/big/items")["data"]
    ]
    assert items[0]["input"].endswith("more characters]")


def test_invalid_arguments_are_explained(connect, live):
    call_failing = connect(live).call_failing
    assert "no tool" in call_failing("manage_everything")
    assert "needs id" in call_failing(WEBHOOKS, action="get")
    assert "url: " in call_failing(WEBHOOKS, action="create", name="x")
    assert "evaluatorId: " in call_failing(EXPERIMENTS, action="run", evaluatorId="x")
    assert "not take webhookId" in call_failing(
        EXPERIMENTS, action="retry", runId="1", webhookId="x"
    )
    assert "cursor" in call_failing(EXPERIMENTS, action="rows", runId="1", page=2)
    assert "not take headers" in call_failing(WEBHOOKS, action="delete", id="x", headers={"A": "b"})
    assert "not take evaluatorId" in call_failing("read_genai_failures", runId="1", evaluatorId="x")
    assert "not take datasetId" in call_failing("read_genai_failures", datasetId="x")
    assert "limit: " in call_failing("read_genai_scores", limit=5000)
    assert "s3cret" not in call_failing(WEBHOOKS, action="create", headers="Authorization: s3cret")
