"""The request and response format of each provider's API."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from webhooks.endpoints.failures import Failure
from webhooks.endpoints.json_paths import MISSING, find_at_path
from webhooks.endpoints.payloads import extract_text
from webhooks.endpoints.protocols import anthropic
from webhooks.endpoints.protocols.openai_chat import NORMAL_FINISH_REASONS
from webhooks.endpoints.reasoning import strip_reasoning

# The server failed during generation. The second is DeepSeek's.
_TRANSIENT_FINISH_REASONS = ("error", "insufficient_system_resource")

Message = Mapping[str, Any]  # role and content


class ProviderAdapter(ABC):
    name: str
    path: str
    headers: Mapping[str, str] = {}

    def build_url(self, base_url: str) -> str:
        """A base URL may hold the start of our path, such as /v1, and a query."""
        base = urlsplit(base_url)
        path = base.path.rstrip("/").removesuffix(self.path)
        path = path.removesuffix(self.path.rpartition("/")[0])
        return base._replace(path=path + self.path).geturl()

    def build_auth_headers(self, api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"}

    @abstractmethod
    def build_request(
        self, messages: Sequence[Message], params: Mapping[str, Any], schema: object
    ) -> dict[str, Any]:
        """The body. `params` win over our defaults, and a null among them removes one."""

    @abstractmethod
    def parse_answer(self, response: Any) -> str | Failure | None:
        """The model's whole answer, or why it gave none. None if the response is not this API's."""


class ChatCompletions(ProviderAdapter):
    name = "an OpenAI chat completion"
    path = "/chat/completions"

    def build_request(
        self, messages: Sequence[Message], params: Mapping[str, Any], schema: object
    ) -> dict[str, Any]:
        output_format = schema and {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": schema},
        }
        return _omit_nulls({"response_format": output_format, **params, "messages": messages})

    def parse_answer(self, response: Any) -> str | Failure | None:
        choice = find_at_path(response, ("choices", 0))
        message = find_at_path(choice, ("message",))
        if not isinstance(message, dict):
            return None
        reason = str(choice.get("finish_reason") or "stop").lower()
        if message.get("refusal") or reason == "content_filter":
            return _build_refusal_failure(
                message.get("refusal") or "A content filter stopped the answer."
            )
        if reason in ("length", "model_length", "max_tokens"):
            return _build_truncation_failure(
                "Raise max_completion_tokens or max_tokens, or shorten the prompt."
            )
        if reason not in NORMAL_FINISH_REASONS:
            return _build_no_answer_failure(reason)
        return _read_content(message.get("content"), reason)


class AnthropicMessages(ProviderAdapter):
    name = "an Anthropic message"
    path = "/v1/messages"
    headers = {"anthropic-version": anthropic.API_VERSION}

    def build_auth_headers(self, api_key: str) -> dict[str, str]:
        # Anthropic's SDK sends a bearer token to its own API, and x-api-key to Microsoft Foundry.
        return {**super().build_auth_headers(api_key), "x-api-key": api_key}

    def build_request(
        self, messages: Sequence[Message], params: Mapping[str, Any], schema: object
    ) -> dict[str, Any]:
        system = [params.get("system"), *(m["content"] for m in messages if m["role"] == "system")]
        output_config = params.get("output_config", {})
        if schema and isinstance(output_config, dict):
            output_format = {"type": "json_schema", "schema": schema}
            output_config = _omit_nulls({"format": output_format, **output_config})
        body = {
            "max_tokens": anthropic.MAX_TOKENS,
            **params,
            "output_config": output_config or None,
            "system": "\n\n".join(filter(None, map(extract_text, system))) or None,
            "messages": [message for message in messages if message["role"] != "system"],
        }
        return _omit_nulls(body)

    def parse_answer(self, response: Any) -> str | Failure | None:
        if not isinstance(find_at_path(response, ("content",)), list):
            return None
        match reason := response.get("stop_reason"):
            case "end_turn" | "stop_sequence":
                return _read_content(response["content"], reason)
            case "refusal":
                return _build_refusal_failure(
                    find_at_path(response, ("stop_details", "explanation"))
                )
            case "max_tokens":
                return _build_truncation_failure("Raise max_tokens.")
            case "model_context_window_exceeded":
                return _build_truncation_failure("The context window is full: shorten the prompt.")
        return _build_no_answer_failure(reason)


def get_provider_adapter(provider: str) -> ProviderAdapter:
    return AnthropicMessages() if provider.lower() == "anthropic" else ChatCompletions()


def _omit_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _read_content(content: Any, reason: str) -> str | Failure:
    answer = strip_reasoning(extract_text(content))
    # A reasoning model can think and then say nothing.
    return answer or _build_no_answer_failure(reason)


def _build_refusal_failure(explanation: Any) -> Failure:
    suffix = "." if explanation in (MISSING, None) else f": {explanation}"
    return Failure("refusal", f"The model refused{suffix}")


def _build_truncation_failure(remedy: str) -> Failure:
    return Failure("cut_off", f"The model's answer was cut off. {remedy}")


def _build_no_answer_failure(reason: Any) -> Failure:
    message = f"The model stopped without an answer that is known to be complete ({reason})."
    return Failure("bad_reply", message, retryable=reason in _TRANSIENT_FINISH_REASONS)
