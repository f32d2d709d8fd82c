from evalhub.scores.models import Score
from evalhub.traces.storage import store_spans
from tests.evalhub.traces.builders import format_span_id, format_trace_id, make_span
from webhooks.scoring.models import Execution

LIST = "/admin/traces/span/"
TRACE = f"{LIST}trace/{format_trace_id(1)}/"


def score(instance, name, observation="", value=0.75, **fields):
    Score.objects.create(
        instance=instance,
        name=name,
        data_type="NUMERIC",
        value=value,
        source="API",
        trace_id=format_trace_id(1),
        observation_id=observation,
        **fields,
    )


def execution(instance, status, **fields):
    return Execution.objects.create(
        instance=instance, status=status, trace_id=format_trace_id(1), **fields
    )


def test_scores_show_beside_their_own_span(viewer, tenant, neighbour):
    store_spans(tenant.pk, [make_span(1), make_span(2, parent=1)])
    score(tenant, "<i>tone</i>", format_span_id(2), comment="<i>Curt</i>")
    score(tenant, "resolved")
    score(neighbour, "theirs")

    for url in (LIST, TRACE):
        text = viewer.get(url).text
        assert all(part in text for part in ("&lt;i&gt;tone", "resolved", "0.75"))
        assert "theirs" not in text
    top, child = (viewer.get(f"{TRACE}{format_span_id(number)}/").text for number in (1, 2))
    assert ("resolved" in top, "tone" in top, "theirs" in top) == (True, False, False)
    assert "&lt;i&gt;Curt" in child


def test_a_top_span_s_score_shows_on_the_span_that_supplied_the_content(viewer, tenant):
    answer = make_span(2, parent=1)
    store_spans(tenant.pk, [make_span(1), answer])
    scored = execution(tenant, "completed", span_id=format_span_id(1), content_row=answer.id)
    score(tenant, "helpfulness", format_span_id(1), execution_id=scored.pk)
    text = viewer.get(f"{TRACE}{format_span_id(2)}/").text
    assert "helpfulness" in text
    assert "for the whole trace" in text


def test_a_span_says_why_it_has_no_score(viewer, tenant):
    store_spans(tenant.pk, [make_span(1)])
    execution(
        tenant, "failed", span_id=format_span_id(1), evaluator_name="tone", error="It answered 500."
    )
    assert "It answered 500." in viewer.get(TRACE).text


def test_a_crowded_row_shows_its_bad_score_and_counts_the_rest(viewer, tenant):
    store_spans(tenant.pk, [make_span(1)])
    for letter in "abcdefg":
        score(tenant, f"{letter}-fine")
    score(tenant, "toxicity", value=0.9, higher_is_better=False)
    text = viewer.get(LIST).text
    assert ("toxicity" in text, "c-fine" in text) == (True, False)
    assert ">+6<" in text
    assert ">+2<" in viewer.get(TRACE).text
