import gzip
import itertools
import os
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate

import pytest
import trustme

from evalhub.outbound import connections, http_client, sockets
from evalhub.outbound.http_client import EndpointResponse, OutboundError
from evalhub.outbound.response import MAX_REPLY_BYTES
from evalhub.outbound.sockets import resolve_host
from tests.support.endpoint import Endpoint, Raw, Response
from tests.support.waiting import wait_until

SECRET = {"Authorization": "Bearer tok-12345"}
PUBLIC = "11.0.0.1"  # never connected to: see the network fixture


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def tls(monkeypatch, tmp_path, network):
    """A server's TLS context for scorer.example, whose authority SSL_CERT_FILE names."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("scorer.example").configure_cert(context)
    network.names["scorer.example"] = [PUBLIC]
    return context


@pytest.fixture
def tls_endpoint(tls):
    with Endpoint(tls=tls) as endpoint:
        endpoint.url = f"https://scorer.example:{endpoint.port}"
        yield endpoint


@pytest.fixture(params=["endpoint", "tls_endpoint"])
def any_endpoint(request):
    return request.getfixturevalue(request.param)


def send_post(url, body=b"{}", **options):
    return http_client.send_post(
        url, body, **{"headers": {}, "secret_headers": {}, "timeout": 20, **options}
    )


def post_expecting_error(url, **options):
    with pytest.raises(OutboundError) as caught:
        send_post(url, **options)
    return caught.value


def build_redirect(location, status=307):
    return Response(status, headers={"Location": location})


def test_a_call_carries_its_body_and_headers_and_returns_any_status(any_endpoint):
    any_endpoint.respond = lambda request: Response(503, "busy", {"X-Why": "load"})
    own = {**SECRET, "content-type": "application/vnd.a+json"}
    response = send_post(
        f"{any_endpoint.url}/a?b=c", b"[1]", headers={"X-Run": "7"}, secret_headers=own
    )
    assert (response.status, response.text, response.headers["x-why"]) == (503, "busy", "load")
    [request] = any_endpoint.requests
    assert (request.path, request.body) == ("/a?b=c", b"[1]")
    assert request.headers["Host"] == any_endpoint.url.partition("//")[2]
    assert request.headers["X-Run"] == "7"
    assert request.headers["Authorization"] == SECRET["Authorization"]
    assert request.headers.get_all("Content-Type") == ["application/vnd.a+json"]


def test_proxy_variables_and_netrc_are_ignored(endpoint, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Endpoint() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        send_post(endpoint.url)
    assert proxy.requests == []
    assert "Authorization" not in endpoint.requests[0].headers


class TestAddresses:
    def test_a_connection_pooled_under_another_allow_list_is_not_used(
        self, endpoint, settings, network
    ):
        network.names["scorer.example"] = ["127.0.0.1"]
        url = f"http://scorer.example:{endpoint.port}"
        send_post(url)
        settings.OUTBOUND_ALLOW = []
        for refused in (post_expecting_error(url), post_expecting_error(endpoint.url)):
            assert (refused.kind, refused.retryable) == ("refused_address", False)
            assert "EVALHUB_OUTBOUND_ALLOW" in refused.message
        assert len(endpoint.requests) == len(network.connected_addresses) == 1

    def test_every_connection_checks_the_address_that_it_connects_to(self, endpoint, network):
        endpoint.respond = lambda request: Response(headers={"Connection": "close"})
        url = f"http://scorer.example:{endpoint.port}"
        network.names["scorer.example"] = ["10.0.0.1", PUBLIC]
        send_post(url)
        network.names["scorer.example"] = ["10.0.0.1"]
        assert post_expecting_error(url).kind == "refused_address"
        assert network.connected_addresses == [PUBLIC]

    def test_the_next_address_is_tried(self, endpoint, network):
        network.names["scorer.example"] = ["2a00::1", PUBLIC]
        network.unreachable.add("2a00::1")
        assert send_post(f"http://scorer.example:{endpoint.port}").ok

    @pytest.mark.parametrize("options", [{"sensitive": True}, {"secret_headers": SECRET}])
    def test_plain_http_is_confidential_only_to_listed_addresses(
        self, endpoint, network, settings, options
    ):
        settings.OUTBOUND_ALLOW = ["10.0.0.0/8"]
        network.names.update({"a.example": [PUBLIC], "away": [PUBLIC], "near": ["10.0.0.1"]})
        for host in ("a.example", "away"):
            url = f"http://{host}:{endpoint.port}"
            assert send_post(url).ok
            assert post_expecting_error(url, **options).kind == "refused_address"
        assert send_post(f"http://near:{endpoint.port}", **options).ok
        assert len(endpoint.requests) == 3

    def test_the_systems_resolver_is_used(self, endpoint, monkeypatch):
        monkeypatch.setattr(sockets, "resolve_host", resolve_host)
        assert send_post(f"http://localhost:{endpoint.port}", sensitive=True).ok

    def test_an_unknown_name_is_a_failed_connection(self, endpoint):
        error = post_expecting_error(f"http://nowhere.example:{endpoint.port}")
        assert (error.kind, error.retryable) == ("connection", True)
        assert "nowhere.example could not be resolved" in error.message

    def test_a_closed_port_is_a_failed_connection(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            error = post_expecting_error(f"http://127.0.0.1:{unused.getsockname()[1]}")
        assert (error.kind, error.retryable) == ("connection", True)
        assert "Connection refused" in error.message


class TestTls:
    def test_an_unknown_authority_is_refused(self, tls_endpoint, monkeypatch):
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "SSL_CERT_FILE" in post_expecting_error(tls_endpoint.url).message
        assert tls_endpoint.requests == []

    def test_the_certificate_must_name_the_host(self, tls_endpoint, network):
        network.names["other.example"] = [PUBLIC]
        assert (
            "mismatch" in post_expecting_error(f"https://other.example:{tls_endpoint.port}").message
        )


class TestDeadline:
    @staticmethod
    def stream_slowly(start):
        yield start
        while True:
            time.sleep(0.01)
            yield b"a"

    @pytest.mark.parametrize(
        "start",
        [
            b"HTTP/1.1 200 OK\r\nX-Slow: ",
            b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n",
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nfffff\r\n",
            b"HTTP/1.0 200 OK\r\n\r\n",
        ],
    )
    def test_it_covers_a_slow_response(self, any_endpoint, start):
        send_post(any_endpoint.url)
        any_endpoint.respond = lambda request: Raw(self.stream_slowly(start))
        error = post_expecting_error(any_endpoint.url, timeout=0.15)
        assert (error.kind, error.retryable) == ("timeout", True)

    def test_it_covers_dns_and_one_lookup_serves_all_who_wait(self, monkeypatch, endpoint):
        release, lookups = threading.Event(), []
        monkeypatch.setattr(
            sockets, "resolve_host", lambda host: lookups.append(host) or release.wait()
        )
        url = f"http://slow.example:{endpoint.port}"
        assert [post_expecting_error(url, timeout=0.05).kind for _ in range(3)] == ["timeout"] * 3
        release.set()
        assert lookups == ["slow.example"]

    @pytest.mark.parametrize(("scheme", "size"), [("https", 2), ("http", 30_000_000)])
    def test_it_covers_a_handshake_and_a_request_that_nobody_reads(self, scheme, size):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
            assert post_expecting_error(url, body=bytes(size), timeout=0.2).kind == "timeout"

    def test_it_covers_a_request_that_is_read_slowly_over_tls(self, tls):
        size = 100_000_000

        def read_slowly(listener):
            received = 0
            peer = tls.wrap_socket(listener.accept()[0], server_side=True)
            # The client closes with TLS session tickets unread, which resets the connection.
            with peer, suppress(ConnectionResetError):
                while chunk := peer.recv(16384):
                    received += len(chunk)
                    time.sleep(0.0002)
            return received

        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as thread:
            received = thread.submit(read_slowly, listener)
            url = f"https://scorer.example:{listener.getsockname()[1]}"
            assert post_expecting_error(url, body=bytes(size), timeout=0.7).kind == "timeout"
            assert received.result() < size

    def test_it_covers_all_redirects_together(self, endpoint):
        endpoint.respond = lambda request: time.sleep(0.1) or build_redirect("/again")
        assert post_expecting_error(endpoint.url, timeout=0.25).kind == "timeout"

    def test_a_short_one_does_not_stay_on_the_connection(self, any_endpoint):
        send_post(any_endpoint.url)
        send_post(any_endpoint.url, timeout=0.5)
        any_endpoint.respond = lambda request: time.sleep(0.6)
        assert send_post(any_endpoint.url).ok


class TestReplies:
    @pytest.mark.parametrize("encode", [bytes, gzip.compress])
    def test_the_cap_counts_decompressed_bytes(self, endpoint, encode):
        headers = {"Content-Encoding": "gzip"} if encode is gzip.compress else {}
        endpoint.respond = lambda request: Response(200, encode(bytes(request.json)), headers)
        assert len(send_post(endpoint.url, b"%d" % MAX_REPLY_BYTES).body) == MAX_REPLY_BYTES
        error = post_expecting_error(endpoint.url, body=b"%d" % (MAX_REPLY_BYTES + 1))
        assert (error.kind, error.retryable) == ("too_large", False)
        assert send_post(endpoint.url, b"3").body == bytes(3)

    def test_an_endless_reply_stops_at_the_cap(self, endpoint):
        endpoint.respond = lambda request: Response(body=itertools.repeat(bytes(65536)))
        assert post_expecting_error(endpoint.url).kind == "too_large"

    @pytest.mark.parametrize(
        ("sent", "kind"),
        [
            (b"", "connection"),
            (b"tok-12345 is not HTTP\r\n", "connection"),
            (b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n0.", "connection"),
            (b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n1", "connection"),
            (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n0\r\n", "connection"),
            (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n-5\r\n0\r\n", "connection"),
            (
                b"HTTP/1.1 200 OK\r\nContent-Type: multipart/a; boundary*=idna''%ff\r\n",
                "connection",
            ),
            (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\ntok-12345", "bad_reply"),
        ],
    )
    def test_a_broken_reply_is_a_failure_that_does_not_quote_it(self, endpoint, sent, kind):
        endpoint.respond = lambda request: Raw([sent])
        error = post_expecting_error(endpoint.url)
        assert error.kind == kind
        assert "tok-12345" not in error.message
        assert error.__context__ is None
        assert len(endpoint.requests) == 1

    def test_interim_replies_are_passed_over(self, endpoint):
        endpoint.respond = lambda request: Raw(
            [b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.0 200 OK\r\n\r\n0.5"]
        )
        assert send_post(endpoint.url).body == b"0.5"

    @pytest.mark.parametrize(
        ("value", "seconds"),
        [("7", 7), ("0.5", 0.5), ("9999", 60), ("-3", 0), ("nan", 0), ("soon", None), ("", None)],
    )
    def test_retry_after(self, value, seconds):
        assert EndpointResponse(429, {"Retry-After": value}, b"", 1).retry_after == seconds

    def test_retry_after_as_a_date(self):
        waits = [
            EndpointResponse(
                429, {"Retry-After": formatdate(time.time() + ahead)}, b"", 1
            ).retry_after
            for ahead in (-3600, 3600)
        ]
        assert waits == [0, 60]


class TestRedirects:
    @pytest.mark.parametrize("status", [307, 308])
    def test_three_are_followed_with_body_and_secrets(self, endpoint, status):
        def count_down(request):
            left = int(request.path[1:])
            return build_redirect(f"/{left - 1}", status) if left else "done"

        endpoint.respond = count_down
        assert send_post(f"{endpoint.url}/3", b"[1]", secret_headers=SECRET).body == b'"done"'
        assert endpoint.requests[-1].body == b"[1]"
        assert "Authorization" in endpoint.requests[-1].headers
        assert post_expecting_error(f"{endpoint.url}/4").kind == "redirect"

    def test_secrets_stay_with_their_origin(self, endpoint):
        with Endpoint(lambda request: build_redirect(f"{endpoint.url}/back")) as other:
            endpoint.respond = lambda request: (
                1 if request.path == "/back" else build_redirect(other.url)
            )
            assert send_post(endpoint.url, headers={"X-Run": "7"}, secret_headers=SECRET).ok
        for request in (other.requests[0], endpoint.requests[1]):
            assert "Authorization" not in request.headers
            assert request.headers["X-Run"] == "7"

    def test_each_target_is_checked(self, tls_endpoint, endpoint, settings):
        settings.OUTBOUND_ALLOW = []
        tls_endpoint.respond = lambda request: build_redirect(endpoint.url)
        assert post_expecting_error(tls_endpoint.url).kind == "refused_address"
        tls_endpoint.respond = lambda request: build_redirect(
            f"http://scorer.example:{endpoint.port}"
        )
        assert "Plain HTTP" in post_expecting_error(tls_endpoint.url, sensitive=True).message
        assert endpoint.requests == []

    @pytest.mark.parametrize(("status", "start"), [(301, "/"), (302, "/"), (307, "ftp://a/")])
    def test_any_other_fails_naming_the_location(self, endpoint, status, start):
        endpoint.respond = lambda request: build_redirect(f"{start}login?key=tok-12345", status)
        error = post_expecting_error(endpoint.url, secret_headers=SECRET)
        assert (error.kind, error.retryable) == ("redirect", False)
        assert f"{status} (Location: {start}login?key=********)" in error.message


class TestPool:
    def test_a_connection_is_reused_and_replaced_once_the_peer_closes_it(self, any_endpoint):
        send_post(any_endpoint.url)
        send_post(any_endpoint.url)
        any_endpoint.drop_connections()
        assert send_post(any_endpoint.url).ok
        first, second, third = (request.client_port for request in any_endpoint.requests)
        assert first == second != third

    def test_a_close_that_crosses_the_request_is_not_a_failure(self, any_endpoint):
        send_post(any_endpoint.url)
        reused = any_endpoint.requests[0].client_port
        any_endpoint.respond = lambda request: Raw([]) if request.client_port == reused else 1
        assert send_post(any_endpoint.url).ok

    def test_a_request_that_the_endpoint_worked_on_is_not_sent_again(self, endpoint, monkeypatch):
        monkeypatch.setattr(http_client, "IDLE_CLOSE_SECONDS", 0.01)
        send_post(endpoint.url)
        endpoint.respond = lambda request: time.sleep(0.03) or Raw([])
        assert "without a reply" in post_expecting_error(endpoint.url).message
        assert len(endpoint.requests) == 2

    def test_many_calls_run_at_once_and_keep_their_connections(self, endpoint):
        calls = 200
        barrier = threading.Barrier(calls)
        endpoint.respond = lambda request: [barrier.wait(), request.json][1]
        with ThreadPoolExecutor(calls) as threads:
            responses = threads.map(
                lambda n: send_post(endpoint.url, b"%d" % n).text, range(2 * calls)
            )
            assert list(responses) == [str(n) for n in range(2 * calls)]
        assert len({request.client_port for request in endpoint.requests}) == calls

    def test_idle_connections_are_closed(self, endpoint, monkeypatch):
        monkeypatch.setattr(connections, "IDLE_SECONDS", 0.05)
        monkeypatch.setattr(http_client, "pool", connections.Pool())
        for _ in range(2):  # the sweeper ends with the pool empty, and starts again
            assert send_post(endpoint.url).ok
            wait_until(lambda: not endpoint.connections)

    @pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
    def test_a_forked_child_opens_its_own_connection(self, endpoint):
        send_post(endpoint.url)
        if (child := os.fork()) == 0:
            try:
                send_post(endpoint.url)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        send_post(endpoint.url)
        before, in_child, after = (request.client_port for request in endpoint.requests)
        assert before == after != in_child
