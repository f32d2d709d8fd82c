import subprocess
import sys
from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data import providers

from evalhub.traces.pricing import calculate_cost
from evalhub.traces.usage import Usage

SONNET = "claude-sonnet-4-5-20250929"
CALL = Usage(1000, 100)


@pytest.mark.parametrize(
    ("model", "provider", "expected"),
    [
        ("gpt-4o", "langchain", 0.0035),
        ("openai/gpt-4o", None, 0.0035),
        ("openai/gpt-4o", "gcp.vertex.agent", 0.0035),
        ("openai:gpt-4o", None, 0.0035),
        ("openrouter/openai/gpt-4o", "litellm", 0.0035),
        ("company-gateway/GPT-4o", None, 0.0035),
        ("azure/gpt-35-turbo-1106", None, 0.0012),
        ("gpt-35-turbo-1106", "azure.ai.openai", 0.0012),
        ("models/gemini-2.5-flash", None, 0.00055),
        ("projects/p/locations/eu/publishers/google/models/gemini-2.5-flash", None, 0.00055),
        ("vertex_ai/gemini-2.5-flash", None, 0.00055),
        ("gemini-2.5-flash", "openai", 0.00055),
        ("anthropic/claude-sonnet-4.5", "openai", 0.0045),
        ("claude-sonnet-4-5@20250929", "gcp.vertex_ai", 0.0045),
        (f"global.anthropic.{SONNET}-v1:0", None, 0.0045),
        (f"eu.anthropic.{SONNET}-v1:0", None, 0.00495),
        (f"eu.anthropic.{SONNET}-v1:0", "anthropic", 0.00495),
        (f"bedrock/converse/us.anthropic.{SONNET}-v1:0", None, 0.00495),
        (f"bedrock:us.anthropic.{SONNET}-v1:0", None, 0.00495),
        (f"arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.{SONNET}-v1:0", "", 0.00495),
        ("us.amazon.nova-pro-v1:0", None, 0.00112),
        ("llama-3.3-70b-versatile", "groq.chat", 0.000669),
        ("groq/llama-3.3-70b-versatile", None, 0.000669),
    ],
)
def test_prefixed_and_regional_names_are_priced(model, provider, expected):
    assert calculate_cost(CALL, model, provider) == expected


@pytest.mark.parametrize(
    ("usage", "model", "provider"),
    [
        (Usage(), "gpt-4o", None),
        (Usage(5, 5, 10, cache_read_tokens=9), "gpt-4o", None),
        (CALL, None, "openai"),
        (CALL, "whisper-1", "openai"),
        (CALL, "gpt-oss-120b", "ollama"),
        (CALL, "ollama_chat/deepseek-r1", None),
        (CALL, "deepseek-ai/deepseek-r1", "openai"),
        (CALL, "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2", "aws.bedrock"),
    ],
)
def test_an_unknown_price_is_none(usage, model, provider):
    assert calculate_cost(usage, model, provider) is None


def test_cache_reads_and_writes_have_their_own_rates():
    usage = Usage(42_000, 100, 42_100, cache_read_tokens=40_000, cache_write_tokens=1000)
    assert calculate_cost(usage, SONNET, None) == 0.02025
    assert calculate_cost(usage._replace(cache_write_1h_tokens=1000), SONNET, None) == 0.0225


def test_a_call_is_priced_at_the_rate_of_its_date():
    # Anthropic's surcharge for long prompts ended in March 2026.
    for year, month, expected in [(2026, 2, 3), (2026, 4, 1.5), (1970, 1, 1.5)]:
        called_at = datetime(year, month, 1, tzinfo=UTC)
        assert calculate_cost(Usage(500_000), "claude-sonnet-4-6", None, called_at) == expected


@pytest.mark.parametrize("input_tokens", [10_000, 500_000])
@pytest.mark.parametrize("provider_id", ["anthropic", "aws", "google", "openai", "perplexity"])
def test_the_calculation_agrees_with_the_library(provider_id, input_tokens):
    provider = next(each for each in providers if each.id == provider_id)
    counts = {"input_tokens": input_tokens, "output_tokens": 700}
    counts |= {"cache_read_tokens": 3000, "cache_write_tokens": 500}
    names = [model.id for model in provider.models if model.is_match(model.id)]
    assert names
    for name in names:
        price = genai_prices.calc_price(genai_prices.Usage(**counts), name, provider_id=provider_id)
        actual = calculate_cost(Usage(**counts), name, provider_id) or 0
        assert actual == pytest.approx(float(price.total_price)), name


def test_the_price_list_is_not_loaded_on_import():
    code = "import sys, evalhub.traces.pricing; print('genai_prices' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
