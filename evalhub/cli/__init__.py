"""The `evalhub` and `oodle` commands."""

import atexit
import gc
import sys

# Each branch of `main` loads only its own libraries: no typer in a server, no Django in a client.
lazy from evalhub.cli.root import run_cli
lazy from evalhub.server import launch

GC_THRESHOLD = 200_000

SERVER_COMMANDS: dict[str, str] = {
    "serve": "Run the server and its workers.",
    "worker": "Run workers alone.",
    "keys": "Create, list and revoke API keys.",
    "instances": "Create and list instances.",
    "rotate-keys": "Encrypt stored secrets again with the newest key.",
    "backup": "Write a backup.",
    "restore": "Restore a backup.",
}


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in SERVER_COMMANDS:
        launch.run_command(sys.argv[1], sys.argv[2:])
    else:
        # A command is mostly imports, which create no garbage: collect rarely, and not at exit.
        gc.set_threshold(GC_THRESHOLD)
        atexit.register(gc.freeze)
        run_cli()
