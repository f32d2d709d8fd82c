import json

import pytest


@pytest.fixture
def post_export(client, api):
    def post_body(body, headers=None, path="/v1/traces"):
        headers = {"X-API-Key": api.key, "Content-Type": "application/json", **(headers or {})}
        data = body if isinstance(body, bytes) else json.dumps(body)
        return client.generic("POST", path, data, headers=headers)

    return post_body
