import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.accounts.roles import Ability
from evalhub.traces import search
from evalhub.traces.admin import hooks, waterfall
from evalhub.traces.storage import store_spans
from evalhub.traces.summary import load_trace
from tests.evalhub.traces.builders import build_usage, format_span_id, format_trace_id, make_span
from tests.evalhub.traces.summaries import build_agent_spans

LIST = "/admin/traces/span/"
MARKUP = "<img src=x onerror=alert(1)>"


def get_trace_url(number):
    return f"{LIST}trace/{format_trace_id(number)}/"


def get_listed_numbers(response):
    return [int(match, 16) for match in re.findall(r'trace/(\w{32})/"', response.text)]


def get_next_url(response):
    match = re.search(r'id="more" href="([^"]+)"', response.text)
    return match and LIST + html.unescape(match[1])


def test_an_empty_list_shows_how_to_send_spans(viewer):
    assert "OTEL_EXPORTER_OTLP" in viewer.get(LIST).text


def test_a_row_previews_the_conversation_below_an_http_span(viewer, tenant):
    chat = {
        "gen_ai.input.messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Where is it?"},
        ],
        "gen_ai.output.messages": "In Lisbon.",
        **build_usage("chat", 1200, 34),
    }
    store_spans(
        tenant.pk,
        [make_span(1, name="POST /chat"), make_span(2, parent=1), make_span(3, chat, parent=2)],
    )
    text = viewer.get(LIST).text
    assert all(part in text for part in ("POST /chat", "Where is it?", "In Lisbon.", "1,234"))
    assert "Be brief." not in text


def test_a_trace_opens_with_its_summary_and_links_to_its_session(viewer, tenant):
    store_spans(tenant.pk, [*build_agent_spans(1), make_span(trace=2)])
    text = viewer.get(get_trace_url(1)).text
    summary = text[text.index('aria-label="Summary"') : text.index('aria-label="Spans"')]
    assert re.findall(r'class="tr-text">([^<]*)', summary) == ["Where?", "Here."]
    assert "lookup" in summary
    urls = re.findall(r'href="([^"]+)"', summary)
    assert [get_listed_numbers(viewer.get(url)) for url in urls] == [[1]] * 4


def test_a_trace_without_root_span_or_answer_says_so(viewer, tenant):
    store_spans(tenant.pk, [make_span(2, parent=1)])
    reason = load_trace(tenant.pk, format_trace_id(1)).content.no_answer_reason
    text = viewer.get(get_trace_url(1)).text
    assert "its root span has not arrived" in text
    assert html.escape(reason) in text


def test_another_instance_s_trace_cannot_be_seen(viewer, neighbour):
    other_span = make_span(name="their secret")
    store_spans(neighbour.pk, [other_span])
    assert get_listed_numbers(viewer.get(LIST, {"q": "secret"})) == []
    assert viewer.get(LIST, {"q": format_trace_id(1)}).status_code == 200
    for url in (
        get_trace_url(1),
        f"{get_trace_url(1)}{format_span_id(1)}/",
        f"{LIST}{other_span.id}/change/",
    ):
        assert viewer.get(url).status_code == 404


def test_a_trace_id_opens_its_trace(viewer, tenant):
    store_spans(tenant.pk, [make_span(trace=171)])
    assert viewer.get(LIST, {"q": f" {format_trace_id(171).upper()} "}).url == get_trace_url(171)


