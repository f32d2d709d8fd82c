"""urllib3 connections on our sockets, and the pool that keeps them between calls.

urllib3's own pools never close an idle socket, and their layers cost much of a call's CPU time.
"""

import http.client
import os
import threading
from collections import deque
from contextlib import suppress
from ssl import SSLEOFError
from time import monotonic, sleep
from typing import Any

from urllib3 import HTTPResponse
from urllib3.connection import HTTPConnection, HTTPSConnection

from evalhub.outbound.sockets import (
    DeadlineSocket,
    Route,
    get_remaining_seconds,
    get_tls_context,
    open_socket,
)

IDLE_SECONDS = 30.0
MAX_IDLE_CONNECTIONS = 4096
DISCONNECT_ERRORS = (ConnectionError, SSLEOFError)


class _Response(http.client.HTTPResponse):
    """Corrects http.client's handling of unusual or malformed responses."""

    def begin(self) -> None:
        try:
            super().begin()
        except ValueError as error:  # headers go through the email parser, which can fail on them
            raise http.client.HTTPException from error

    def _read_status(self) -> tuple[str, int, str]:
        # http.client skips only 100, and would treat 102 or 103 as the final response.
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status in (102, 103) else status, reason

    def _read_next_chunk_size(self) -> int:
        size: int = super()._read_next_chunk_size()  # type: ignore[misc]
        if size < 0:  # http.client would read to the end, past our cap
            raise ValueError
        return size


class Connection(HTTPConnection):
    response_class = _Response
    sock: DeadlineSocket | None
    idle_since: float

    def __init__(self, route: Route, deadline: float, **options: Any) -> None:
        super().__init__(route.origin.host, route.origin.port, **options)
        self.route = route
        self._connect_deadline = deadline
        self._unsent: list[bytes] = []

    def send_request(
        self, path: str, body: bytes | None, headers: dict[str, str], deadline: float
    ) -> HTTPResponse:
        """POST `body`, or GET, and read the response's headers. `deadline` covers its body too."""
        assert self.sock is not None
        self.sock.deadline = deadline
        self.timeout = get_remaining_seconds(deadline)
        self.request("GET" if body is None else "POST", path, body, headers, preload_content=False)
        request, self._unsent = b"".join(self._unsent), []
        with suppress(
            *DISCONNECT_ERRORS
        ):  # an endpoint may respond and disconnect before reading it all
            self.sock.sendall(request)
        return self.getresponse()

    def send(self, data: Any) -> None:
        """Buffer headers and body, so that they are sent in one write."""
        self._unsent.append(data)

    def _new_conn(self) -> DeadlineSocket:
        return open_socket(self.route, self._connect_deadline)


class _TlsConnection(Connection, HTTPSConnection):
    pass


def open_connection(route: Route, deadline: float) -> Connection:
    if route.origin.scheme == "https":
        connection: Connection = _TlsConnection(route, deadline, ssl_context=get_tls_context())
    else:
        connection = Connection(route, deadline)
    connection.connect()
    return connection


class Pool:
    """Idle connections by route, newest last. It never makes a call wait."""

    def __init__(self) -> None:
        self.reset_state()

    def reset_state(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Route, deque[Connection]] = {}
        self._idle_count = 0
        self._is_reaper_running = False

    def acquire_connection(self, route: Route) -> Connection | None:
        while True:
            with self._lock:
                idle = self._idle.get(route)
                if not idle:
                    return None
                connection = idle.pop()
                self._idle_count -= 1
            if connection.is_connected:
                return connection
            connection.close()

    def release_connection(self, connection: Connection) -> None:
        if connection.sock is None or self._idle_count >= MAX_IDLE_CONNECTIONS:
            connection.close()
            return
        connection.idle_since = monotonic()
        with self._lock:
            self._idle.setdefault(connection.route, deque()).append(connection)
            self._idle_count += 1
            if not self._is_reaper_running:
                threading.Thread(
                    target=self._close_expired, name="outbound-idle", daemon=True
                ).start()
                self._is_reaper_running = True

    def _close_expired(self) -> None:
        """Close what has been idle too long. The thread ends once the pool is empty."""
        has_idle = True
        while has_idle:
            sleep(IDLE_SECONDS / 4)
            expired = []
            with self._lock:
                cutoff = monotonic() - IDLE_SECONDS
                for idle in self._idle.values():
                    while idle and idle[0].idle_since < cutoff:
                        expired.append(idle.popleft())
                self._idle = {route: idle for route, idle in self._idle.items() if idle}
                self._idle_count -= len(expired)
                has_idle = self._is_reaper_running = bool(self._idle)
            for connection in expired:
                connection.close()


pool = Pool()
os.register_at_fork(after_in_child=pool.reset_state)  # a child must not share its parent's sockets
