import json

import pytest

from evalhub.traces import search
from evalhub.traces.search import TraceFilter, TraceSearch
from evalhub.traces.storage import store_spans
from tests.evalhub.traces.builders import make_span
from tests.evalhub.traces.summaries import mark_outdated, summarize_all

HEADER = "http.request.header.x_oodle_experiment"


def get_trace_numbers(result):
    return [int(trace.trace_id, 16) for trace in result.traces]


@pytest.fixture(params=["stale", "summarized", "outdated"])
def find_traces(request, tenant, neighbour):
    """Every search has the same result, whatever the background job has done."""
    chat = {"input.value": "Où est l'École?", "output.value": 'In "Lisbon"', "session.id": "s1"}
    spans = [
        make_span(1, {"input.value": json.dumps({"k": 'the "café" menu'}), "tries": 3}, trace=1),
        make_span(1, {HEADER: ["run-7"], "tags": ["a", "b"], **chat}, trace=2, start=1),
        make_span(2, {"note": "100% off", "tries": 30}, trace=2, parent=1, start=2, status=2),
        make_span(
            1, {HEADER.replace("_", "-"): ["run-8"]}, trace=3, start=3, resource={"zone": "eu"}
        ),
        make_span(1, {"note": "100 off", "zone": "EU"}, trace=4, parent=9, start=4, name="Refund"),
    ]
    store_spans(tenant.pk, spans)
    store_spans(
        neighbour.pk, [make_span(9, {HEADER: ["run-7"], "tries": 3, **chat}, trace=4, status=2)]
    )
    if request.param == "summarized":
        summarize_all()
    elif request.param == "outdated":
        mark_outdated()

    def find_traces(**criteria):
        result = TraceSearch(tenant.pk, TraceFilter(**criteria)).scan_page(50, timeout_seconds=60)
        assert result.cursor is None
        return get_trace_numbers(result)

    return find_traces


def test_without_criteria_every_trace_is_found_newest_first(find_traces):
    assert find_traces() == [4, 3, 2, 1]


def test_span_text_is_found_however_it_was_escaped(find_traces):
    expected = {"refund": [4], '"café" MENU': [1], "100%": [2], "100_off": [], "\\u00e9": [1]}
    assert {text: find_traces(span_text=text) for text in expected} == expected


def test_text_is_found_only_in_the_question_and_answer(find_traces):
    expected = {"l'école": [2], '"LISBON"': [2], "100%": [], "system_prompt": [], "null": []}
    assert {text: find_traces(text=text) for text in expected} == expected


def test_an_attribute_matches_by_its_whole_value(find_traces):
    expected = {
        "tries=3": [1],
        "tries": [2, 1],
        "tags = b": [2],
        "zone=eu": [3],
        "note=100": [],
        f"{HEADER}=run-7": [2],
        f"{HEADER}=run-8": [3],
        HEADER: [3, 2],
    }
    assert {text: find_traces(attributes=[text]) for text in expected} == expected


def test_labels_and_state_match_exactly(find_traces):
    assert (find_traces(session_id="s1"), find_traces(session_id="S1")) == ([2], [])
    assert (find_traces(state="partial"), find_traces(state="complete")) == ([4], [3, 2, 1])


def test_every_label_and_the_experiment_must_match(find_traces):
    assert find_traces(session_id="s1", user_id="ana") == []
    assert find_traces(session_id="s1", attributes=[f"{HEADER}=run-7"]) == [2]
    assert find_traces(session_id="s1", attributes=[f"{HEADER}=run-8"]) == []


def test_different_spans_of_a_trace_can_meet_different_criteria(find_traces):
    assert find_traces(failed=True, attributes=[f"{HEADER}=run-7"], span_text="off") == [2]
    assert find_traces(failed=True, span_text="refund") == []


@pytest.mark.parametrize("timeout_seconds", [0, 60])
@pytest.mark.parametrize("attributes", [[], ["remainder=1"]])
def test_following_the_cursor_finds_each_trace_once(
    tenant, monkeypatch, timeout_seconds, attributes
):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", timeout_seconds)
    # Traces overlap in time, and many start together.
    spans = [
        make_span(n, {"remainder": n % 3}, trace=n % 30 + 1, start=n // 5) for n in range(1, 91)
    ]
    store_spans(tenant.pk, spans)
    trace_search = TraceSearch(tenant.pk, TraceFilter(attributes=attributes))

    result = trace_search.scan_page(4)
    numbers = get_trace_numbers(result)
    while result.cursor:
        assert result.scanned_count <= 5 if timeout_seconds == 0 else len(result.traces) == 4
        result = trace_search.scan_page(4, result.cursor)
        numbers += get_trace_numbers(result)
    assert sorted(numbers) == list(range(2, 31, 3) if attributes else range(1, 31))


@pytest.mark.parametrize("criteria", [{"attributes": [f"{HEADER}=run-7"]}, {"user_id": "ana"}])
def test_an_indexed_criterion_scans_no_other_trace(tenant, criteria):
    newer = [make_span(trace=number, start=number) for number in range(2, 200)]
    store_spans(tenant.pk, [make_span(1, {HEADER: ["run-7"], "user.id": "ana"}), *newer])
    result = TraceSearch(tenant.pk, TraceFilter(**criteria)).scan_page(50)
    assert (get_trace_numbers(result), result.scanned_count, result.cursor) == ([1], 1, None)
