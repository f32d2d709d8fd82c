"""The outgoing HTTP client. Callers cannot loosen its rules; see docs/reference/security.md."""

import http.client
import socket
import ssl
from collections.abc import Mapping
from functools import lru_cache
from time import monotonic
from urllib.parse import urljoin

from django.core.exceptions import ValidationError
from urllib3 import HTTPResponse
from urllib3 import exceptions as urllib3_errors

from evalhub import __version__
from evalhub.outbound.addresses import AllowList, check_origin, get_allow_list, split_url
from evalhub.outbound.connections import DISCONNECT_ERRORS, Connection, open_connection, pool
from evalhub.outbound.errors import OutboundError
from evalhub.outbound.redaction import Redactor
from evalhub.outbound.response import MAX_REDIRECTS, EndpointResponse, clamp_retry_after, read_body
from evalhub.outbound.sockets import Route

__all__ = [
    "DEFAULT_HEADERS",
    "EndpointResponse",
    "OutboundError",
    "clamp_retry_after",
    "send_get",
    "send_post",
]

# A reused connection that drops this soon was closed as idle while our request was on its way.
# One that drops later was lost by an endpoint at work, and the request must not run twice unasked.
IDLE_CLOSE_SECONDS = 2.0
DEFAULT_HEADERS = {"Content-Type": "application/json", "User-Agent": f"evalhub/{__version__}"}

_QUOTED_LOCATION_LENGTH = 300
_NETWORK_ERRORS = (OSError, http.client.HTTPException, urllib3_errors.HTTPError)


def send_post(
    url: str,
    body: bytes,
    *,
    headers: Mapping[str, str],
    secret_headers: Mapping[str, str],
    timeout: float,
    sensitive: bool = False,
    same_origin: bool = False,
) -> EndpointResponse:
    """POST within `timeout` seconds in all, and return any response but a redirect.

    `secret_headers` go to the URL's own origin only. `sensitive` marks a body of live span data.
    `same_origin` refuses a redirect to another origin, for a body that holds a secret.
    """
    return _follow_redirects(url, body, headers, secret_headers, timeout, sensitive, same_origin)


def send_get(
    url: str, *, headers: Mapping[str, str], secret_headers: Mapping[str, str], timeout: float
) -> EndpointResponse:
    """GET under the rules of `send_post`. With no body to keep, it also follows 302 and 303."""
    return _follow_redirects(url, None, headers, secret_headers, timeout, False)


def _follow_redirects(
    url: str,
    body: bytes | None,
    headers: Mapping[str, str],
    secret_headers: Mapping[str, str],
    timeout: float,
    sensitive: bool,
    same_origin: bool = False,
) -> EndpointResponse:
    started_at = monotonic()
    secrets = secret_headers.values()
    try:
        route, path = _resolve_route(url, get_allow_list(), sensitive or bool(secret_headers))
        for _ in range(MAX_REDIRECTS + 1):
            request_headers = _merge_headers(DEFAULT_HEADERS, headers, secret_headers)
            response, content = _send_request(
                route, path, body, request_headers, started_at + timeout
            )
            if not 300 <= response.status < 400:
                duration_ms = round((monotonic() - started_at) * 1000)
                return EndpointResponse(
                    response.status, response.headers, content, duration_ms, url
                )
            url = _get_redirect_target(url, response, Redactor(secrets), is_get=body is None)
            if split_url(url)[0] != route.origin:
                if same_origin:
                    message = "The endpoint redirected to another host or port. Use the final URL."
                    raise OutboundError("redirect", message)
                secret_headers = {}
            route, path = _resolve_route(url, route.allowed, sensitive or bool(secret_headers))
        error = OutboundError("redirect", f"The endpoint redirected over {MAX_REDIRECTS} times.")
    except ValidationError as invalid:
        error = OutboundError("refused_address", invalid.messages[0])
    except OutboundError as outbound_error:
        error = outbound_error
    except _NETWORK_ERRORS as cause:
        error = _convert_network_error(cause, route.origin.host, timeout)
    # After a redirect, even the host's name is the endpoint's own text.
    raise OutboundError(error.kind, Redactor(secrets)(error.message), error.retryable)


@lru_cache(maxsize=4096)
def _resolve_route(url: str, allowed: AllowList, sensitive: bool) -> tuple[Route, str]:
    origin, path = split_url(url)
    check_origin(origin, allowed, sensitive=sensitive)
    return Route(origin, allowed, sensitive and origin.scheme == "http"), path


def _merge_headers(*layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win, whatever the case of their names."""
    return dict({item[0].lower(): item for layer in layers for item in layer.items()}.values())


def _send_request(
    route: Route, path: str, body: bytes | None, headers: dict[str, str], deadline: float
) -> tuple[HTTPResponse, bytes]:
    if connection := pool.acquire_connection(route):
        sent_at = monotonic()
        try:
            return _send_on_connection(connection, path, body, headers, deadline)
        except (
            DISCONNECT_ERRORS
        ):  # urllib3 wraps a disconnect within the body, so no response had begun
            if monotonic() - sent_at > IDLE_CLOSE_SECONDS:
                raise
    return _send_on_connection(open_connection(route, deadline), path, body, headers, deadline)


def _send_on_connection(
    connection: Connection, path: str, body: bytes | None, headers: dict[str, str], deadline: float
) -> tuple[HTTPResponse, bytes]:
    response = None
    try:
        response = connection.send_request(path, body, headers, deadline)
        content = read_body(response)
    except BaseException:
        if response is not None:
            response.close()
        connection.close()
        raise
    pool.release_connection(connection)
    return response, content


def _get_redirect_target(
    url: str, response: HTTPResponse, redact: Redactor, *, is_get: bool
) -> str:
    location = response.headers.get("Location")
    reason = "Only 307 and 308 are followed, since they keep the body. Use the final URL."
    if location and response.status in ((302, 303, 307, 308) if is_get else (307, 308)):
        try:
            target = urljoin(url, location)
            split_url(target)
        except ValueError, ValidationError:
            reason = "That is not a URL that can be called."
        else:
            return target
    where = f"Location: {redact(location)[:_QUOTED_LOCATION_LENGTH]}" if location else "no Location"
    raise OutboundError("redirect", f"The endpoint answered {response.status} ({where}). {reason}")


def _convert_network_error(error: Exception, host: str, timeout: float) -> OutboundError:
    """Uses no text of `error`: the libraries' messages quote what the endpoint sent."""
    match error:
        case TimeoutError() | urllib3_errors.ReadTimeoutError():
            return OutboundError("timeout", f"The call timed out after {timeout:g} s.", True)
        case urllib3_errors.DecodeError():
            return OutboundError("bad_reply", "The reply does not match its Content-Encoding.")
        case socket.gaierror():
            message = f"The name {host} could not be resolved."
        case ssl.SSLCertVerificationError():
            message = (
                f"The TLS certificate of {host} was refused: {error.verify_message.rstrip('.')}. "
                "For a private CA, set SSL_CERT_FILE on the server."
            )
        case ssl.SSLError():
            message = f"TLS with {host} failed ({error.reason}). Does that port serve HTTPS?"
        case http.client.RemoteDisconnected():
            message = f"{host} closed the connection without a reply."
        case OSError():
            message = f"The connection to {host} failed: {error.strerror}."
        case urllib3_errors.ProtocolError() | urllib3_errors.SSLError():
            message = f"The connection to {host} broke before the reply was complete."
        case _:
            message = f"{host} did not answer in valid HTTP."
    return OutboundError("connection", message, True)
