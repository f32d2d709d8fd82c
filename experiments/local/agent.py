"""Takes one row through a local agent, with the driver that the server uses."""

import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from evalhub import jsontext
from evalhub.client import ClientError, Json
from evalhub.outbound.redaction import Redactor, build_result_redactor
from evalhub.outbound.response import EndpointResponse
from experiments.local.transport import Transport
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import AgentDriver, AgentSettings, HttpRequest
from webhooks.endpoints.protocols.answers import AgentError

FIRST_RETRY_SECONDS = 1.0
MAX_REASON_LENGTH = 1000
MAX_RESPONSE_EXCERPT_LENGTH = 500
# An agent may have side effects, so only calls that it did not process are retried.
GATEWAY_STATUSES = (502, 503, 504)

_HEADER_LINE = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+:[\t\x20-\x7e]*")
_RESERVED_HEADERS = ("traceparent", "x-oodle-experiment", "content-length", "transfer-encoding")


class LocalAgent:
    def __init__(
        self, settings: AgentSettings, headers: Mapping[str, str], concurrency: int
    ) -> None:
        url = _parse_agent_url(settings.url)
        _check_headers(headers)
        for name, message in settings.find_errors().items():
            raise ClientError(f"--{name.replace('_', '-')}: {message}")
        self.settings = settings
        # The query may hold a key.
        self.public_url = url._replace(query=None, fragment=None).url
        self._transport = Transport(settings.url, headers, concurrency)
        self._redact = Redactor(headers.values())
        self._redact_result = build_result_redactor(headers)

    def call_agent(self, call: Json) -> Json:
        """Return the result to report for one of the server's `calls`.

        Each turn and each retry takes one of the call's traceparents, so they limit the retries.
        """
        traceparents = list(call["traceparents"])
        driver = AgentDriver(self.settings, traceparents.pop, self._redact_result)
        conversation, retry_count = Conversation(), 0
        response: EndpointResponse | None = None

        def send_request(request: HttpRequest) -> EndpointResponse:
            nonlocal response
            response = None
            response = self._transport.send_request(request)
            return response

        while True:
            try:
                driver.run(conversation, call["values"], send_request)
                return build_result(call["id"], conversation)
            except AgentError as error:
                status = response.status if response else None
                is_retryable = status == 429 or (status in GATEWAY_STATUSES and not retry_count)
                if not (response and is_retryable) or retry_count >= call["maxRetries"]:
                    reason = self._describe_error(error, response)
                    return build_result(call["id"], conversation, reason)
            delay = FIRST_RETRY_SECONDS * 2**retry_count * random.uniform(1, 1.5)
            time.sleep(max(delay, response.retry_after or 0))
            retry_count += 1

    def _describe_error(self, error: AgentError, response: EndpointResponse | None) -> str:
        reason = self._redact(str(error))[:MAX_REASON_LENGTH]
        if response and not error.has_reason and (text := self._redact(response.text).strip()):
            reason += f" The reply began: {text[:MAX_RESPONSE_EXCERPT_LENGTH]}"
        return reason


def build_result(row_id: str, conversation: Conversation, error: str = "") -> Json:
    # What only resumes a turn stays here: a poll's URL or a session id may echo a header.
    return {
        "id": row_id,
        "conversation": jsontext.dumps(conversation.copy_transcript()),
        "error": jsontext.sanitize_text(error),
    }


def _parse_agent_url(text: str) -> Url:
    with suppress(LocationParseError):
        url = parse_url(text)
        if url.auth:
            raise ClientError("--agent-url: put the user name and password in a --header.")
        if url.scheme in ("http", "https") and url.host:
            return url
    raise ClientError("--agent-url: give an absolute URL, such as http://localhost:8080/run.")


def _check_headers(headers: Mapping[str, str]) -> None:
    for position, (name, value) in enumerate(headers.items(), 1):
        if not _HEADER_LINE.fullmatch(f"{name}:{value}"):
            raise ClientError(f"--header: header {position} must be one line of printable ASCII.")
        if name.lower() in _RESERVED_HEADERS:
            raise ClientError(f"--header: {name} is reserved and cannot be set.")
