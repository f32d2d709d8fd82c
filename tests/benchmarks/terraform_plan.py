"""`terraform plan` over 100 webhooks that are all up to date."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from acceptance.workspace import Workspace

ROUNDS = 3
CONFIGURATION = """
resource "oodle_genai_webhook" "agent" {
  count   = 100
  name    = "agent-${count.index}"
  url     = "https://agent.example.com/${count.index}"
  headers = { Authorization = "Bearer ${count.index}" }
}
"""


def time_plan(server) -> float:
    """The median of a few plans, in seconds, each from the program's start to its exit."""
    program = shutil.which("terraform")
    if program is None:
        raise FileNotFoundError("terraform is not on PATH")
    [tenant] = server.new_tenants(1)
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(program, Path(directory), tenant["admin"])
        workspace.write(CONFIGURATION)
        workspace.run("apply", "-auto-approve")
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            workspace.assert_plan_is_empty()
            seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)
