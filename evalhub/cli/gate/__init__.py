"""The CI gate: waits for a run, has the server evaluate it, and writes the reports."""
