from evalhub.client import build_path

NAME = "qa/日本 100%"


def build_configuration(name, dataset="", item='input = "1"', schedule=None):
    text = f"""
resource "oodle_genai_webhook" "agent" {{
  name = "agent"
  url  = var.endpoint_url
}}
resource "oodle_genai_dataset" "set" {{
  name = "{name}"
  {dataset}
}}
resource "oodle_genai_dataset_item" "item" {{
  dataset_name = oodle_genai_dataset.set.name
  {item}
}}
variable "endpoint_url" {{}}
"""
    if schedule:
        text += f"""
resource "oodle_genai_dataset_schedule" "schedule" {{
  dataset_name      = oodle_genai_dataset.set.id
  enabled           = false
  experiment_config = jsonencode({{ webhookId = oodle_genai_webhook.agent.id }})
  {schedule}
}}
"""
    return text


def get_only_item(live, name):
    [item] = live.get(build_path("datasets", name, "items"))["data"]
    return item


def test_a_dataset_its_item_and_its_schedule_change_in_place(tf, live):
    tf.apply(
        build_configuration(
            NAME,
            'description = "first"\nmetadata = jsonencode({ tags = ["<a>"] })',
            """
  input           = <<-JSON
    { "z": 9007199254740993, "a": [0.1, 1.0, true, "é\\u0000"] }
  JSON
  expected_output = jsonencode("")
  metadata        = "{}"
  status          = "ARCHIVED"
""",
            'times = ["09:00", "02:30"]\ntimezone = "Asia/Tokyo"\ndays_of_month = ["1"]',
        )
    )
    dataset, item = live.get(build_path("datasets", NAME)), get_only_item(live, NAME)
    schedule = live.get(build_path("datasets", NAME, "schedule"))
    assert (dataset["description"], dataset["metadata"]) == ("first", {"tags": ["<a>"]})
    assert list(item["input"].items()) == [("z", 2**53 + 1), ("a", [0.1, 1.0, True, "é\0"])]
    assert (item["expectedOutput"], item["metadata"], item["status"]) == ("", {}, "ARCHIVED")
    assert (schedule["timezone"], schedule["daysOfMonth"]) == ("Asia/Tokyo", ["1"])
    assert (tf.read_state()["set"]["id"], tf.read_state()["set"]["dataset_id"]) == (
        NAME,
        dataset["id"],
    )

    interval = 'mode = "interval"\ninterval_value = 6\ninterval_unit = "hours"'
    output = tf.apply(build_configuration("renamed", schedule=interval))
    assert "0 added, 3 changed, 0 destroyed" in output
    renamed, plain = live.get("datasets/renamed"), get_only_item(live, "renamed")
    assert (renamed["id"], renamed["description"], renamed["metadata"]) == (dataset["id"], "", None)
    assert (plain["id"], plain["input"], plain["status"]) == (item["id"], 1, "ACTIVE")
    assert (plain["expectedOutput"], plain["metadata"]) == (None, None)
    assert live.get("datasets/renamed/schedule")["intervalValue"] == 6

    tf.write(build_configuration("renamed", item='input = " 1.0\\n"', schedule=interval))
    tf.assert_plan_is_empty()

    live.put(f"dataset-items/{item['id']}", {"input": True})
    live.patch("datasets/renamed", {"name": "renamed-outside"})
    assert "0 added, 3 changed, 0 destroyed" in tf.apply()
    assert repr(get_only_item(live, "renamed")["input"]) == "1.0"

    tf.destroy()
    assert live.get("datasets")["data"] == []


def test_an_item_moves_to_another_dataset_by_replacement(tf, live):
    live.post("datasets", {"name": "other"})
    text = build_configuration("set")
    tf.apply(text)
    output = tf.apply(text.replace("oodle_genai_dataset.set.name", '"other"'))
    assert "1 added, 0 changed, 1 destroyed" in output
    assert live.get("datasets/set/items")["data"] == []
    assert get_only_item(live, "other")["input"] == 1


def test_runs_and_schedules_made_elsewhere_are_not_lost_by_accident(tf, live):
    tf.apply(build_configuration("set"))
    item = get_only_item(live, "set")
    live.post(
        "dataset-run-items", {"datasetItemId": item["id"], "traceId": "a" * 32, "runName": "r"}
    )
    other = {"webhookId": tf.read_state()["agent"]["id"]}
    body = {"enabled": False, "times": ["01:00"], "experimentConfig": other}
    live.put("datasets/set/schedule", body)

    tf.write(build_configuration("set", schedule='times = ["05:00"]'))
    [error] = tf.run_failing("apply")
    assert "Import it" in error["detail"]
    assert live.get("datasets/set/schedule")["times"] == ["01:00"]

    [error] = tf.run_failing("destroy")
    assert "force_destroy" in error["detail"]
    assert get_only_item(live, "set") == item

    live.delete("datasets/set/schedule")
    tf.apply(build_configuration("set", "force_destroy = true"))
    tf.destroy()
    assert live.get("datasets")["data"] == []


def test_a_dataset_is_not_mistaken_for_another_that_took_its_name(tf, live):
    tf.apply(build_configuration("set", schedule='times = ["05:00"]'))
    live.patch("datasets/set", {"name": "renamed-outside"})
    other = live.post("datasets", {"name": "set"})
    tf.destroy()
    assert [each["id"] for each in live.get("datasets")["data"]] == [other["id"]]
