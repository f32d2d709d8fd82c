resource "oodle_genai_webhook" "tone" {
  name = "tone-scorer"
  url  = "https://scorers.example.com/tone"
}

resource "oodle_genai_eval_template" "tone" {
  name             = "tone"
  type             = "webhook"
  webhook_id       = oodle_genai_webhook.tone.id
  request_template = "{\"text\": {{output_text}}}"
  output_schema    = jsonencode({ minimum = 1, maximum = 5 })
}

resource "oodle_genai_eval_template" "politeness" {
  name   = "politeness"
  type   = "llm"
  prompt = "From 0 to 1, how polite is this reply?\n\n{{output}}"
}

resource "oodle_genai_eval_template" "brevity" {
  name        = "brevity"
  type        = "code"
  params      = jsonencode([{ name = "limit", type = "integer", default = 500 }])
  source_code = <<-PYTHON
    def evaluate(ctx):
        brief = len(str(ctx.observation.output)) <= ctx.params["limit"]
        return EvaluationResult(scores=[Score(name="brief", value=brief, data_type="BOOLEAN")])
  PYTHON
}
