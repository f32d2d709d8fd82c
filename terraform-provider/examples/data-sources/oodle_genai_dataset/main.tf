data "oodle_genai_dataset" "shared" {
  name = "shared-dataset"
}

output "dataset_id" {
  value = data.oodle_genai_dataset.shared.dataset_id
}
