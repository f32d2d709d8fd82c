import json
import os
import pty
import shlex
import subprocess
from contextlib import suppress

import pytest

from tests.client.scenario import BIN, agent, build_environment, endpoint

__all__ = ["agent", "endpoint"]


class Cli:
    """Runs the installed `evalhub`. A command is a line, split as a shell would, plus arguments."""

    def __init__(self, api, directory):
        self.env, self.directory = build_environment(api), directory

    def __call__(self, line, *args, **options):
        """The JSON that `evalhub genai LINE` prints."""
        stdout = self.run(f"genai {line}", *args, **options).stdout
        return json.loads(stdout) if stdout else None

    def run_failing(self, line, *args, **options):
        """The stderr of `evalhub genai LINE`, which must exit with status 2."""
        result = self.run(f"genai {line}", *args, status=2, **options)
        assert not result.stdout
        assert "Traceback" not in result.stderr
        return result.stderr

    def run(self, line, *args, status=0, stdin="", **variables):
        with self.start_process(line, *args, **variables) as process:
            stdout, stderr = process.communicate(stdin, timeout=120)
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(line, status, stdout, stderr)

    def start_process(self, line, *args, stream=subprocess.PIPE, **variables):
        return subprocess.Popen(
            [BIN / "evalhub", *shlex.split(line), *map(str, args)],
            env=self.env | variables,
            cwd=self.directory,
            stdin=stream,
            stdout=stream,
            stderr=stream,
            encoding="utf-8",
        )

    def run_on_terminal(self, line, *args, typed="", status=0):
        """All that `evalhub genai LINE` writes to a terminal."""
        controller, terminal = pty.openpty()
        output = b""
        with self.start_process(
            f"genai {line}", *args, stream=terminal, TERM="xterm", COLUMNS="160"
        ) as run:
            os.close(terminal)
            os.write(controller, typed.encode())
            with suppress(OSError):  # how Linux reports the end of a terminal's output
                while chunk := os.read(controller, 65536):
                    output += chunk
        os.close(controller)
        assert run.returncode == status, output
        return output.decode()

    def run_shell(self, script, **variables):
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env=self.env | variables,
            cwd=self.directory,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def write_file(self, name, content):
        (self.directory / name).write_text(
            content if isinstance(content, str) else json.dumps(content)
        )
        return name


@pytest.fixture
def cli(live, tmp_path):
    return Cli(live, tmp_path)
