"""A PostgreSQL server for one test or benchmark, to restart or to measure."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.server import find_free_port


def find_programs():
    """The directory of PostgreSQL's server programs, which Debian keeps off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = installed[-1] if installed else shutil.which("initdb")
    return initdb and Path(initdb).parent


class Postgres:
    def __enter__(self):
        self.directory, port = Path(tempfile.mkdtemp(prefix="evalhub-postgres-")), find_free_port()
        self.url = f"postgres://postgres@127.0.0.1:{port}/postgres"
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.directory, self._user)
        self._run_program(
            "initdb", "--auth=trust", "--encoding=UTF8", "--username=postgres", "--no-sync"
        )
        self._options = f"--options=-p {port} -c listen_addresses=127.0.0.1 -k {self.directory}"
        self._run_pg_ctl("start")
        return self

    def __exit__(self, *_):
        self._run_pg_ctl("stop", "--mode=immediate")
        shutil.rmtree(self.directory)

    def crash_and_restart(self):
        self._run_pg_ctl("restart", "--mode=immediate")

    def _run_pg_ctl(self, *args):
        self._run_program("pg_ctl", *args, self._options, f"--log={self.directory}/log")

    def _run_program(self, program, *args):
        command = [find_programs() / program, "-D", self.directory / "data", *args]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
