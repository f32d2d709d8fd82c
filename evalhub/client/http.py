"""Requests to the REST API."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

lazy import requests
lazy from requests.adapters import HTTPAdapter
lazy from urllib3 import Retry

from evalhub import __version__, jsontext
from evalhub.client.errors import ApiError, ClientError, UnreachableError, parse_error_response
from evalhub.client.settings import Settings

type Json = dict[str, Any]
type Query = Mapping[str, Any]

DEFAULT_RETRIES = 3
CONNECT_TIMEOUT_SECONDS = 10
READ_TIMEOUT_SECONDS = 150  # a webhook test delays its response for up to 120 s
TRANSFER_TIMEOUT_SECONDS = 900
MAX_RETRY_AFTER_SECONDS = 30
PAGE_SIZE = 200
CHUNK_BYTES = 64 * 1024
POOL_SIZE = 32


def build_path(*segments: str) -> str:
    """A route from its segments, each escaped: `build_path("datasets", "qa/en", "items")`."""
    for segment in segments:
        # HTTP libraries collapse these, which would send the request to another route.
        if segment in ("", ".", ".."):
            raise ClientError(f"{segment!r} cannot be a name or an id.")
    return "/".join(quote(segment, safe="", errors="replace") for segment in segments)


class Client:
    """Routes are relative to the instance's prefix. Responses are parsed JSON, None for a 204."""

    def __init__(
        self,
        settings: Settings,
        interface: Literal["cli", "mcp", "terraform"],
        *,
        retries: int = DEFAULT_RETRIES,
        use_proxies: bool = True,
    ) -> None:
        self.settings = settings
        self._session = session = requests.Session()
        session.trust_env = use_proxies
        session.auth = lambda request: request  # keeps .netrc logins out of the request
        session.headers["User-Agent"] = f"evalhub-{interface}/{__version__}"
        session.headers["X-API-Key"] = settings.api_key
        retry = Retry(
            total=retries,
            read=min(retries, 1),
            other=0,
            allowed_methods=("GET", "PUT", "DELETE"),
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=0.25,
            backoff_max=8,
            retry_after_max=MAX_RETRY_AFTER_SECONDS,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry, pool_maxsize=POOL_SIZE))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get_identity(self) -> Json:
        """`{instance, role, name}` of the key."""
        identity: Json = self._parse_response(
            self._send_request("GET", f"{self.settings.url}/v1/api/whoami")
        )
        return identity

    def get(self, route: str, query: Query | None = None) -> Any:
        return self.request("GET", route, query=query)

    def post(self, route: str, body: object = None) -> Any:
        return self.request("POST", route, body={} if body is None else body)

    def put(self, route: str, body: object) -> Any:
        return self.request("PUT", route, body=body)

    def delete(self, route: str, query: Query | None = None) -> Any:
        return self.request("DELETE", route, query=query)

    def request(
        self, method: str, route: str, *, body: object = None, query: Query | None = None
    ) -> Any:
        content: Json = {}
        if body is not None:
            content = {"data": _encode_body(body), "headers": {"Content-Type": "application/json"}}
        return self._parse_response(
            self._send_request(method, self._prefix + route, query, **content)
        )

    def iterate(self, route: str, query: Query | None = None) -> Iterator[Json]:
        """Yield every entry of a list that is unpaginated, or paginated by page or by cursor."""
        query = {"limit": PAGE_SIZE, **(query or {})}
        for next_page in count(2):
            page = self.get(route, query)
            yield from page["data"]
            if page.get("cursor"):
                query = {**query, "cursor": page["cursor"]}
            elif page["data"] and next_page <= page.get("meta", {}).get("totalPages", 0):
                query = {**query, "page": next_page}
            else:
                return

    def upload(self, route: str, file: Path, fields: Mapping[str, str] | None = None) -> Any:
        """POST a multipart form whose `file` part is this file."""
        with file.open("rb") as content:
            form = {"files": {"file": (file.name, content)}, "data": fields}
            response = self._send_request(
                "POST", self._prefix + route, read_timeout=TRANSFER_TIMEOUT_SECONDS, **form
            )
        return self._parse_response(response)

    def download(self, route: str, query: Query | None = None) -> Iterator[bytes]:
        """Stream a response body. An error status raises here, before iteration starts."""
        url = self._prefix + route
        return self._iterate_chunks(
            self._send_request(
                "GET", url, query, read_timeout=TRANSFER_TIMEOUT_SECONDS, stream=True
            )
        )

    @cached_property
    def _prefix(self) -> str:
        instance = self.settings.instance or self.get_identity()["instance"]
        return f"{self.settings.url}/v1/api/instance/{build_path(instance)}/langfuse/api/public/"

    def _send_request(
        self,
        method: str,
        url: str,
        query: Query | None = None,
        *,
        read_timeout: float = READ_TIMEOUT_SECONDS,
        **options: Any,
    ) -> requests.Response:
        params = {
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in (query or {}).items()
        }
        with self._translate_network_errors():
            response = self._session.request(
                method,
                url,
                params=params,
                timeout=(CONNECT_TIMEOUT_SECONDS, read_timeout),
                # Set on the session, this would lose to REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE.
                verify=os.environ.get("SSL_CERT_FILE") or True,
                allow_redirects=False,  # requests would carry X-API-Key to any other host
                **options,
            )
            if not 200 <= response.status_code < 300:
                raise self._build_error(response)
        return response

    def _build_error(self, response: requests.Response) -> ApiError:
        if response.is_redirect:
            return ApiError(
                response.status_code,
                f"{self.settings.url} redirects to {response.headers['Location']}. The key is "
                "never sent after a redirect: use the server's final URL.",
            )
        try:
            body = jsontext.loads(response.content)
        except jsontext.JsonError:
            body = None
        fallback = f"{self.settings.url} returned {response.reason} without an evalhub error body."
        return parse_error_response(response.status_code, body, fallback)

    def _parse_response(self, response: requests.Response) -> Any:
        if response.status_code == 204:
            return None
        try:
            # Not `loads`: a response wraps users' JSON, so it may exceed their nesting limit.
            return jsontext.load_stored(response.content)
        except ValueError, RecursionError:
            message = f"The response from {self.settings.url} is not JSON. Check the server URL."
            raise ApiError(response.status_code, message) from None

    def _iterate_chunks(self, response: requests.Response) -> Iterator[bytes]:
        with response, self._translate_network_errors():
            yield from response.iter_content(CHUNK_BYTES)

    @contextmanager
    def _translate_network_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # RequestException, and the error for a missing CA file
            cause: BaseException = error
            while inner := cause.__cause__ or cause.__context__:
                cause = inner
            raise UnreachableError(f"Cannot reach {self.settings.url}: {cause}") from error


def _encode_body(body: object) -> bytes:
    try:
        return jsontext.dump_bytes(body)
    except (TypeError, UnicodeError) as error:
        raise ClientError(f"The request cannot be written as JSON: {error}") from None
