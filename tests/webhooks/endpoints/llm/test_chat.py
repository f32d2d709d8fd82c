import anthropic
import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.endpoint import Raw, Response
from tests.support.providers import (
    build_anthropic_error,
    build_anthropic_response,
    build_openai_error,
    build_openai_response,
)
from webhooks.endpoints.failures import Failure
from webhooks.endpoints.llm.chat import ChatModel, ModelSettings
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.llm.provider_adapters import get_provider_adapter
from webhooks.endpoints.protocols.anthropic import API_VERSION, MAX_TOKENS
from webhooks.scorers.judge.verdicts import VerdictSchema

KEY = "sk-secret-123"
SCHEMA = VerdictSchema("numeric", None).json_schema
SYSTEM, USER = {"role": "system", "content": "Grade."}, {"role": "user", "content": "é"}
RESPONSE_BUILDERS = {"openai": build_openai_response, "anthropic": build_anthropic_response}


@pytest.fixture
def build_model(provider):
    def build(name, params=None, **fields):
        fields = {"api_key": KEY, "default_model": "m", **fields}
        connection = LlmConnection(provider=name, base_url=f"{provider.url}/v1", **fields)
        return ChatModel(ModelSettings.from_connection(connection, params=params), connection)

    return build


@pytest.fixture
def complete(build_model, provider):
    def complete_with_response(name, response):
        provider.respond = lambda request: response
        return build_model(name).complete("Hello")

    return complete_with_response


def assert_same_requests(provider):
    actual, expected = provider.requests
    assert (actual.path, actual.json) == (expected.path, expected.json)
    for name in ("Authorization", "Content-Type"):
        assert actual.headers.get_all(name) == [expected.headers[name]]


def test_the_request_is_the_one_that_the_openai_sdk_sends(build_model, provider):
    build_model("openai", {"temperature": 0}).complete([SYSTEM, USER], schema=SCHEMA)
    http_client = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"{provider.url}/v1", api_key=KEY, http_client=http_client
    ) as client:
        client.chat.completions.create(
            model="m",
            messages=[SYSTEM, USER],
            temperature=0,
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": SCHEMA},
            },
        )
    assert_same_requests(provider)


def test_the_request_is_the_one_that_the_anthropic_sdk_sends(build_model, provider):
    provider.respond = lambda request: build_anthropic_response("Hi")
    build_model("anthropic", {"output_config": {"effort": "low"}}).complete(
        [SYSTEM, USER], schema=SCHEMA
    )
    http_client = anthropic.DefaultHttpxClient(trust_env=False)
    with anthropic.Anthropic(base_url=provider.url, api_key=KEY, http_client=http_client) as client:
        client.messages.create(
            model="m",
            max_tokens=MAX_TOKENS,
            system="Grade.",
            messages=[USER],
            output_config={
                "effort": "low",
                # The SDK rewrites whatever the API does not accept in a schema.
                "format": {"type": "json_schema", "schema": anthropic.transform_schema(SCHEMA)},
            },
        )
    assert_same_requests(provider)
    assert provider.requests[0].headers["anthropic-version"] == API_VERSION


@pytest.mark.parametrize(
    ("name", "base", "url"),
    [
        ("ollama", "http://a:1/v1/", "http://a:1/v1/chat/completions"),
        ("azure", "https://a/d?api-version=1", "https://a/d/chat/completions?api-version=1"),
        ("openai", "https://a/v1/chat/completions", "https://a/v1/chat/completions"),
        ("Anthropic", "https://a", "https://a/v1/messages"),
        ("anthropic", "https://a/proxy/v1", "https://a/proxy/v1/messages"),
    ],
)
def test_the_path_is_added_to_the_base_url_once(name, base, url):
    assert get_provider_adapter(name).build_url(base) == url


@pytest.mark.parametrize(
    ("name", "key"), [("openai", "response_format"), ("anthropic", "output_config")]
)
def test_params_override_the_connections_and_null_removes_one(build_model, provider, name, key):
    defaults = {"service_tier": "a", "metadata": {}, "seed": 7}
    params = {"model": "other", "service_tier": "b", "metadata": None, "max_tokens": 9, key: None}
    build_model(name, params, default_params=defaults).complete("é", schema=SCHEMA)
    expected = {
        "model": "other",
        "service_tier": "b",
        "seed": 7,
        "max_tokens": 9,
        "messages": [USER],
    }
    assert provider.requests[0].json == expected


def test_the_key_is_optional_and_custom_headers_win(build_model, provider):
    build_model("ollama", api_key="").complete("Hello")
    build_model("openai", custom_headers={"authorization": "Token gateway"}).complete("Hello")
    sent = [request.headers.get_all("Authorization") for request in provider.requests]
    assert sent == [None, ["Token gateway"]]


@pytest.mark.parametrize("name", RESPONSE_BUILDERS)
def test_an_answer_comes_with_tokens_and_a_cost_that_counts_the_cache(complete, name):
    fresh, cached = (
        complete(name, RESPONSE_BUILDERS[name]("Hi", cached=count)) for count in (0, 800)
    )
    for completion in (fresh, cached):
        assert (completion.text, completion.failure) == ("Hi", None)
        assert (completion.input_tokens, completion.output_tokens) == (1000, 100)
    assert 0 < cached.cost_usd < fresh.cost_usd


