"""The ASGI application: Django on a pool of threads, and the MCP server beside it.

Django's own ASGI handler would give each request a new thread and database connection.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, MutableMapping
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import unquote

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

from evalhub import jsontext
from evalhub.server.hosts import API_PATHS

THREADS = 32
# For bodies of undeclared length. Each route then applies its own, lower limit.
MAX_CHUNKED_BYTES = 256 * 1024 * 1024
_CHUNK_BYTES = 1024 * 1024

type Message = MutableMapping[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]
type App = Callable[[Message, Receive, Send], Awaitable[None]]


class Gateway:
    def __init__(self) -> None:
        django: Any = get_wsgi_application()
        self._django: Any = WSGIMiddleware(django, workers=THREADS)
        self._mcp: App | None = None
        self._mcp_loading = asyncio.Lock()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        path = _normalize_api_path(scope["raw_path"]) or scope["path"]
        if path.rstrip("/") == "/mcp":
            await (await self._load_mcp(scope))({**scope, "path": "/mcp"}, receive, send)
        elif any(name == b"transfer-encoding" for name, _ in scope["headers"]):
            await self._serve_chunked({**scope, "path": path}, receive, send)
        else:
            await self._django({**scope, "path": path}, receive, send)

    async def _load_mcp(self, scope: Message) -> App:
        # Importing the SDK takes a second and tens of megabytes, and most servers never use it.
        async with self._mcp_loading:
            if self._mcp is None:
                create_app = await asyncio.to_thread(import_string, "evalhub.mcp.http.create_app")
                host, port = scope["server"]
                self._mcp = create_app(f"http://{f'[{host}]' if ':' in host else host}:{port}")
            return self._mcp

    async def _serve_chunked(self, scope: Message, receive: Receive, send: Send) -> None:
        """Django reads only as much as Content-Length says, and some exporters send none."""
        with SpooledTemporaryFile(_CHUNK_BYTES) as body:
            has_more = True
            while has_more:
                message = await receive()
                if message["type"] != "http.request":
                    return
                body.write(message.get("body", b""))
                has_more = message.get("more_body", False)
                if body.tell() > MAX_CHUNKED_BYTES:
                    await _send_too_large_error(send)
                    return
            size = body.tell()
            body.seek(0)

            async def receive_buffered() -> Message:
                chunk = body.read(_CHUNK_BYTES)
                return {"type": "http.request", "body": chunk, "more_body": body.tell() < size}

            headers = [pair for pair in scope["headers"] if pair[0] != b"transfer-encoding"]
            headers.append((b"content-length", b"%d" % size))
            await self._django({**scope, "headers": headers}, receive_buffered, send)


def _normalize_api_path(raw_path: bytes) -> str | None:
    """An API path, less any doubled first slash, and with %2F kept apart from a real slash."""
    path = "/" + raw_path.decode("latin-1").lstrip("/")
    if not path.startswith(API_PATHS):
        return None
    return unquote(re.sub("%(2[Ff5])", r"%25\1", path))


async def _send_too_large_error(send: Send) -> None:
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    message = f"The request body is larger than {MAX_CHUNKED_BYTES >> 20} MB."
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    body = jsontext.dump_bytes({"message": message, "error": status.phrase})
    await send({"type": "http.response.body", "body": body})
