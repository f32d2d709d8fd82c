"""A scorer at http://127.0.0.1:9000 that prefers short answers. It needs only Python."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def score_span(span: dict) -> dict:
    words = len(str(span["output"]).split())
    return {"score": min(1, 20 / max(words, 1)), "reason": f"{words} words"}


class ScorerHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        span = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(score_span(span)).encode())


port = int(sys.argv[1]) if sys.argv[1:] else 9000
ThreadingHTTPServer(("127.0.0.1", port), ScorerHandler).serve_forever()
