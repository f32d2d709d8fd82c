import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.traces.spans import build_span
from webhooks.rules.filters import OPERATORS, clean_filters, compile_filters

ATTRIBUTES = {"tier": "gold", "n": 7, "ratio": 1.0, "on": True, "tags": ["a", "b"], "text": "x\ny"}
SPAN = build_span(ATTRIBUTES, "1" * 32, "2" * 16, "chat", service_name="shop")


def matches(name, type, value):
    key = "multi_value" if isinstance(value, list) else "value"
    return compile_filters(clean_filters([{"name": name, "type": type, key: value}]))(SPAN)


@pytest.mark.parametrize(
    ("name", "type", "value", "expected"),
    [
        ("span::tier", "eq", "gold", True),
        ("span::tier", "eq", "Gold", False),
        ("span::tier", "re", "go", False),
        ("span::tier", "=~", "go.*", True),
        ("span::tier", "nre", "go", True),
        ("span::text", "re", "x.*", True),
        ("span::tier", "oneof", ["gold", "silver"], True),
        ("span::tier", "not_oneof", ["gold"], False),
        ("span::n", 0, "7", True),
        ("span::n", "gt", "6.5", True),
        ("span::n", "LTE", 6, False),
        ("span::ratio", "eq", "1", True),
        ("span::on", "eq", "true", True),
        ("span::on", "gte", 1, False),
        ("span::tier", "lt", 1, False),
        ("span::tags", "eq", "b", True),
        ("span::tags", "neq", "b", False),
        ("service_name", "eq", "shop", True),
    ],
)
def test_matching(name, type, value, expected):
    assert matches(name, type, value) is expected


@pytest.mark.parametrize("type", OPERATORS)
def test_a_missing_attribute_meets_only_the_negative_operators(type):
    value = ["1"] if type in (4, 5) else ".*" if type in (2, 3) else "1"

    assert matches("resource::absent", type, value) is (type in (1, 3, 5))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"name": "gen_ai.system", "type": 0, "value": "x"}, "span::gen_ai.system"),
        ({"name": "kind", "type": "like", "value": "x"}, "like is unknown"),
        ({"name": "kind", "type": True, "value": "x"}, "true is unknown"),
        ({"name": "kind", "type": "re", "value": "(?=x)"}, "RE2"),
        ({"name": "kind", "type": "gt", "value": "many"}, "number"),
        ({"name": "kind", "type": "oneof", "value": "x"}, "multi_value"),
        ({"name": "kind", "type": "eq"}, "must be a string"),
    ],
)
def test_refusals_name_the_filter_and_the_cause(entry, cause):
    with pytest.raises(ValidationError, match=f"Filter 1: .*{cause}"):
        clean_filters([entry])


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(type=st.sampled_from(list(OPERATORS)) | anything, value=anything, attribute=anything)
def test_a_filter_is_refused_or_decides_on_any_attribute(type, value, attribute):
    try:
        cleaned = clean_filters(
            [{"name": "span::a", "type": type, "value": value, "multi_value": value}]
        )
    except ValidationError:
        return
    span = build_span({"a": attribute}, "1" * 32, "2" * 16, "chat")

    assert isinstance(compile_filters(cleaned)(span), bool)
    assert clean_filters(cleaned) == cleaned
