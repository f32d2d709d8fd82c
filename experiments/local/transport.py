"""HTTP from the CLI to a local agent.

The server's address rules do not apply, since users call their own machine. Its deadline, size
limits and redirect rules do. No proxy, cookie or .netrc entry is used, as on the server.
"""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from urllib.parse import urljoin

import certifi
import urllib3
from urllib3 import exceptions as urllib3_errors

from evalhub import __version__
from evalhub.outbound.errors import OutboundError
from evalhub.outbound.response import MAX_REDIRECTS, EndpointResponse, read_body
from webhooks.endpoints.driver import HttpRequest

_DEFAULT_HEADERS = {"Content-Type": "application/json", "User-Agent": f"evalhub-cli/{__version__}"}


class Transport:
    def __init__(self, url: str, secret_headers: Mapping[str, str], concurrency: int) -> None:
        self._origin, self._secret_headers = _get_origin(url), secret_headers
        ca_file = os.environ.get("SSL_CERT_FILE") or certifi.where()
        self._pools = urllib3.PoolManager(maxsize=concurrency, retries=False, ca_certs=ca_file)

    def send_request(self, request: HttpRequest) -> EndpointResponse:
        """Return any response but a redirect. An OutboundError's message is not yet redacted."""
        started_at, url = monotonic(), request.url
        deadline = started_at + request.timeout_seconds
        followed_statuses = (302, 303, 307, 308) if request.body is None else (307, 308)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                response, body = self._send_once(url, request, deadline)
                if not 300 <= response.status < 400:
                    duration_ms = round((monotonic() - started_at) * 1000)
                    return EndpointResponse(
                        response.status, response.headers, body, duration_ms, url
                    )
                location = response.headers.get("Location")
                if not location or response.status not in followed_statuses:
                    # The message goes to the server, and the query may repeat a key in the URL.
                    target = location and location.partition("?")[0]
                    message = f"The endpoint answered {response.status} (Location: {target})."
                    raise OutboundError("redirect", f"{message} Use the final URL.")
                url = urljoin(url, location)
        except (OSError, ValueError, urllib3_errors.HTTPError) as error:
            if isinstance(error, urllib3_errors.ReadTimeoutError) or monotonic() >= deadline:
                message = f"The call timed out after {request.timeout_seconds:g} s."
                raise OutboundError("timeout", message, retryable=True) from None
            message = f"The connection to the agent failed: {error.__cause__ or error}"
            raise OutboundError("connection", message, retryable=True) from None
        raise OutboundError("redirect", f"The endpoint redirected over {MAX_REDIRECTS} times.")

    def _send_once(
        self, url: str, request: HttpRequest, deadline: float
    ) -> tuple[urllib3.BaseHTTPResponse, bytes]:
        headers = urllib3.HTTPHeaderDict(_DEFAULT_HEADERS)
        headers.update(request.headers)
        if _get_origin(url) == self._origin:
            headers.update(self._secret_headers)
        response = self._pools.request(
            "GET" if request.body is None else "POST",
            url,
            body=request.body,
            headers=headers,
            timeout=urllib3.Timeout(total=max(deadline - monotonic(), 0.001)),
            redirect=False,
            preload_content=False,
        )
        # A socket's timeout restarts with each byte, so it cannot end a slow stream.
        timer = threading.Timer(deadline - monotonic(), _abort_response, [response])
        timer.daemon = True
        timer.start()
        try:
            body = read_body(response)
            if monotonic() >= deadline:  # an aborted body without a length reads as complete
                raise TimeoutError
            return response, body
        except BaseException:
            response.close()
            raise
        finally:
            timer.cancel()
            response.release_conn()


def _abort_response(response: urllib3.BaseHTTPResponse) -> None:
    with suppress(OSError, ValueError, RuntimeError):  # it has just ended
        response.shutdown()


def _get_origin(url: str) -> tuple[str | None, str | None, int]:
    parts = urllib3.util.parse_url(url)
    return parts.scheme, parts.host, parts.port or (443 if parts.scheme == "https" else 80)
