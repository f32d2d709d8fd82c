import gc
import signal
import socket
import threading
from argparse import ArgumentParser
from types import FrameType
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from evalhub.dispatch.supervisor import StopFlag, supervise_cluster
from evalhub.server import health
from evalhub.server.commands import ServerCommand
from evalhub.server.gateway import Gateway
from evalhub.server.resources import raise_open_file_limit
from evalhub.server.setup import create_first_admin, prepare_database
lazy from evalhub.ingest.grpc_server import create_grpc_server

# Longer than exporters' and proxies' idle time, so that they close first and lose no request.
KEEP_ALIVE_SECONDS = 75
REQUEST_GRACE_SECONDS = 10


class Command(ServerCommand):
    help = "Migrate, set up on the first run, serve, and supervise the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--no-worker", action="store_true", help="leave the work to `evalhub worker`"
        )

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        raise_open_file_limit()
        listener = _open_listener(host, port)
        bound_host = listener.getsockname()[0]
        grpc_server = settings.GRPC_PORT and create_grpc_server(bound_host, settings.GRPC_PORT)
        prepare_database()
        stop = StopFlag()
        supervisor = threading.Thread(target=supervise_cluster, args=[stop], name="supervisor")
        health.needs_worker = not no_worker
        if not no_worker:
            supervisor.start()
        try:
            self.check()
            server = _Server(stop)
            self.write_lines(*create_first_admin())
            connection.close()
            url = _format_server_url(listener)
            self.write_lines(f"evalhub is at {url}/ with its data in {_get_data_location()}")
            if grpc_server:
                grpc_server.start()
                self.write_lines(f"OTLP over gRPC is on port {settings.GRPC_PORT}")
            gc.freeze()
            gc.set_threshold(50_000)
            server.run([listener])
        finally:
            stop.set()
            if grpc_server:
                grpc_server.stop(REQUEST_GRACE_SECONDS).wait()
            if not no_worker:
                supervisor.join()


class _Server(uvicorn.Server):
    def __init__(self, stop: StopFlag) -> None:
        super().__init__(
            uvicorn.Config(
                Gateway(),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=REQUEST_GRACE_SECONDS,
            )
        )
        self._stop = stop

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this does not raise the signal again, so workers can finish."""
        self.should_exit = True
        self._stop.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait


def _open_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None


def _format_server_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return str(settings.PUBLIC_URL) or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _get_data_location() -> str:
    return "PostgreSQL" if connection.vendor == "postgresql" else str(settings.DATA_DIR)
