from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from django.core.checks import run_checks
from django.core.exceptions import ValidationError
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from evalhub.outbound.addresses import check_url, is_public, split_url


@pytest.fixture(autouse=True)
def nothing_allowed(settings):
    settings.OUTBOUND_ALLOW = []


def get_url_error(url, sensitive=False):
    try:
        check_url(url, sensitive=sensitive)
    except ValidationError as error:
        return error.messages[0]
    return ""


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1"),
        *("100.64.0.1", "192.0.0.100", "198.18.0.1", "224.0.1.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fc00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::10.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b:1::1", "::ffff:100.64.0.1"),
    ],
)
def test_special_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["11.0.0.1", "172.32.0.1", "2a00::1"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@settings(derandomize=True, deadline=None)
@given(st.ip_addresses(v=4))
def test_an_embedded_address_is_judged_as_itself(address: IPv4Address):
    mapped, nat64 = IPv6Address(f"::ffff:{address}"), IPv6Address(f"64:ff9b::{address}")
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    assert {is_public(form) for form in (mapped, nat64, six_to_four)} == {is_public(address)}


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0", "127.0.0.1."),
        *("[::1]", "[::ffff:127.0.0.1]", "[fe80::1%25eth0]", "10.0.0.5:8443"),
        *("localhost", "LOCALHOST.", "a.localhost", "scorer", "printer.local", "db.internal"),
        *("scorer.prod.svc", "scorer.prod.svc.cluster.local"),
    ],
)
def test_saving_refuses_private_hosts_without_dns(host, network):
    assert "EVALHUB_OUTBOUND_ALLOW" in get_url_error(f"https://{host}/score")
    assert network.resolved_hosts == []


@pytest.mark.parametrize(
    "url",
    [
        *("", "example.com/a", "ftp://example.com", "https://", "https:///a", "//example.com"),
        *("https://example.com:0", "https://example.com:99999", "https://example.com:x"),
        *("https://exa mple.com", "https://example.com/\r\nX: y", "https://a.example\\b"),
        *("https://a..example", "https://999.1.1.1", "https://[::1", "https://example.com/\ud800"),
        "https://example.com/" + "a" * 2048,
    ],
    ids=lambda url: ascii(url[:40]),
)
def test_malformed_urls_are_refused(url):
    assert "URL" in get_url_error(url)


@pytest.mark.parametrize("credentials", ["ann:hunter2@", "hunter2@"])
def test_credentials_in_a_url_are_refused_without_quoting_them(credentials):
    message = get_url_error(f"https://{credentials}example.com")
    assert "Authorization header" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("url", "origin", "path"),
    [
        ("HTTPS://Example.COM", ("https", "example.com", 443), "/"),
        ("http://example.com?to=a@b#top", ("http", "example.com", 80), "/?to=a@b"),
        ("https://bücher.example:8/é", ("https", "xn--bcher-kva.example", 8), "/%C3%A9"),
        ("https://[2a00::1]/a", ("https", "2a00::1", 443), "/a"),
    ],
)
def test_urls_are_normalised(url, origin, path):
    assert split_url(url) == (origin, path)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab1.:/@[]%#?-_é。x0", max_size=16).map("a{}".format))
def test_an_accepted_url_is_valid_in_a_request_line(rest):
    try:
        origin, path = split_url(f"http://{rest}")
    except ValidationError:
        reject()  # Hypothesis fails the test if too few examples are accepted
    assert (origin.host + path).isascii()
    assert path.startswith("/")


def test_plain_http_carries_nothing_sensitive_off_the_list(settings):
    assert not get_url_error("http://example.com")
    assert not get_url_error("https://example.com", sensitive=True)
    assert "https://" in get_url_error("http://example.com", sensitive=True)
    settings.OUTBOUND_ALLOW = ["example.com"]
    assert not get_url_error("http://example.com", sensitive=True)


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("Scorer", "scorer:8000", "scorer2"),
        ("*.svc.cluster.local", "a.b.svc.cluster.local", "asvc.cluster.local"),
        ("10.0.0.5", "10.0.0.5", "10.0.0.6"),
        ("10.0.0.0/8", "[::ffff:10.9.9.9]", "192.168.0.1"),
        ("10.0.0.0/8", "scorer.prod.svc", "localhost"),
        ("127.0.0.1", "localhost", "scorer.prod.svc"),
        ("fd00::/8", "[fd00::1]", "[::1]"),
    ],
)
def test_each_kind_of_allow_list_entry(settings, entry, allowed, refused):
    settings.OUTBOUND_ALLOW = [entry]
    assert not get_url_error(f"http://{allowed}", sensitive=True)
    assert get_url_error(f"https://{refused}")


@pytest.mark.parametrize("entry", ["*", "http://scorer", "scorer:8000", "10.0.0.0/33", "10.0.0"])
def test_a_malformed_entry_fails_the_system_check(settings, entry):
    settings.OUTBOUND_ALLOW = [entry]
    [problem] = [problem for problem in run_checks() if problem.id == "outbound.E001"]
    assert repr(entry) in problem.msg
