"""Reading results: paging, filters, exports, and rows that a program reports itself."""

import csv
import io
import json
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.runs.histogram import BIN_COUNT, build_histogram
from tests.experiments.factory import (
    EXACT,
    answer_correctly,
    get_item_numbers,
    get_score_values,
    index_by_name,
)
from tests.support.endpoint import Response


@pytest.fixture
def run(factory):
    outputs = {1: Response(500), 2: {"answer": "=100%_sure"}}
    grades = {"a0": 0.5, "=100%_sure": 0.1, "a3": 0.9, "a4": Response(400)}
    agent = factory.create_agent(lambda r: outputs.get(r.json["n"]) or answer_correctly(r))
    return factory.complete_run(
        factory.create_dataset(5),
        agent,
        EXACT,
        factory.create_scorer(lambda r: grades[r.json["output"]]),
    )


def test_filters_and_sorting(factory, run):
    for query, expected in [
        ({"sort": "score:quality"}, [2, 0, 3, 1, 4]),
        ({"sort": "-score:quality"}, [3, 0, 2, 1, 4]),
        ({"score": "quality", "min": 0.5}, [0, 3]),
        ({"score": "exact-match", "max": 0}, [2]),
        ({"score": "quality", "min": 0.1, "max": 0.5, "sort": "score:quality"}, [2, 0]),
        ({"status": "failed"}, [1, 4]),
        ({"status": "completed"}, [0, 2, 3, 4]),
        ({"search": "%_SURE"}, [2]),
        ({"search": "_"}, [2]),
        ({"search": "HTTP 500"}, [1]),
    ]:
        assert get_item_numbers(factory.list_rows(run, **query)) == expected, query


def test_bad_queries_name_their_parameter(factory, run):
    for query, field in [
        ({"sort": "r.id; --"}, "sort"),
        ({"sort": "score:absent"}, "sort"),
        ({"score": "absent"}, "score"),
        ({"min": 1}, "score"),
        ({"score": "quality", "min": "nan"}, "min"),
        ({"cursor": "-1"}, "cursor"),
        ({"moved": "quality:worse"}, "moved"),
    ]:
        error_response = factory.api.get(f"experiments/{run['id']}/rows", status=400, **query)
        assert error_response["errors"][0]["field"] == field


@pytest.mark.parametrize("deep_offset", [1, 10_000])
def test_both_lists_page(factory, run, monkeypatch, deep_offset):
    monkeypatch.setattr("evalhub.api.paging.DEEP_OFFSET", deep_offset)
    pages, cursor = [], ""
    while cursor is not None:
        page = factory.api.get(f"experiments/{run['id']}/rows", limit=2, cursor=cursor)
        pages.append(get_item_numbers(page["data"]))
        cursor = page["cursor"]
    assert pages == [[0, 1], [2, 3], [4]]
    page = factory.api.get("dataset-run-items", datasetRunId=run["id"], limit=2, page=2)
    assert (get_item_numbers(page["data"]), page["meta"]["totalItems"]) == ([2, 3], 5)
    assert page["data"][0]["expectedOutput"] == "a2"
    factory.api.get("dataset-run-items", status=400)


def test_exports(factory, run, monkeypatch):
    monkeypatch.setattr("experiments.runs.rows.EXPORT_BATCH_SIZE", 2)

    def download_export(file_format):
        response = factory.api.request("GET", f"experiments/{run['id']}/export", format=file_format)
        return b"".join(response.streaming_content).decode("utf-8-sig")

    lines = [json.loads(line) for line in download_export("jsonl").splitlines()]
    assert [line["score:quality"] for line in lines] == [0.5, None, 0.1, 0.9, None]
    assert (lines[2]["input"], lines[2]["output"]) == ({"n": 2}, "=100%_sure")
    assert list(lines[4]["score_errors"]) == ["quality"]
    cells = list(csv.DictReader(io.StringIO(download_export("csv"))))
    assert [row["status"] for row in cells] == [line["status"] for line in lines]
    assert cells[2]["output"] == "'=100%_sure"


