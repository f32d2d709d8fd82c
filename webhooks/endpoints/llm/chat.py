"""One call to a model, as judges and runs against a bare model make it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.db.shared_fields import MAX_NAME
from evalhub.errors import attribute_errors_to
from evalhub.outbound.headers import has_origin_changed
from evalhub.outbound.http_client import EndpointResponse, OutboundError, send_post
from evalhub.outbound.redaction import Redactor, build_result_redactor
from evalhub.traces.pricing import calculate_cost
from evalhub.traces.usage import read_usage_object
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.json_paths import find_at_path
from webhooks.endpoints.llm import ollama
from webhooks.endpoints.llm.errors import build_error_failure, find_error_message
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.llm.provider_adapters import Message, get_provider_adapter

_MAX_QUOTED_ERROR_LENGTH = 500


def check_params(params: Any) -> None:
    """Params go to the provider as they are, so only those that would break a call are refused."""
    if not isinstance(params, Mapping | None):
        raise ValidationError("Must be a JSON object.")
    for name in ("messages", "stream"):
        if params and params.get(name):
            raise ValidationError(f"evalhub decides {name} itself. Remove it.")
    model = (params or {}).get("model") or ""
    if not isinstance(model, str) or len(model) > MAX_NAME:
        raise ValidationError(f"model must be a name of at most {MAX_NAME} characters.")


@dataclass(frozen=True)
class ModelSettings:
    """A connection and a model, without secrets. A run stores this, so edits do not affect it."""

    connection_id: int
    connection_name: str
    provider: str
    url: str
    timeout_seconds: int
    model: str
    params: dict[str, Any]

    @classmethod
    def from_connection(
        cls, connection: LlmConnection, model: str = "", params: Mapping[str, Any] | None = None
    ) -> ModelSettings:
        with attribute_errors_to("model_params"):
            check_params(params)
        overrides, defaults = params or {}, connection.default_params or {}
        model = (
            model or overrides.get("model") or connection.default_model or defaults.get("model", "")
        )
        if not model:
            raise ValidationError(
                {
                    "connection": f"The connection {connection.name!r} has no default model. "
                    "Give it one, or name a model here."
                }
            )
        return cls(
            connection.pk,
            connection.name,
            connection.provider,
            connection.url,
            connection.timeout_seconds,
            model,
            {**defaults, **overrides, "model": model},
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def destination(self) -> str:
        return f"connection:{self.connection_id}"


@dataclass(slots=True)
class Completion:
    """A whole answer or a failure. A failure can still have used tokens."""

    text: str = ""  # without reasoning. Pass it through `ChatModel.redact_result` to show it
    failure: Failure | None = None
    status_code: int | None = None
    duration_ms: int | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class ChatModel:
    """Calls with the given settings and the connection's current secrets."""

    def __init__(self, settings: ModelSettings, connection: LlmConnection | None) -> None:
        self.settings = settings
        self.destination = settings.destination
        self._adapter = get_provider_adapter(settings.provider)
        self._url = self._adapter.build_url(settings.url)
        self._secret_headers: dict[str, str] = {}
        self._configuration_failure: Failure | None = None
        description = f"The LLM connection {settings.connection_name!r}"
        if connection is None:
            self._configuration_failure = Failure("connection_gone", f"{description} was deleted.")
        elif has_origin_changed(settings.url, connection.url):
            message = f"{description} moved to another host after this began."
            self._configuration_failure = Failure("connection_moved", message)
        else:
            key = self._adapter.build_auth_headers(connection.api_key) if connection.api_key else {}
            self._secret_headers = {**key, **connection.custom_headers}
        self.redact = Redactor(self._secret_headers.values())
        self.redact_result = build_result_redactor(self._secret_headers)

    @classmethod
    def load(cls, settings: ModelSettings) -> ChatModel:
        return cls(settings, LlmConnection.objects.filter(pk=settings.connection_id).first())

    def complete(
        self,
        prompt: str | Sequence[Message],
        *,
        headers: Mapping[str, str] | None = None,
        schema: Mapping[str, Any] | None = None,
        timeout_cap: float = float("inf"),
    ) -> Completion:
        """Make one attempt. `schema` is a JSON Schema for the answer to follow."""
        if self._configuration_failure:
            return Completion(failure=self._configuration_failure)
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        timeout = min(self.settings.timeout_seconds, timeout_cap)
        request = self._adapter.build_request(messages, self.settings.params, schema)
        completion, body = self._send_request(request, headers, timeout)
        if (
            completion.input_tokens
            and ollama.is_ollama(self.settings.provider, self._url, body)
            and ollama.may_be_truncated(messages, completion.input_tokens)
        ):
            params = {**self.settings.params, "max_tokens": 1, "max_completion_tokens": None}
            request = self._adapter.build_request(ollama.pad_messages(messages), params, None)
            return _check_truncation(completion, self._send_request(request, headers, timeout)[0])
        return completion

    def _send_request(
        self, request: Mapping[str, Any], headers: Mapping[str, str] | None, timeout: float
    ) -> tuple[Completion, Any]:
        """Return the completion, and the response's body if it is JSON."""
        try:
            response = send_post(
                self._url,
                jsontext.dump_bytes(request),
                headers={**self._adapter.headers, **(headers or {})},
                secret_headers=self._secret_headers,
                timeout=timeout,
                sensitive=True,
            )
        except OutboundError as error:
            return Completion(failure=Failure(error.kind, error.message, error.retryable)), None
        body = None
        with suppress(jsontext.JsonError):
            body = jsontext.loads(response.body)
        return self._parse_response(response, body), body

    def _parse_response(self, response: EndpointResponse, body: Any) -> Completion:
        completion = Completion(status_code=response.status, duration_ms=response.duration_ms)
        answer = build_error_failure(response, body) or self._adapter.parse_answer(body)
        if isinstance(answer, str):
            completion.text = answer
        else:
            failure = answer or Failure("bad_reply", f"The reply is not {self._adapter.name}.")
            explanation = self.redact(find_error_message(body))[:_MAX_QUOTED_ERROR_LENGTH]
            failure.message = f"{self.redact(failure.message)} {explanation}".strip()
            failure.reply_start = self.redact(response.text)
            completion.failure = failure
        if response.ok:
            self._set_usage(completion, body)
        return completion

    def _set_usage(self, completion: Completion, body: Any) -> None:
        reported_model = find_at_path(body, ("model",))
        model = self.redact(reported_model)[:MAX_NAME] if isinstance(reported_model, str) else ""
        completion.model = model or self.settings.model
        usage = read_usage_object(find_at_path(body, ("usage",)), completion.model)
        completion.input_tokens, completion.output_tokens = usage.input_tokens, usage.output_tokens
        completion.cost_usd = calculate_cost(usage, completion.model, self.settings.provider)


def _check_truncation(completion: Completion, probe: Completion) -> Completion:
    """`probe` is the response to the same prompt with padding added."""
    if probe.input_tokens == completion.input_tokens:
        message = (
            f"Ollama read only {completion.input_tokens:,} tokens of the prompt and dropped the "
            "rest. Raise OLLAMA_CONTEXT_LENGTH or the model's num_ctx, or shorten the prompt."
        )
        return replace(completion, text="", failure=Failure("cut_off", message))
    if probe.failure and probe.failure.retryable:
        return replace(completion, text="", failure=probe.failure, status_code=probe.status_code)
    return completion