def test_thinking_tokens_that_only_the_total_counts_are_billed_as_output(complete):
    response = build_openai_response("Hi", model="gemini-2.5-flash")
    response["usage"]["total_tokens"] = 3100
    completion = complete("openai", response)
    assert (completion.output_tokens, completion.cost_usd) == (2100, 0.00555)


def test_what_is_unknown_is_not_invented(complete):
    assert complete("openai", build_openai_response("Hi", model="own-model")).cost_usd is None
    bare = complete("vllm", {"choices": [{"message": {"content": "Hi"}}]})
    assert (bare.text, bare.model, bare.input_tokens, bare.cost_usd) == ("Hi", "m", None, None)


@pytest.mark.parametrize(
    ("name", "text", "reason", "fields", "kind", "expected_text"),
    [
        ("openai", None, "stop", {"refusal": "I will not."}, "refusal", "I will not."),
        ("openai", "Hi", "content_filter", {}, "refusal", "content filter"),
        ("openai", "Hi", "length", {}, "cut_off", "max_completion_tokens"),
        ("openai", None, "stop", {}, "bad_reply", "stopped without an answer"),
        ("openai", "", "stop", {}, "bad_reply", "stopped without an answer"),
        ("openai", None, "tool_calls", {}, "bad_reply", "tool_calls"),
        ("anthropic", "Hi", "refusal", {}, "refusal", "refused."),
        (
            "anthropic",
            "",
            "refusal",
            {"stop_details": {"type": "refusal", "explanation": "No."}},
            "refusal",
            "refused: No.",
        ),
        ("anthropic", "Hi", "max_tokens", {}, "cut_off", "max_tokens"),
        ("anthropic", "Hi", "model_context_window_exceeded", {}, "cut_off", "context window"),
        ("anthropic", "Hi", "schema_enforcement_failed", {}, "bad_reply", "schema_enforcement"),
        ("anthropic", "Hi", "pause_turn", {}, "bad_reply", "pause_turn"),
    ],
)
def test_anything_but_a_whole_answer_is_a_failure(
    complete, name, text, reason, fields, kind, expected_text
):
    completion = complete(name, RESPONSE_BUILDERS[name](text, reason, **fields))
    failure = completion.failure
    assert (completion.text, failure.kind, failure.retryable) == ("", kind, False)
    assert expected_text in failure.message
    assert completion.output_tokens == 100


@pytest.mark.parametrize(
    ("status", "code", "headers", "retryable", "retry_after"),
    [
        (400, "context_length_exceeded", {}, False, None),
        (401, "invalid_api_key", {}, False, None),
        (408, None, {}, True, None),
        (429, "rate_limit_exceeded", {"retry-after": "2", "retry-after-ms": "1500"}, True, 1.5),
        (429, "insufficient_quota", {}, False, None),
        (429, "credit_balance_exhausted", {}, False, None),
        (429, "api_key_spend_limit_exceeded", {}, False, None),
        (429, "project_spend_limit_exceeded", {}, False, None),
        (429, "organization_spend_limit_exceeded", {}, False, None),
        (429, "organization_usage_limit_exceeded", {}, False, None),
        (429, "slow_down", {}, True, None),
        (402, None, {}, False, None),
        (402, None, {"retry-after": "3"}, True, 3),
        (500, None, {"x-should-retry": "false"}, False, None),
        (503, None, {}, True, None),
    ],
)
def test_openai_errors(complete, status, code, headers, retryable, retry_after):
    failure = complete(
        "openai", build_openai_error(status, f"Not for {KEY}.", code, headers)
    ).failure
    assert failure.message == f"The provider answered HTTP {status}. Not for ********."
    assert (failure.retryable, failure.retry_after) == (retryable, retry_after)
    assert KEY not in failure.reply_start


@pytest.mark.parametrize(
    ("status", "kind", "retryable"),
    [
        (401, "authentication_error", False),
        (429, "rate_limit_error", True),
        (529, "overloaded_error", True),
    ],
)
def test_anthropic_errors(complete, status, kind, retryable):
    response = build_anthropic_error(status, kind, f"Not for {KEY}.", {"retry-after": "7"})
    failure = complete("anthropic", response).failure
    assert failure.message == f"The provider answered HTTP {status}. Not for ********."
    assert (failure.retryable, failure.retry_after) == (retryable, 7)


