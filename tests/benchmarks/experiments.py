"""Experiments: items per second, from queueing the run to its job being completed."""

import json
import time
from datetime import datetime

from tests.support.waiting import wait_until

ANSWER = "Paris"


def build_dataset_file(items):
    rows = (
        {"input": {"q": f"Capital number {n}?"}, "expected_output": ANSWER} for n in range(items)
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def create_dataset(api, items, name="capitals"):
    dataset = api.post("datasets", {"name": name})
    api.upload(f"datasets/{name}/imports", "items.jsonl", build_dataset_file(items))
    return dataset


def run_experiment(api, dataset, url, concurrency=16):
    """Returns the finished job, and its items per second."""
    fields = {"name": f"agent {time.time()}", "url": url, "maxConcurrency": concurrency}
    config = {
        "datasetId": dataset["id"],
        "webhookId": api.post("webhooks", fields)["id"],
        "evaluatorIds": ["evalhub-exact-match-v1"],
    }
    started = time.time()
    route = f"jobs/{api.post('jobs', {'type': 'llm-experiment', 'config': config})['id']}"
    wait_until(lambda: api.get(route)["status"] == "completed", timeout=900, pause=0.25)
    job = api.get(route)
    seconds = datetime.fromisoformat(job["updatedAt"]).timestamp() - started
    (score,) = api.get(f"experiments/{job['datasetRunId']}")["scores"]
    assert score["count"] == job["completed"] == job["total"], (job, score)
    return job, job["total"] / seconds


def measure_experiment(api, url, items, concurrency=16):
    return run_experiment(api, create_dataset(api, items), url, concurrency)[1]