def test_span_text_stays_text(viewer, tenant):
    attributes = {MARKUP: MARKUP, "input.value": MARKUP, **build_usage("chat", 1, 1, MARKUP)}
    events = [{"name": MARKUP, "timeNs": 0, "attributes": {MARKUP: MARKUP}}]
    fields = {"status": 2, "status_message": MARKUP, "service_name": MARKUP, "events": events}
    store_spans(tenant.pk, [make_span(1, attributes, name=MARKUP, resource={MARKUP: 1}, **fields)])
    for response in (
        viewer.get(LIST, {"q": MARKUP, "where": MARKUP}),
        viewer.get(get_trace_url(1)),
    ):
        assert html.escape(MARKUP) in response.text
        assert "<img src=x" not in response.text


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"q": "a\x00"}, 400),
        ({"where": "k" * 501}, 400),
        ({"where": list("abcdefghijk")}, 400),
        ({"before": "soon"}, 400),
        ({"before": "9999-12-31T23:59"}, 200),
        ({"before": "0001-01-01T00:00"}, 200),
        ({"cursor": "1-x"}, 400),
        ({"state": "done"}, 400),
        ({"scanned": "-1", "where": "="}, 200),
        ({"cursor": f"{10**30}-1"}, 200),
    ],
)
def test_unusual_filters_get_their_status(viewer, query, status):
    assert viewer.get(LIST, query).status_code == status


def test_before_leaves_out_newer_traces(viewer, tenant):
    old, new = make_span(trace=1), make_span(trace=2, start=120_000)
    store_spans(tenant.pk, [old, new])
    assert get_listed_numbers(viewer.get(LIST, {"before": f"{new.started_at:%Y-%m-%dT%H:%M}"})) == [
        1
    ]


def test_large_traces_make_short_pages_that_miss_none(viewer, tenant, monkeypatch):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(search, "BATCH_SIZE", 16)  # four empty spans
    sizes = {1: 2, 2: 9, 3: 2, 4: 2}
    store_spans(
        tenant.pk,
        [
            make_span(n + 1, trace=t, start=t * 100 + n)
            for t, size in sizes.items()
            for n in range(size)
        ],
    )
    pages, url = [], LIST
    while url:
        response = viewer.get(url)
        pages.append(get_listed_numbers(response))
        url = get_next_url(response)
    assert pages == [[4, 3], [2], [1]]


def test_a_search_that_times_out_says_so_and_can_continue(viewer, tenant, monkeypatch):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 0)
    newer = [make_span(trace=n, start=n) for n in range(2, 100)]
    store_spans(tenant.pk, [make_span(name="needle"), *newer])
    first = viewer.get(LIST, {"q": "needle"})
    assert (get_listed_numbers(first), "Searched the newest 51 traces" in first.text) == ([], True)
    rest = viewer.get(get_next_url(first))
    assert (get_listed_numbers(rest), get_next_url(rest)) == ([1], None)


def test_a_long_waterfall_opens_on_the_page_of_the_selected_span(viewer, tenant, monkeypatch):
    monkeypatch.setattr(waterfall, "PAGE_ROWS", 2)
    store_spans(tenant.pk, [make_span(n, parent=n - 1) for n in range(1, 6)])
    text = viewer.get(get_trace_url(1), {"span": format_span_id(4)}).text
    assert re.findall(r'href="\?span=(\w+)"', text) == [format_span_id(3), format_span_id(4)]
    assert re.findall(r'href="\?page=(\d)"', text) == ["1", "3"]


def test_query_counts_do_not_grow_with_rows(viewer, tenant):
    def count_queries():
        for url in (LIST, get_trace_url(1)):
            with CaptureQueriesContext(connection) as queries:
                assert viewer.get(url).status_code == 200
            yield len(queries)

    store_spans(tenant.pk, [make_span()])
    viewer.get(LIST)
    expected = list(count_queries())
    store_spans(tenant.pk, [make_span(n, trace=t) for t in range(1, 11) for n in range(1, 6)])
    assert list(count_queries()) == expected


def test_a_span_offers_only_the_actions_that_the_role_allows(viewer, tenant, monkeypatch):
    actions = [hooks.SpanAction(each.name, "add", "admin:index", each) for each in Ability]
    monkeypatch.setattr(hooks, "actions", actions)
    store_spans(tenant.pk, [make_span()])
    text = viewer.get(get_trace_url(1)).text
    assert ("READ</a>" in text, "EDIT</a>" in text) == (True, False)
    assert f"/admin/?trace={format_trace_id(1)}&amp;span={format_span_id(1)}&amp;next=" in text
