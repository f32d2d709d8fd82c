variable "endpoint_url" {
  type = string
}

resource "oodle_genai_webhook" "agent" {
  name = "nightly-agent"
  url  = var.endpoint_url
}

resource "oodle_genai_dataset" "regressions" {
  name = "regressions"
}

resource "oodle_genai_dataset_schedule" "nightly" {
  dataset_name      = oodle_genai_dataset.regressions.name
  enabled           = true
  times             = ["02:30"]
  timezone          = "Europe/Lisbon"
  weekdays          = ["monday", "thursday"]
  experiment_config = jsonencode({ webhookId = oodle_genai_webhook.agent.id })
}
