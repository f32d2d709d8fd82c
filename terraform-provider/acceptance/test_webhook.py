"""A webhook's lifecycle, which covers the implementation that all resource types share."""

import zipfile

from tests.support.endpoint import Endpoint
from tests.support.token_server import CLIENT_ID, CLIENT_SECRET, TokenServer

VARIABLE = """
variable "token" {
  sensitive = true
}
"""


def build_webhook(body, url="https://agent.example.com/run"):
    return f"""
resource "oodle_genai_webhook" "agent" {{
  name = "agent"
  url  = "{url}"
  {body}
}}
"""


def get_only_webhook(live):
    [found] = live.get("webhooks")["data"]
    return found


def get_received_headers(live, endpoint):
    """What the endpoint gets: the only way to see a stored header."""
    assert live.post("webhook-tests", {"webhookId": get_only_webhook(live)["id"]})["ok"]
    return endpoint.requests[-1].headers


def test_create_update_drift_and_destroy(tf, live):
    tf.env["TF_VAR_token"] = "first-token"
    tf.apply(
        VARIABLE
        + 'resource "terraform_data" "late" { input = "später" }'
        + build_webhook("""
  description      = " 日本語 🙂 ${terraform_data.late.output} "
  headers          = {
    Authorization = "Bearer ${var.token}"
    X-Run         = terraform_data.late.id
    X-Absent      = null
  }
  request_template = <<-JSON
    {"q": {{input.question}}}
  JSON
  output_path      = "answer"
  timeout_seconds  = 120
""")
    )
    created = get_only_webhook(live)
    assert created["description"] == " 日本語 🙂 später "
    assert created["requestTemplate"] == '{"q": {{input.question}}}\n'
    assert (created["outputPath"], created["timeoutSeconds"]) == ("answer", 120)
    assert sorted(created["headerNames"]) == ["Authorization", "X-Run"]
    assert tf.read_state()["agent"]["id"] == created["id"]

    tf.apply(VARIABLE + build_webhook(""))
    bare = get_only_webhook(live)
    assert bare["id"] == created["id"]
    assert (bare["description"], bare["requestTemplate"], bare["outputPath"]) == ("", "", "")
    assert (bare["timeoutSeconds"], bare["headerNames"]) == (60, [])

    tf.write(VARIABLE + build_webhook('description = ""'))
    tf.assert_plan_is_empty()

    live.put(f"webhooks/{created['id']}", {"timeoutSeconds": 5})
    assert "5 -> 60" in tf.apply()
    assert get_only_webhook(live)["timeoutSeconds"] == 60

    live.delete(f"webhooks/{created['id']}")
    assert "1 added" in tf.apply()
    assert get_only_webhook(live)["id"] != created["id"]

    tf.destroy()
    assert live.get("webhooks")["data"] == []


def test_drifted_headers_are_restored_and_never_printed(tf, live, endpoint):
    secret = "s3cret-in-the-source"
    tf.write(build_webhook(f'headers = {{ X-Token = "{secret}" }}', endpoint.url))
    output = tf.run("apply", "-auto-approve", TF_LOG="TRACE")
    assert get_received_headers(live, endpoint)["X-Token"] == secret

    live.put(f"webhooks/{get_only_webhook(live)['id']}", {"headers": {"X-Token": "other"}})
    tf.run("apply", "-refresh-only", "-auto-approve")
    output += tf.apply()
    assert get_received_headers(live, endpoint)["X-Token"] == secret

    tf.write(build_webhook(f'headers = {{ Host = "{secret}" }}', endpoint.url))
    output += tf.run("apply", "-auto-approve", status=1, TF_LOG="TRACE")
    assert "Invalid headers" in output
    assert "[TRACE]" in output
    assert secret not in output
    assert tf.env["OODLE_API_KEY"] not in output


