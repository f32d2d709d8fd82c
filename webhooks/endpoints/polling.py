"""The asynchronous pattern of HTTP: a 202 whose `Location` is polled until it has the result."""

import re
from urllib.parse import urljoin

from evalhub import jsontext
from evalhub.outbound.errors import OutboundError
from evalhub.outbound.response import EndpointResponse
from webhooks.endpoints.payloads import JsonObject, as_object, find_error_reason

POLL_SECONDS = 1.0
MIN_POLL_SECONDS = 0.1
# A poll that is due at the deadline, or after a worker's restart, still gets this long.
MIN_POLL_TIMEOUT_SECONDS = 5.0
# A poll has no side effect, so it is repeated after these.
TRANSIENT_STATUSES = (429, 502, 503, 504)

_RUNNING_STATE = re.compile(
    r"accepted|submitted|queued|pending|(not.?)?start(ed|ing)|running|processing|working|in.?progress"
    r"|in.?queue|waiting|scheduled|delayed|received|active|retry(ing)?|cancell?ing"
)
_FAILED_STATE = re.compile(
    r"fail(ed|ure)|error(ed)?|cancell?ed|aborted|terminated|revoked|expired|time(d.?)?out"
)
# In order of precedence, since a plain `status` may describe the poll and not the job.
_STATE_KEYS = ("runtimestatus", "jobstatus", "taskstatus", "runstatus", "status", "state")


def find_poll_url(url: str, response: EndpointResponse, *, is_poll: bool) -> str:
    """Return the URL to poll after `response` from `url`, or "" if `response` is the result.

    Raises OutboundError, whose message is not yet redacted, if a poll reports a failed job.
    """
    if response.status == 202 and (location := response.headers.get("Location")):
        try:
            return urljoin(response.url or url, location)
        except ValueError:
            raise OutboundError("bad_reply", "The 202's Location is not a valid URL.") from None
    if not is_poll:
        return ""
    if response.status == 202 or response.status in TRANSIENT_STATUSES:
        return url
    # Many status endpoints answer 200 throughout, with the job's state in the body.
    job = as_object(jsontext.parse_embedded_json(response.text)) if response.ok else {}
    state = _get_job_state(job)
    if _FAILED_STATE.fullmatch(state):
        raise OutboundError("bad_reply", f"The job ended as {state}: {find_error_reason(job)}")
    return url if _RUNNING_STATE.fullmatch(state) else ""


def _get_job_state(job: JsonObject) -> str:
    fields = {key.lower().replace("_", ""): value for key, value in job.items()}
    if state := next(filter(None, map(fields.get, _STATE_KEYS)), None):
        return str(state).lower()
    if fields.get("done") is False:
        return "running"
    return "failed" if fields.get("error") else ""


def get_poll_delay(retry_after: float | None, remaining_seconds: float, timeout: float) -> float:
    """Return the seconds until the next poll. Raises OutboundError if that is past the deadline."""
    if remaining_seconds <= (retry_after or 0):
        message = f"The endpoint accepted the request, but has no result within {timeout:g} s."
        raise OutboundError("timeout", message, retryable=True)
    seconds = POLL_SECONDS if retry_after is None else max(retry_after, MIN_POLL_SECONDS)
    return min(seconds, remaining_seconds)
