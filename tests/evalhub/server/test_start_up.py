import json
import re
import signal
import sqlite3
import stat
from contextlib import closing

import psutil
import pytest
from cryptography.fernet import Fernet

from evalhub.environment import SQLITE_FILE
from tests.support.api import Api
from tests.support.endpoint import Endpoint
from tests.support.server import Server
from tests.support.spans import build_span
from tests.support.waiting import wait_until

pytestmark = pytest.mark.process


def test_the_first_run_prints_credentials_once_and_listens_on_loopback(start_server):
    server = start_server("--no-worker", EVALHUB_ADMIN_PASSWORD="", EVALHUB_ADMIN_API_KEY="")
    password, key = re.search(r"Password: +(\S+)\n.*API key: +(\S+)", server.log).groups()

    assert Api(key, url=server.url).get("/v1/api/whoami")["role"] == "admin"
    check = "from evalhub.accounts.models import User\n"
    check += f"print(User.objects.get().check_password({password!r}))"
    assert server.python(check) == "True"
    assert stat.S_IMODE(server.data_dir.stat().st_mode) == 0o700
    listening = [
        c for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]
    assert server.api.request("GET", "/").history[0].headers["Location"] == "/admin/"
    assert server.stop() == 0
    server.start()
    assert server.log.count(password) == server.log.count(key) == 1


def test_keys_and_instances_are_managed_from_the_command_line(server):
    server.run("instances", "create", "acme")
    key = server.run(
        "keys", "create", "--role", "viewer", "--instance", "acme", "--name", "ci"
    ).stdout
    api = Api(key.removesuffix("\n"), "acme", server.url)
    assert api.get("/v1/api/whoami") == {"instance": "acme", "role": "viewer", "name": "ci"}

    listing = server.run("keys", "list", "--instance", "acme").stdout
    assert api.key not in listing
    server.run("keys", "revoke", listing.splitlines()[1].split()[0], "--instance", "acme")

    api.get("webhooks", status=401)
    assert "already exists" in server.run("instances", "create", "acme", check=False).stderr

    server.run("keys", "create", "--role", "viewer", "--instance", "acme")
    assert "0 active" in server.run("keys", "revoke", "", "--instance", "acme", check=False).stderr


@pytest.mark.parametrize(
    ("variables", "expected_message"),
    [
        ({"EVALHUB_DATABASE_URL": "postgres://127.0.0.1:1/x"}, "openssl rand"),
        ({"EVALHUB_DATABASE_URL": "mysql://127.0.0.1:1/x"}, "postgres://"),
        ({"EVALHUB_ENCRYPTION_KEYS": "hunter2"}, "Fernet"),
        ({"EVALHUB_PUBLIC_URL": "evalhub.example.com"}, "https://"),
        ({"EVALHUB_RETENTION_DAYS": "0"}, "whole number"),
        ({"EVALHUB_OUTBOUND_ALLOW": "http://x/y"}, "EVALHUB_OUTBOUND_ALLOW"),
        ({"EVALHUB_ADMIN_API_KEY": "abc"}, "at least"),
    ],
)
def test_an_invalid_setting_stops_start_up_with_a_message(tmp_path, variables, expected_message):
    server = Server(tmp_path, database_url="")

    process = server.run("serve", "--port", "0", "--no-worker", check=False, **variables)

    assert (process.returncode, expected_message in process.stderr) == (1, True), process.stderr
    assert "Traceback" not in process.stderr


def test_a_wrong_or_missing_encryption_key_stops_start_up_and_damages_nothing(start_server):
    server = start_server(database_url="")
    key_file = server.data_dir / "encryption.keys"
    with Endpoint() as scorer:
        server.api.webhook_rule(scorer.url, webhook={"headers": {"X-Key": "s3cret"}})
        assert "Try --port" in server.run("serve", "--port", str(server.port), check=False).stderr
        server.stop()
        key = key_file.read_text()

        for command in (["serve", "--port", "0"], ["worker"]):
            wrong = server.run(
                *command, check=False, EVALHUB_ENCRYPTION_KEYS=Fernet.generate_key().decode()
            )
            assert (wrong.returncode, "Traceback" in wrong.stderr) == (1, False)
            assert "The encryption key is wrong" in wrong.stderr
        key_file.unlink()
        assert "key is missing" in server.run("serve", "--port", "0", check=False).stderr
        assert not key_file.exists()

        key_file.write_text(key)
        server.start()
        server.api.send_spans([build_span()])
        wait_until(lambda: scorer.requests)
    assert scorer.requests[0].headers["X-Key"] == "s3cret"


def test_a_database_from_a_newer_release_is_refused(start_server):
    server = start_server("--no-worker")
    server.python(
        "from django.db import connection\n"
        "from django.db.migrations.recorder import MigrationRecorder\n"
        "MigrationRecorder(connection).record_applied('webhooks', '9999_future')"
    )

    assert "newer evalhub" in server.run("worker", check=False).stderr


def test_a_json_log_line_has_fields_and_a_stack_but_no_exception_text(server):
    code = (
        "import logging, sys; logging.getLogger().handlers[0].setStream(sys.stdout)\n"
        "try: int('pay' + 'load')\n"
        "except ValueError: logging.getLogger('evalhub').exception('Failed', extra={'rows': 2})"
    )

    output = server.python(code, EVALHUB_LOG_FORMAT="json")

    line = json.loads(output)
    assert (line["level"], line["message"], line["rows"]) == ("error", "Failed", 2)
    assert line["stack"].endswith("ValueError")
    assert "payload" not in output


def test_a_worker_that_starts_during_an_outage_waits_for_the_database(start_server):
    server = start_server("--no-worker", database_url="")
    with closing(sqlite3.connect(server.data_dir / SQLITE_FILE)) as other_connection:
        other_connection.execute("BEGIN IMMEDIATE")
        worker = server.start_worker()
        wait_until(lambda: worker.poll() is not None or "locked" in server.log, timeout=60)
    assert "Waiting for the database" in server.log, server.log
    server.wait_for_workers(1)


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_signals_that_arrive_together_still_stop_it(start_server, command):
    """As under make, which passes on a signal that its whole group has just had."""
    server = start_server(*["--no-worker"] * (command == "worker"))
    process = server.start_worker() if command == "worker" else server.process
    server.wait_for_workers(1)

    for _ in range(20_000):
        process.terminate()

    assert process.wait(timeout=20) in (0, -signal.SIGTERM)
