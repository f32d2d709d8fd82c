"""`evalhub demo`. It is a client: the server that it starts has a data directory of its own."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Annotated

import requests
import typer

from evalhub.client import Client, ClientError, Settings
from evalhub.demo import scenario
from evalhub.demo.endpoints import serve_sample_endpoints

DEFAULT_PORT = 8000
TRAFFIC_INTERVAL_SECONDS = 3

app = typer.Typer(add_completion=False)


@app.command("demo")
def run_demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: 8000, or a free one.")] = 0,
    stay: Annotated[bool, typer.Option(help="Keep serving until Ctrl-C.")] = True,
) -> None:
    """Serve a temporary evalhub with a sample agent, live scores and two experiments."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    password, key = secrets.token_urlsafe(9), f"eh_demo_{secrets.token_urlsafe(18)}"
    _print_lines("Starting evalhub on a temporary data directory...")
    with (
        suppress(KeyboardInterrupt),
        _run_server(port or _find_free_port(), password, key) as url,
        Client(
            Settings.resolve(url=url, instance="default", api_key=key), "cli", use_proxies=False
        ) as api,
        serve_sample_endpoints(api) as samples_url,
    ):
        _print_lines(
            "Sending traffic to a tea shop's support agent. It is scripted, and calls no model."
        )
        rule = scenario.set_up_live_scoring(api, samples_url)
        scenario.send_live_traffic(samples_url)
        jobs = scenario.start_experiments(api, samples_url, rule["evaluatorId"])
        _print_lines("", *scenario.build_live_report(api, rule))
        _print_lines("", *scenario.build_experiment_report(api, jobs), "")
        _print_lines(f"Log in at {url}/admin/ as admin, with the password {password}")
        _print_lines(f"For the CLI: export OODLE_DEPLOYMENT={url} OODLE_API_KEY={key}")
        if stay:
            _print_lines(
                "A customer asks something every few seconds. Ctrl-C stops and deletes it all."
            )
            for number in count(1000):
                time.sleep(TRAFFIC_INTERVAL_SECONDS)
                scenario.send_question(samples_url, number)


def _print_lines(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)


def _find_free_port() -> int:
    try:
        probe = socket.create_server(("127.0.0.1", DEFAULT_PORT))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])


@contextmanager
def _run_server(port: int, password: str, key: str) -> Iterator[str]:
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory(prefix="evalhub-demo-") as data_directory:
        variables = {
            **{
                name: value for name, value in os.environ.items() if not name.startswith("EVALHUB_")
            },
            "EVALHUB_DATA_DIR": data_directory,
            "EVALHUB_ADMIN_PASSWORD": password,
            "EVALHUB_ADMIN_API_KEY": key,
            "EVALHUB_OUTBOUND_ALLOW": "127.0.0.1",
        }
        command = [sys.executable, "-P", "-m", "evalhub", "serve", "--port", str(port)]
        with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as process:
            try:
                scenario.wait_until(lambda: _is_healthy(process, url))
                yield url
            finally:
                process.terminate()


def _is_healthy(process: subprocess.Popen[bytes], url: str) -> bool:
    if process.poll() is not None:
        raise ClientError("The demo's server did not start.")
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False
        return session.get(f"{url}/healthz", timeout=5).ok
    return False
