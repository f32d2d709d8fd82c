data "oodle_genai_eval_template" "shared" {
  name = "shared-template"
}

output "template_id" {
  value = data.oodle_genai_eval_template.shared.id
}
