variable "token" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "oodle_genai_llm_connection" "gateway" {
  name           = "gateway"
  llm_provider   = "openai"
  base_url       = "https://llm.example.com/v1"
  default_model  = "gpt-4o-mini"
  default_params = jsonencode({ max_tokens = 4096 })

  api_key_wo         = var.token
  api_key_wo_version = 1
}
