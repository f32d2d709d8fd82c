"""Starting the sandbox's child processes."""

import os
import subprocess
import sys
from typing import Any

# All that an interpreter may need in order to start. The server's secrets are not inherited.
_INHERITED = ("DYLD_LIBRARY_PATH", "LD_LIBRARY_PATH", "PYTHONHOME")


class SandboxUnavailable(Exception):
    """A failure of the host, not of the evaluator, so a retry may succeed."""


def start_process(
    module: str, *arguments: object, env: dict[str, str] | None = None, **options: Any
) -> subprocess.Popen[bytes]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.{module}", *map(str, arguments)],
        env={**inherited, "PYTHONPATH": os.pathsep.join(sys.path), **(env or {})},
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C on the server lets calls in flight finish
        **options,
    )
