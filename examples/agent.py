"""A scripted agent at http://127.0.0.1:9001 to run experiments against. It needs only Python."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWERS = {
    "When does my order ship?": "It ships on Tuesday.",
    "Can I return an opened item?": "Yes, within 30 days.",
}


class AgentHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = ANSWERS.get(request["question"], "I do not know.")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"answer": answer}).encode())


port = int(sys.argv[1]) if sys.argv[1:] else 9001
ThreadingHTTPServer(("127.0.0.1", port), AgentHandler).serve_forever()
