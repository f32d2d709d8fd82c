"""Reads token counts and reported cost, from span attributes or a provider's `usage` object.

Senders disagree on whether the input count includes cached tokens, and the output count reasoning
tokens. In a `Usage` both always do.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evalhub import jsontext

MAX_AMOUNT = 10**12  # tokens or dollars on one span; low enough that no sum overflows


class Usage(NamedTuple):
    """None means unknown."""

    input_tokens: int | None = None  # includes cache reads and writes
    output_tokens: int | None = None  # includes reasoning
    total_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost_usd: float | None = None  # from the readers, only a cost that the sender reported
    cache_write_1h_tokens: int | None = None  # the cache writes that are billed at the 1-hour rate


NO_USAGE = Usage()
USAGE_COLUMNS = Usage._fields[:-1]  # the fields that spans and traces have columns for

# Quantity -> its spellings, each also read in camelCase. A dot is a level of a `usage` object.
_SPELLINGS = {
    "input": "input input_tokens prompt prompt_tokens prompt_token_count input_token_count",
    "output": """
        output output_tokens completion completion_tokens candidates_token_count output_token_count
        response_token_count""",
    "total": "total total_tokens total_token_count",
    "cache_read": """
        cache_read cache_read.input_tokens cache_read_input_tokens cache_read_tokens
        cache_read_input_token_count cached_tokens cached_input_tokens cached_content_token_count
        cached_content_tokens prompt_cache_hit_tokens prompt_details.cache_read input_tokens.cached
        prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens
        input_token_details.cached_tokens input_token_details.cache_read
        input_token_details.cache_read_tokens input_token_details.priority_cache_read
        input_token_details.flex_cache_read input_cache_read input_cached_tokens
        input_priority_cache_read input_flex_cache_read""",
    "cache_write": """
        cache_creation cache_creation.input_tokens cache_creation_input_tokens cache_creation_tokens
        cache_write.input_tokens cache_write_input_tokens cache_write_tokens
        cache_write_input_token_count prompt_details.cache_write input_tokens.cache_write
        prompt_tokens_details.cache_write_tokens prompt_tokens_details.cache_creation_tokens
        input_tokens_details.cache_write_tokens input_token_details.cache_creation
        input_token_details.cache_write_tokens input_cache_creation input_cache_write
        input_cache_write_tokens input_cache_creation_tokens""",
    "cache_write_5m": """
        cache_creation.ephemeral_5m_input_tokens input_token_details.ephemeral_5m_input_tokens
        input_ephemeral_5m_input_tokens input_cache_creation_5m""",
    "cache_write_1h": """
        cache_creation.ephemeral_1h_input_tokens input_token_details.ephemeral_1h_input_tokens
        input_ephemeral_1h_input_tokens input_cache_creation_1h""",
    "reasoning": """
        reasoning_tokens reasoning.output_tokens reasoning_output_tokens thoughts_token_count
        thoughts_tokens experimental.reasoning_tokens completion_details.reasoning
        output_tokens.reasoning completion_tokens_details.reasoning_tokens
        output_tokens_details.reasoning_tokens output_token_details.reasoning
        output_token_details.reasoning_tokens""",
    "tool_input": "tool_use_prompt_token_count",
    "cost": "cost total_cost cost.total_cost",
}
_ATTRIBUTE_PREFIXES = (
    "gen_ai.usage.",
    "gen_ai.usage.details.",
    "gen_ai.aggregated_usage.",
    "gen_ai.aggregated_usage.details.",
    "llm.token_count.",
    "llm.usage.",
    "ai.usage.",
)
_LANGFUSE_COSTS = "langfuse.observation.cost_details"
_LANGSMITH_DETAILS = "gen_ai.usage.input_token_details"
# Attribute that holds JSON -> the path to the `usage` object in it.
_OBJECT_PATHS = {
    "langfuse.observation.usage_details": (),
    "langsmith.metadata.usage_metadata": (),
    _LANGSMITH_DETAILS: (),
    "mlflow.chat.tokenUsage": (),
    "gcp.vertex.agent.llm_response": ("usage_metadata",),
    "ai.response.providerMetadata": ("anthropic", "usage"),
    "response_data": ("usage",),  # Logfire
}


def _add_camel_case(names: str) -> set[str]:
    camel_case = re.sub(r"_(\w)", lambda match: match[1].upper(), names)
    return {*names.split(), *camel_case.split()}


_MEMBER_QUANTITIES = {
    name: quantity for quantity, names in _SPELLINGS.items() for name in _add_camel_case(names)
}
_ATTRIBUTE_QUANTITIES = {
    **{
        prefix + name: quantity
        for prefix in _ATTRIBUTE_PREFIXES
        for name, quantity in _MEMBER_QUANTITIES.items()
    },
    **dict.fromkeys(("llm.cost.total", "operation.cost", "gen_ai.cost.total_cost"), "cost"),
    **dict.fromkeys(("llm.cost.prompt", "gen_ai.usage.input_cost"), "input_cost"),
    **dict.fromkeys(("llm.cost.completion", "gen_ai.usage.output_cost"), "output_cost"),
}
_USAGE_KEYS = frozenset((*_ATTRIBUTE_QUANTITIES, *_OBJECT_PATHS, _LANGFUSE_COSTS))
# Anthropic's and Bedrock's APIs report these in addition to the input count.
_ADDITIONAL_CACHE_MEMBERS = _add_camel_case(
    "cache_read_input_tokens cache_creation_input_tokens cache_write_input_tokens"
)
# LangChain's priority-tier counts look like Langfuse categories, but remain in the main count.
_match_category = re.compile(
    r"(input|(?P<output>output))_(?!priority|token|cost)|cached_modality_|cache_\w+_input_tokens"
).match


def read_usage(attributes: Mapping[str, Any], model: str | None = None) -> Usage:
    """Runs for every span at ingest. A span without usage costs one set intersection."""
    keys = _USAGE_KEYS.intersection(attributes)
    if not keys:
        return NO_USAGE
    amounts = _collect_amounts(attributes, keys, _ATTRIBUTE_QUANTITIES)
    if _LANGFUSE_COSTS in keys and (cost := _sum_costs(attributes[_LANGFUSE_COSTS])) is not None:
        amounts["cost"] = cost
    usage = _normalize_amounts(amounts, model)
    for key in keys.intersection(_OBJECT_PATHS):
        value = attributes[key]
        if key == _LANGSMITH_DETAILS:  # a Python repr
            value = str(value).replace("'", '"')
        value = jsontext.parse_embedded_json(value)
        for name in _OBJECT_PATHS[key]:
            value = value.get(name) if isinstance(value, dict) else None
        usage = merge_usage(usage, read_usage_object(value, model))
    return usage


def read_usage_object(usage: Any, model: str | None = None) -> Usage:
    """Reads the `usage` of a provider's response, or an instrumentation's copy of it."""
    if not isinstance(usage, dict):
        return NO_USAGE
    members = dict(usage)
    for name, value in usage.items():
        if isinstance(value, dict):
            members.update({f"{name}.{key}": count for key, count in value.items() if count})
    amounts = _collect_amounts(members, members, _MEMBER_QUANTITIES)
    # OpenAI-compatible gateways copy Anthropic's members, but count them in prompt_tokens.
    excludes_cache = "prompt_tokens" not in usage and any(map(usage.get, _ADDITIONAL_CACHE_MEMBERS))
    if amounts.get("total") != amounts.get("input", 0) + amounts.get("output", 0):
        if "input" in usage or "output" in usage:
            _add_langfuse_categories(amounts, usage)
            excludes_cache = False
        if "thoughtsTokenCount" in usage or "thoughts_token_count" in usage:
            amounts["output"] = amounts.get("output", 0) + amounts.pop("reasoning", 0)
    return _normalize_amounts(amounts, model, excludes_cache)


def merge_usage(first: Usage, second: Usage) -> Usage:
    """Combines two reports of the same tokens, either of which may omit some."""
    if first is NO_USAGE or second is NO_USAGE:
        return second if first is NO_USAGE else first
    values: list[Any] = [
        other if value is None else max(value, other or 0)
        for value, other in zip(first, second, strict=True)
    ]
    inputs, outputs, total, *others = values
    if inputs is not None and outputs is not None:
        total = max(total, inputs + outputs)
    return Usage(inputs, outputs, total, *others)


def _collect_amounts(
    values: Mapping[str, Any], keys: Iterable[str], quantities: Mapping[str, str]
) -> dict[str, float]:
    """Of several spellings of one quantity the largest wins: unused ones are often sent as 0."""
    amounts: dict[str, float] = {}
    for key in keys:
        if quantity := quantities.get(key):
            amount = _parse_amount(values[key])
            if amount is not None and amount > amounts.get(quantity, -1):
                amounts[quantity] = amount
    return amounts


def _add_langfuse_categories(amounts: dict[str, float], usage: Mapping[str, Any]) -> None:
    """In Langfuse's format each token is in one category, and `input` and `output` are the rest."""
    for name, value in usage.items():
        if (match := _match_category(name)) and (count := _parse_amount(value)):
            side = "output" if match["output"] else "input"
            amounts[side] = amounts.get(side, 0) + count
    if "input_cache_creation_5m" in usage or "input_cache_creation_1h" in usage:
        writes = ("cache_write", "cache_write_5m", "cache_write_1h")
        amounts["cache_write"] = sum(amounts.get(quantity, 0) for quantity in writes)
    # LangChain's categories can overlap, as cache writes and their 5-minute part do.
    input_limit = amounts.get("total", 0) - amounts.get("output", 0)
    if amounts.get("cache_read", 0) < input_limit < amounts.get("input", 0):
        amounts["input"] = input_limit


