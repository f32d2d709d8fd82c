import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.traces.usage import NO_USAGE, Usage, read_usage, read_usage_object

LANGFUSE = "langfuse.observation.usage_details"
# One call, of whose input 400 tokens were read from the cache and 100 written to it.
CACHED_CALL = Usage(1500, 20, 1520, 400, 100)
# One call with 400 cached input tokens, and 300 reasoning tokens in its output.
REASONING_CALL = Usage(1000, 800, 1800, 400)


def prefix_keys(prefix, counts):
    return {f"{prefix}.{name}": count for name, count in counts.items()}


@pytest.mark.parametrize(
    ("read_key", "write_key"),
    [
        ("cache_read.input_tokens", "cache_creation.input_tokens"),
        ("cache_read.input_tokens", "cache_write.input_tokens"),
        ("cache_read_input_tokens", "cache_creation_input_tokens"),
        ("cache_read_input_tokens", "cache_write_input_tokens"),
        ("cache_read_tokens", "cache_write_tokens"),
        ("details.cache_read_tokens", "details.cache_write_tokens"),
        ("input_tokens.cached", "input_tokens.cache_write"),
    ],
)
def test_gen_ai_input_includes_the_cache_unless_the_total_shows_otherwise(read_key, write_key):
    counts = {"output_tokens": 20, read_key: 400, write_key: 100}
    for more in (
        {"input_tokens": 1500},
        {"prompt_tokens": 1500, "total_tokens": 1520},
        {"input_tokens": 1000, "total_tokens": 1520},
    ):
        assert read_usage(prefix_keys("gen_ai.usage", counts | more)) == CACHED_CALL


def test_a_part_larger_than_its_whole_is_additional_to_it():
    counts = {"inputTokens": "5", "outputTokens": 20, "totalTokens": 25}
    counts |= {"cachedInputTokens": 400, "reasoningTokens": 30}
    assert read_usage(prefix_keys("ai.usage", counts)) == Usage(405, 50, 455, 400)


CACHED_OBJECTS = {
    "anthropic": {
        "input_tokens": 1000,
        "output_tokens": 20,
        "cache_read_input_tokens": 400,
        "cache_creation_input_tokens": 100,
        "cache_creation": {"ephemeral_5m_input_tokens": 100, "ephemeral_1h_input_tokens": 0},
    },
    "bedrock": {
        "inputTokens": 1000,
        "outputTokens": 20,
        "totalTokens": 1520,
        "cacheReadInputTokens": 400,
        "cacheWriteInputTokens": 100,
    },
    "litellm": {
        "prompt_tokens": 1500,
        "completion_tokens": 20,
        "total_tokens": 1520,
        "prompt_tokens_details": {"cached_tokens": 400},
        "cache_read_input_tokens": 400,
        "cache_creation_input_tokens": 100,
    },
    "langchain": {
        "input_tokens": 1500,
        "output_tokens": 20,
        "total_tokens": 1520,
        "input_token_details": {"cache_read": 400, "cache_creation": 100},
    },
    "langfuse": {"input": 1000, "output": 20, "input_cache_read": 400, "input_cache_creation": 100},
    "langfuse before it subtracted": {
        "input": 1500,
        "output": 20,
        "total": 1520,
        "input_cache_read": 400,
        "input_cache_creation": 100,
    },
    "langfuse with Anthropic's names": {
        "input": 1000,
        "output": 20,
        "cache_read_input_tokens": 400,
        "cache_creation_input_tokens": 100,
    },
    "langfuse with cache lifetimes": {
        "input": 1000,
        "output": 20,
        "cache_read_input_tokens": 400,
        "cache_creation_input_tokens": 30,
        "input_cache_creation_5m": 70,
    },
    "langfuse with overlapping categories": {
        "input": 900,
        "output": 20,
        "total": 1520,
        "input_cache_read": 400,
        "input_cache_creation": 100,
        "input_ephemeral_5m_input_tokens": 100,
    },
}
REASONING_OBJECTS = {
    "openai chat": {
        "prompt_tokens": 1000,
        "completion_tokens": 800,
        "total_tokens": 1800,
        "prompt_tokens_details": {"cached_tokens": 400},
        "completion_tokens_details": {"reasoning_tokens": 300},
    },
    "openai responses": {
        "input_tokens": 1000,
        "output_tokens": 800,
        "input_tokens_details": {"cached_tokens": 400},
        "output_tokens_details": {"reasoning_tokens": 300},
    },
    "grok": {
        "prompt_tokens": 1000,
        "completion_tokens": 500,
        "total_tokens": 1800,
        "prompt_tokens_details": {"cached_tokens": 400},
        "completion_tokens_details": {"reasoning_tokens": 300},
    },
    "gemini's OpenAI endpoint": {
        "prompt_tokens": 1000,
        "completion_tokens": 500,
        "total_tokens": 1800,
        "prompt_tokens_details": {"cached_tokens": 400},
    },
    "gemini": {
        "promptTokenCount": 900,
        "toolUsePromptTokenCount": 100,
        "cachedContentTokenCount": 400,
        "candidatesTokenCount": 500,
        "thoughtsTokenCount": 300,
    },
    "deepseek": {"prompt_tokens": 1000, "completion_tokens": 800, "prompt_cache_hit_tokens": 400},
    "langfuse": {"input": 600, "input_cached_tokens": 400, "output": 500, "output_reasoning": 300},
    "langfuse on the priority tier": {
        "input": 1000,
        "output": 800,
        "input_priority": 600,
        "input_priority_cache_read": 400,
    },
}


