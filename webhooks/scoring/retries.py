"""When a failed call is attempted again."""

import random

from evalhub.dispatch.handlers import Wait
from webhooks.endpoints.failures import Failure
from webhooks.scoring.executions import MAX_ERROR_CHARACTERS

MAX_ATTEMPTS = 3
FIRST_RETRY_SECONDS = 1
MAX_JITTER = 0.25  # of a retry's delay


def get_retry_delay(seconds: float, retry_after: float | None) -> float:
    return max(seconds * random.uniform(1, 1 + MAX_JITTER), retry_after or 0)


def schedule_retry(failure: Failure | None, failed_attempts: int) -> Wait | None:
    """The retry rule of scorers and model calls. `failed_attempts` excludes this attempt."""
    if failure is None or not failure.retryable or failed_attempts + 1 >= MAX_ATTEMPTS:
        return None
    return Wait(
        get_retry_delay(FIRST_RETRY_SECONDS * 2**failed_attempts, failure.retry_after),
        f"Waiting to retry. {failure.message[:MAX_ERROR_CHARACTERS]}",
        attempted=True,
    )