def _normalize_amounts(
    amounts: Mapping[str, float], model: str | None, excludes_cache: bool = False
) -> Usage:
    if not amounts:
        return NO_USAGE
    get = {name: int(amount) for name, amount in amounts.items()}.get
    inputs, outputs, total = get("input"), get("output"), get("total")
    cache_read, cache_write = get("cache_read"), get("cache_write")
    cache_write_1h = get("cache_write_1h", 0)
    if write_parts := get("cache_write_5m", 0) + cache_write_1h:
        cache_write = max(cache_write or 0, write_parts)
    cached, reasoning = (cache_read or 0) + (cache_write or 0), get("reasoning", 0)

    if inputs is not None:
        inputs += get("tool_input", 0)
        surplus = (total or 0) - inputs - (outputs or 0)
        # A part cannot exceed its whole, and a total reveals what the two counts leave out.
        if excludes_cache or cached > inputs or surplus in (cached, cached + reasoning):
            inputs += cached
    if outputs is not None and reasoning > outputs:
        outputs += reasoning
    if inputs is not None or outputs is not None:
        surplus = (total or 0) - (inputs or 0) - (outputs or 0)
        if surplus > 0 and inputs is None:
            inputs = max(surplus, cached)
        elif surplus > 0 and outputs is not None and _has_uncounted_cache(model):
            inputs, cache_read = (inputs or 0) + surplus, (cache_read or 0) + surplus
        elif surplus > 0:  # Gemini and Grok count reasoning in the total only
            outputs = (outputs or 0) + surplus
        total = (inputs or 0) + (outputs or 0)

    cost = amounts.get("cost")
    if cost is None and "input_cost" in amounts:
        cost = amounts["input_cost"] + amounts.get("output_cost", 0)
    return Usage(inputs, outputs, total, cache_read, cache_write, cost, cache_write_1h or None)


def _has_uncounted_cache(model: str | None) -> bool:
    """These models count reasoning as output, so a larger total can only be cached input."""
    return model is not None and ("claude" in model or "amazon.nova" in model)


def _sum_costs(value: Any) -> float | None:
    """Langfuse's costs have names that the caller chose: their total, or else their sum."""
    costs = jsontext.parse_embedded_json(value)
    if not isinstance(costs, dict):
        return None
    if "total" in costs:
        return _parse_amount(costs["total"])
    parts = [part for part in map(_parse_amount, costs.values()) if part is not None]
    return sum(parts) if parts else None


def _parse_amount(value: Any) -> float | None:
    """A count or cost from 0 to MAX_AMOUNT, also when it was sent as a string."""
    if type(value) is str:
        try:
            value = float(value)
        except ValueError:
            return None
    return value if type(value) in (int, float) and 0 <= value <= MAX_AMOUNT else None
