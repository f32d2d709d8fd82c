import socket
from ipaddress import ip_address

import pytest

from evalhub.outbound import sockets

LOOPBACK = ip_address("127.0.0.1")


class FakeNetwork:
    """Replaces DNS and routing: whatever the address, the socket goes to loopback."""

    def __init__(self, real_connect):
        self.names = {}
        self.resolved_hosts = []
        self.connected_addresses = []
        self.unreachable = set()
        self._real_connect = real_connect

    def resolve_host(self, host):
        self.resolved_hosts.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [ip_address(address) for address in self.names[host]]

    def connect_address(self, address, port, timeout):
        self.connected_addresses.append(str(address))
        if str(address) in self.unreachable:
            raise TimeoutError
        return self._real_connect(LOOPBACK, port, timeout)


@pytest.fixture(autouse=True)
def network(monkeypatch):
    network = FakeNetwork(sockets.connect_address)
    monkeypatch.setattr(sockets, "resolve_host", network.resolve_host)
    monkeypatch.setattr(sockets, "connect_address", network.connect_address)
    return network
