"""A real `evalhub serve`, with its workers, on a data directory and database of its own."""

import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import requests
from cryptography.fernet import Fernet

from tests.support.api import Api
from tests.support.sandbox import share_sandbox
from tests.support.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "correct horse battery"
ADMIN_KEY = "eh_test_admin_key"


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kill_tree(process):
    """SIGKILL a process and all that it started, with no chance to clean up."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for descendant in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                descendant.kill()
    process.wait()


class Server:
    """`database_url` names a PostgreSQL server on which a new database is made."""

    username, password = "admin", PASSWORD
    command = (sys.executable, "-m", "evalhub")

    def __init__(self, directory, *args, database_url=None, **variables):
        self.directory, self.args = Path(directory), args
        self.directory.mkdir(parents=True, exist_ok=True)
        self.data_dir, self.log_file = self.directory / "data", self.directory / "server.log"
        share_sandbox(self.data_dir)
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process, self.workers = None, []
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("EVALHUB_", "DJANGO_"))
        }
        self.env = {
            **inherited,
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "terraform-provider")]),
            "EVALHUB_DATA_DIR": str(self.data_dir),
            "EVALHUB_ADMIN_PASSWORD": PASSWORD,
            "EVALHUB_ADMIN_API_KEY": ADMIN_KEY,
            "EVALHUB_OUTBOUND_ALLOW": "127.0.0.1",
        }
        if database_url is None:
            database_url = os.environ.get("EVALHUB_TEST_DATABASE_URL", "")
        self._postgres, self._database = database_url, f"evalhub_{secrets.token_hex(6)}"
        if database_url:
            self._execute_sql(f"CREATE DATABASE {self._database}")
            own_url = urlsplit(database_url)._replace(path=f"/{self._database}").geturl()
            self.env |= {
                "EVALHUB_DATABASE_URL": own_url,
                "EVALHUB_SECRET_KEY": secrets.token_hex(32),
                "EVALHUB_ENCRYPTION_KEYS": Fernet.generate_key().decode(),
            }
        self.env |= variables
        self.api = Api(ADMIN_KEY, url=self.url)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    @property
    def log(self):
        return self.log_file.read_text()

    def start(self):
        self.process = self._spawn("serve", "--port", str(self.port), *self.args)
        wait_until(self._is_healthy, timeout=120)
        return self

    def start_worker(self):
        self.workers.append(self._spawn("worker"))
        return self.workers[-1]

    def wait_for_workers(self, count):
        wait_until(lambda: self.api.get("/healthz")["workers"] >= count, timeout=120)

    def kill(self):
        kill_tree(self.process)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(timeout=60)

    def close(self):
        for process in filter(None, [self.process, *self.workers]):
            if process.poll() is None:
                kill_tree(process)
        if self._postgres:
            self._execute_sql(f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")

    def run(self, *args, check=True, **variables):
        """Run `evalhub ARGS` on this server's data."""
        completed = subprocess.run(
            [*self.command, *args],
            env=self.env | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or completed.returncode == 0, completed.stderr
        return completed

    def python(self, code, **variables):
        """Run code with Django set up on this server's data. Returns what it prints."""
        completed = subprocess.run(
            [sys.executable, "-c", f"import django; django.setup()\n{code}"],
            env=self.env | {"DJANGO_SETTINGS_MODULE": "evalhub.settings", **variables},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert completed.returncode == 0, completed.stderr
        return completed.stdout.strip()

    def new_tenants(self, count):
        """New instances, each as a map from role to a client with a key of that role."""
        code = f"from tests.support.tenants import print_tenants; print_tenants({count})"
        tenants = []
        for line in self.python(code).splitlines():
            name, *pairs = line.split()
            keys = dict(pair.split("=") for pair in pairs)
            tenants.append({role: Api(key, name, self.url) for role, key in keys.items()})
        return tenants

    def _spawn(self, *args):
        with self.log_file.open("a") as log:
            return subprocess.Popen([*self.command, *args], env=self.env, stdout=log, stderr=log)

    def _is_healthy(self):
        assert self.process.poll() is None, self.log
        with suppress(requests.ConnectionError):
            return self.api.request("GET", "/healthz").status_code == 200

    def _execute_sql(self, statement):
        with psycopg.connect(self._postgres, autocommit=True) as connection:
            connection.execute(statement)
