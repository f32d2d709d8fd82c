"""Terraform's plugin protocol, version 6. This package does not depend on evalhub."""
