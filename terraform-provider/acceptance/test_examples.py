import shutil

from evalhub_terraform.generator.files import EXAMPLES

VALUES = {"token": '"example-token"', "endpoint_url": "var.endpoint_url", "evalhub_url": "var.url"}


def test_every_example_applies(tf, live, server):
    webhook = live.post("webhooks", {"name": "shared-scorer", "url": "https://scorer.example.com"})
    body = {"name": "shared-template", "type": "webhook", "webhookId": webhook["id"]}
    template = live.post("eval-templates", body)
    dataset = live.post("datasets", {"name": "shared-dataset"})

    # As modules of one configuration, so that one apply covers them all.
    shutil.copytree(EXAMPLES, tf.directory / "examples")
    root = ['variable "endpoint_url" {}', 'variable "url" {}']
    for directory in sorted({file.parent for file in (tf.directory / "examples").rglob("*.tf")}):
        source, text = directory.relative_to(tf.directory), (directory / "main.tf").read_text()
        name = f"{directory.parent.name}_{directory.name}"
        inputs = [
            f"{key} = {value}" for key, value in VALUES.items() if f'variable "{key}"' in text
        ]
        root += [f'module "{name}" {{', f'source = "./{source}"', *inputs, "}"]
        root += [f'output "{name}" {{ value = module.{name} }}']
    tf.write("\n".join(root) + "\n")
    tf.env["TF_VAR_url"] = server.url
    tf.run("fmt", "-check", "-recursive", "examples")
    tf.run("init")
    tf.apply()

    outputs = tf.read_outputs()
    assert outputs["data-sources_oodle_genai_webhook"] == {"webhook_id": webhook["id"]}
    assert outputs["data-sources_oodle_genai_eval_template"] == {"template_id": template["id"]}
    assert outputs["data-sources_oodle_genai_dataset"] == {"dataset_id": dataset["id"]}
    assert live.get("datasets/capitals")["itemCount"] == 2
    assert live.get("datasets/regressions/schedule")["nextRunAt"]
    assert [rule["samplingRate"] for rule in live.get("evaluation-rules")["data"]] == [0.1]

    tf.destroy()
    assert [each["id"] for each in live.get("webhooks")["data"]] == [webhook["id"]]


def test_a_data_source_needs_exactly_one_match(tf, live):
    twin = {"name": "twin", "type": "llm", "prompt": "Grade {{output}}"}
    ids = [live.post("eval-templates", twin)["id"] for _ in range(2)]
    tf.write("""
data "oodle_genai_webhook" "absent" { name = "absent" }
data "oodle_genai_eval_template" "twin" { name = "twin" }
""")
    errors = {error["summary"]: error["detail"] for error in tf.run_failing("plan")}
    assert '"absent"' in errors["No such webhook"]
    assert all(each in errors["More than one eval template"] for each in ids)
