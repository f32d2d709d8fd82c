import csv
import io
import json
import tracemalloc
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.accounts.models import SERVER
from experiments.datasets import deletion, importing
from experiments.datasets.downloads import build_export_response
from experiments.datasets.exporting import export_dataset
from experiments.datasets.limits import MAX_ITEM_BYTES
from experiments.datasets.models import Dataset, DatasetImport, DatasetItem
from tests.experiments.datasets.api_helpers import add_item, list_inputs, list_items, upload_file
from tests.experiments.datasets.file_helpers import build_import_file, build_workbook, read_items

EDGE_CASE_VALUES = [
    *("007", "4", 4, -0.5, 2**70, True, "true", "", " padded ", "a\r\nb", "\x00", "cafe\u0301"),
    *("=1+1", "'=1+1", " @cmd", "- a list", "'quoted'", "＝1", '{"a": 1}', {"b": 1, "a": 2}, []),
]
CONTENT = ("input", "expected_output", "metadata")


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(importing, "CHUNK_ROWS", 2)
    monkeypatch.setattr(importing, "LARGE_IMPORT_ROWS", 3)


@pytest.fixture
def after_each_chunk(monkeypatch, small_chunks):
    def install(action):
        stage = importing._stage_chunk
        monkeypatch.setattr(importing, "_stage_chunk", lambda *args: (stage(*args), action()))

    return install


def download_export(api, dataset, file_format):
    return b"".join(api.request("GET", f"datasets/{dataset}/export", format=file_format))


def test_an_import_adds_its_rows_in_order(api, qa, small_chunks):
    before = add_item(api, "typed")
    assert upload_file(api, "a.csv", "Input,Expected Output\na,007\nb,\nc,3\n") == {"created": 3}
    assert upload_file(api, "a.xlsx", build_workbook(["input"], ["d"])) == {"created": 1}
    assert upload_file(api, "blob", '{"input": "e"}', format="jsonl") == {"created": 1}
    assert list_inputs(api) == ["typed", *"abcde"]
    assert list_inputs(api, version=before["validFrom"]) == ["typed"]
    assert api.get("datasets/qa")["itemCount"] == 6
    first = list_items(api)[1]
    assert list_inputs(api, version=first["validFrom"]) == ["typed", *"abc"]
    assert api.put(f"dataset-items/{first['id']}", {"input": "z"})["expectedOutput"] == "007"


def test_a_mapping_and_the_columns_that_it_leaves_out(api, qa):
    mapping = {"inputColumns": ["q", "c"], "expectedOutputColumn": "a", "metadataColumns": ""}
    reply = upload_file(api, "a.csv", "q,c,a,metadata,status\n1,2,3,4,open\n", **mapping)
    assert reply == {"created": 1, "ignoredColumns": ["metadata", "status"]}
    [item] = list_items(api)
    assert item == item | {"input": {"q": "1", "c": "2"}, "expectedOutput": "3", "metadata": None}


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"inputColumn": "q"}, "inputColumn"),
        ({"inputColumns": "nope"}, "inputColumns"),
        ({"headerRow": "9"}, "headerRow"),
        ({"expectedOutputColumn": ["a", "b"]}, "expectedOutputColumn"),
        ({"format": "pdf"}, "format"),
    ],
)
def test_a_bad_option_is_refused_by_field(api, qa, options, field):
    assert (
        upload_file(api, "a.csv", "input\na\n", status=400, **options)["errors"][0]["field"]
        == field
    )


def test_a_body_without_a_file_is_refused(api, qa):
    api.post("datasets/qa/imports", {"file": "input\na\n"}, status=415)
    api.post("datasets/qa/imports", status=400)


@pytest.mark.parametrize("last", [",b", "x" * MAX_ITEM_BYTES + ",b"], ids=["empty", "large"])
def test_a_bad_last_row_leaves_nothing(api, qa, small_chunks, last):
    error_response = upload_file(api, "a.csv", "input,expected\n" + "a,b\n" * 5 + last, status=400)
    assert "Row 7" in error_response["message"]
    assert not DatasetItem.objects.exists() and not DatasetImport.objects.exists()
    assert api.get("datasets/qa") == qa


def test_too_many_rows_are_refused(api, qa, monkeypatch):
    monkeypatch.setattr(importing, "MAX_IMPORT_ROWS", 2)
    assert "Row 4 is past" in upload_file(api, "a.csv", "input\na\nb\nc\n", status=400)["message"]