@pytest.mark.parametrize(
    "error",
    [
        {"type": "insufficient_quota", "code": "a_future_code"},
        {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
    ],
)
def test_an_exhausted_quota_is_not_a_rate_limit(complete, error):
    failure = complete("openai", Response(429, {"error": error})).failure
    assert (failure.retryable, failure.is_rate_limit) == (False, False)


@pytest.mark.parametrize(
    ("code", "retryable"),
    [(429, True), (502, True), ("503", True), ("server_error", True), (402, False), (None, False)],
)
def test_an_error_inside_a_200_is_retried_by_its_code(complete, code, retryable):
    error = {"error": {"code": code, "message": f"Upstream rejected {KEY}."}}
    choice = {"message": {"content": "Part"}, "finish_reason": "error", **error}
    for body in (error, {"choices": [choice]}, {**build_openai_response("Part"), **error}):
        completion = complete("openrouter", body)
        failure = completion.failure
        assert (completion.text, failure.retryable) == ("", retryable)
        assert failure.is_rate_limit == (code == 429)
        assert failure.message.endswith(". Upstream rejected ********.")


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        *((reason, "Hi") for reason in ("stop", "STOP", "eos", "eos_token", None)),
        ("model_length", ("cut_off", False)),
        ("recitation", ("bad_reply", False)),
        ("abort", ("bad_reply", False)),
        ("error", ("bad_reply", True)),
        ("insufficient_system_resource", ("bad_reply", True)),
    ],
)
def test_only_a_known_finish_reason_is_a_complete_answer(complete, reason, expected):
    choice = {"message": {"content": "Hi"}, "finish_reason": reason, "error": None}
    completion = complete("vllm", {"choices": [choice], "error": None})
    failure = completion.failure
    assert ((failure.kind, failure.retryable) if failure else completion.text) == expected


@pytest.mark.parametrize("name", RESPONSE_BUILDERS)
def test_reasoning_text_is_not_the_answer(complete, name):
    build_response = RESPONSE_BUILDERS[name]
    assert complete(name, build_response("<think>Rome?</think>\n\nParis")).text == "Paris"
    assert complete(name, build_response("<think>Rome?")).failure.kind == "bad_reply"


def serve_ollama(provider, count_tokens, **fields):
    """`count_tokens` maps the number of words in the prompt to the reported prompt_tokens."""

    def respond(request):
        word_count = len(request.json["messages"][-1]["content"].split())
        usage = {"prompt_tokens": count_tokens(word_count), "completion_tokens": 1}
        return {**build_openai_response("Hi"), "usage": usage, **fields}

    provider.respond = respond


@pytest.mark.parametrize(
    ("window", "kept", "word_count"),
    [(4096, 2050, 4200), (4096, 4096, 4100), (10_000, 5002, 10_100), (512, 258, 90_000)],
)
def test_a_prompt_that_ollama_truncated_is_a_failure(
    build_model, provider, window, kept, word_count
):
    for name, fields in (("ollama", {}), ("local", {"system_fingerprint": "fp_ollama"})):
        serve_ollama(provider, lambda count: count if count < window else kept, **fields)
        completion = build_model(name).complete("word " * word_count)
        assert (completion.text, completion.failure.retryable) == ("", False)
        assert f"only {kept:,} tokens" in completion.failure.message


@pytest.mark.parametrize(
    ("name", "word_count", "count_tokens", "request_count"),
    [
        ("ollama", 3000, lambda count: count + 20, 1),
        ("ollama", 2050, lambda count: count, 2),  # by chance the size of a truncated prompt
        ("ollama", 3000, lambda count: count // 3, 2),  # an efficient tokenizer
        # Early versions leave a cached prefix out of the count.
        ("ollama", 3000, lambda count: 5, 1),
        ("ollama", 3000, lambda count: 1024 if count == 3000 else 16, 2),
        ("openai", 9000, lambda count: 2048, 1),
    ],
)
def test_a_whole_prompt_is_not_taken_as_truncated(
    build_model, provider, name, word_count, count_tokens, request_count
):
    serve_ollama(provider, count_tokens)
    assert build_model(name).complete("word " * word_count).text == "Hi"
    limits = [request.json.get("max_tokens") for request in provider.requests]
    assert limits == [None, 1][:request_count]


def test_a_suspect_answer_is_retried_if_ollama_cannot_confirm_it(build_model, provider):
    responses = iter([build_openai_response("Hi"), Response(503)])
    provider.respond = lambda request: next(responses)
    completion = build_model("ollama").complete("word " * 9000)
    assert (completion.text, completion.status_code) == ("", 503)
    assert completion.failure.retryable


@pytest.mark.parametrize("name", RESPONSE_BUILDERS)
def test_responses_from_something_else_are_failures(complete, name):
    assert "The reply is not" in complete(name, Response(body="<html>")).failure.message
    assert "No credit" in complete(name, {"error": {"message": "No credit"}}).failure.message
    assert complete(name, Raw([])).failure.retryable


KEYS = st.sampled_from(
    ["choices", "message", "content", "finish_reason", "stop_reason", "usage", "type", "text"]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(list(RESPONSE_BUILDERS)),
    st.recursive(
        st.sampled_from([None, True, -1, "text", "end_turn", "refusal"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
        max_leaves=6,
    ),
)
def test_no_shape_of_response_breaks_the_parser(name, value):
    adapter = get_provider_adapter(name)
    choice = {"message": {"content": value}, "finish_reason": value}
    for response in (
        value,
        {"choices": [choice], "content": [value], "stop_reason": value},
    ):
        assert isinstance(adapter.parse_answer(response), str | Failure | None)
