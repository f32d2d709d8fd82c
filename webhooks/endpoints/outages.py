"""Tells the dispatcher which failed calls indicate an endpoint's outage or rate limit."""

from evalhub import jsontext
from evalhub.dispatch.handlers import Cause, Outcome, Unserved
from webhooks.endpoints.failures import TOKEN_FAILURE, Failure

MAX_REASON_LENGTH = 500
_GATEWAY_STATUSES = (502, 503, 504)


def report_scorer_call(
    outcome: Outcome, failure: Failure | None, status_code: int | None, request_key: str
) -> Outcome | Unserved:
    """For scorers and models, whose calls are safe to repeat."""
    if failure is None or not failure.retryable:
        return outcome
    if status_code == 429 or failure.is_rate_limit:
        cause = Cause.RATE_LIMITED
    elif status_code in _GATEWAY_STATUSES or failure.kind in ("connection", TOKEN_FAILURE):
        cause = Cause.UNAVAILABLE
    else:
        cause = Cause.ERROR
    return _build_unserved(outcome, cause, failure, request_key)


def report_agent_call(
    outcome: Outcome, failure: Failure | None, status_code: int | None, request_key: str
) -> Outcome | Unserved:
    """An agent may have side effects, so its 500 is a result and its timeout is never repeated."""
    if failure is None:
        return outcome
    if status_code == 429:
        return _build_unserved(outcome, Cause.RATE_LIMITED, failure, request_key)
    if failure.kind == TOKEN_FAILURE and failure.retryable:  # the agent was not called
        return _build_unserved(outcome, Cause.UNAVAILABLE, failure, request_key)
    if status_code in _GATEWAY_STATUSES or failure.kind == "connection":
        return _build_unserved(outcome, Cause.ERROR, failure, request_key)
    if failure.kind == "timeout":
        return _build_unserved(outcome, Cause.UNREPEATABLE, failure, request_key)
    return outcome


def _build_unserved(outcome: Outcome, cause: Cause, failure: Failure, request_key: str) -> Unserved:
    reason = jsontext.sanitize_text(failure.message[:MAX_REASON_LENGTH])
    return Unserved(outcome, cause, reason, request_key, failure.retry_after)
