import pytest

from evalhub.traces.spans import OUTLINE_COLUMNS, SpanOutline
from evalhub.traces.trace_usage import get_span_usage, sum_trace_usage
from evalhub.traces.usage import NO_USAGE, Usage
from tests.evalhub.traces import builders

COST, RESPONSE_ID = "gen_ai.usage.cost", "gen_ai.response.id"
CACHE_READ = "gen_ai.usage.cache_read.input_tokens"
ONE_CALL = Usage(1000, 100, 1100, cost_usd=0.0035)
TWO_CALLS = Usage(2000, 200, 2200, cost_usd=0.007)


def build_call(number, attributes=None, *, tokens=(1000, 100), model="gpt-4o", **fields):
    usage = builders.build_usage("chat", *tokens, model)
    return builders.make_span(number, usage | (attributes or {}), **fields)


def build_agent(number, attributes=None, **fields):
    operation = {"gen_ai.operation.name": "invoke_agent"}
    return build_call(number, operation | (attributes or {}), **fields)


def test_an_agent_span_that_repeats_its_descendants_adds_nothing():
    spans = [
        build_agent(1, tokens=(2000, 200)),
        builders.make_span(2, parent=1),
        build_call(3, parent=2),
        build_call(4, parent=1, model="gpt-4o-mini", start=20),
    ]
    expected = Usage(2000, 200, 2200, cost_usd=pytest.approx(0.0035 + 0.00021))
    assert sum_trace_usage(spans) == expected
    outlines = [SpanOutline(*(getattr(each, name) for name in OUTLINE_COLUMNS)) for each in spans]
    assert sum_trace_usage(outlines) == expected


def test_an_agent_span_counts_when_its_calls_are_missing():
    agent = build_agent(1, tokens=(2000, 200))
    assert sum_trace_usage([agent]) == TWO_CALLS
    assert sum_trace_usage([agent, build_call(2, parent=1)]) == TWO_CALLS


@pytest.mark.parametrize("operation", ["execute_tool", "invoke_agent"])
def test_a_sub_agent_that_runs_inside_a_model_call_is_additional_to_it(operation):
    spans = [
        build_call(1, end=100),
        build_call(2, parent=1, name="inner record of the same call"),
        builders.make_span(3, {"gen_ai.operation.name": operation}, parent=1),
        build_call(4, parent=3, start=20),
    ]
    assert sum_trace_usage(spans) == TWO_CALLS


def test_an_agent_total_that_includes_earlier_turns_is_ignored():
    agent = build_agent(1, {"gen_ai.system": "strands-agents"}, tokens=(2000, 200))
    assert sum_trace_usage([agent, build_call(2, parent=1)]) == ONE_CALL


@pytest.mark.parametrize("parent", [None, 1])
@pytest.mark.parametrize(
    ("first", "second"),
    [({CACHE_READ: 800}, {"gen_ai.request.model": ""}), ({}, {CACHE_READ: 800})],
)
def test_two_records_of_a_call_complete_each_other(parent, first, second):
    spans = [build_call(1, first), build_call(2, second, parent=parent, scope_name="other")]
    assert sum_trace_usage(spans) == Usage(1000, 100, 1100, 800, cost_usd=0.0025)


@pytest.mark.parametrize(
    ("first_id", "second_id", "second", "expected"),
    [
        ("a", "a", {}, ONE_CALL),
        ("a", "a", {"start": 50}, ONE_CALL),
        ("a", "a", {"tokens": (200, 100)}, ONE_CALL),
        ("a", "b", {"scope_name": "other"}, TWO_CALLS),
        ("a", None, {"scope_name": "other", "start": 1, "end": 9}, ONE_CALL),
        (None, None, {"name": "other", "model": "openai/gpt-4o-2024-08-06"}, ONE_CALL),
        (None, None, {"scope_name": "other", "start": 10}, TWO_CALLS),
        (None, None, {}, TWO_CALLS),
    ],
)
def test_siblings_count_once_only_if_they_record_one_call(first_id, second_id, second, expected):
    spans = [
        builders.make_span(1),
        build_call(2, {RESPONSE_ID: first_id}, parent=1),
        build_call(3, {RESPONSE_ID: second_id}, parent=1, **second),
    ]
    assert sum_trace_usage(spans) == expected


def test_concurrent_calls_to_different_models_both_count():
    spans = [build_call(1), build_call(2, name="other", model="claude-haiku-4-5")]
    assert sum_trace_usage(spans).total_tokens == 2200


def test_parallel_calls_that_are_each_recorded_twice_are_paired():
    spans = [build_call(number, scope_name=str(number % 2)) for number in range(1, 5)]
    assert sum_trace_usage(spans) == TWO_CALLS


@pytest.mark.parametrize("start", [0, 2])
def test_a_duplicate_outside_the_agent_span_counts_once(start):
    outside = build_call(3, scope_name="other", start=start)
    assert sum_trace_usage([build_agent(1), build_call(2, parent=1, start=1), outside]) == ONE_CALL


def test_a_reported_cost_overrides_the_list_price():
    assert sum_trace_usage([build_call(1, {COST: 0})]).cost_usd == 0
    assert sum_trace_usage([build_agent(1, {COST: 0.5}), build_call(2, parent=1)]).cost_usd == 0.5


def test_one_call_of_unknown_cost_makes_the_total_cost_unknown():
    spans = [build_call(1), build_call(2, model="our-own-model")]
    assert sum_trace_usage(spans) == Usage(2000, 200, 2200)


def test_a_call_that_used_no_tokens_adds_nothing():
    assert sum_trace_usage([build_call(1), build_call(2, tokens=(0, 0))]) == ONE_CALL
    assert sum_trace_usage([builders.make_span()]) == NO_USAGE


def test_attributes_override_outdated_columns():
    span = build_call(1)
    span.input_tokens = 1
    assert get_span_usage(span) == sum_trace_usage([span]) == ONE_CALL