def test_staged_rows_are_in_no_version_from_before_the_import_ended(api, qa, after_each_chunk):
    seen = []
    after_each_chunk(lambda: seen.append((add_item(api, "typed")["validFrom"], list_inputs(api))))
    upload_file(api, "a.csv", "input\na\nb\nc\n")
    assert [shown for _, shown in seen] == [["typed"], ["typed", "typed"]]
    assert list_inputs(api, version=seen[-1][0]) == ["typed", "typed"]
    assert len(list_inputs(api)) == api.get("datasets/qa")["itemCount"] == 5


def test_an_import_that_crashes_shows_nothing_and_is_purged(api, qa, after_each_chunk):
    upload_file(api, "a.csv", "input\nkept\n")
    after_each_chunk(lambda: 1 / 0)
    upload_file(api, "a.csv", "input\na\nb\nc\n", status=500)
    assert list_inputs(api) == ["kept"]
    api.get(f"dataset-items/{DatasetItem.objects.latest('pk').uid}", status=404)

    deletion.purge_abandoned_data()
    assert DatasetItem.objects.count() == 3  # it may only be slow
    DatasetImport.objects.update(staged_at=timezone.now() - timedelta(hours=1))
    deletion.purge_abandoned_data()
    assert [item.input for item in DatasetItem.objects.all()] == ["kept"]


def test_an_import_that_was_purged_while_it_stalled_publishes_nothing(api, qa, after_each_chunk):
    def stall():
        DatasetImport.objects.update(staged_at=timezone.now() - timedelta(hours=1))
        deletion.purge_abandoned_data()

    after_each_chunk(stall)
    upload_file(api, "a.csv", "input\na\nb\nc\n", status=409)
    assert not DatasetItem.objects.exists()


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_an_export_imports_again_as_it_was(api, qa, file_format):
    for value in EDGE_CASE_VALUES:
        add_item(api, value, expectedOutput=value, metadata=value)
    archived = add_item(api, sourceTraceId="007", sourceObservationId="=s")
    api.put(f"dataset-items/{archived['id']}", {"status": "ARCHIVED"})
    api.post("datasets", {"name": "copy"})
    reply = upload_file(
        api, f"qa.{file_format}", download_export(api, "qa", file_format), dataset="copy"
    )

    def dump_content(dataset):
        names = ["input", "expectedOutput", "metadata", "status"]
        names += ["sourceTraceId", "sourceObservationId"]
        return json.dumps([[item[name] for name in names] for item in list_items(api, dataset)])

    assert reply == {"created": len(EDGE_CASE_VALUES) + 1}
    assert dump_content("copy") == dump_content("qa")


def test_no_exported_text_can_start_a_formula(api, qa):
    for text in ("=1+1", "+1", "-1", "@cmd", "\t=1", "\r=1", " =1", "＝1"):
        add_item(api, text, expectedOutput=text, sourceTraceId=text)
    rows = list(csv.reader(io.StringIO(download_export(api, "qa", "csv").decode("utf-8-sig"))))
    assert len(rows) == 9
    assert not [cell for row in rows for cell in row if cell.lstrip()[:1] in tuple("=+-@＝")]


def _containers(inner):
    return st.lists(inner, max_size=2) | st.dictionaries(_texts, inner, max_size=2)


_texts = st.text(st.sampled_from("'\"=-,;\t\n\r {}[]a1\x00\u0301\ufeff"), max_size=6)
_values = st.recursive(
    _texts | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    _containers,
    max_leaves=3,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(_values, _values | st.none(), _values), min_size=1, max_size=3))
def test_any_values_survive_csv(rows):
    exported = b"".join(build_export_response("csv", "qa", CONTENT, rows, exact=CONTENT))
    assert json.dumps(read_items("qa.csv", exported)) == json.dumps(rows)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.xlsx"])
def test_memory_does_not_grow_with_the_file(qa, name, monkeypatch):
    monkeypatch.setattr(importing, "CHUNK_ROWS", 20)
    texts = [f"{number} {'lorem ipsum ' * 800}" for number in range(1200)]
    upload = build_import_file(
        name,
        {
            "a.csv": lambda: "\n".join(["input", *texts]),
            "a.json": lambda: json.dumps([{"input": text} for text in texts]),
            "a.xlsx": lambda: build_workbook(["input"], *([text] for text in texts)),
        }[name](),
    )
    tracemalloc.start()
    try:
        importing.import_items(Dataset.objects.get(), upload, actor=SERVER)
        exported = sum(map(len, export_dataset(Dataset.objects.get(), "jsonl")))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert exported > sum(map(len, texts)) > 2 * peak
