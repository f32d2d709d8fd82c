"""Request signatures by the Standard Webhooks specification (standardwebhooks.com)."""

import hmac
import time
from base64 import b64decode, b64encode

from django.core.exceptions import ValidationError

MIN_KEY_BYTES = 24
MAX_KEY_BYTES = 64


def check_signing_secret(secret: str) -> None:
    try:
        size = len(_decode_secret(secret))
    except ValueError:
        size = 0
    if not MIN_KEY_BYTES <= size <= MAX_KEY_BYTES:
        raise ValidationError(
            f"A signing secret is whsec_ followed by {MIN_KEY_BYTES} to {MAX_KEY_BYTES} random "
            "bytes in base64. To make one: echo whsec_$(openssl rand -base64 32)"
        )


def build_delivery_headers(delivery_id: str, body: bytes, secret: str) -> dict[str, str]:
    """The id that retries share, and a signature if there is a secret."""
    if not secret:
        return {"webhook-id": delivery_id}
    timestamp = str(int(time.time()))
    signature = hmac.digest(
        _decode_secret(secret), f"{delivery_id}.{timestamp}.".encode() + body, "sha256"
    )
    return {
        "webhook-id": delivery_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }


def _decode_secret(secret: str) -> bytes:
    return b64decode(secret.removeprefix("whsec_"), validate=True)
