"""promptfoo and Phoenix on the same work, with their telemetry off."""

import json
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import requests

from tests.benchmarks import live
from tests.benchmarks.experiments import ANSWER
from tests.support.api import Api
from tests.support.server import find_free_port, kill_tree
from tests.support.waiting import wait_until


def measure_promptfoo(executable, url, items=3000):
    """Items per second, less start-up: the time of a 16-item run is subtracted."""
    _time_promptfoo(executable, url, 16)  # warms the file cache
    few, many = (_time_promptfoo(executable, url, count) for count in (16, items))
    return (items - 16) / (many - few)


def _time_promptfoo(executable, url, items):
    check = [{"type": "equals", "value": ANSWER}]
    request = {"url": url, "method": "POST", "body": {"q": "{{prompt}}"}}
    config = {
        "prompts": ["{{q}}"],
        "providers": [{"id": "http", "config": request}],
        "tests": [{"vars": {"q": f"Capital number {n}?"}, "assert": check} for n in range(items)],
    }
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "config.json").write_text(json.dumps(config))
        variables = {
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
            "PROMPTFOO_CONFIG_DIR": directory,
        }
        started = time.perf_counter()
        # It exits non-zero unless every item passes.
        subprocess.run(
            [executable, "eval", "-c", "config.json", "-j", "16", "--no-cache", "--no-table"],
            cwd=directory,
            env=os.environ | variables,
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started


def measure_phoenix_ingest(executable, spans=4096):
    """Spans stored per second. It acknowledges before it stores, so its rows are counted."""
    with tempfile.TemporaryDirectory() as directory:
        port = find_free_port()
        variables = {
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(port),
            "PHOENIX_GRPC_PORT": str(find_free_port()),
            "PHOENIX_WORKING_DIR": directory,
            "PHOENIX_TELEMETRY_ENABLED": "false",
        }
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([executable, "serve"], env=os.environ | variables, **quiet)
        try:
            api, bodies = Api("", url=f"http://127.0.0.1:{port}"), live.build_batches(spans)
            wait_until(lambda: _is_healthy(api), timeout=180, pause=0.5)
            started = time.perf_counter()
            live.post_bodies(api, bodies)
            with closing(sqlite3.connect(Path(directory, "phoenix.db"), timeout=60)) as database:
                stored = "SELECT count(*) FROM spans"
                wait_until(lambda: database.execute(stored).fetchone()[0] == spans, 600, pause=0.1)
            return spans / (time.perf_counter() - started)
        finally:
            kill_tree(process)


def _is_healthy(api):
    with suppress(requests.ConnectionError):
        return api.request("GET", "/healthz").ok
