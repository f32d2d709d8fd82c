"""Every module here defines one `CONVENTION`, and is found without being registered."""