def test_oauth_secret_is_sent_again_for_a_new_host(tf, live, endpoint, serve):
    def apply_oauth(issuer, patterns):
        settings = f"""
  oauth_token_url                = "{issuer.fields["oauthTokenUrl"]}"
  oauth_client_id                = "{CLIENT_ID}"
  oauth_scope                    = "{issuer.fields["oauthScope"]}"
  oauth_client_secret_wo         = "{CLIENT_SECRET}"
  oauth_client_secret_wo_version = 1
  allowed_url_patterns           = {patterns}
"""
        tf.apply(build_webhook(settings, endpoint.url))
        assert get_received_headers(live, endpoint)["Authorization"] == f"Bearer {issuer.tokens[0]}"

    first, second = TokenServer(serve), TokenServer(serve)
    apply_oauth(first, "[]")
    apply_oauth(second, "[]")
    apply_oauth(second, '["https://pr-*.example.com/run"]')
    assert "s3cret" not in str(tf.read_state())
    tf.apply(build_webhook("", endpoint.url))
    assert "Authorization" not in get_received_headers(live, endpoint)


def test_write_only_secrets(tf, live, endpoint):
    def configure(version, url, extra=""):
        secrets = f"""
  headers_wo                = {{ X-Token = var.token }}
  headers_wo_version        = {version}
  signing_secret_wo         = var.signing
  signing_secret_wo_version = 1
"""
        variables = 'variable "token" { ephemeral = true }\nvariable "signing" { ephemeral = true }'
        return variables + build_webhook(secrets * bool(version) + extra, url)

    signing_key = "c2lnbmluZy1rZXktb2YtdHdlbnR5LWZvdXItYnl0ZXM="
    tf.env |= {"TF_VAR_token": "token-one", "TF_VAR_signing": f"whsec_{signing_key}"}
    tf.write(configure(1, endpoint.url))
    kept = tf.run("plan", "-out=saved", TF_LOG="TRACE") + tf.run("apply", "saved", TF_LOG="TRACE")
    with zipfile.ZipFile(tf.directory / "saved") as plan:
        kept += "".join(str(plan.read(name)) for name in plan.namelist())
    kept += tf.read_state_text()
    assert "token-one" not in kept
    assert signing_key not in kept
    received = get_received_headers(live, endpoint)
    assert received["X-Token"] == "token-one"
    assert received["webhook-signature"].startswith("v1,")

    tf.env["TF_VAR_token"] = "token-two"
    tf.apply(configure(1, endpoint.url, 'description = "another change"'))
    assert get_received_headers(live, endpoint)["X-Token"] == "token-one"

    tf.apply(configure(2, endpoint.url))
    assert get_received_headers(live, endpoint)["X-Token"] == "token-two"

    live.put(f"webhooks/{get_only_webhook(live)['id']}", {"headers": {"X-Token": "other"}})
    tf.apply()
    assert get_received_headers(live, endpoint)["X-Token"] == "token-two"

    with Endpoint() as moved:
        tf.apply(configure(2, moved.url))
        assert get_received_headers(live, moved)["X-Token"] == "token-two"

        tf.apply(configure(0, moved.url))
        received = get_received_headers(live, moved)
        assert "X-Token" not in received
        assert "webhook-signature" not in received


def test_import_keeps_the_stored_headers(tf, live, endpoint):
    body = {"name": "agent", "url": endpoint.url, "headers": {"X-Token": "kept"}}
    created = live.post("webhooks", body)
    tf.write(build_webhook("", endpoint.url))
    assert "non-existent" in tf.run("import", "oodle_genai_webhook.agent", "absent", status=1)
    tf.run("import", "oodle_genai_webhook.agent", created["id"])
    tf.assert_plan_is_empty()

    tf.apply(build_webhook("timeout_seconds = 9", endpoint.url))
    assert get_only_webhook(live)["timeoutSeconds"] == 9
    assert get_received_headers(live, endpoint)["X-Token"] == "kept"

    tf.apply(build_webhook('headers = {}\nsigning_secret = ""', endpoint.url))
    assert get_received_headers(live, endpoint)["X-Token"] == "kept"

    tf.apply(build_webhook('headers = { X-Token = "ours" }', endpoint.url))
    tf.apply(build_webhook("headers = {}", endpoint.url))
    assert get_only_webhook(live)["headerNames"] == []
