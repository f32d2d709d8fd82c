from evalhub.traces.context import (
    generate_evaluator_trace_id,
    generate_trace_id,
    is_evaluator_trace,
)
from evalhub.traces.ids import is_trace_id
from evalhub.traces.tree import find_root_span, walk_tree
from tests.evalhub.traces.builders import make_span


def test_the_parentless_span_is_the_root_even_if_an_entry_span_started_first():
    root = make_span(1, start=5)
    assert find_root_span([make_span(2, parent=9, is_entry=True), root]) is root


def test_an_entry_span_is_the_root_only_while_its_parent_is_absent():
    server = make_span(2, parent=1, is_entry=True)
    assert find_root_span([make_span(3, parent=2), server]) is server
    assert find_root_span([server, make_span(1, parent=9)]) is None


def test_a_walk_visits_each_span_once_despite_cycles_and_depth():
    cycles = [make_span(1, parent=2), make_span(2, parent=1), make_span(3, parent=3)]
    assert [depth for _, depth in walk_tree(cycles)] == [0, 1, 0]
    chain = [make_span(number, parent=number - 1) for number in range(1, 3001)]
    assert [depth for _, depth in walk_tree(chain)] == list(range(3000))


def test_an_evaluator_trace_is_recognised_only_under_the_same_key(settings):
    marked = generate_evaluator_trace_id()
    assert is_trace_id(marked)
    assert is_evaluator_trace(marked)
    assert marked != generate_evaluator_trace_id()
    assert not is_evaluator_trace(generate_trace_id())
    settings.SECRET_KEY = "another"
    assert not is_evaluator_trace(marked)
