"""A minimal asyncio endpoint, in a process of its own so that it costs the callers nothing.

`/<milliseconds>/<response>` waits that long, then answers with the text of `<response>`.
"""

import asyncio
import ssl
import subprocess
import sys
from contextlib import contextmanager

import httptools
import uvloop

from tests.support.server import ROOT

JUDGE_REPLY = (
    b'{"model":"m","choices":[{"finish_reason":"stop","message":{"role":"assistant","content":'
    b'"{\\"reasoning\\":\\"fine\\",\\"score\\":1}"}}],'
    b'"usage":{"prompt_tokens":200,"completion_tokens":20}}'
)


class Responder(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.parser = transport, httptools.HttpRequestParser(self)

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_url(self, url):
        self.url = url

    def on_message_complete(self):
        _, delay, body = self.url.split(b"/", 2)
        body = JUDGE_REPLY if body == b"chat/completions" else body
        response = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s"
        response %= (len(body), body)
        if int(delay):
            asyncio.get_running_loop().call_later(int(delay) / 1000, self.send_response, response)
        else:
            self.send_response(response)

    def send_response(self, response):
        if not self.transport.is_closing():
            self.transport.write(response)


async def run_server(certificate):
    tls = None
    if certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Responder, "127.0.0.1", 0, backlog=4096, ssl=tls)
    print(server.sockets[0].getsockname()[1], flush=True)
    await loop.run_in_executor(None, sys.stdin.read)


@contextmanager
def serve_fast_endpoint(certificate=""):
    """Yields the endpoint's origin."""
    command = [sys.executable, "-m", __spec__.name, str(certificate)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        yield f"{'https' if certificate else 'http'}://127.0.0.1:{int(process.stdout.readline())}"


if __name__ == "__main__":
    uvloop.run(run_server(sys.argv[1]))
