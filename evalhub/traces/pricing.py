"""List prices from genai-prices, for model calls that report no cost of their own."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

# The price list takes about 20 MB, so only a process that prices a call loads it.
lazy from genai_prices.data_snapshot import find_provider_by_id, get_snapshot
lazy from genai_prices.types import ModelInfo, Provider, TieredPrices

from evalhub.traces.usage import Usage

# These run on the user's own hardware, so no hosted copy's price applies.
_SELF_HOSTED = ("ollama", "vllm", "hosted_vllm", "lmstudio", "lm_studio", "llama_cpp", "llamacpp")
# A gateway's prefix does not change the price of these providers' models. Before an open-weight
# model, an unknown prefix leaves the host, and so the price, unknown.
_CLOSED_WEIGHT_PROVIDERS = ("openai", "anthropic", "google", "x-ai")
_match_bedrock_id = re.compile(
    r"(?:[a-z-]+\.)?(?:ai21|amazon|anthropic|cohere|deepseek|google|meta|minimax|mistral|moonshot"
    r"|moonshotai|nvidia|openai|qwen|writer|zai)\.(?P<model>[a-z].*?)(?:-v\d+(?::\w+)*)?$"
).match
_MAX_PREFIXES = 8
# An earlier start time is more likely an unset clock or sample data than the date of a call.
_FIRST_DATED_YEAR = 2026


def calculate_cost(
    usage: Usage, model: str | None, provider: str | None, called_at: datetime | None = None
) -> float | None:
    """In US dollars: as reported, else at the list price at `called_at`, else None."""
    if usage.cost_usd is not None:
        return usage.cost_usd
    if not model or not (usage.input_tokens or usage.output_tokens):
        return None
    listed_model = _find_model(model, provider or "")
    if listed_model is None:
        return None
    if called_at is None or called_at.year < _FIRST_DATED_YEAR:
        called_at = datetime.now(UTC)
    prices = vars(listed_model.get_prices(called_at))
    input_tokens = usage.input_tokens or 0
    cache_read, cache_write = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
    cache_write_1h = usage.cache_write_1h_tokens or 0
    if cache_read + cache_write > input_tokens:
        return None

    # The library's own calculation validates the whole price record, at 120 µs a call.
    def get_rate(name: str, default: float = 0) -> float:
        return _select_tier(prices[name], input_tokens) if prices.get(name) is not None else default

    input_rate = get_rate("input_mtok")
    write_rate = get_rate("cache_write_mtok", input_rate)
    microdollars = (
        (input_tokens - cache_read - cache_write) * input_rate
        + cache_read * get_rate("cache_read_mtok", input_rate)
        + (cache_write - cache_write_1h) * write_rate
        + cache_write_1h * get_rate("cache_write_1h_mtok", write_rate)
        + (usage.output_tokens or 0) * get_rate("output_mtok")
        + 1000 * get_rate("requests_kcount")
    )
    # The list has no token rate for a model that is billed by the hour.
    return round(microdollars / 1e6, 12) or None


def _select_tier(price: Any, input_tokens: int) -> float:
    if isinstance(price, TieredPrices):
        reached = [tier.price for tier in price.tiers if input_tokens > tier.start]
        price = reached[-1] if reached else price.base
    return float(price)


@lru_cache(maxsize=1024)
def _find_model(model: str, provider_name: str) -> ModelInfo | None:
    model, provider_name = model.strip().lower(), provider_name.lower()
    if provider_name.startswith(_SELF_HOSTED) or model.startswith(_SELF_HOSTED):
        return None
    providers = get_snapshot().providers
    # Azure's model names cannot contain a dot.
    for provider, name in _list_candidates(model.replace("gpt-35", "gpt-3.5"), provider_name):
        if provider and (found := provider.find_model(name, all_providers=providers)):
            return found
    return None


def _list_candidates(model: str, provider_name: str) -> Iterator[tuple[Provider | None, str]]:
    """Each provider and name under which `model` may be listed, the most specific first."""
    if bedrock_id := _match_bedrock_id(model.removeprefix("bedrock:").rpartition("/")[2]):
        yield _find_provider("aws"), bedrock_id[0]
        yield _infer_provider(bedrock_id["model"]), bedrock_id["model"]
        return
    provider = _find_provider(provider_name)
    yield provider, model
    # Instrumentations often name the client library, not the provider that served the model.
    yield _infer_provider(model), model
    name = model
    for prefix in re.findall("[^/:]*[/:]", model)[:_MAX_PREFIXES]:
        name = name.removeprefix(prefix)
        yield _find_provider(prefix[:-1]), name
        yield provider, name
        if (inferred := _infer_provider(name)) and inferred.id in _CLOSED_WEIGHT_PROVIDERS:
            yield inferred, name


def _find_provider(name: str) -> Provider | None:
    """Also finds `x_ai` and `groq.chat`."""
    providers = get_snapshot().providers
    spellings = (name, name.replace("_", "-"), re.split("[._]", name)[0])
    return next(filter(None, (find_provider_by_id(providers, each) for each in spellings)), None)


def _infer_provider(model: str) -> Provider | None:
    providers = get_snapshot().providers
    return next((p for p in providers if p.model_match and p.model_match.is_match(model)), None)
