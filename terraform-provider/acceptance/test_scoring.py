"""Templates, evaluators and connections."""

from tests.support.spans import build_span


def build_webhook_scoring(template="", evaluator=""):
    return f"""
variable "endpoint_url" {{}}
resource "oodle_genai_webhook" "scorer" {{
  name    = "scorer"
  url     = var.endpoint_url
  headers = {{ X-Token = "token" }}
}}
resource "oodle_genai_eval_template" "template" {{
  name       = "qualité"
  type       = "webhook"
  webhook_id = oodle_genai_webhook.scorer.id
  {template}
}}
resource "oodle_genai_evaluator" "rule" {{
  name             = "rule"
  eval_template_id = oodle_genai_eval_template.template.id
  {evaluator}
}}
"""


def build_judge_scoring(connection, template, evaluator=""):
    return f"""
resource "oodle_genai_llm_connection" "llm" {{
  name         = "llm"
  llm_provider = "openai"
  {connection}
}}
resource "oodle_genai_eval_template" "template" {{
  name = "template"
  {template}
}}
resource "oodle_genai_evaluator" "rule" {{
  name             = "rule"
  eval_template_id = oodle_genai_eval_template.template.id
  {evaluator}
}}
"""


def get_fields(reply, *names):
    return [reply[name] for name in names]


def test_a_span_is_scored_by_what_hcl_alone_set_up(tf, live, endpoint):
    tf.apply(
        build_webhook_scoring(
            'request_template = "{\\"text\\": {{output_text}}}"\nhigher_is_better = false\n'
            "output_schema = jsonencode({ minimum = 0.5, maximum = 5 })",
            """
  filters = jsonencode([{ name = "service_name", type = "eq", value = "checkout" }])
  max_invocations_per_hour = 50
  generation_spans_only    = true
""",
        )
    )
    live.send_spans([build_span(output="Done.")], service_name="checkout")
    [score] = live.wait_for_scores(1)
    assert get_fields(score, "name", "value", "higherIsBetter") == ["qualité", 0.75, False]
    template_route = f"eval-templates/{tf.read_state()['template']['id']}"
    assert live.get(template_route)["outputSchema"] == {"minimum": 0.5, "maximum": 5}
    assert endpoint.requests[-1].headers["X-Token"] == "token"
    assert endpoint.requests[-1].json == {"text": "Done."}

    refused = tf.run("apply", "-auto-approve", "-replace=oodle_genai_webhook.scorer", status=1)
    assert "used by qualité" in refused

    route = f"evaluation-rules/{tf.read_state()['rule']['id']}"
    live.patch(route, {"filters": [{"name": "service_name", "type": "neq", "value": "checkout"}]})
    assert "1 changed" in tf.apply()
    assert live.get(route)["filters"][0]["type"] == 0

    tf.apply(build_webhook_scoring(evaluator="sampling_rate = 1 / 3\nenabled = false"))
    rule = live.get(route)
    assert get_fields(rule, "samplingRate", "enabled", "generationSpansOnly") == [
        1 / 3,
        False,
        False,
    ]
    assert not any(get_fields(rule, "filters", "maxInvocationsPerHour"))
    template = live.get(f"eval-templates/{rule['evaluatorId']}")
    assert get_fields(template, "requestTemplate", "higherIsBetter") == ["", True]
    assert template["outputSchema"] is None

    live.delete(route)
    live.delete(f"eval-templates/{template['id']}")
    assert "2 added" in tf.apply(build_webhook_scoring())
    [rule] = live.get("evaluation-rules")["data"]
    assert get_fields(rule, "samplingRate", "enabled") == [1, True]

    tf.destroy()
    assert live.get("webhooks")["data"] == []


def test_a_judge_becomes_a_code_evaluator(tf, live, endpoint):
    uses_llm = "llm_connection_id = oodle_genai_llm_connection.llm.id"
    judge = 'type = "llm"\nprompt = "Grade {{output}}"'
    model = f'base_url = "{endpoint.url}"\ndefault_model = "small"'
    tf.apply(
        build_judge_scoring(
            model
            + """
  api_key        = "sk-test"
  custom_headers = jsonencode({ X-Team = "qa" })
  custom_models  = ["small", "large"]
  default_params = jsonencode({ temperature = 0.1 })
""",
            judge + '\nvars = ["output"]\nmodel_params = jsonencode({ temperature = 0 })',
            uses_llm + '\nvariable_mapping = jsonencode({ output = "output" })',
        )
    )
    ids = {name: values["id"] for name, values in tf.read_state().items()}

    def get_llm_request_headers():
        sample = {"span_id": "b" * 16, "trace_id": "a" * 32, "tags": {"output.value": "Done."}}
        body = {"connectionId": ids["llm"], "spanData": sample}
        live.post(f"eval-templates/{ids['template']}/test-run", body)
        return endpoint.requests.pop().headers

    assert get_fields(get_llm_request_headers(), "Authorization", "X-Team") == [
        "Bearer sk-test",
        "qa",
    ]
    live.put(f"llm-connections/{ids['llm']}", {"apiKey": "sk-changed-outside"})
    assert "1 changed" in tf.apply()
    assert get_llm_request_headers()["Authorization"] == "Bearer sk-test"

    tf.apply(build_judge_scoring(model, judge, uses_llm))
    received = get_llm_request_headers()
    assert "Authorization" not in received
    assert "X-Team" not in received
    connection = live.get(f"llm-connections/{ids['llm']}")
    assert get_fields(connection, "customModels", "defaultParams") == [[], None]
    assert live.get(f"eval-templates/{ids['template']}")["modelParams"] is None
    assert live.get(f"evaluation-rules/{ids['rule']}")["variableMapping"] is None

    code = """
  type        = "code"
  params      = jsonencode([{ name = "limit", type = "integer", default = 5 }])
  source_code = <<-PYTHON
    def evaluate(ctx):
        return EvaluationResult(scores=[Score(name="limit", value=ctx.params["limit"])])
  PYTHON
"""
    output = tf.apply(build_judge_scoring(model, code, "params = jsonencode({ limit = 9 })"))
    assert "2 added, 0 changed, 2 destroyed" in output
    [rule] = live.get("evaluation-rules")["data"]
    assert get_fields(rule, "evaluatorType", "params") == ["code", {"limit": 9}]

    tf.write('resource "oodle_genai_eval_template" "theirs" {}', "other.tf")
    address = "oodle_genai_eval_template.theirs"
    assert "is managed" in tf.run("import", address, "oodle-managed-output-match-v1", status=1)
