"""Sockets that reach only checked addresses, and that no peer can hold past a deadline."""

import os
import socket
import ssl
import threading
from concurrent.futures import Future
from functools import cache
from ipaddress import ip_address
from time import monotonic
from typing import Any, NamedTuple

import certifi
from urllib3.util import create_urllib3_context

from evalhub.outbound.addresses import (
    ALLOW_VARIABLE,
    Address,
    AllowList,
    Origin,
    is_public,
    parse_literal_address,
)
from evalhub.outbound.errors import OutboundError

# An address that does not respond leaves time for the host's next one.
NEXT_ADDRESS_SECONDS = 3.0
# Setting a socket's timeout is a system call, so one that is this close is left alone.
DEADLINE_SLACK_SECONDS = 0.02


class Route(NamedTuple):
    """An origin and the rules for connecting to it. Calls on one route can share connections."""

    origin: Origin
    allowed: AllowList
    listed_only: bool  # secrets or spans over plain HTTP: a public address is rejected


class DeadlineSocket(socket.socket):
    """A socket's own timeout restarts at each read, so a slow response would never exceed it."""

    deadline: float

    def recv_into(self, *args: Any, **kwargs: Any) -> int:
        self._shorten_timeout()
        return super().recv_into(*args, **kwargs)

    def sendall(self, *args: Any, **kwargs: Any) -> None:
        self._shorten_timeout()
        super().sendall(*args, **kwargs)

    def settimeout(self, value: float | None) -> None:
        current = self.gettimeout()
        if not (value and current and value <= current <= value + DEADLINE_SLACK_SECONDS):
            super().settimeout(value and value + DEADLINE_SLACK_SECONDS / 2)

    def _shorten_timeout(self) -> None:
        self.settimeout(get_remaining_seconds(self.deadline))


class _DeadlineTlsSocket(DeadlineSocket, ssl.SSLSocket):
    pass


def get_remaining_seconds(deadline: float) -> float:
    remaining = deadline - monotonic()
    if remaining <= 0:
        raise TimeoutError
    return remaining


def open_socket(route: Route, deadline: float) -> DeadlineSocket:
    """Connect to the first of the host's permitted addresses that responds."""
    *first, last = _get_permitted_addresses(route, deadline)
    for address in first:
        try:
            timeout = min(get_remaining_seconds(deadline), NEXT_ADDRESS_SECONDS)
            sock = connect_address(address, route.origin.port, timeout)
            break
        except OSError:
            continue
    else:
        sock = connect_address(last, route.origin.port, get_remaining_seconds(deadline))
    # A TLS handshake counts its timeout once, over all of its reads.
    sock.settimeout(max(deadline - monotonic(), DEADLINE_SLACK_SECONDS))
    return sock


def connect_address(address: Address, port: int, timeout: float) -> DeadlineSocket:
    sock = DeadlineSocket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.settimeout(timeout)
        sock.connect((str(address), port))
    except OSError:
        sock.close()
        raise
    return sock


def resolve_host(host: str) -> list[Address]:
    records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(record[4][0]) for record in records))


def get_tls_context() -> ssl.SSLContext:
    with _state.lock:  # loading the authorities is slow, and a thousand calls may start at once
        return _create_tls_context(os.environ.get("SSL_CERT_FILE"))


@cache
def _create_tls_context(_ca_file: str | None) -> ssl.SSLContext:
    context = create_urllib3_context()
    context.load_default_certs()  # reads SSL_CERT_FILE
    context.load_verify_locations(certifi.where())  # a private CA adds to the public ones
    context.sslsocket_class = _DeadlineTlsSocket
    return context


def _get_permitted_addresses(route: Route, deadline: float) -> list[Address]:
    host = route.origin.host
    literal = parse_literal_address(host)
    addresses = (
        [literal] if literal else _start_lookup(host).result(get_remaining_seconds(deadline))
    )
    if route.allowed.has_name(host):
        return addresses
    permitted = [
        address
        for address in addresses
        if route.allowed.has_address(address) or (is_public(address) and not route.listed_only)
    ]
    if not permitted:
        reason = (
            "an unlisted address, over plain HTTP" if route.listed_only else "a private address"
        )
        raise OutboundError(
            "refused_address",
            f"{host} resolves to {reason}. To call it, add it to {ALLOW_VARIABLE} on the server.",
        )
    return permitted


def _start_lookup(host: str) -> Future[list[Address]]:
    """The resolver has no timeout, so it runs on a thread that calls to one host share."""

    def run_lookup() -> None:
        try:
            lookup.set_result(resolve_host(host))
        except OSError as error:
            lookup.set_exception(error)
        finally:
            with _state.lock:
                del _state.lookups[host]

    with _state.lock:
        lookup = _state.lookups.get(host) or Future()
        if host not in _state.lookups:
            threading.Thread(target=run_lookup, name="outbound-dns", daemon=True).start()
            _state.lookups[host] = lookup
    return lookup


class _ProcessState:
    def __init__(self) -> None:
        self.reset_state()

    def reset_state(self) -> None:
        self.lock = threading.Lock()
        self.lookups: dict[str, Future[list[Address]]] = {}


_state = _ProcessState()
os.register_at_fork(after_in_child=_state.reset_state)
