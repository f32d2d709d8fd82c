import socket
import ssl

import certifi
import pytest
import trustme

from evalhub import client as errors
from evalhub.client import (
    ApiError,
    Client,
    ClientError,
    Settings,
    SettingsError,
    UnreachableError,
    build_path,
)
from tests.client.scripted_server import build_response, serve_responses
from tests.support.endpoint import Endpoint

PREFIX = "/v1/api/instance/default/langfuse/api/public/"


def create_client(server, **options):
    return Client(Settings(server.url, "the-key", "default"), "cli", **options)


def build_error_body(code, **extra):
    return {"message": "No.", "error": "x", "errors": [{"message": "No.", "code": code, **extra}]}


def test_a_request_carries_the_key_the_interface_and_exact_json():
    with serve_responses(build_response(201, {"n": 2**70})) as server:
        assert create_client(server).post("things", {"z": 2**70, "a": "é"}) == {"n": 2**70}
    [request] = server.requests
    assert request.path == f"{PREFIX}things"
    assert request.headers["X-API-Key"] == "the-key"
    assert request.headers["User-Agent"].startswith("evalhub-cli/")
    assert request.body.decode() == '{"z":1180591620717411303424,"a":"é"}'


def test_a_private_ca_is_trusted_whatever_bundle_requests_was_given(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certifi.where())
    with Endpoint(tls=tls) as server:
        server.url = f"https://127.0.0.1:{server.port}"
        with pytest.raises(UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
            create_client(server).post("things")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert create_client(server).post("things") == 1


def test_a_netrc_login_is_not_sent(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with serve_responses(build_response(200, {})) as server:
        create_client(server).get("things")
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, build_error_body("invalid"), ApiError),
        (401, build_error_body("authentication_failed"), errors.UnauthorizedError),
        (403, build_error_body("forbidden"), errors.ForbiddenError),
        (403, build_error_body("wrong_instance"), errors.WrongInstanceError),
        (404, build_error_body("not_found"), errors.NotFoundError),
        (404, build_error_body("no_route"), errors.RouteNotFoundError),
        (404, b"<h1>Not found</h1>", errors.RouteNotFoundError),
        (404, {"message": "from a gateway", "errors": ["x"]}, errors.RouteNotFoundError),
        (409, build_error_body("conflict"), ApiError),
        (418, [1], ApiError),
        (200, b"<html>Sign in</html>", ApiError),
    ],
)
def test_each_error_response_has_its_exception_type(status, body, kind):
    with serve_responses(build_response(status, body)) as server, pytest.raises(ApiError) as caught:
        create_client(server).get("things")
    assert (type(caught.value), caught.value.status) == (kind, status)


def test_an_error_carries_fields_and_dependents():
    body = build_error_body("conflict", field="name") | {
        "dependents": [{"id": "7", "name": "Tone"}]
    }
    with serve_responses(build_response(409, body)) as server, pytest.raises(ApiError) as caught:
        create_client(server).delete("things/1")
    assert caught.value.details[0].field == "name"
    assert str(caught.value) == "No. (HTTP 409)\n  used by Tone (7)"


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE"])
def test_idempotent_requests_are_retried(method, status):
    with serve_responses(build_response(status), build_response(200, {"ok": True})) as server:
        assert create_client(server).request(method, "things") == {"ok": True}


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_other_requests_are_sent_once(method):
    with (
        serve_responses(build_response(503, Retry_After=0), build_response(200, {})) as server,
        pytest.raises(ApiError),
    ):
        create_client(server).request(method, "things")
    assert len(server.requests) == 1


def test_retries_end_with_the_last_error():
    with (
        serve_responses(build_response(503, build_error_body("unavailable"))) as server,
        pytest.raises(ApiError) as caught,
    ):
        create_client(server, retries=1).get("things")
    assert (len(server.requests), caught.value.details[0].code) == (2, "unavailable")


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_reported_and_not_followed(status):
    with (
        serve_responses(build_response(200, {})) as other_server,
        serve_responses(build_response(status, Location=other_server.url)) as server,
        pytest.raises(ApiError, match=f"redirects to {other_server.url}"),
    ):
        create_client(server).get("things")
    assert other_server.requests == []


def test_a_closed_port_is_unreachable():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings = Settings(f"http://127.0.0.1:{reserved.getsockname()[1]}", "key", "default")
        with pytest.raises(UnreachableError, match="Connection refused"):
            Client(settings, "cli", retries=0).get("things")


def test_a_truncated_download_is_an_error():
    with (
        serve_responses(build_response(200, b"half", Content_Length=8)) as server,
        pytest.raises(UnreachableError),
    ):
        list(create_client(server).download("export"))


@pytest.mark.parametrize(
    ("first", "second", "expected_query"),
    [
        ({"meta": {"totalPages": 2}}, {"meta": {"totalPages": 2}}, "page=2"),
        ({"cursor": "next"}, {"cursor": None}, "cursor=next"),
    ],
)
def test_iterate_follows_pages_and_cursors(first, second, expected_query):
    pages = (
        build_response(200, {"data": [1, 2], **first}),
        build_response(200, {"data": [3], **second}),
    )
    with serve_responses(*pages) as server:
        assert list(create_client(server).iterate("things", {"on": True, "off": None})) == [1, 2, 3]
    assert server.requests[1].path == f"{PREFIX}things?limit=200&on=true&{expected_query}"


def test_a_name_stays_one_segment():
    assert build_path("datasets", "a/b?c#d%") == "datasets/a%2Fb%3Fc%23d%25"
    for name in ("", ".", ".."):
        with pytest.raises(ClientError):
            build_path("datasets", name)


def test_arguments_override_variables(monkeypatch):
    monkeypatch.setenv("OODLE_API_URL", "http://127.0.0.1/base/")
    monkeypatch.setenv("OODLE_API_KEY", "from-variable\n")
    monkeypatch.setenv("OODLE_INSTANCE", "one")
    settings = Settings.resolve(instance="two")
    assert settings == Settings("http://127.0.0.1/base", "from-variable", "two")
    assert "from-variable" not in repr(settings)


@pytest.mark.parametrize(
    ("url", "key", "setting"),
    [
        (None, "key", "url"),
        ("127.0.0.1:8000", "key", "url"),
        ("http://me:s3cret@127.0.0.1", "key", "url"),
        ("http://127.0.0.1", None, "api_key"),
        ("http://127.0.0.1", "s3cret\nmore", "api_key"),
    ],
)
def test_invalid_settings_are_reported_without_their_values(url, key, setting):
    with pytest.raises(SettingsError) as caught:
        Settings.resolve(url=url, api_key=key)
    assert caught.value.setting == setting
    assert "s3cret" not in str(caught.value)