def test_query_counts_do_not_grow_with_rows_or_runs(factory):
    agent = factory.create_agent()

    def count_queries(items, runs):
        dataset = factory.create_dataset(items)
        jobs = [factory.launch_run(dataset, agent, EXACT) for _ in range(runs)]
        factory.run_dispatcher()
        with CaptureQueriesContext(connection) as captured:
            factory.api.get("experiments")
            factory.list_rows(jobs[0], sort="score:exact-match")
            factory.list_rows(jobs[0], compareTo=jobs[1]["datasetRunId"], moved="all")
        return len(captured)

    assert count_queries(2, 2) == count_queries(20, 5)


def test_a_program_reports_rows_and_scores_of_its_own(factory):
    dataset = factory.create_dataset(2)
    first, second = (item["id"] for item in factory.list_items(dataset))

    def report_row(item, trace_id, status=201, **fields):
        body = {"datasetItemId": item, "traceId": trace_id, "runName": "local", **fields}
        return factory.api.post("dataset-run-items", body, status=status)

    factory.api.post("scores", {"traceId": "a" * 32, "name": "tone", "value": "warm"})
    row = report_row(first, "A" * 32, output="a0", runDescription="On my laptop")
    assert report_row(first, "a" * 32)["id"] == row["id"]
    assert report_row(first, "b" * 32, output={"no": 1})["repetition"] == 2
    assert report_row(second, "any-id", errorMessage="Crashed.")["status"] == "failed"
    factory.api.post("scores", {"traceId": "b" * 32, "name": "tone", "value": "cold"})
    report_row("nope", "t", status=404)

    run = factory.get_run(row)
    assert (run["source"], run["description"], run["latestJobId"]) == ("api", "On my laptop", None)
    assert index_by_name(run["scores"])["tone"]["values"] == {"warm": 1, "cold": 1}
    assert [r["output"] for r in factory.list_rows(run, score="tone", category="cold")] == [
        '{"no":1}'
    ]
    factory.finish_job(
        factory.api.post(f"experiments/{run['id']}/rescore", {"evaluatorIds": [EXACT]})
    )
    assert [get_score_values(r).get("exact-match") for r in factory.list_rows(run)] == [1, 0, None]

    factory.complete_run(dataset, factory.create_agent(), runName="hosted")
    report_row(first, "c" * 32, runName="hosted", status=409)


@pytest.mark.parametrize("trace_id", ["a" * 32, "my-own-id"])
def test_a_rows_latest_score_of_a_name_is_the_one_that_counts(factory, trace_id):
    [item] = factory.list_items(factory.create_dataset(1))

    def post_score(value):
        factory.api.post("scores", {"traceId": trace_id, "name": "fit", "value": value})

    def report_row(name):
        body = {"datasetItemId": item["id"], "traceId": trace_id, "runName": name}
        return factory.api.post("dataset-run-items", body)

    def get_aggregates(row):
        return [(each["count"], each["average"]) for each in factory.get_run(row)["scores"]]

    post_score(0.1)
    post_score(0.2)
    first = report_row("first")
    assert get_aggregates(first) == [(1, 0.2)]
    post_score(0.3)
    second = report_row("second")
    assert (get_aggregates(first), get_aggregates(second)) == ([(1, 0.3)], [])
    post_score(0.4)
    assert (get_aggregates(first), get_aggregates(second)) == ([(1, 0.3)], [(1, 0.4)])


def test_a_row_reported_with_no_output_is_skipped_and_an_empty_one_is_scored(factory):
    for item, output in zip(
        factory.list_items(factory.create_dataset(2)), ({}, {"output": ""}), strict=True
    ):
        body = {"datasetItemId": item["id"], "traceId": item["id"], "runName": "local", **output}
        row = factory.api.post("dataset-run-items", body)
    factory.finish_job(
        factory.api.post(f"experiments/{row['datasetRunId']}/rescore", {"evaluatorIds": [EXACT]})
    )
    assert [get_score_values(each) for each in factory.list_rows(row)] == [{}, {"exact-match": 0}]
    assert factory.get_run(row)["scores"][0]["skipped"] == 1


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_bins_hold_every_score_once(scores):
    bins = build_histogram(Counter(scores))
    assert 0 < len(bins) <= BIN_COUNT + 1
    assert sum(each.count for each in bins) == len(scores)
    for each in bins:
        if each.count:
            assert sum(each.least <= score <= each.greatest for score in scores) == each.count
