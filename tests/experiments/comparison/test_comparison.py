"""Comparing real runs through the REST API."""

from itertools import count

import pytest

from tests.experiments.factory import (
    CONTAINS,
    EXACT,
    answer_correctly,
    get_item_numbers,
    get_score_values,
    index_by_name,
)
from tests.support.endpoint import Response


def build_responder(*wrong, failing=()):
    def respond(request):
        if request.json["n"] in failing:
            return Response(500)
        return {"answer": "no"} if request.json["n"] in wrong else answer_correctly(request)

    return respond


def get_comparison(factory, run, baseline, **options):
    return factory.api.get(
        f"experiments/{run['id']}/comparison", baseline=baseline["id"], **options
    )


def test_a_regression_and_the_rows_behind_it(factory):
    dataset = factory.create_dataset(20)
    baseline = factory.complete_run(dataset, factory.create_agent(build_responder(0)), EXACT)
    run = factory.complete_run(
        dataset, factory.create_agent(build_responder(*range(1, 11), failing=[19])), EXACT
    )

    report = get_comparison(factory, run, baseline)
    [score] = report["scores"]
    assert [score[key] for key in ("pairs", "better", "worse", "verdict")] == [
        19,
        1,
        10,
        "regressed",
    ]
    assert (score["mean"], score["baselineMean"]) == pytest.approx((9 / 19, 18 / 19))
    assert score["low"] < score["difference"] < score["high"] < 0
    assert [report["rows"][key] for key in ("failed", "baselineFailed", "newlyFailed")] == [1, 0, 1]
    assert index_by_name(report["metrics"])["latencyMs"]["pairs"] == 19
    assert get_comparison(factory, baseline, run)["scores"][0]["verdict"] == "improved"
    assert get_comparison(factory, run, run)["scores"][0]["verdict"] == "inconclusive"

    def get_changed_rows(**query):
        return factory.api.get(f"experiments/{run['id']}/rows", compareTo=baseline["id"], **query)

    assert get_item_numbers(get_changed_rows()["data"]) == [*range(11), 19]
    assert (
        get_item_numbers(get_changed_rows(moved="failed")["data"])
        == get_item_numbers(get_changed_rows(status="failed")["data"])
        == [19]
    )
    assert len(get_changed_rows(moved="all")["data"]) == 20
    page = get_changed_rows(moved="exact-match:worse", limit=4, cursor="8")
    assert (get_item_numbers(page["data"]), page["movedTotal"], page["cursor"]) == (
        [9, 10],
        10,
        None,
    )
    [better] = get_changed_rows(moved="exact-match:better", movedKind="score")["data"]
    before = better["comparison"]
    assert (before["matched"], before["baseOutput"], better["output"]) == (True, "no", "a0")
    assert (before["baseScores"][0]["value"], get_score_values(better)) == (0, {"exact-match": 1})
    for bad in ("exact-match", "absent:worse"):
        get_changed_rows(moved=bad, status=400)


def test_lower_can_be_better_and_the_largest_difference_comes_first(factory):
    dataset = factory.create_dataset(8)
    harm = factory.create_scorer(
        lambda r: float(r.json["output"]), name="harm", higherIsBetter=False
    )
    baseline = factory.complete_run(dataset, factory.create_agent(lambda r: {"answer": "0"}), harm)
    run = factory.complete_run(
        dataset, factory.create_agent(lambda r: {"answer": str((r.json["n"] + 1) / 10)}), harm
    )
    [score] = get_comparison(factory, run, baseline)["scores"]
    assert (score["verdict"], score["worse"], score["difference"] > 0) == ("regressed", 8, True)
    assert (
        get_item_numbers(factory.list_rows(run, compareTo=baseline["id"], moved="harm:worse"))
        == [*range(8)][::-1]
    )


def test_every_repetition_of_both_runs_counts(factory):
    dataset, calls = factory.create_dataset(3), count()
    baseline = factory.complete_run(dataset, factory.create_agent(), EXACT, repetitions=2)
    right_once = factory.create_agent(
        lambda r: {"answer": "no"} if next(calls) % 4 else answer_correctly(r), maxConcurrency=1
    )
    run = factory.complete_run(dataset, right_once, EXACT, repetitions=4)
    [score] = get_comparison(factory, run, baseline)["scores"]
    assert (score["pairs"], score["mean"], score["worse"]) == (3, 0.25, 3)
    assert (score["verdict"], score["pValue"]) == ("regressed", pytest.approx(2 * (3 / 15) ** 3))
    assert all(
        row["comparison"]["matched"] for row in factory.list_rows(run, compareTo=baseline["id"])
    )


