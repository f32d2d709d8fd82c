"""Errors are reported clearly, and lose no state."""

import os
import signal
import socket

import pytest

from acceptance.proxy import FaultInjectingProxy

WEBHOOK = """
resource "oodle_genai_webhook" "agent" {
  name            = "agent"
  url             = "https://agent.example.com/run"
  timeout_seconds = 10
}
"""


@pytest.fixture
def closed_port_url():
    with socket.socket() as reserved:  # bound, so that it stays ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def index_by_attribute(errors):
    """Each error's text, by the attribute on the source line that it points at."""
    return {error["snippet"]["code"].split()[0]: error["detail"] for error in errors}


def test_invalid_values_are_rejected_in_the_plan(tf):
    tf.write("""
resource "oodle_genai_webhook" "limits" {
  name            = ""
  url             = "https://agent.example.com"
  timeout_seconds = 601
  max_concurrency = 1.5
}
resource "oodle_genai_webhook" "half_a_pair" {
  name               = "b"
  url                = "https://agent.example.com"
  headers_wo_version = 1
}
resource "oodle_genai_eval_template" "choices" {
  name          = "c"
  type          = "guess"
  output_schema = "{oops"
  vars          = ["a", null]
}
resource "oodle_genai_eval_template" "of_another_type" {
  name   = "d"
  type   = "webhook"
  params = jsonencode([{ name = "n", type = "string" }])
}
""")
    errors = index_by_attribute(tf.run_failing("plan"))
    expected = {
        "name": "cannot be empty",
        "timeout_seconds": "at most 600",
        "max_concurrency": "an integer",
        "headers_wo_version": "together",
        "type": "output_comparer",
        "output_schema": "must be JSON",
        "vars": "contains a null",
        "params": "only when type is code",
        "resource": "required when type is webhook",
    }
    assert errors.keys() == expected.keys()
    for attribute, expected_text in expected.items():
        assert expected_text in errors[attribute]


def test_the_servers_reason_points_at_the_attribute(tf, live):
    live.post("webhooks", {"name": "taken", "url": "https://agent.example.com"})
    tf.apply(WEBHOOK)
    before = tf.read_state()
    tf.write(
        WEBHOOK.replace("timeout_seconds = 10", 'request_template = "{\\"q\\": \\"{{input}}\\"}"')
        + """
resource "oodle_genai_webhook" "twin" {
  name = "taken"
  url  = "https://agent.example.com"
}
"""
    )
    errors = index_by_attribute(tf.run_failing("apply"))
    assert errors.keys() == {"request_template", "name"}
    assert "quote" in errors["request_template"]
    assert tf.read_state() == before


def test_an_error_or_an_outage_keeps_the_state(tf, server, live_apis, closed_port_url):
    tf.apply(WEBHOOK)
    before = tf.read_state()
    other_key = server.api.key
    for expected_text, env in [
        ("Wrong instance", {"OODLE_INSTANCE": "default"}),
        ("Wrong instance", {"OODLE_API_KEY": other_key}),
        ("Wrong instance", {"OODLE_API_KEY": other_key, "OODLE_INSTANCE": "default"}),
        ("not accepted", {"OODLE_API_KEY": "unknown-key"}),
        ("unreachable", {"OODLE_DEPLOYMENT": closed_port_url}),
        ("No evalhub API", {"OODLE_DEPLOYMENT": f"{server.url}/wrong/prefix"}),
        ("Invalid api_key", {"OODLE_API_KEY": ""}),
    ]:
        assert expected_text in tf.run_failing("apply", **env)[0]["summary"]
        assert tf.read_state() == before

    tf.write(WEBHOOK.replace("10", "20"))
    editor = live_apis["editor"].key
    for command in ("apply", "destroy"):
        [error] = tf.run_failing(command, OODLE_API_KEY=editor)
        assert "Admin role" in error["detail"]
        assert tf.read_state() == before


def test_an_object_counts_as_deleted_only_at_the_address_where_it_was(tf, live, server):
    tf.apply(WEBHOOK)
    with FaultInjectingProxy(server.url) as proxy:
        tf.env["OODLE_DEPLOYMENT"] = proxy.url
        assert "0 added, 0 changed" in tf.apply()  # a server may move
        before = tf.read_state()
        # To the provider, this is another server that has an instance of the same name.
        live.delete(f"webhooks/{before['agent']['id']}")
        [error] = tf.run_failing("apply", OODLE_DEPLOYMENT=server.url)
        assert error["summary"] == "Wrong server"
        destroy = ("destroy", "-auto-approve", "-refresh=false")
        assert "Wrong server" in tf.run(*destroy, status=1, OODLE_DEPLOYMENT=server.url)
        assert tf.read_state() == before
        assert "1 added" in tf.apply()


def test_only_safe_requests_are_retried(tf, live, server):
    with FaultInjectingProxy(server.url) as proxy:
        tf.env["OODLE_DEPLOYMENT"] = proxy.url + "/"
        tf.write(WEBHOOK)
        proxy.failures = {"POST": [502]}
        [error] = tf.run_failing("apply")
        assert "HTTP 502" in error["detail"]
        assert proxy.methods == ["POST"]

        tf.run("apply", "-auto-approve")
        proxy.failures = {"GET": [429, 503], "PUT": [500], "DELETE": [502]}
        tf.apply(WEBHOOK.replace("10", "20"))
        assert [each["timeoutSeconds"] for each in live.get("webhooks")["data"]] == [20]
        tf.destroy()
        assert not any(proxy.failures.values())
        assert live.get("webhooks")["data"] == []


def test_ctrl_c_loses_no_state(tf, live, server):
    tf.write(WEBHOOK)
    with FaultInjectingProxy(server.url) as proxy:
        proxy.blocked_method = "POST"
        with tf.start("apply", "-auto-approve", OODLE_DEPLOYMENT=proxy.url) as process:
            assert proxy.blocked.wait(60)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does: the provider gets it too
            assert any("Interrupt received" in line for line in process.stdout)
            proxy.release.set()
            process.communicate()
    assert [tf.read_state()["agent"]["id"]] == [each["id"] for each in live.get("webhooks")["data"]]
    tf.assert_plan_is_empty()


def test_the_provider_block_may_be_unknown_while_planning(tf, live, server):
    del tf.env["OODLE_INSTANCE"]
    tf.env["OODLE_DEPLOYMENT"] = f"{server.url}/overridden"
    tf.apply(f"""
resource "terraform_data" "server" {{ input = "{server.url}" }}
provider "oodle" {{ deployment_url = terraform_data.server.output }}
{WEBHOOK}
""")
    assert [each["name"] for each in live.get("webhooks")["data"]] == ["agent"]
