terraform {
  required_providers {
    oodle = { source = "terraform.local/evalhub/oodle" }
  }
}
