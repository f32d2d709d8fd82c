variable "evalhub_url" {
  type = string
}

# The key comes from OODLE_API_KEY.
provider "oodle" {
  deployment_url = var.evalhub_url
}