@pytest.mark.parametrize(
    ("usage_object", "expected"),
    [
        *(pytest.param(each, CACHED_CALL, id=name) for name, each in CACHED_OBJECTS.items()),
        *(pytest.param(each, REASONING_CALL, id=name) for name, each in REASONING_OBJECTS.items()),
    ],
)
def test_usage_objects_give_inclusive_counts(usage_object, expected):
    assert read_usage_object(usage_object) == expected
    assert read_usage({LANGFUSE: json.dumps(usage_object)}) == expected


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"gen_ai.usage.input_token_details": "{'audio': 0, 'cache_read': 400}"}, (1000, 500, 400)),
        (
            {"langsmith.metadata.usage_metadata": json.dumps(REASONING_OBJECTS["grok"])},
            (1000, 800, 400),
        ),
        (
            {"gcp.vertex.agent.llm_response": {"usage_metadata": REASONING_OBJECTS["gemini"]}},
            (1000, 800, 400),
        ),
        (
            {"ai.response.providerMetadata": {"anthropic": {"usage": CACHED_OBJECTS["anthropic"]}}},
            (1500, 500, 400),
        ),
    ],
)
def test_an_embedded_object_completes_the_flat_counts(details, expected):
    usage = read_usage(
        prefix_keys("gen_ai.usage", {"input_tokens": 1000, "output_tokens": 500}) | details
    )
    assert (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens) == expected
    assert usage.total_tokens == usage.input_tokens + usage.output_tokens


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("gemini-2.5-flash", Usage(1000, 2100, 3100)),
        ("us.anthropic.claude-sonnet-4-5", Usage(3000, 100, 3100, 2000)),
    ],
)
def test_tokens_that_only_the_total_counts_are_assigned_by_model(model, expected):
    counts = {"prompt": 1000, "completion": 100, "total": 3100}
    assert read_usage(prefix_keys("llm.token_count", counts), model) == expected


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"llm.cost.total": 0.5, "llm.cost.prompt": 0.1}, 0.5),
        ({"llm.cost.prompt": 0.25, "llm.cost.completion": "0.5"}, 0.75),
        ({"gen_ai.usage.cost": 0}, 0),
        ({"operation.cost": 0.5}, 0.5),
        ({"langfuse.observation.cost_details": '{"input": 0.25, "output": 0.5}'}, 0.75),
        ({"langfuse.observation.cost_details": '{"input": 0.25, "total": 0.5}'}, 0.5),
        ({LANGFUSE: '{"cost": 0.5}'}, 0.5),
    ],
)
def test_a_reported_cost_is_read(attributes, expected):
    assert read_usage(attributes) == Usage(cost_usd=expected)


@pytest.mark.parametrize("value", [-1, True, "many", "NaN", 10**13, 10**400, [5], None])
def test_an_invalid_count_is_unknown(value):
    assert read_usage({"gen_ai.usage.input_tokens": value, LANGFUSE: value}) == NO_USAGE


MEMBERS = sorted(
    {name for each in (*CACHED_OBJECTS.values(), *REASONING_OBJECTS.values()) for name in each}
)
VALUES = st.integers(-1, 1000) | st.sampled_from([None, "7", "x", 0.5, [], {"cached_tokens": 9}])


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.dictionaries(st.sampled_from(MEMBERS), VALUES, max_size=8))
def test_counts_are_consistent_for_any_object(usage_object):
    usage = read_usage_object(usage_object)
    assert all(count is None or (type(count) is int and count >= 0) for count in usage[:5])
    if usage.input_tokens is not None:
        assert usage.total_tokens == usage.input_tokens + (usage.output_tokens or 0)
        cached = (usage.cache_read_tokens or 0) + (usage.cache_write_tokens or 0)
        assert cached <= usage.input_tokens
