resource "oodle_genai_dataset" "refunds" {
  name        = "support/refunds"
  description = "Questions that the agent once got wrong"
  metadata    = jsonencode({ owner = "support" })
}
