"""One request to a webhook, as scorers, experiments and tests all make it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.outbound import signing
from evalhub.outbound.addresses import split_url
from evalhub.outbound.headers import has_origin_changed, mask_headers
from evalhub.outbound.http_client import (
    DEFAULT_HEADERS,
    EndpointResponse,
    OutboundError,
    send_get,
    send_post,
)
from evalhub.outbound.redaction import Redactor, build_result_redactor
from webhooks.endpoints import oauth, polling
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.protocols.registry import HTTP
from webhooks.endpoints.responses import ResponseParser
from webhooks.endpoints.url_patterns import matches_url_patterns

MAX_SHOWN_BODY_LENGTH = 64 * 1024


@dataclass(frozen=True)
class WebhookSettings:
    """A webhook without its secrets. A run stores this, so that later edits do not affect it."""

    id: int | None
    name: str
    url: str
    timeout_seconds: int
    request_template: str
    output_path: str
    output_regex: str
    stream_mode: str
    protocol: str = HTTP
    agent_name: str = ""

    @classmethod
    def from_webhook(cls, webhook: Webhook) -> WebhookSettings:
        return cls(**{name: getattr(webhook, name) for name in cls.__dataclass_fields__})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def destination(self) -> str:
        return f"webhook:{self.id}"


@dataclass(slots=True)
class Exchange:
    url: str
    body: bytes | None  # None for a GET
    headers: Mapping[str, str]  # ours; the webhook's own are secret
    response: EndpointResponse | None = None
    failure: Failure | None = None  # no response, or one that is not 2xx


class WebhookClient:
    """Sends with the given settings and the webhook's current secrets."""

    def __init__(self, settings: WebhookSettings, webhook: Webhook | None) -> None:
        self.settings = settings
        self.parser = ResponseParser(
            settings.output_path, settings.output_regex, settings.stream_mode
        )
        self._configuration_failure: Failure | None = None
        if webhook is None:
            self._configuration_failure = Failure(
                "webhook_gone", f"The webhook {settings.name!r} was deleted."
            )
        elif has_origin_changed(settings.url, webhook.url) and not matches_url_patterns(
            settings.url, webhook.allowed_url_patterns
        ):
            message = (
                f"The webhook {settings.name!r} moved to another host after this began, "
                "or no longer allows this URL."
            )
            self._configuration_failure = Failure("webhook_moved", message)
        self._headers: dict[str, str] = webhook.headers if webhook else {}
        self._signing_secret: str = webhook.signing_secret if webhook else ""
        self._token_source = oauth.get_token_source(webhook) if webhook else None
        # No header can have these keys, since they contain a space.
        secrets = {
            **self._headers,
            "signing secret": self._signing_secret,
            "client secret": webhook.oauth_client_secret if webhook else "",
        }
        self.redact = self._include_tokens(Redactor(secrets.values()))
        self.redact_result = self._include_tokens(build_result_redactor(secrets))

    @classmethod
    def load(cls, settings: WebhookSettings) -> WebhookClient:
        return cls(settings, Webhook.objects.filter(pk=settings.id or 0).first())

    def send_request(
        self,
        body: bytes | None,
        headers: Mapping[str, str],
        *,
        url: str = "",
        delivery_id: str,
        timeout_cap: float = float("inf"),
        carries_spans: bool = False,
    ) -> Exchange:
        """POST `body`, or GET if it is None, to `url`, which defaults to the webhook's.

        A failure is marked retryable by the scorers' rule; experiments apply their own.
        """
        exchange = Exchange(
            url or self.settings.url,
            body,
            {
                **headers,
                **signing.build_delivery_headers(delivery_id, body or b"", self._signing_secret),
            },
            failure=self._configuration_failure,
        )
        if exchange.failure:
            return exchange
        try:
            timeout = min(self.settings.timeout_seconds, timeout_cap)
            exchange.response = response = self._send_authenticated(
                exchange, timeout, carries_spans
            )
        except oauth.TokenError as error:
            exchange.failure = error.failure
            return exchange
        except OutboundError as error:
            exchange.failure = self._convert_error(error)
            return exchange
        if not response.ok:
            exchange.failure = Failure(
                "http_status",
                f"The endpoint answered HTTP {response.status}.",
                retryable=response.status == 429 or response.status >= 500,
                retry_after=response.retry_after,
                reply_start=self.get_redacted_text(response),
            )
        return exchange

    def poll_result(self, exchange: Exchange, *, timeout_cap: float) -> Exchange:
        """If `exchange` ended in a 202 with a Location, poll on this thread for the result."""
        response = exchange.response
        if response is None or response.status != 202:
            return exchange
        timeout = min(self.settings.timeout_seconds, timeout_cap)
        started_at = time.monotonic() - response.duration_ms / 1000
        poll, headers = exchange, {"traceparent": exchange.headers["traceparent"]}
        try:
            while poll.response and (
                url := polling.find_poll_url(poll.url, poll.response, is_poll=poll is not exchange)
            ):
                remaining_seconds = started_at + timeout - time.monotonic()
                delay = polling.get_poll_delay(
                    poll.response.retry_after, remaining_seconds, timeout
                )
                time.sleep(delay)
                poll = self.send_request(
                    None,
                    headers,
                    url=url,
                    delivery_id=exchange.headers["webhook-id"],
                    timeout_cap=max(remaining_seconds - delay, polling.POLL_SECONDS),
                )
        except OutboundError as error:
            poll.failure = self._convert_error(error)
        if poll.response:
            poll.response.duration_ms = round((time.monotonic() - started_at) * 1000)
        return replace(exchange, response=poll.response, failure=poll.failure)

    def _send_authenticated(
        self, exchange: Exchange, timeout: float, sensitive: bool
    ) -> EndpointResponse:
        """Token requests, and the one repeat after a 401, count towards `timeout`."""
        url = exchange.url
        if url != self.settings.url and not _has_same_origin(url, self.settings.url):
            return _send_exchange(exchange, {}, timeout, sensitive)
        if self._token_source is None:
            return _send_exchange(exchange, self._headers, timeout, sensitive)
        deadline, token = time.monotonic() + timeout, ""
        for _ in range(2):
            token = self._token_source.get_token(deadline, rejected=token)
            secrets = {**self._headers, "Authorization": f"Bearer {token}"}
            remaining_seconds = oauth.get_remaining_seconds(deadline)
            response = _send_exchange(exchange, secrets, remaining_seconds, sensitive)
            if response.status != 401:
                break
        return response

    def _include_tokens(self, redact: Redactor) -> Callable[[str], str]:
        """Tokens are masked first, since masking a short header value could split one."""
        source = self._token_source
        return (lambda text: redact(source.redact_tokens(text))) if source else redact

    def _convert_error(self, error: OutboundError) -> Failure:
        return Failure(error.kind, self.redact(error.message), error.retryable)

    def build_parse_failure(self, response: EndpointResponse, message: str) -> Failure:
        return Failure(
            "bad_reply", self.redact(message), reply_start=self.get_redacted_text(response)
        )

    def get_redacted_text(self, response: EndpointResponse) -> str:
        """Redact before truncating, or the start of a secret could remain."""
        return self.redact(response.text)

    def describe_exchange(self, exchange: Exchange) -> dict[str, Any]:
        """The exchange as a test shows it, with every secret masked."""
        fields: dict[str, Any] = {
            "requestUrl": self.settings.url
            if exchange.url == self.settings.url
            else self.redact(exchange.url),
            "requestHeaders": {
                **DEFAULT_HEADERS,
                **mask_headers(self._headers),
                **mask_headers(["Authorization"] if self._token_source else []),
                **exchange.headers,
            },
            "requestBody": jsontext.load_stored(exchange.body or b"null"),
        }
        if response := exchange.response:
            text = self.get_redacted_text(response)
            fields |= {
                "statusCode": response.status,
                "responseHeaders": {
                    self.redact(name): self.redact(value)
                    for name, value in response.headers.items()
                },
                "responseBody": text[:MAX_SHOWN_BODY_LENGTH],
                "responseBodyTruncated": len(text) > MAX_SHOWN_BODY_LENGTH,
                "durationMs": response.duration_ms,
            }
        return fields


def _send_exchange(
    exchange: Exchange, secrets: Mapping[str, str], timeout: float, sensitive: bool
) -> EndpointResponse:
    url, body, headers = exchange.url, exchange.body, exchange.headers
    if body is None:
        return send_get(url, headers=headers, secret_headers=secrets, timeout=timeout)
    return send_post(
        url, body, headers=headers, secret_headers=secrets, timeout=timeout, sensitive=sensitive
    )


def _has_same_origin(url: str, other_url: str) -> bool:
    try:
        return split_url(url)[0] == split_url(other_url)[0]
    except ValidationError:  # the HTTP client refuses the URL, and names the cause
        return False
