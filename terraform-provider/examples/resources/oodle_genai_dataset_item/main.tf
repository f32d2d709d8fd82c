resource "oodle_genai_dataset" "capitals" {
  name = "capitals"
}

resource "oodle_genai_dataset_item" "capital" {
  for_each = { Iceland = "Reykjavík", Japan = "Tokyo" }

  dataset_name    = oodle_genai_dataset.capitals.name
  input           = jsonencode({ question = "What is the capital of ${each.key}?" })
  expected_output = jsonencode(each.value)
}
