import time
from functools import partial

import pytest

from tests.experiments.datasets.api_helpers import upload_file
from tests.support.spans import build_span

MARKER = "confidential"


@pytest.fixture
def create_objects(run_dispatcher, scorer):
    return partial(_create_objects, run_dispatcher, scorer)


@pytest.fixture
def ids(api, create_objects):
    return create_objects(api, MARKER)


def _create_objects(run_dispatcher, scorer, api, name):
    """Create one object of each kind. Returns the ids, by the route that lists or creates each."""
    rule, sent = api.webhook_rule(scorer.url, name=name), build_span(name)
    api.send_spans([sent])
    dataset = api.post("datasets", {"name": name})
    item = api.post("dataset-items", {"datasetName": name, "input": name})
    config = {"datasetId": dataset["id"], "webhookId": rule["webhookId"], "runName": name}
    job = api.post("jobs", {"type": "llm-experiment", "config": config})
    api.put(
        f"datasets/{name}/schedule",
        {"enabled": False, "times": ["03:00"], "experimentConfig": config},
    )
    now = time.time_ns() // 1000
    window = {
        "name": name,
        "evaluatorIds": [rule["id"]],
        "startTime": now - 10**10,
        "endTime": now,
    }
    backfill = api.post("v2/backfills", window)
    run_dispatcher(skip_delays=True)
    return {
        "traces": sent.trace_id.hex(),
        "span": sent.span_id.hex(),
        "webhooks": rule["webhookId"],
        "llm-connections": api.post(
            "llm-connections",
            {"name": name, "provider": "local", "baseUrl": scorer.url, "defaultModel": "m"},
        )["id"],
        "eval-templates": rule["evaluatorId"],
        "evaluation-rules": rule["id"],
        "scores": api.scores()[0]["id"],
        "v2/backfills": backfill["id"],
        "datasets": name,
        "dataset": dataset["id"],
        "dataset-items": item["id"],
        "import-jobs": upload_file(
            api, "a.csv", "input\na", dataset=name, route="import-jobs", status=202
        )["id"],
        "jobs": job["id"],
        "experiments": job["datasetRunId"],
    }
