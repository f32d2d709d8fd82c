variable "token" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "oodle_genai_webhook" "billing_agent" {
  name             = "billing-agent"
  url              = "https://billing.example.com/ask"
  request_template = <<-JSON
    {"question": {{input.question}}, "run": {{run.name}}}
  JSON
  output_path      = "reply.text"
  max_concurrency  = 4

  # Kept out of the state and the plan. Raise the version to send a new token.
  headers_wo         = { Authorization = "Bearer ${var.token}" }
  headers_wo_version = 1
}
