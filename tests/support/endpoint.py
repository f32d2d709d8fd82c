"""A loopback HTTP/1.1 server that plays a scorer, an agent or a model provider."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: Message  # names compare without case
    body: bytes
    client_port: int  # tells connections apart
    method: str = "POST"

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes or text sent as they are, an iterator of them sent as chunks, or JSON."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Bytes written straight to the socket, which is then closed. `Raw([])` hangs up."""

    pieces: object


class Endpoint:
    """`respond(request)` returns a JSON value, a Response or a Raw. Swap it at will."""

    def __init__(self, respond=lambda request: 1, *, tls=None):
        self.respond = respond
        self.requests = []
        self.most_at_once = 0
        self.connections = set()
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        self.drop_connections()

    def drop_connections(self):
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            return self.respond(request)
        finally:
            with self._lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 2048


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        connections = self.server.endpoint.connections
        connections.add(self.connection)
        with suppress(OSError):  # callers time out and get killed
            super().handle()
        connections.discard(self.connection)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, body, self.client_address[1], self.command)
        answer = self.server.endpoint.answer(request)
        if isinstance(answer, Raw):
            self.close_connection = True
            for piece in answer.pieces:
                self.wfile.write(piece)
        elif isinstance(answer, Response):
            self._send(answer)
        else:
            self._send(Response(body=json.dumps(answer)))

    def do_GET(self):
        self.do_POST()

    def _send(self, response):
        chunked = isinstance(response.body, Iterator)
        body = b"" if chunked else _as_bytes(response.body)
        framing = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": len(body)}
        headers = {"Content-Type": "application/json", **framing}
        headers.update({name.title(): value for name, value in response.headers.items()})
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        if chunked:
            for chunk in filter(None, map(_as_bytes, response.body)):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n" if chunked else body)

    def log_message(self, *arguments):
        pass


def _as_bytes(body):
    if isinstance(body, bytes):
        return body
    return (body if isinstance(body, str) else json.dumps(body)).encode()
