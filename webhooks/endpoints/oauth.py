"""Access tokens by OAuth2's client credentials grant (RFC 6749, section 4.4)."""

import re
import threading
from base64 import b64encode
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from time import monotonic
from typing import Any
from urllib.parse import quote, urlencode

from evalhub import jsontext
from evalhub.outbound.http_client import EndpointResponse, OutboundError, send_post
from evalhub.outbound.redaction import Redactor
from webhooks.endpoints.failures import TOKEN_FAILURE, Failure
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.payloads import as_object

TOKEN_TIMEOUT_SECONDS = 30
DEFAULT_LIFETIME_SECONDS = 3600  # for a token without `expires_in`
MAX_RENEWAL_MARGIN_SECONDS = 60
RENEWAL_RETRY_SECONDS = 5
MAX_REDACTED_TOKENS = 32  # a slow call may echo a token that has been replaced since
MAX_QUOTED_ERROR_LENGTH = 300

_ACCESS_TOKEN = re.compile(r"[\x21-\x7e]{1,16384}")
_REQUEST_HEADERS = {
    "Content-Type": "application/x-www-form-urlencoded",
    "Accept": "application/json",
}
# How servers reject a client authentication method that they do not expect.
_REJECTED_STATUSES = (400, 401, 403)


@dataclass(frozen=True)
class ClientCredentials:
    token_url: str
    client_id: str
    client_secret: str = field(repr=False)
    scope: str


class TokenError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


@dataclass(slots=True)
class _Token:
    value: str = field(repr=False)
    renew_at: float
    expires_at: float


class TokenSource:
    """One client's token, shared by a process's threads. One thread at a time requests it."""

    def __init__(self, credentials: ClientCredentials) -> None:
        self._credentials = credentials
        # Section 2.3.1 has both parts form-encoded before they are joined.
        parts = credentials.client_id, credentials.client_secret
        pair = ":".join(quote(part, safe="") for part in parts)
        self._basic_header = f"Basic {b64encode(pair.encode()).decode()}"
        self._redact_secret = Redactor([credentials.client_secret, self._basic_header])
        self._uses_basic = True
        self._lock = threading.Lock()
        self._token: _Token | None = None
        self._last_failure: tuple[float, Failure] | None = None
        self._token_redactors: deque[Redactor] = deque(maxlen=MAX_REDACTED_TOKENS)

    def get_token(self, deadline: float, *, rejected: str = "") -> str:
        """Return a token, renewing it if it is the `rejected` one. Raises TokenError."""
        started_at = monotonic()
        if not self._lock.acquire(timeout=get_remaining_seconds(deadline)):
            raise _build_error("It did not end within the call's timeout.", retryable=True)
        try:
            if self._token and self._token.value == rejected:
                self._token = None
            if self._token and monotonic() < self._token.renew_at:
                return self._token.value
            # Threads that waited for a request share its failure, instead of each repeating it.
            if self._last_failure and self._last_failure[0] > started_at:
                raise TokenError(replace(self._last_failure[1]))
            return self._renew_token(min(deadline, monotonic() + TOKEN_TIMEOUT_SECONDS))
        finally:
            self._lock.release()

    def redact_tokens(self, text: str) -> str:
        for redact in reversed(self._token_redactors.copy()):
            text = redact(text)
        return text

    def _renew_token(self, deadline: float) -> str:
        try:
            self._token = self._request_token(deadline)
        except TokenError as error:
            now = monotonic()
            if not (self._token and now < self._token.expires_at):
                self._last_failure = now, replace(error.failure)
                raise
            self._token.renew_at = min(now + RENEWAL_RETRY_SECONDS, self._token.expires_at)
        else:
            self._token_redactors.append(Redactor([self._token.value]))
        return self._token.value

    def _request_token(self, deadline: float) -> _Token:
        """Servers take the secret in a Basic header or in the body, and do not say which."""
        requested_at = monotonic()
        responses = [self._send_request(deadline, uses_basic=self._uses_basic)]
        if responses[0].status in _REJECTED_STATUSES:
            responses.append(self._send_request(deadline, uses_basic=not self._uses_basic))
            self._uses_basic ^= responses[1].ok
        if not responses[-1].ok:
            raise self._build_status_error(responses)
        fields = _parse_fields(responses[-1])
        value = fields.get("access_token")
        if not (isinstance(value, str) and _ACCESS_TOKEN.fullmatch(value)):
            # The body is not quoted, since it may hold a token under another name.
            raise _build_error(f"The response has no valid access_token. {self._quote(fields)}")
        lifetime: float = DEFAULT_LIFETIME_SECONDS
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            lifetime = max(0.0, float(fields["expires_in"]))  # some servers send it as text
        expires_at = requested_at + lifetime
        return _Token(value, expires_at - min(lifetime / 4, MAX_RENEWAL_MARGIN_SECONDS), expires_at)

    def _send_request(self, deadline: float, *, uses_basic: bool) -> EndpointResponse:
        credentials = self._credentials
        form = {"grant_type": "client_credentials"}
        if credentials.scope:
            form["scope"] = credentials.scope
        if not uses_basic:
            form |= {"client_id": credentials.client_id, "client_secret": credentials.client_secret}
        try:
            return send_post(
                credentials.token_url,
                urlencode(form).encode(),
                headers=_REQUEST_HEADERS,
                secret_headers={"Authorization": self._basic_header} if uses_basic else {},
                timeout=get_remaining_seconds(deadline),
                sensitive=True,
                same_origin=True,
            )
        except OutboundError as error:
            raise _build_error(self._redact_secret(error.message), error.retryable) from None

    def _build_status_error(self, responses: list[EndpointResponse]) -> TokenError:
        """Either response may hold the cause, while the other only rejects the method."""
        reasons = (
            f"It answered HTTP {each.status}. {self._quote(_parse_fields(each))}".strip()
            for each in responses
        )
        last = responses[-1]
        is_temporary = last.status in (408, 429) or last.status >= 500
        error = _build_error(" ".join(dict.fromkeys(reasons)), is_temporary)
        error.failure.retry_after = last.retry_after
        return error

    def _quote(self, fields: dict[str, Any]) -> str:
        parts = filter(None, map(fields.get, ("error", "error_description")))
        text = self._redact_secret(self.redact_tokens(": ".join(map(jsontext.to_text, parts))))
        return text and f"Its reason: {text[:MAX_QUOTED_ERROR_LENGTH].rstrip('.')}."


_sources_lock = threading.Lock()
_get_cached_source = lru_cache(maxsize=1024)(TokenSource)


def get_token_source(webhook: Webhook) -> TokenSource | None:
    """The cache's key includes the secret, so a token goes only to those who could request it."""
    if not webhook.oauth_token_url:
        return None
    credentials = ClientCredentials(
        webhook.oauth_token_url,
        webhook.oauth_client_id,
        webhook.oauth_client_secret,
        webhook.oauth_scope,
    )
    with _sources_lock:
        return _get_cached_source(credentials)


def get_remaining_seconds(deadline: float) -> float:
    """Rounded, since a timeout's message quotes it."""
    return max(round(deadline - monotonic(), 1), 0.1)


def _parse_fields(response: EndpointResponse) -> dict[str, Any]:
    return as_object(jsontext.parse_embedded_json(response.text.strip()))


def _build_error(reason: str, retryable: bool = False) -> TokenError:
    message = f"The OAuth2 token request failed. {reason}".strip()
    return TokenError(Failure(TOKEN_FAILURE, message, retryable))
