"""The run pages, without a browser."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.scores.models import Score
from experiments.runs.models import Job, Run, RunItem
from tests.experiments.factory import CONTAINS, EXACT, NO_TOOL_ERRORS, answer_correctly
from tests.support.endpoint import Response

RUNS = "/admin/experiments/run/"
MARKUP = "<img src=x>"


@pytest.fixture
def log_in_as(instance, log_in):
    return lambda role: log_in(role, {instance: role})


def list_page_urls(run):
    pk = Run.objects.get(uid=run["id"]).pk
    rows = [f"{RUNS}{pk}/rows/{row.pk}/" for row in RunItem.objects.filter(run=pk)[:3]]
    compare = [f"{RUNS}{pk}/compare/?moved={moved}" for moved in ("worse", "any", "failed")]
    return ["/admin/", RUNS, f"{RUNS}{pk}/change/", *rows, *compare]


def test_users_text_stays_text(factory, log_in_as):
    items = [{"input": {"n": n, "q": MARKUP}, "expectedOutput": MARKUP} for n in range(3)]
    dataset = factory.create_dataset(items)
    factory.api.patch(f"datasets/{dataset['name']}", {"name": MARKUP})
    replies = [{"answer": f"{MARKUP}!"}, Response(500, MARKUP), {"answer": "other"}]
    verdict = {"score": 1, "reason": MARKUP, "label": MARKUP}
    scorer = factory.create_scorer(
        lambda r: Response(400, MARKUP) if r.json["output"] == "other" else verdict,
        MARKUP,
        description=MARKUP,
    )
    for respond in (lambda r: {"answer": MARKUP}, lambda r: replies[r.json["n"]]):
        agent = factory.create_agent(respond, name=f"{MARKUP} {Run.objects.count()}")
        run = factory.complete_run(
            dataset, agent, EXACT, scorer, runName=MARKUP, description=MARKUP
        )
        category = {"name": f"{MARKUP}?", "value": MARKUP}
        factory.api.post("scores", {"traceId": factory.list_rows(run)[0]["traceId"], **category})

    editor, pages = log_in_as("editor"), list_page_urls(run)
    count_queries = [f"{pages[2]}?{name}={MARKUP}" for name in ("search", "score", "sort")]
    for url in [*pages, *count_queries, f"{RUNS}add/", f"{pages[-1]}{MARKUP}"]:
        response = editor.get(url)
        assert response.status_code == 200, url
        assert MARKUP not in response.text, url
        assert "&lt;img src=x&gt;" in response.text, url


def test_a_viewer_is_offered_no_retry(factory, log_in_as):
    url = list_page_urls(
        factory.complete_run(
            factory.create_dataset(1), factory.create_agent(lambda r: Response(500)), EXACT
        )
    )[2]
    assert "Retry failed" not in log_in_as("viewer").get(url).text
    assert "Retry failed" in log_in_as("editor").get(url).text


def test_invalid_urls_get_a_specific_response(factory, log_in_as):
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), EXACT)
    editor, base = log_in_as("editor"), list_page_urls(run)[2].removesuffix("change/")
    for url, expected_text in [
        (f"{RUNS}?dataset=x&q=%25&before=x", "Nothing matches"),
        (f"{RUNS}add/?like=99&dataset={10**23}&scorers=x&repetitions=y", "What to run"),
        (f"{RUNS}compare/?run=x", "Choose two runs of the same dataset"),
        (f"{base}change/?min=nan&page=99999999999", "min: A valid number is required."),
        (f"{base}change/?score=exact-match&min=1e999", "min: A valid number is required."),
        (f"{base}change/?sort=absent", "sort: Sort by"),
        (f"{base}compare/", "Nothing to compare with yet"),
    ]:
        response = editor.get(url, follow=True)
        assert response.status_code == 200, url
        assert expected_text in response.text, url
    for path in ("compare/?baseline=x", f"rows/{10**23}/", "export/pdf/"):
        assert editor.get(base + path).status_code == 404, path


def test_the_form_shows_an_error_beside_its_field(factory, log_in_as):
    editor, agent, model = log_in_as("editor"), factory.create_agent(), factory.create_model(str)
    form = {"dataset": factory.create_dataset(1)["id"], "repetitions": 1, "target": "webhook"}
    for change, field in [
        ({}, "webhook"),
        ({"webhook": agent.id, "dataset": factory.create_dataset([])["id"]}, "dataset"),
        ({"webhook": agent.id, "scorers": "oodle-managed-output-match-v1"}, "eval_connection"),
        ({"target": "model", "connection": model.id, "prompt_template": "Hi"}, "prompt_template"),
    ]:
        page = editor.post(f"{RUNS}add/", form | change).text
        assert re.findall(r'invalid" data-field="(\w+)"', page) == [field]
    assert not Run.objects.exists()


def test_run_again_keeps_what_the_form_cannot_show(factory, log_in_as):
    dataset, agent, editor = factory.create_dataset(1), factory.create_agent(), log_in_as("editor")
    entries = [{"templateId": EXACT, "ruleName": "strict"}]
    factory.complete_run(dataset, agent, evaluatorRules=entries, runName="first", repetitions=2)
    url = f"{RUNS}add/?like={Run.objects.get().pk}"
    shown = editor.get(url).context["form"].initial
    editor.post(url, {**shown, "scorers": [*shown["scorers"], CONTAINS]})
    assert Job.objects.latest("pk").config == {
        "datasetId": dataset["id"],
        "webhookId": agent.id,
        "repetitions": 2,
        "evaluatorRules": entries,
        "evaluatorIds": [CONTAINS],
    }


def test_query_counts_do_not_grow_with_rows(factory, log_in_as):
    viewer = log_in_as("viewer")
    wrong = factory.create_agent(lambda r: {"answer": "no"} if r.json["n"] else Response(500))

    def count_queries(items):
        dataset = factory.create_dataset(items)
        run = [
            factory.complete_run(dataset, agent, EXACT)
            for agent in (factory.create_agent(answer_correctly), wrong)
        ][-1]
        pages = list_page_urls(run)
        viewer.get("/admin/")
        with CaptureQueriesContext(connection) as captured:
            assert all(viewer.get(url).status_code == 200 for url in pages[1:])
        return len(captured)

    assert count_queries(3) == count_queries(30)


def test_progress_counts_the_rows_that_wait_for_their_trace(factory, log_in_as):
    factory.launch_run(factory.create_dataset(3), factory.create_agent(), NO_TOOL_ERRORS)
    viewer, url = log_in_as("viewer"), f"{RUNS}{Run.objects.get().pk}/change/"
    assert "answered, waiting" not in viewer.get(url).text
    factory.run_dispatcher()
    assert "3 answered, waiting for a trace" in viewer.get(url).text


def test_a_score_and_its_execution_lead_to_their_row(factory, log_in_as):
    row_url = list_page_urls(
        factory.complete_run(factory.create_dataset(1), factory.create_agent(), EXACT)
    )[3]
    viewer, score = log_in_as("viewer"), Score.objects.get()
    for path in (f"score/{score.pk}", f"execution/{score.execution_id}"):
        assert f'href="{row_url}"' in viewer.get(f"/admin/webhooks/{path}/change/").text
