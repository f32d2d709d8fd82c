"""The gate, through the REST API."""

import secrets

import pytest

from tests.experiments.comparison.test_comparison import build_responder, get_comparison
from tests.experiments.factory import CONTAINS, EXACT


def evaluate_gate(factory, run, baseline=None, *, api=None, status=200, **criteria):
    """A dict of limits by name stands for the API's list of limits."""
    for key, value in criteria.items():
        if isinstance(value, dict):
            criteria[key] = [{"name": name, "limit": limit} for name, limit in value.items()]
    body = {"baseline": baseline and baseline["id"], **criteria}
    return (api or factory.api).post(f"experiments/{run['id']}/gate", body, status=status)


def get_outcomes(gate):
    return {check["name"]: check["outcome"] for check in gate["checks"]}


def report_run(factory, dataset, name, get_scores, item_count=None):
    """`get_scores(n)` gives item n's scores by name. Lower is better for `harm` and `toxic`."""
    for item in factory.list_items(dataset)[:item_count]:
        trace = {"traceId": secrets.token_hex(16)}
        fields = {"datasetItemId": item["id"], "runName": name, "output": "", **trace}
        row = factory.api.post("dataset-run-items", fields)
        for key, value in get_scores(item["input"]["n"]).items():
            score = {"name": key, "value": value, "higherIsBetter": key not in ("harm", "toxic")}
            factory.api.post("scores", score | trace)
    return factory.get_run(row)


def test_limits_on_averages(factory):
    def get_scores(n):
        scores = {"quality": 0.7, "harm": 0.2, "toxic": n < 1, "tone": "warm"}
        return scores | {name: 1 for name, count in (("most", 8), ("some", 7)) if n < count}

    run = report_run(factory, factory.create_dataset(10), "run", get_scores)
    for key, name, limit, expected in [
        ("minScore", "quality", 0.7, "passed"),
        ("minScore", "quality", 0.70001, "failed"),
        ("maxScore", "quality", 1, "undecided"),
        ("maxScore", "harm", 0.2, "passed"),
        ("maxScore", "harm", 0.19, "failed"),
        ("minScore", "harm", 0, "undecided"),
        ("maxScore", "toxic", 0.1, "passed"),
        ("maxScore", "toxic", 0, "failed"),
        ("maxScore", "toxic", 5, "undecided"),
        ("minScore", "tone", 0, "failed"),
        ("maxScore", "typo", 1, "failed"),
        ("minScore", "most", 1, "passed"),
        ("minScore", "some", 1, "undecided"),
    ]:
        gate = evaluate_gate(factory, run, **{key: {name: limit}})
        assert gate["outcome"] == expected, gate["checks"]
    assert evaluate_gate(factory, run, minScore={"some": 1}, minCoverage=0.7)["outcome"] == "passed"
    assert evaluate_gate(factory, run, minScore={"some": 1, "quality": 1})["outcome"] == "failed"


def test_a_scorer_that_skips_most_rows_gives_no_verdict(factory):
    items = [{"input": {"n": n}} for n in range(1, 10)]
    dataset = factory.create_dataset([{"input": {"n": 0}, "expectedOutput": "a0"}, *items])
    run = factory.complete_run(dataset, factory.create_agent(), EXACT)
    gate = evaluate_gate(factory, run, minScore={"exact-match": 0.9})
    assert gate["outcome"] == "undecided"
    assert "covers 1 of 10 rows" in gate["checks"][1]["detail"]


def test_limits_on_worse_items(factory):
    def get_scores(n):
        scores = {"quality": n >= 2, "harm": 0.5 if n < 3 else 0.1, "tone": "cold", "new": 1}
        return scores | ({"rare": n} if n < 2 else {})

    dataset = factory.create_dataset(6)
    before = {"quality": True, "harm": 0.2, "tone": "warm", "rare": 1}
    baseline = report_run(factory, dataset, "before", lambda n: before)
    run = report_run(factory, dataset, "after", get_scores)
    for name, limit, expected in [
        ("quality", 2, "passed"),
        ("quality", 1, "failed"),
        ("harm", 3, "passed"),
        ("harm", 2, "failed"),
        ("rare", 1, "undecided"),
        ("rare", 0, "failed"),
        ("tone", 6, "failed"),
        ("new", 6, "undecided"),
        ("typo", 6, "failed"),
    ]:
        gate = evaluate_gate(factory, run, baseline, maxWorse={name: limit})
        assert gate["outcome"] == expected, gate["checks"]
    assert evaluate_gate(factory, run, maxWorse={"quality": 6})["outcome"] == "undecided"


