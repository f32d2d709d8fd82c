from dataclasses import dataclass

TOKEN_FAILURE = "oauth_token"  # no access token was issued, so the endpoint was not called


@dataclass(slots=True)
class Failure:
    """Why a call or an evaluation has no result. `message` is for the user and holds no secret."""

    kind: str  # one of a few stored values, such as timeout, http_status or bad_reply
    message: str
    retryable: bool = False
    retry_after: float | None = None
    reply_start: str = ""
    is_rate_limit: bool = False  # for one that is reported in a body, and not by HTTP 429
