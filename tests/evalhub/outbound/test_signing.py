from base64 import b64encode

import pytest
from django.core.exceptions import ValidationError
from standardwebhooks import Webhook, WebhookVerificationError

from evalhub.outbound.signing import build_delivery_headers, check_signing_secret


def build_secret(size):
    return f"whsec_{b64encode(bytes(range(size))).decode()}"


@pytest.mark.parametrize("size", [24, 32, 64])
def test_the_standard_library_for_receivers_accepts_the_signature(size):
    secret, body = build_secret(size), '{"input": "é"}'.encode()
    check_signing_secret(secret)
    headers = build_delivery_headers("delivery-1", body, secret)
    assert Webhook(secret).verify(body, headers) == {"input": "é"}
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body + b" ", headers)


def test_an_unsigned_request_still_has_its_id():
    assert build_delivery_headers("delivery-1", b"{}", "") == {"webhook-id": "delivery-1"}


@pytest.mark.parametrize(
    "secret", [build_secret(23), build_secret(65), "a passphrase " * 4, "é" * 40]
)
def test_a_secret_that_receivers_could_not_use_is_refused(secret):
    with pytest.raises(ValidationError, match="whsec_"):
        check_signing_secret(secret)