def test_scorers_that_agree_fail_the_gate_as_the_comparison_says(factory):
    dataset = factory.create_dataset(40)
    scorers = [
        factory.create_scorer(lambda r, top=top: top * (r.json["output"] != "no"), f"scale-{top}")
        for top in (1, 0.5)
    ]
    baseline, run = (
        factory.complete_run(dataset, factory.create_agent(respond), EXACT, CONTAINS, *scorers)
        for respond in (build_responder(), build_responder(*range(6)))
    )
    gate = evaluate_gate(factory, run, baseline, failOnRegression=True)
    assert list(get_outcomes(gate).values()) == ["passed", *["failed"] * 4]
    assert gate["comparison"] == get_comparison(factory, run, baseline)
    assert (gate["comparison"]["verdict"], gate["comparison"]["failedCalls"]) == ("regressed", None)


def test_failed_calls_are_a_regression_although_max_failures_allows_them(factory):
    dataset = factory.create_dataset(20)
    baseline, run = (
        factory.complete_run(dataset, factory.create_agent(respond), EXACT)
        for respond in (build_responder(), build_responder(failing=range(12)))
    )
    gate = evaluate_gate(factory, run, baseline, failOnRegression=True, maxFailures=12)
    assert get_outcomes(gate) == {
        "max-failures": "passed",
        "regression exact-match": "passed",
        "regression failed calls": "failed",
    }
    comparison = gate["comparison"]
    assert (comparison["verdict"], comparison["failedCalls"]["difference"]) == ("regressed", 0.6)
    expected = "Regressed: failed calls. The call newly failed on 12 of 20 items."
    assert comparison["headline"] == expected
    assert get_comparison(factory, baseline, run)["verdict"] == "improved"


@pytest.mark.parametrize(
    ("baseline_count", "run_count", "expected"),
    [(10, 8, "passed"), (10, 7, "undecided"), (10, 0, "undecided"), (5, 2, "skipped")],
)
def test_a_score_that_the_run_loses(factory, baseline_count, run_count, expected):
    dataset = factory.create_dataset(10)
    baseline, run = (
        report_run(
            factory, dataset, str(count), lambda n, c=count: dict.fromkeys("ab"[: 1 + (n < c)], 1)
        )
        for count in (baseline_count, run_count)
    )
    outcomes = get_outcomes(evaluate_gate(factory, run, baseline, failOnRegression=True))
    assert (outcomes["regression a"], outcomes["regression b"]) == ("passed", expected)


def test_a_changed_scorer_is_undecided_and_an_added_one_is_skipped(factory):
    dataset, agent = factory.create_dataset(6), factory.create_agent()
    scorer = factory.create_scorer(lambda r: 1)
    baseline = factory.complete_run(dataset, agent, EXACT, scorer)
    factory.api.patch(f"eval-templates/{scorer.id}", {"requestTemplate": "{{output}}"})
    run = factory.complete_run(dataset, agent, EXACT, CONTAINS, scorer)
    outcomes = get_outcomes(evaluate_gate(factory, run, baseline, failOnRegression=True))
    assert [outcomes[f"regression {name}"] for name in ("exact-match", "quality", "contains")] == [
        "passed",
        "undecided",
        "skipped",
    ]
    factory.finish_job(
        factory.api.post(f"experiments/{baseline['id']}/rescore", {"evaluatorIds": [scorer.id]})
    )
    assert evaluate_gate(factory, run, baseline, failOnRegression=True)["outcome"] == "passed"


def test_a_score_limit_is_undecided_when_a_scorer_of_the_baseline_is_gone(factory):
    dataset = factory.create_dataset(2)
    baseline = report_run(factory, dataset, "both", lambda n: {"a": 1, "b": 1})
    run = report_run(factory, dataset, "one", lambda n: {"a": 1})
    for criteria in ({"minScore": {"a": 1}}, {"maxWorse": {"a": 0}}):
        gate = evaluate_gate(factory, run, baseline, **criteria)
        assert (gate["outcome"], get_outcomes(gate)["scorers"]) == ("undecided", "undecided")
        assert evaluate_gate(factory, baseline, run, **criteria)["outcome"] == "passed"
    gate = evaluate_gate(factory, run, baseline, maxWorse={"b": 0})
    assert get_outcomes(gate)["max-worse b"] == "undecided"


def test_a_reported_run_must_have_the_baselines_items_unless_they_were_deleted(factory):
    dataset = factory.create_dataset(8)
    baseline = report_run(factory, dataset, "all", lambda n: {"a": 1})
    partial = report_run(factory, dataset, "partial", lambda n: {"a": 1}, item_count=7)
    for criteria in ({"failOnRegression": True}, {"minScore": {"a": 1}}, {"maxWorse": {"a": 0}}):
        gate = evaluate_gate(factory, partial, baseline, **criteria)
        assert (gate["outcome"], get_outcomes(gate)["items"]) == ("undecided", "undecided")
    assert "The run is missing 1 item that" in gate["comparison"]["headline"]
    factory.api.delete(f"dataset-items/{factory.list_items(dataset)[-1]['id']}")
    run = report_run(factory, dataset, "smaller", lambda n: {"a": 1})
    assert evaluate_gate(factory, run, baseline, failOnRegression=True)["outcome"] == "passed"


