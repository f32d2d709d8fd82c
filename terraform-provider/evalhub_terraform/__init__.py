"""A Terraform provider for evalhub. It speaks to the REST API and never imports Django."""
