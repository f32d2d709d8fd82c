import pytest

from tests.support.endpoint import Endpoint
from tests.support.providers import build_openai_response, build_verdict


@pytest.fixture
def provider():
    with Endpoint(lambda request: build_openai_response(build_verdict(0.8))) as endpoint:
        yield endpoint


@pytest.fixture
def connect(api, provider):
    """Creates a connection to `provider`."""

    def create(**fields):
        defaults = {
            "name": "models",
            "provider": "openai",
            "baseUrl": f"{provider.url}/v1",
            "apiKey": "sk-secret-123",
            "defaultModel": "gpt-4o-mini",
        }
        return api.post("llm-connections", {**defaults, **fields}, status=201)

    return create


@pytest.fixture
def owner(log_in, instance):
    return log_in("owner", {instance: "admin"})


@pytest.fixture
def endpoint():
    with Endpoint(lambda request: {"score": 0.75, "reason": "Mostly right"}) as server:
        yield server


@pytest.fixture
def webhook_id(api, scorer):
    return api.post("webhooks", {"name": "scorer", "url": scorer.url})["id"]


@pytest.fixture
def template(api, webhook_id):
    fields = {"name": "tone", "type": "webhook", "modelParams": {"webhookId": webhook_id}}
    return api.post("eval-templates", fields, status=201)
