"""Which URLs and addresses may be called. Nothing here touches the network."""

import re
import socket
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

ALLOW_VARIABLE = "EVALHUB_OUTBOUND_ALLOW"
MAX_URL_LENGTH = 2048
DEFAULT_PORTS = {"http": 80, "https": 443}

Address = IPv4Address | IPv6Address

_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?![0-9]+\Z)[a-z0-9_-]{1,63}")
_NOT_IN_URL = re.compile(r"[\s\\\x00-\x1f\x7f\ud800-\udfff]")
_LOCAL_SUFFIXES = (".localhost", ".localdomain", ".local", ".internal", ".svc", ".lan", ".arpa")
_LOOPBACK: tuple[Address, ...] = (IPv4Address("127.0.0.1"), IPv6Address("::1"))
_NAT64 = IPv6Network("64:ff9b::/96")
_IPV6_UNICAST = IPv6Network("2000::/3")
# Ranges that `is_global` lets through on some or all of the Python versions we support.
_NOT_PUBLIC = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("224.0.0.0/4"),  # multicast
    ip_network("2001::/23"),  # protocol assignments, Teredo among them
    ip_network("3fff::/20"),  # documentation
]


class Origin(NamedTuple):
    scheme: str
    host: str  # lower case ASCII; an IPv6 address has no brackets
    port: int


class AllowList:
    """The hosts that may be called although private, and over plain HTTP."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._suffixes: tuple[str, ...] = ()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            name = entry.lower().removesuffix(".")
            if _HOST_NAME.fullmatch(name):
                self._names.add(name)
            elif name.startswith("*.") and _HOST_NAME.fullmatch(name[2:]):
                self._suffixes += (name[1:],)
            else:
                self._networks.append(_parse_network(entry))

    def has_name(self, host: str) -> bool:
        name = host.removesuffix(".")
        return name in self._names or name.endswith(self._suffixes)

    def has_address(self, address: Address) -> bool:
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._networks)

    def may_allow(self, host: str) -> bool:
        """Whether the host is listed, or is a local name that may resolve into a listed range."""
        if self.has_name(host):
            return True
        if address := parse_literal_address(host):
            return self.has_address(address)
        if f".{host}".removesuffix(".").endswith(".localhost"):
            return any(map(self.has_address, _LOOPBACK))
        return _is_local_name(host) and not all(net.is_loopback for net in self._networks)


def get_allow_list() -> AllowList:
    return _parse_allow_list(tuple(settings.OUTBOUND_ALLOW))


_parse_allow_list = lru_cache(maxsize=4)(AllowList)


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if embedded := address.ipv4_mapped or address.sixtofour:
            return is_public(embedded)
        if address not in _IPV6_UNICAST:
            return False
    return address.is_global and not any(address in network for network in _NOT_PUBLIC)


def parse_literal_address(host: str) -> Address | None:
    """The address that the host spells out, in decimal, octal and hex forms too."""
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host.removesuffix(".")))
    except OSError, ValueError:
        return None


def split_url(url: str) -> tuple[Origin, str]:
    """The URL's origin, and its path with the query."""
    if len(url) > MAX_URL_LENGTH:
        raise ValidationError(f"A URL can have at most {MAX_URL_LENGTH:,} characters.")
    if _NOT_IN_URL.search(url):
        raise ValidationError("A URL cannot hold spaces, backslashes or control characters.")
    malformed = ValidationError("Enter an absolute URL, such as https://example.com/score.")
    try:
        parts = parse_url(url)
    except LocationParseError:
        raise malformed from None
    if parts.scheme not in DEFAULT_PORTS or not parts.host or parts.port == 0:
        raise malformed
    if "@" in url.split("/")[2].split("?")[0].split("#")[0]:
        raise ValidationError(
            "A URL cannot hold a user name or password. Put them in an Authorization header: "
            "headers are stored encrypted."
        )
    host = parts.host.strip("[]")
    if not (parse_literal_address(host) or _HOST_NAME.fullmatch(host.removesuffix("."))):
        raise malformed
    return Origin(parts.scheme, host, parts.port or DEFAULT_PORTS[parts.scheme]), parts.request_uri


def check_url(url: str, *, sensitive: bool) -> None:
    """Refuse what can be refused without DNS. `sensitive`: calls will carry secrets or spans."""
    check_origin(split_url(url)[0], get_allow_list(), sensitive=sensitive)


def check_origin(origin: Origin, allowed: AllowList, *, sensitive: bool) -> None:
    host = origin.host
    if allowed.may_allow(host):
        return
    address = parse_literal_address(host)
    if not is_public(address) if address else _is_local_name(host):
        raise ValidationError(
            f"{host} is a private or local address. To call it, add it to {ALLOW_VARIABLE} "
            "on the server."
        )
    if sensitive and origin.scheme == "http":
        raise ValidationError(
            f"Plain HTTP would carry secrets or span data to {host} unencrypted. Use https://, "
            f"or add the host to {ALLOW_VARIABLE} on the server."
        )


def _is_local_name(host: str) -> bool:
    name = host.removesuffix(".")
    return "." not in name or name.endswith(_LOCAL_SUFFIXES)


def _parse_network(entry: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        raise ImproperlyConfigured(
            f"{ALLOW_VARIABLE} has the entry {entry!r}. Each entry must be a host name, a "
            "*.suffix pattern, an address or a CIDR range, with no scheme, port or path."
        ) from None
