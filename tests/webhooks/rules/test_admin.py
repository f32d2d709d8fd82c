import pytest
from django.db.models import F
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.accounts.models import Change
from evalhub.monitoring.models import Rollup
from evalhub.scores.models import Score
from tests.support.endpoint import Response
from tests.support.spans import build_bare_span, build_span
from webhooks.rules.admin.filter_rows import FiltersField, to_rows
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate
from webhooks.scoring.models import Execution

RULES = "/admin/webhooks/rule/"
LOG = "/admin/webhooks/execution/"


def form(rows=(), **fields):
    columns = {
        f"filters_{part}": [row[index] for row in rows]
        for index, part in enumerate(("name", "type", "value"))
    }
    usual = {"sampling_rate": 1, "max_invocations_per_hour": 0, "enabled": "on"}
    return {"name": "quality", "target": "span", **usual, **columns, **fields}


def rule_page(owner):
    return owner.get(f"{RULES}{Rule.objects.get().pk}/")


def test_saving_an_untouched_rule_keeps_its_filters_as_stored(owner, api, endpoint):
    filters = [
        {"name": "input_tokens", "type": "gt", "value": 5},
        {"name": "span::tier", "type": "oneof", "multi_value": [1, "a,b"]},
    ]
    api.webhook_rule(endpoint.url, filters=filters)
    rule = Rule.objects.get()
    reply = owner.post(f"{RULES}{rule.pk}/change/", form(to_rows(rule.filters)))
    assert reply.status_code == 302
    assert not Change.objects.filter(action="updated").exists()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,"', max_size=5), min_size=1, max_size=4))
def test_a_list_of_values_reads_back_as_it_is_shown(values):
    filters = [{"name": "model", "type": 4, "multi_value": values}]
    assert FiltersField().clean(to_rows(filters)) == filters


@pytest.mark.parametrize(
    ("target", "rows", "matched"),
    [
        ("span", [], 3),
        ("generation", [], 2),
        ("trace", [], 1),
        ("span", [("span_name", "2", "c.*")], 2),
    ],
)
def test_the_match_count_is_what_the_rule_then_matches(
    owner, api, endpoint, run_dispatcher, target, rows, matched
):
    api.webhook_rule(endpoint.url)
    owner.post(f"{RULES}{Rule.objects.get().pk}/change/", form(rows, target=target))
    top = build_span()
    api.send_spans([top, build_span(parent=top), build_bare_span(parent=top)])
    run_dispatcher()
    assert owner.post(f"{RULES}matches/", form(rows, target=target)).context["matched"] == matched
    assert rule_page(owner).context["counts"]["matched"] == matched


def test_a_template_that_needs_an_expected_output_is_not_offered(owner):
    offered = str(owner.get(f"{RULES}add/").context["form"]["template"])
    names = ("no-tool-errors", "Hallucination", "exact-match", "Output match")
    assert [name in offered for name in names] == [True, True, False, False]


def test_a_bad_filter_is_explained_and_kept(owner, api, endpoint):
    api.webhook_rule(endpoint.url)
    typed = form([("span_name", "2", "(unclosed")])
    page = owner.post(f"{RULES}{Rule.objects.get().pk}/change/", typed).text
    assert "not valid RE2" in page
    assert 'value="(unclosed"' in page
    assert "not valid RE2" in owner.post(f"{RULES}matches/", typed).text


def test_a_code_templates_settings_become_typed_fields(owner, api):
    values = {
        "string": ("hi", "hi"),
        "integer": ("3", 3),
        "number": ("0.5", 0.5),
        "boolean": ("false", False),
        "string_list": ("a\r\nb", ["a", "b"]),
        "enum": ("y", "y"),
        "json": ('{"a": []}', {"a": []}),
        "text": ("", None),
    }
    specs = [
        {"name": kind, "type": kind, "description": "<i>", "options": ["x", "y"] * (kind == "enum")}
        for kind in values
    ]
    code = "def evaluate(ctx): pass"
    api.post(
        "eval-templates", {"name": "code", "type": "code", "sourceCode": code, "params": specs}
    )
    typed = {f"param_{kind}": text for kind, (text, _) in values.items()}

    owner.post(f"{RULES}add/", form(template=EvalTemplate.objects.get(name="code").pk, **typed))

    rule = Rule.objects.get()
    assert rule.params == {kind: value for kind, (_, value) in values.items() if value is not None}
    assert "<i>" not in owner.get(f"{RULES}{rule.pk}/change/").text