def test_reporting_under_the_name_of_a_judged_run_starts_a_new_run(factory):
    [item] = factory.list_items(factory.create_dataset(1))

    def report_row(trace_id, **fields):
        row = {"datasetItemId": item["id"], "runName": "ci", "traceId": trace_id, **fields}
        return factory.get_run(factory.api.post("dataset-run-items", row))

    first = report_row("a")
    assert report_row("b")["id"] == first["id"]
    assert evaluate_gate(factory, first)["outcome"] == "passed"
    second = report_row("a", errorMessage="Crashed.")
    assert (second["name"], second["rows"]["total"], second["gateOutcome"]) == ("ci", 1, None)
    assert report_row("b")["id"] == second["id"] != first["id"]
    assert evaluate_gate(factory, second)["outcome"] == "failed"


def get_gate_state(factory, run):
    current = factory.get_run(run)
    return current["gateOutcome"], current["isBaselineCandidate"]


def test_a_failure_stays_until_the_same_criterion_passes(factory, apis):
    agent = factory.create_agent(build_responder(0))
    run = factory.complete_run(factory.create_dataset(2), agent, EXACT)
    strict, lenient = ({"minScore": {"exact-match": limit}} for limit in (1, 0.5))
    gate = evaluate_gate(factory, run, api=apis["viewer"], **strict)
    assert (gate["outcome"], gate["recorded"]) == ("failed", False)
    assert get_gate_state(factory, run) == (None, True)
    assert evaluate_gate(factory, run, api=apis["editor"], **strict)["recorded"]
    assert evaluate_gate(factory, run)["outcome"] == "passed"
    assert get_gate_state(factory, run) == ("failed", False)
    evaluate_gate(factory, run, **lenient)
    assert get_gate_state(factory, run) == ("passed", True)


def test_a_first_run_becomes_the_baseline_and_an_abandoned_gate_does_not(factory):
    dataset, agent = factory.create_dataset(6), factory.create_agent()
    first = factory.complete_run(dataset, agent, EXACT)
    evaluate_gate(factory, first, failOnRegression=True)
    assert get_gate_state(factory, first) == ("undecided", True)

    job = factory.launch_run(dataset, agent, EXACT)
    run = factory.get_run(job)
    criteria = {"failOnRegression": True, "minScore": {"exact-match": 1}}
    criteria["maxWorse"] = {"exact-match": 0}
    assert get_outcomes(evaluate_gate(factory, run, first, **criteria)) == {"run": "undecided"}
    evaluate_gate(factory, first, run, status=400)
    factory.finish_job(job)
    assert get_gate_state(factory, run) == ("undecided", False)
    evaluate_gate(factory, run, first, **criteria)
    assert get_gate_state(factory, run) == ("passed", True)


@pytest.mark.parametrize("stage", ["calls", "scoring"])
def test_a_cancelled_run_stays_cancelled_until_it_is_resumed(factory, stage):
    dataset, agent = factory.create_dataset(3), factory.create_agent()
    baseline = factory.complete_run(dataset, agent)
    if stage == "calls":
        job = factory.launch_run(dataset, agent)
    else:
        route = f"experiments/{factory.complete_run(dataset, agent)['id']}/rescore"
        job = factory.api.post(route, {"evaluatorIds": [CONTAINS]})
    factory.api.put(f"jobs/{job['id']}", {"status": "cancelled"})
    route = f"experiments/{job['datasetRunId']}"
    factory.finish_job(factory.api.post(f"{route}/rescore", {"evaluatorIds": [EXACT]}))
    run = factory.get_run(job)
    assert (run["latestJobStatus"], run["isBaselineCandidate"]) == ("cancelled", False)
    headline = get_comparison(factory, run, baseline)["headline"]
    assert ("The run has 3 cancelled rows." in headline) == (stage == "calls")
    assert evaluate_gate(factory, run)["outcome"] == "undecided"
    factory.finish_job(factory.api.post(f"{route}/retry"))
    assert factory.get_run(job)["latestJobStatus"] == "completed"
    assert evaluate_gate(factory, run)["outcome"] == "passed"


def test_invalid_criteria_are_refused_and_record_nothing(factory):
    run = factory.complete_run(factory.create_dataset(1), factory.create_agent())
    for criteria in (
        {"minScore": {"a": "high"}},
        {"maxWorse": {"a": -1}},
        {"maxWorse": {"a": 0.5}},
        {"minCoverage": 80},
        {"maxScore": [{"name": "a"}]},
    ):
        [error] = evaluate_gate(factory, run, status=400, **criteria)["errors"]
        assert error["field"].startswith(*criteria)
    assert "own baseline" in evaluate_gate(factory, run, run, status=400)["message"]
    evaluate_gate(factory, run, {"id": "absent"}, status=404)
    assert get_gate_state(factory, run) == (None, True)
