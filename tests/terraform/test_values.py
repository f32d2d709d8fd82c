import json
from decimal import Decimal

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub_terraform.conversion import from_api, is_equivalent, matches_api_value
from evalhub_terraform.plugin import values, wire_pb2
from evalhub_terraform.schema import Attribute

JSON = Attribute(name="any", type="string", description="", json=True)
NUMBER = Attribute(name="any", type="number", description="")

finite = st.floats(allow_nan=False, allow_infinity=False)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | finite | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def test_values_round_trip_exactly():
    refined_unknown = msgpack.ExtType(12, b"\x81\x01\xc2")
    sent = {"rate": "0.1", "text": "0.1", "map": {"a": refined_unknown, "b": None}, "list": [0.5]}
    types = {
        "rate": "number",
        "text": "string",
        "map": ["map", "string"],
        "list": ["list", "number"],
    }
    decoded = values.decode_values(wire_pb2.Value(msgpack=msgpack.packb(sent)), types)
    assert (decoded["rate"], decoded["text"]) == (Decimal("0.1"), "0.1")
    assert [name for name in decoded if not values.is_known(decoded[name])] == ["map"]
    assert values.encode_values(decoded, types).msgpack == msgpack.packb(sent)


def test_a_state_from_another_version_gets_the_current_attributes():
    stored = values.decode_stored_values(b'{"kept": 0.1, "dropped": true}')
    encoded = values.encode_values(stored, {"kept": "number", "added": "string"})
    assert msgpack.unpackb(encoded.msgpack) == {"kept": "0.1", "added": None}


@settings(derandomize=True, deadline=None)
@given(json_values)
def test_json_matches_itself_in_any_layout(value):
    assert matches_api_value(JSON, from_api(JSON, value), value)
    assert matches_api_value(JSON, json.dumps(value, indent=2, sort_keys=True), value)


@settings(derandomize=True, deadline=None)
@given(finite)
def test_a_float_survives_the_state(number):
    assert float(from_api(NUMBER, number)) == number
    assert matches_api_value(NUMBER, from_api(NUMBER, number), number)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("true", "1"),
        ('{"a": 0}', '{"a": false}'),
        ("[1, 2]", "[2, 1]"),
        ("9007199254740993", "9007199254740992"),
        ('""', None),
        ("{}", None),
    ],
)
def test_json_that_differs(first, second):
    assert not is_equivalent(JSON, first, second)
