data "oodle_genai_webhook" "shared" {
  name = "shared-scorer"
}

output "webhook_id" {
  value = data.oodle_genai_webhook.shared.id
}
