"""MCP as Streamable HTTP, with no state between requests: any web process can answer any."""

from dataclasses import replace
from http import HTTPStatus

from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from evalhub.client import Client, ClientError, Settings, SettingsError, UnauthorizedError
from evalhub.mcp.server import create_server

MAX_REQUEST_BYTES = 4 * 1024 * 1024

# Host and Origin checks protect servers that trust whoever can reach them. This one needs a key
# in a header on every request, which a browser never adds by itself.
_ANY_HOST = TransportSecuritySettings(enable_dns_rebinding_protection=False)


def create_app(api_url: str) -> ASGIApp:
    """The app for `/mcp`. `api_url` is where this process reaches the REST API."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            settings = await to_thread.run_sync(
                _authenticate_key, api_url, _read_api_key(Headers(scope=scope))
            )
        except ClientError as error:
            await _build_error_response(error)(scope, receive, send)
            return
        with _create_client(settings) as client:
            # A manager per request needs no lifespan events, and shares nothing between callers.
            manager = StreamableHTTPSessionManager(
                create_server(client),
                stateless=True,
                json_response=True,
                security_settings=_ANY_HOST,
                max_request_body_size=MAX_REQUEST_BYTES,
            )
            async with manager.run():
                await manager.handle_request(scope, receive, send)

    return app


def _read_api_key(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return (headers.get("x-api-key") or (token if scheme.lower() == "bearer" else "")).strip()


def _authenticate_key(api_url: str, key: str) -> Settings:
    settings = Settings(api_url, key)
    with _create_client(settings) as client:
        return replace(settings, instance=client.get_identity()["instance"])


def _create_client(settings: Settings) -> Client:
    return Client(settings, "mcp", retries=0, use_proxies=False)


def _build_error_response(error: ClientError) -> JSONResponse:
    if isinstance(error, SettingsError | UnauthorizedError):
        status, headers = HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"}
        message = "Send a valid API key, in X-API-Key or as a Bearer token."
    else:
        status, headers = HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": "2"}
        message = "The API key cannot be checked now. Try again shortly."
    return JSONResponse({"message": message, "error": status.phrase}, status, headers)
