"""The Compare page and the gate's effect on the run pages, without a browser."""

import html
import re

from experiments.runs.models import Run
from tests.experiments.comparison.test_comparison import build_responder, get_comparison
from tests.experiments.comparison.test_gate import evaluate_gate
from tests.experiments.factory import CONTAINS, EXACT

RUNS = "/admin/experiments/run/"


def get_pk(run):
    return Run.objects.get(uid=run["id"]).pk


def test_compare_shows_the_apis_headline_against_the_last_good_run(factory, instance, log_in):
    dataset = factory.create_dataset(20)
    crashing = factory.create_agent(build_responder(failing=range(12)))
    good, rejected, run = (
        factory.complete_run(dataset, agent, EXACT)
        for agent in (factory.create_agent(), crashing, crashing)
    )
    evaluate_gate(factory, rejected)
    viewer, url = log_in("viewer", {instance: "viewer"}), f"{RUNS}{get_pk(run)}/compare/"
    page = viewer.get(url)
    assert page.context["baseline"].uid == good["id"]
    assert get_comparison(factory, run, good)["headline"] in page.text
    assert "gate failed" in viewer.get(RUNS).text

    links = re.findall(r'href="(\?moved=(?!latency)[^"#]*)', page.text)
    row_counts = {
        link: len(viewer.get(url + html.unescape(link)).context["pairs"]) for link in links
    }
    assert row_counts == {
        "?moved=worse": 12,
        "?moved=better": 0,
        "?moved=failed": 12,
        "?moved=failed+calls%3Aworse": 12,
    }


def test_run_again_keeps_the_scorers_that_were_added_later(factory, instance, log_in):
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent(), EXACT)
    scorer = factory.create_scorer(lambda r: 1)
    for config in (
        {"evaluatorIds": [EXACT, CONTAINS]},
        {"evaluatorRules": [{"templateId": scorer.id, "ruleName": "renamed"}]},
    ):
        factory.finish_job(factory.api.post(f"experiments/{run['id']}/rescore", config))
    editor, url = log_in("editor", {instance: "editor"}), f"{RUNS}add/?like={get_pk(run)}"
    assert editor.post(url, editor.get(url).context["form"].initial).status_code == 302
    newest = factory.api.get("experiments")["data"][0]
    assert newest["id"] != run["id"]
    assert [score["name"] for score in newest["scores"]] == ["exact-match", "contains", "renamed"]