def test_what_changed_between_the_runs_is_reported_apart(factory):
    dataset, agent = factory.create_dataset(5), factory.create_agent()
    edited, renamed = (
        factory.create_scorer(lambda r: 1, "edited"),
        factory.create_scorer(lambda r: 1, "steady"),
    )
    baseline = factory.complete_run(dataset, agent, EXACT, edited, renamed)
    changed, removed, restored, *_ = (
        f"dataset-items/{item['id']}" for item in factory.list_items(dataset)
    )
    factory.api.put(changed, {"expectedOutput": "other"})
    factory.api.delete(removed)
    for status in ("ARCHIVED", "ACTIVE"):
        factory.api.put(restored, {"status": status})
    factory.api.post("dataset-items", {"datasetName": dataset["name"], "input": {"n": 5}})
    factory.api.patch(f"eval-templates/{edited.id}", {"requestTemplate": "{{output}}"})
    factory.api.put(f"webhooks/{renamed.webhook_id}", {"name": "renamed", "timeoutSeconds": 9})
    run = factory.complete_run(dataset, agent, CONTAINS, edited, renamed)

    report = get_comparison(factory, run, baseline)
    assert report["items"] == {"paired": 3, "changed": 1, "added": 1, "removed": 1, "missing": 0}
    scorers = {"changed": ["edited"], "added": ["contains"], "removed": ["exact-match"]}
    assert report["scorers"] == scorers
    assert [(score["name"], score["pairs"]) for score in report["scores"]] == [("steady", 3)]
    rows = factory.list_rows(run, compareTo=baseline["id"], moved="all")
    assert [row["comparison"]["matched"] for row in rows] == [False, True, True, True, False]


def test_a_comparison_follows_later_changes_and_counts_categories(factory):
    dataset = factory.create_dataset(2)
    baseline, run = (
        factory.complete_run(dataset, factory.create_agent()),
        factory.complete_run(dataset, factory.create_agent()),
    )
    assert get_comparison(factory, run, baseline)["categories"] == []
    for each, tones in ((baseline, ["warm", "warm"]), (run, ["warm", "cold"])):
        for row, tone in zip(factory.list_rows(each), tones, strict=True):
            factory.api.post("scores", {"traceId": row["traceId"], "name": "tone", "value": tone})
    [tone] = get_comparison(factory, run, baseline)["categories"]
    assert (tone["pairs"], tone["changed"], tone["baselineValues"]) == (2, 1, {"warm": 2})
    assert get_item_numbers(factory.list_rows(run, compareTo=baseline["id"])) == [1]


def test_a_scorers_failure_makes_no_pair(factory):
    dataset, agent, scorer = (
        factory.create_dataset(3),
        factory.create_agent(),
        factory.create_scorer(lambda r: 1),
    )
    baseline = factory.complete_run(dataset, agent, scorer)
    scorer.respond = lambda r: Response(400) if r.json["output"] == "a0" else 1
    report = get_comparison(factory, factory.complete_run(dataset, agent, scorer), baseline)
    assert (report["scores"][0]["pairs"], report["scores"][0]["worse"]) == (2, 0)
    assert (report["rows"]["scoreErrors"], report["rows"]["baselineScoreErrors"]) == (1, 0)


def test_runs_of_different_datasets_are_not_compared(factory):
    agent = factory.create_agent()
    run, other = (
        factory.complete_run(factory.create_dataset(1), agent),
        factory.complete_run(factory.create_dataset(1), agent),
    )
    assert get_comparison(factory, run, other, status=400)["errors"][0]["field"] == "baseline"
    factory.api.get(f"experiments/{run['id']}/comparison", status=400)


def test_an_edited_scorer_is_compared_once_both_runs_have_it(factory):
    dataset, agent = factory.create_dataset(2), factory.create_agent()
    scorer = factory.create_scorer(lambda r: 0.5 if isinstance(r.json, str) else 1)
    baseline = factory.complete_run(dataset, agent, scorer)
    factory.api.patch(f"eval-templates/{scorer.id}", {"requestTemplate": "{{output}}"})
    run = factory.complete_run(dataset, agent, scorer)
    for each in (baseline, run):
        factory.finish_job(
            factory.api.post(f"experiments/{each['id']}/rescore", {"evaluatorIds": [scorer.id]})
        )
    report = get_comparison(factory, run, baseline)
    assert [(s["name"], s["pairs"], s["baselineMean"]) for s in report["scores"]] == [
        ("quality", 2, 0.5)
    ]
    assert report["scorers"] == {"changed": [], "added": [], "removed": []}
    assert [score["name"] for score in get_comparison(factory, baseline, run)["scores"]] == [
        "quality (2)"
    ]
