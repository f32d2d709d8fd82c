variable "endpoint_url" {
  type = string
}

resource "oodle_genai_webhook" "helpfulness" {
  name = "helpfulness-scorer"
  url  = var.endpoint_url
}

resource "oodle_genai_eval_template" "helpfulness" {
  name       = "helpfulness"
  type       = "webhook"
  webhook_id = oodle_genai_webhook.helpfulness.id
}

# Scores a tenth of the checkout service's traces, once each.
resource "oodle_genai_evaluator" "checkout" {
  name             = "checkout-helpfulness"
  eval_template_id = oodle_genai_eval_template.helpfulness.id
  sampling_rate    = 0.1
  root_spans_only  = true
  filters          = jsonencode([{ name = "service_name", type = "eq", value = "checkout" }])
}