@pytest.mark.parametrize(
    ("rule", "spans", "reason"),
    [
        ({"enabled": False}, [], "disabled"),
        ({"samplingRate": 0}, [], "sampling rate is 0"),
        ({}, [], "No span has arrived"),
        (
            {"filters": [{"name": "model", "type": "eq", "value": "x"}]},
            [build_span()],
            "none matches",
        ),
        ({"samplingRate": 1e-12}, [build_span()], "sampled out"),
        ({"maxInvocationsPerHour": 1}, [build_span(), build_span()], "hourly cap"),
        ({}, [build_bare_span()], "Content capture is opt-in"),
        ({}, [build_span(output="refuse")], "HTTP 400"),
    ],
)
def test_the_rules_page_says_why_nothing_is_scored(
    owner, api, endpoint, run_dispatcher, rule, spans, reason
):
    endpoint.respond = lambda request: Response(400, "no")
    api.webhook_rule(endpoint.url, **rule)
    api.send_spans(spans)
    run_dispatcher()
    assert reason in rule_page(owner).context["diagnosis"][1]


def test_pages_say_when_no_worker_runs(owner, api, endpoint):
    api.webhook_rule(endpoint.url)
    api.send_spans([build_span()])
    for reply in (rule_page(owner), owner.get("/admin/"), owner.get(LOG)):
        assert "No worker is running" in reply.text


def test_failures_show_their_reply_and_can_be_retried(owner, api, endpoint, run_dispatcher):
    endpoint.respond = lambda request: Response(400, "<b>out of order</b>")
    api.webhook_rule(endpoint.url)
    api.send_spans([build_span() for _ in range(4)])
    run_dispatcher()
    assert owner.get(f"{LOG}?status=failed").text.count("&lt;b&gt;out of order") == 4
    assert [(bar.label, bar.value) for bar in home(owner)["failures"]] == [("Error status", 4)]
    endpoint.respond = lambda request: 1
    first, second, *_ = Execution.objects.values_list("pk", flat=True)

    retries = [
        (f"{LOG}{first}/retry/", {}),
        (LOG, {"action": "retry_selected", "index": 0, "_selected_action": [first, second]}),
        (f"{RULES}{Rule.objects.get().pk}/retry/", {}),
    ]
    scored = []
    for url, data in retries:
        owner.post(url, data)
        run_dispatcher()
        scored.append(Score.objects.count())

    assert scored == [1, 2, 4]
    assert "4 retried" in owner.get("/admin/").text
    assert rule_page(owner).context["diagnosis"] is None


def home(owner):
    return owner.get("/admin/").context["panels"][0][1]


@pytest.mark.parametrize(("hours_old", "points"), [(0, 10), (5, 24)])
def test_home_charts_new_scores_by_minute_and_older_ones_by_hour(owner, api, hours_old, points):
    for name, value in (("tone", 0.2), ("tone", 0.6), ("topic", "billing")):
        api.post("scores", {"traceId": "any", "name": name, "value": value})
    Rollup.objects.exclude(hour=Rollup.ALL_TIME).update(hour=F("hour") - hours_old)

    trends = home(owner)["trends"]

    shown = [(each.name, each.count, each.mean) for each in trends]
    assert shown == [("tone", 2, pytest.approx(0.4)), ("topic", 1, None)]
    assert (len(trends[0].points), sum(point.count for point in trends[0].points)) == (points, 2)


def test_scores_of_one_moment_are_each_listed_once(owner, api, endpoint, run_dispatcher):
    api.webhook_rule(endpoint.url)
    api.send_spans([build_span() for _ in range(110)])
    run_dispatcher()
    listed, query = [], ""
    while query is not None:
        page = owner.get(f"/admin/webhooks/score/{query}").context["cl"].page
        listed += [score.pk for score in page.rows]
        query = page.next_url
    assert listed == list(Score.objects.order_by("-created_at", "-pk").values_list("pk", flat=True))


def test_a_backfill_scores_stored_spans(owner, api, endpoint, run_dispatcher):
    api.send_spans([build_span(), build_span(name="other")])
    rule = api.webhook_rule(endpoint.url)
    url = "/admin/webhooks/backfill/add/"
    initial = owner.get(f"{url}?rule={rule['id']}").context["form"].initial
    typed = form([("span_name", "0", "chat")], sample_rate=1, rule_uids=initial["rule_uids"])
    typed |= {name: f"{initial[name]:%Y-%m-%dT%H:%M}" for name in ("start", "end")}

    assert "Must be after the start" in owner.post(url, typed | {"start": typed["end"]}).text
    page_url = owner.post(url, typed).url
    run_dispatcher(skip_delays=True)

    assert (Score.objects.count(), Backfill.objects.get().status) == (1, "completed")
    assert "completed" in owner.get(page_url).text


@pytest.mark.parametrize("target", ["trace", "span", "generation"])
def test_a_match_shows_the_answer_that_would_be_scored(owner, api, target):
    top = build_bare_span()
    api.send_spans([top, build_span(output="On its way.", parent=top)])
    text = owner.post(f"{RULES}matches/", form(target=target)).text
    assert text.count("On its way.") == 1
    assert ("No output was recorded" in text) == (target == "span")
