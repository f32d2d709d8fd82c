import pytest


def create_score(api, **fields):
    return api.post("scores", {"traceId": "t1", "name": "thumbs", **fields}, status=201)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"value": 12.5}, ("NUMERIC", 12.5, None)),
        ({"value": True}, ("BOOLEAN", 1, None)),
        ({"value": 0, "dataType": "BOOLEAN"}, ("BOOLEAN", 0, None)),
        ({"value": "rude"}, ("CATEGORICAL", None, "rude")),
        ({"stringValue": "rude", "dataType": "CATEGORICAL"}, ("CATEGORICAL", None, "rude")),
    ],
)
def test_programs_write_scores(api, fields, expected):
    score = create_score(api, **fields)

    assert (score["dataType"], score["value"], score["stringValue"]) == expected
    assert api.scores() == [score]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"value": [1]},
        {"value": 10**400},
        {"value": "x" * 1001},
        {"value": 2, "dataType": "BOOLEAN"},
    ],
)
def test_a_score_needs_a_value_of_its_type(api, fields):
    response = api.post("scores", {"traceId": "t", "name": "n", **fields}, status=400)

    assert response["errors"][0]["field"] == "value"


def test_a_trace_id_is_found_in_either_case(api):
    create_score(api, traceId="AB" * 16, value=1)

    assert len(api.scores(traceId="ab" * 16)) == len(api.scores(traceId="AB" * 16)) == 1


def test_a_chosen_id_makes_a_retry_harmless(api):
    assert (
        create_score(api, id="vote-1", value=1)
        == create_score(api, id="vote-1", value=1)
        == api.get("scores/vote-1")
    )
    api.post("scores", {"id": "vote-1", "traceId": "t1", "name": "thumbs", "value": 0}, status=409)


def test_the_list_is_newest_first_filtered_and_paged(api):
    created = [create_score(api, value=n, traceId=f"t{n}", name="ab"[n % 2]) for n in range(5)]

    def list_values(**query):
        return [score["value"] for score in api.scores(**query)]

    assert list_values() == [4, 3, 2, 1, 0]
    assert list_values(name="a", scoreValueMin=1, scoreValueMax=3) == [2]
    assert list_values(traceId="t3") == [3]
    assert list_values(start=created[3]["createdAt"]) == [4, 3]
    assert list_values(limit=2, page=3) == [0]
    meta = api.get("v2/scores", limit=99_999)["meta"]
    assert meta == {"totalItems": 5, "page": 1, "limit": 2000, "totalPages": 1}
    assert api.get("v2/scores", start="yesterday", status=400)["errors"][0]["field"] == "start"
