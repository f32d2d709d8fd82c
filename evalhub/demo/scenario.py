"""The demo's steps, all of which use the REST API."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from evalhub.client import Client, ClientError, Json
from evalhub.demo import shop

CONVERSATION_COUNT = 60
ITEM_COUNT = 40
TIMEOUT_SECONDS = 120


def set_up_live_scoring(api: Client, samples_url: str) -> Json:
    webhook = api.post("webhooks", {"name": "Helpfulness scorer", "url": f"{samples_url}/score"})
    template = {
        "name": "helpfulness",
        "type": "webhook",
        "webhookId": webhook["id"],
        "requestTemplate": '{"input": {{input}}, "output": {{output}}}',
    }
    rule = {
        "name": "Helpfulness in production",
        "evaluatorId": api.post("eval-templates", template)["id"],
        "rootSpansOnly": True,
        "filters": [
            {"name": "resource::deployment.environment", "type": "eq", "value": "production"}
        ],
    }
    created: Json = api.post("evaluation-rules", rule)
    return created


def send_question(samples_url: str, number: int) -> None:
    """Send a customer's question. One in 25 is in French, which the scorer rejects."""
    text = "Où est ma commande ?" if number % 25 == 7 else shop.build_question(number).text
    with requests.Session() as session:
        session.trust_env = False
        session.post(
            f"{samples_url}/agent/v1", json={"question": text}, timeout=30
        ).raise_for_status()


def send_live_traffic(samples_url: str) -> None:
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(partial(send_question, samples_url), range(CONVERSATION_COUNT)))


def start_experiments(api: Client, samples_url: str, template_id: str) -> list[Json]:
    fields = {"name": "Support questions", "description": "What customers of a tea shop ask."}
    dataset = api.post("datasets", fields)
    for question in map(shop.build_question, range(100, 100 + ITEM_COUNT)):
        item = {
            "input": {"question": question.text},
            "expectedOutput": question.expected,
            "metadata": {"topic": question.topic},
        }
        api.post("dataset-items", {"datasetName": dataset["name"], **item})
    jobs = []
    for version in ("v1", "v2"):
        agent = {
            "name": f"Support agent {version}",
            "url": f"{samples_url}/agent/{version}",
            "requestTemplate": '{"question": {{input.question}}}',
            "outputPath": "answer",
        }
        config = {
            "runName": f"Agent {version}",
            "datasetId": dataset["id"],
            "webhookId": api.post("webhooks", agent)["id"],
            "evaluatorIds": ["evalhub-contains-v1", "evalhub-no-tool-errors-v1", template_id],
        }
        jobs.append(api.post("jobs", {"type": "llm-experiment", "config": config}))
    return jobs


def build_live_report(api: Client, rule: Json) -> list[str]:
    route = f"evaluation-rules/{rule['id']}/counts"
    wait_until(lambda: not api.get(route)["waiting"])
    counts = api.get(route)
    values = [s["value"] for s in api.iterate("v2/scores", {"evaluatorName": rule["name"]})]
    return [
        f"Live: {counts['scored']} conversations scored, with a mean helpfulness of "
        f"{sum(values) / len(values):.2f}.",
        f"      The scorer refused {counts['failed']}. Those are logged as failures, not as zeros.",
    ]


def build_experiment_report(api: Client, jobs: list[Json]) -> list[str]:
    wait_until(lambda: all(api.get(f"jobs/{job['id']}")["status"] == "completed" for job in jobs))
    baseline, run = (job["datasetRunId"] for job in jobs)
    comparison = api.get(f"experiments/{run}/comparison", {"baseline": baseline})
    return [
        f"Experiments: two versions of the agent on the same {ITEM_COUNT} questions.",
        f"      {'score':<16}{'v1':>5}{'v2':>7}   95% interval     verdict",
        *(
            f"      {s['name']:<16}{s['baselineMean']:>5.2f}{s['mean']:>7.2f}   "
            f"{s['low']:+.2f} to {s['high']:+.2f}   {s['verdict']}"
            for s in comparison["scores"]
        ),
        f"      {comparison['adminUrl']}",
    ]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ClientError(
                f"The demo timed out after {TIMEOUT_SECONDS} s waiting for the server."
            )
        time.sleep(0.2)
