import pytest

from evalhub.traces.content import Labels, read_trace_labels
from tests.evalhub.traces.builders import make_span


def test_labels_come_from_any_span_and_its_resource():
    resource = {"service.version": "1.4.2", "deployment.environment.name": "production"}
    spans = [
        make_span(1, {"session.id": "s"}, resource=resource),
        make_span(2, {"user.id": 7}, parent=1),
    ]
    assert read_trace_labels(spans) == Labels("s", "7", "1.4.2", "production")


def test_session_id_wins_over_a_conversation_id():
    spans = [
        make_span(1, {"gen_ai.conversation.id": "generated"}),
        make_span(2, {"session.id": "s"}, start=5),
    ]
    assert read_trace_labels(spans).session_id == "s"


def test_first_span_to_start_decides():
    spans = [make_span(2, {"user.id": "sub-agent"}, start=5), make_span(1, {"user.id": "customer"})]
    assert read_trace_labels(spans).user_id == "customer"


@pytest.mark.parametrize("value", ["", True, ["a"], None])
def test_value_that_is_no_identifier_is_ignored(value):
    assert read_trace_labels([make_span(1, {"user.id": value, "metadata": value})]) == Labels()
