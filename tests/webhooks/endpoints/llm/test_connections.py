from evalhub.outbound.headers import MASK
from webhooks.endpoints.llm.models import LlmConnection


def load_secrets():
    connection = LlmConnection.objects.get()
    return connection.api_key, connection.custom_headers, connection.secrets_revision


def test_secrets_are_never_returned_and_writing_a_response_back_changes_nothing(api, connect):
    created = connect(customHeaders={"X-Org": "org-secret"})
    route, before = f"llm-connections/{created['id']}", load_secrets()
    assert api.get("llm-connections")["data"] == [api.get(route)] == [created]
    assert (created["hasApiKey"], created["customHeaders"]) == (True, {"X-Org": MASK})
    assert "-secret" not in str(created)
    assert api.put(route, created) == created
    assert load_secrets() == before


def test_an_empty_key_keeps_it_and_null_clears_it(api, connect):
    route = f"llm-connections/{connect()['id']}"
    for submitted, key, revision in (
        ("", "sk-secret-123", 1),
        (MASK, "sk-secret-123", 1),
        ("new", "new", 2),
        (None, "", 3),
    ):
        api.put(route, {"apiKey": submitted})
        assert load_secrets() == (key, {}, revision)


def test_secrets_stay_with_their_host(api, connect, provider):
    route = f"llm-connections/{connect(customHeaders={'X-Org': 'org-secret'})['id']}"
    move = {"baseUrl": f"http://localhost:{provider.port}"}
    assert "apiKey" in api.put(route, move, status=400)["message"]
    assert "apiKey" in api.put(route, {"baseUrl": ""}, status=400)["message"]
    assert "customHeaders" in api.put(route, {**move, "apiKey": "new"}, status=400)["message"]
    api.put(route, {**move, "apiKey": "new", "customHeaders": {}})


def test_one_connection_is_the_default(api, connect):
    connect(name="a", isDefault=True)
    connect(name="b", isDefault=True)
    assert [each["isDefault"] for each in api.get("llm-connections")["data"]] == [False, True]


def test_bad_settings_are_rejected_naming_the_field(api, provider):
    valid_fields = {"name": "a", "provider": "vllm", "baseUrl": provider.url}
    for field, value in (
        ("baseUrl", ""),
        ("baseUrl", "https://10.0.0.1"),
        ("baseUrl", "http://models.example"),
        ("apiKey", "key\n"),
        ("apiKey", MASK),
        ("customHeaders", {"Host": "a"}),
        ("defaultParams", [1]),
        ("defaultParams", {"model": 1}),
        ("maxConcurrency", 0),
    ):
        assert (
            field
            in api.post("llm-connections", {**valid_fields, field: value}, status=400)["message"]
        )
    api.post("llm-connections", valid_fields, status=201)
    api.post("llm-connections", valid_fields, status=409)
