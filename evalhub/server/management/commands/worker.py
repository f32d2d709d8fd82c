import logging
import signal
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db import Error, connection

from evalhub.db.database_errors import is_outage
from evalhub.dispatch.cluster import run_cluster
from evalhub.dispatch.supervisor import StopFlag, supervise_cluster
from evalhub.server.commands import ServerCommand
from evalhub.server.resources import raise_open_file_limit
from evalhub.server.setup import prepare_database

log = logging.getLogger(__name__)

RETRY_SECONDS = 2


class Command(ServerCommand):
    help = "Run a worker alone: a supervised django-q2 cluster."

    def add_arguments(self, parser: ArgumentParser) -> None:
        # How the supervisor starts the cluster itself.
        parser.add_argument("--control-fd", type=int, help=SUPPRESS)

    def handle(self, *args: Any, control_fd: int | None, **options: Any) -> None:
        if control_fd is not None:
            run_cluster(control_fd)
            return
        raise_open_file_limit()
        self.check()
        _prepare_database_with_retries()
        stop = StopFlag()
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, stop.set)
        self.write_lines("evalhub worker started")
        supervise_cluster(stop)


def _prepare_database_with_retries() -> None:
    """A running worker survives an outage, so one that starts during it does too."""
    while True:
        try:
            return prepare_database()
        except Error as error:
            if not is_outage(error):
                raise
            log.warning("Waiting for the database", extra={"cause": str(error)})
        finally:
            connection.close()
        time.sleep(RETRY_SECONDS)
