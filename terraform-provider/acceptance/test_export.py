from typer.testing import CliRunner

from evalhub.client import build_path
from evalhub_terraform.commands import app

SPECIAL_NAME = '9 "naïve" ${x} %{y} $${z} a/b\\c'


def test_an_exported_instance_imports_without_changes(tf, live, endpoint):
    body = {"url": endpoint.url, "headers": {"X-Token": "kept"}, "timeoutSeconds": 7}
    webhook = live.post("webhooks", {"name": "Scorer", **body})
    live.post("webhooks", {"name": "scorer!", **body})
    live.post("webhooks", {"name": "評価", **body})
    live.post("llm-connections", {"name": "llm", "provider": "openai", "apiKey": "sk-kept"})
    live.post("eval-templates", {"name": "judge", "type": "llm", "prompt": "Grade:\n{{output}}\n"})
    body = {"name": "score", "type": "webhook", "webhookId": webhook["id"]}
    template = live.post("eval-templates", body)
    filters = [{"name": "service_name", "type": "oneof", "multi_value": ["a", "b"]}]
    body = {"evaluatorId": template["id"], "samplingRate": 0.3, "filters": filters}
    live.post("evaluation-rules", {"name": "rule", **body})
    live.post("datasets", {"name": SPECIAL_NAME, "metadata": {"z": 1.0, "a": "e\u0301"}})
    live.post("datasets", {"name": "unscheduled"})
    for value in ("text", {"z": 2**70, "a": [None, 0.1]}):
        live.post("dataset-items", {"datasetName": SPECIAL_NAME, "input": value})
    body = {"enabled": False, "mode": "interval", "intervalValue": 1, "intervalUnit": "days"}
    config = {"webhookId": webhook["id"]}
    live.put(build_path("datasets", SPECIAL_NAME, "schedule"), {**body, "experimentConfig": config})

    exported = CliRunner().invoke(app, ["export"], env=tf.env, catch_exceptions=False).stdout
    tf.write(exported, "imports.tf")
    tf.run("plan", "-generate-config-out=generated.tf")
    assert "12 imported, 0 added, 0 changed, 0 destroyed" in tf.apply()
    assert live.get(f"webhooks/{webhook['id']}") == webhook

    without_items = CliRunner().invoke(app, ["export", "--no-items"], env=tf.env).stdout
    assert without_items.count("import {") == 10
