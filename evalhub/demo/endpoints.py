"""Serves the sample agent at /agent/v1 and /agent/v2, and the scorer at /score, on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from evalhub import jsontext
from evalhub.client import Client, ClientError
from evalhub.demo import shop, tracing


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    evalhub: Client


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        try:
            body = jsontext.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, reply = (
                self._run_scorer(body) if self.path == "/score" else self._run_agent(body)
            )
        except LookupError, TypeError, ValueError:
            expected = '{"input", "output"}' if self.path == "/score" else '{"question"}'
            status, reply = 400, {"error": f"This sample endpoint expects {expected}."}
        content = jsontext.dump_bytes(reply)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _run_agent(self, body: Any) -> tuple[int, Any]:
        version = 2 if self.path.endswith("v2") else 1
        request = tracing.continue_trace(f"POST {self.path}", self.headers["traceparent"])
        run_id = self.headers["X-Oodle-Experiment"]
        request.attributes["http.request.header.x_oodle_experiment"] = run_id
        reply = shop.answer_question(body["question"], version, request)
        request.end_span()
        resource = {
            "service.name": "tea-shop",
            "service.version": str(version),
            "deployment.environment": "experiment" if run_id else "production",
        }
        with suppress(ClientError):  # the demo is stopping
            self.server.evalhub.post(
                "otel/v1/traces", tracing.build_export_request(request, resource)
            )
        return 200, {"answer": reply}

    def _run_scorer(self, body: Any) -> tuple[int, Any]:
        question, reply = _extract_text(body["input"]), _extract_text(body["output"])
        if not question.isascii():
            return 422, {"error": "This scorer reads English only."}
        return 200, shop.score_answer(question, reply)

    def log_message(self, format: str, *args: Any) -> None:
        """Disable request logging."""


def _extract_text(content: Any) -> str:
    """Return the text of a span's messages, a dataset item's input or an experiment's output."""
    if isinstance(content, list):
        return str(content[-1]["parts"][0]["content"])
    return str(content["question"] if isinstance(content, dict) else content)


@contextmanager
def serve_sample_endpoints(evalhub: Client) -> Iterator[str]:
    """Yields their origin."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.evalhub = evalhub
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
