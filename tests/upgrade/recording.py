"""A recording: one release's database dump, and what its API returned for that database."""

import json
import sqlite3
import subprocess
from base64 import urlsafe_b64encode
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psycopg

from evalhub.environment import SQLITE_FILE

RELEASES_DIRECTORY = Path(__file__).parent / "releases"
ENVIRONMENT = {
    "EVALHUB_SECRET_KEY": "for the recorded databases alone",
    "EVALHUB_ENCRYPTION_KEYS": urlsafe_b64encode(b"for the recorded databases alone").decode(),
    "EVALHUB_PUBLIC_URL": "http://evalhub.example",  # so that links in responses hold no port
}
# Webhooks and run snapshots store the endpoint's URL, whose port differs in every test.
URL_PLACEHOLDER = "http://endpoint.invalid"


class Database:
    """Direct access to a test server's database, whichever release created its schema."""

    def __init__(self, server):
        self._url = server.env.get("EVALHUB_DATABASE_URL")
        self._path = server.data_dir / SQLITE_FILE
        self.vendor = "postgresql" if self._url else "sqlite"

    def query(self, sql):
        with closing(self._connect()) as connection:
            return connection.execute(sql).fetchall()

    def execute(self, script):
        with closing(self._connect()) as connection:
            (connection.execute if self._url else connection.executescript)(script)

    def count_rows_by_table(self):
        tables = self.query(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            if self._url
            else "SELECT name FROM sqlite_master WHERE type = 'table'"
        )
        return {name: self.query(f"SELECT COUNT(*) FROM {name}")[0][0] for (name,) in tables}

    def dump(self):
        if not self._url:
            with closing(self._connect()) as connection:
                return "\n".join(connection.iterdump())
        command = ["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", self._url]
        lines = subprocess.check_output(command, text=True).splitlines()
        # Comments, psql's meta-commands, and settings that older servers do not have.
        return "\n".join(
            line for line in lines if line and not line.startswith(("--", "\\", "SET "))
        )

    def _connect(self):
        if self._url:
            return psycopg.connect(self._url, autocommit=True)
        return sqlite3.connect(self._path, isolation_level=None)


@dataclass
class Recording:
    dump: str
    responses: dict  # by route, while the work was queued
    results: dict  # `summarize_results` after the recorded release had finished that work
    credentials: dict  # API keys by name, and the superuser's session cookie

    @classmethod
    def load(cls, release, vendor, endpoint_url):
        dump, manifest = (
            (RELEASES_DIRECTORY / release / f"{vendor}.{suffix}")
            .read_text()
            .replace(URL_PLACEHOLDER, endpoint_url)
            for suffix in ("sql", "json")
        )
        return cls(dump, **json.loads(manifest))

    def save(self, release, vendor, endpoint_url):
        manifest = {name: value for name, value in vars(self).items() if name != "dump"}
        directory = RELEASES_DIRECTORY / release
        directory.mkdir(parents=True, exist_ok=True)
        for suffix, text in {"sql": self.dump, "json": json.dumps(manifest)}.items():
            text = text.replace(endpoint_url, URL_PLACEHOLDER)
            (directory / f"{vendor}.{suffix}").write_text(text + "\n")


def is_queue_empty(database):
    return not database.query("SELECT 1 FROM dispatch_work LIMIT 1")


def summarize_results(api):
    """Counts of everything that queued work produces, without ids or times."""
    scores = (
        f"{score['evaluatorName']} {score['name']} {score['value']}" for score in api.scores()
    )
    executions = (f"{log['evaluatorName']} {log['status']}" for log in api.logs())
    return {
        "scores": Counter(scores),
        "executions": Counter(executions),
        "backfills": Counter(backfill["status"] for backfill in api.get("v2/backfills")["data"]),
        "runs": {
            run["name"]: [run["latestJobStatus"], run["rows"]["completed"], run["rows"]["failed"]]
            for run in api.get("experiments")["data"]
        },
    }
