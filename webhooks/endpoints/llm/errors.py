"""Reads a provider's error, and decides whether a retry can help."""

from contextlib import suppress
from typing import Any

from evalhub.outbound.http_client import EndpointResponse, clamp_retry_after
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.json_paths import MISSING, find_at_path

# Where providers and gateways put an error, and its explanation in the absence of one.
_ERROR_PATHS = (("error",), (0, "error"), ("choices", 0, "error"))
_MESSAGE_PATHS = (("message",), ("detail",))
_CODE_PATHS = (("code",), ("type",), ("details", "error_code"))
# These come with HTTP 429, but waiting does not restore a balance or a monthly limit.
_QUOTA_CODES = frozenset(
    {
        "insufficient_quota",
        "credit_balance_exhausted",
        "api_key_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "enforced_spend_limit_reached",  # Anthropic's
    }
)
# The status that each transient error has when a gateway does not relay it in a 200.
_STATUS_BY_CODE = {
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "server_error": 500,
    "api_error": 500,
    "server_is_overloaded": 503,
    "overloaded_error": 529,
}


def build_error_failure(response: EndpointResponse, body: Any) -> Failure | None:
    """Return the failure that the status or the body reports, if any.

    The retry rule is that of the providers' own SDKs, except for exhausted quotas.
    """
    error = _find_error(body)
    if response.ok and not error:
        return None
    found = (find_at_path(error, path) for path in _CODE_PATHS)
    codes = [str(code) for code in found if isinstance(code, str | int)]
    status, message = response.status, f"The provider answered HTTP {response.status}."
    if response.ok:
        # OpenRouter sends its status before the model runs, and a later error's in the body.
        status = next(filter(None, map(_get_status, codes)), 0)
        description = f"error {status}" if status else "an error"
        message = f"The provider answered HTTP {response.status} with {description}."
    retry_after = response.retry_after
    with suppress(KeyError, ValueError):
        retry_after = clamp_retry_after(float(response.headers["retry-after-ms"]) / 1000)
    # OpenRouter's 402 has a Retry-After only when calls in flight have reserved the balance.
    is_transient = (
        status in (408, 409, 429) or status >= 500 or (status == 402 and retry_after is not None)
    )
    retryable = {"true": True, "false": False}.get(
        response.headers.get("x-should-retry", ""), is_transient and _QUOTA_CODES.isdisjoint(codes)
    )
    is_rate_limit = retryable and status in (402, 429)
    return Failure("http_status", message, retryable, retry_after, is_rate_limit=is_rate_limit)


def find_error_message(body: Any) -> str:
    error = _find_error(body)
    in_body = (find_at_path(body, path) for path in _MESSAGE_PATHS)
    candidates = (find_at_path(error, ("message",)), error, *in_body)
    return next((text for text in candidates if isinstance(text, str)), "")


def _find_error(body: Any) -> Any:
    found = (find_at_path(body, path) for path in _ERROR_PATHS)
    return next((error for error in found if error and error is not MISSING), None)


def _get_status(code: str) -> int | None:
    return int(code) if len(code) == 3 and code.isdecimal() else _STATUS_BY_CODE.get(code)
