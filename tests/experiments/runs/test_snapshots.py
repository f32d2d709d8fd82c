"""The stored settings and summaries of runs, across versions."""

import sys
from dataclasses import make_dataclass

import msgspec
import pytest

from experiments.runs import snapshots
from experiments.runs.models import Run, StoredSummary
from tests.experiments.factory import EXACT, answer_correctly
from tests.support.endpoint import Response
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.llm.chat import ModelSettings
from webhooks.endpoints.models import Webhook

JUDGE = "oodle-managed-hallucination-v1"
VERDICT = '{"reasoning": "Supported.", "score": 0.25}'
FIELDS_IN_0_1_0 = {
    "webhook": "id name url timeout_seconds request_template output_path output_regex stream_mode",
    "model": "connection_id connection_name provider url timeout_seconds model params",
}


def downgrade_to_0_1_0(run):
    """Rewrite the run's snapshots with only the keys that 0.1.0 stored."""
    stored = Run.objects.get(uid=run["id"])
    for snapshot in (stored.target, *stored.scorers):
        del snapshot["version"]
        settings = snapshot["spec"]["settings"] if "spec" in snapshot else snapshot
        for key in settings.keys() & FIELDS_IN_0_1_0.keys():
            settings[key] = {name: settings[key][name] for name in FIELDS_IN_0_1_0[key].split()}
    stored.save()


def add_endpoint_field(monkeypatch):
    """Give both endpoint settings classes a field with a default, as a later release would."""
    monkeypatch.setattr(Webhook, "new_field", "default", raising=False)
    for base, snapshot_type, key in (
        (WebhookSettings, snapshots.AgentSnapshot, "webhook"),
        (ModelSettings, snapshots.ModelSnapshot, "model"),
    ):
        fields = [("new_field", str, "default")]
        extended = make_dataclass(base.__name__, fields, bases=(base,), frozen=True)
        extended_snapshot = msgspec.defstruct(
            snapshot_type.__name__, [(key, extended)], bases=(snapshot_type,), tag=key
        )
        for module in list(sys.modules.values()):
            if module.__name__.startswith(("experiments.", "webhooks.")):
                for old, new in ((base, extended), (snapshot_type, extended_snapshot)):
                    if vars(module).get(old.__name__) is old:
                        monkeypatch.setattr(module, old.__name__, new)


@pytest.mark.parametrize("target", ["webhook", "model"])
@pytest.mark.usefixtures("no_trace_wait")
def test_0_1_0_snapshot_retries_and_compares_after_a_field_is_added(factory, monkeypatch, target):
    dataset, scorer = factory.create_dataset(2), factory.create_scorer(lambda r: 1)
    config = {"evalConnectionId": factory.create_model(lambda r: VERDICT).id}
    if target == "webhook":
        endpoint = factory.create_agent(answer_correctly)
        config["webhookId"] = endpoint.id
    else:
        endpoint = factory.create_model(lambda r: "a0")
        config |= {"llmConnectionId": endpoint.id, "promptTemplate": "{{n}}"}
    respond, endpoint.respond = endpoint.respond, lambda r: Response(400)
    old_run = factory.complete_run(dataset, None, EXACT, scorer, JUDGE, **config)
    assert old_run["rows"]["failed"] == 2
    downgrade_to_0_1_0(old_run)

    add_endpoint_field(monkeypatch)
    endpoint.respond = respond
    retry = factory.finish_job(factory.api.post(f"experiments/{old_run['id']}/retry"))
    assert (retry["completed"], retry["failed"]) == (2, 0)

    new_run = factory.complete_run(dataset, None, EXACT, scorer, JUDGE, **config)
    stored = Run.objects.get(uid=new_run["id"])
    assert stored.target[target]["new_field"] == "default"
    assert stored.scorers[1]["spec"]["settings"]["webhook"]["new_field"] == "default"
    assert stored.scorers[2]["spec"]["settings"]["model"]["new_field"] == "default"
    report = factory.api.get(f"experiments/{new_run['id']}/comparison", baseline=old_run["id"])
    assert report["scorers"] == {"changed": [], "added": [], "removed": []}
    assert [score["pairs"] for score in report["scores"]] == [2, 2, 2]


def test_newer_snapshot_is_listed_but_not_used(factory):
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), EXACT)
    stored, newer = Run.objects.get(), snapshots.SNAPSHOT_VERSION + 1
    route = f"experiments/{run['id']}"

    stored.target["version"] = newer
    stored.save()
    errors = [factory.api.post(f"{route}/retry", status=409)]
    stored.scorers[0]["version"] = newer
    stored.revision += 1
    stored.save()
    errors.append(factory.api.post(f"{route}/rescore", {"evaluatorIds": [EXACT]}, status=409))
    errors.append(factory.api.get(f"{route}/comparison", baseline=run["id"], status=409))

    for error in errors:
        assert f"snapshot version {newer}" in error["message"]
    assert factory.api.get("experiments")["data"][0]["scores"] == run["scores"]


def test_summary_of_another_version_is_recomputed(factory):
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), EXACT)
    StoredSummary.objects.update(figures={"version": 99, "rows": "another format"})
    assert factory.get_run(run) == run
