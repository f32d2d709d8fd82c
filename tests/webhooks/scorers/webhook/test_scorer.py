import pytest

from evalhub.scores.display import get_score_tone
from evalhub.scores.models import Score
from tests.support.spans import build_span
from webhooks.scorers.models import EvalTemplate

ONE_TO_FIVE = {"minimum": 1, "maximum": 5}


@pytest.fixture
def route(template):
    return f"eval-templates/{template['id']}"


def test_a_list_of_scores_is_stored_and_an_empty_list_skips(
    api, run_dispatcher, scorer, template, route
):
    entries = [{"name": "tone", "value": 1, "reason": "Curt."}, {"name": "cited", "value": False}]
    scorer.respond = lambda request: {"scores": entries if request.json["output"] == "a" else []}
    api.patch(route, {"outputSchema": ONE_TO_FIVE})
    api.post("evaluation-rules", {"name": "rule", "evaluatorId": template["id"]})
    api.send_spans([build_span(output="a"), build_span(output="b")])
    run_dispatcher()

    scores = {score["name"]: (score["value"], score["comment"]) for score in api.scores()}
    assert scores == {"tone": (1, "Curt."), "cited": (0, None)}
    # 1 is the worst grade of this range, so it must not be coloured as the best of 0 to 1.
    tones = {score.name: get_score_tone(score) for score in Score.objects.all()}
    assert tones == {"tone": "", "cited": "bad"}
    assert [log["error"] for log in api.logs(status="skipped")] == [
        "The scorer returned no scores."
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"outputSchema": {"type": "number"}},
        {"outputSchema": {"minimum": 5, "maximum": 1}},
        {"outputSchema": ONE_TO_FIVE, "scoreType": "boolean"},
    ],
)
def test_an_invalid_output_schema_is_rejected(api, route, fields):
    assert "outputSchema" in api.patch(route, fields, status=400)["message"]


@pytest.mark.parametrize(
    ("stored", "accepted", "rejected"),
    [({"type": "number", **ONE_TO_FIVE}, 4, 0.5), ({"maximum": "5"}, 0.5, 4), ([1], 0.5, 4)],
)
def test_a_stored_invalid_schema_blocks_neither_scoring_nor_edits(
    api, scorer, template, route, stored, accepted, rejected
):
    EvalTemplate.objects.filter(uid=template["id"]).update(output_schema=stored)
    assert api.put(route, {"name": "renamed", "outputSchema": stored})["outputSchema"] == stored
    for value, expected in ((accepted, accepted), (rejected, None)):
        scorer.respond = lambda request, value=value: {"score": value}
        assert api.post(f"{route}/test-run", {}).get("score") == expected


def test_the_admin_saves_a_webhook_templates_categories(owner, template):
    stored = EvalTemplate.objects.get(uid=template["id"])
    data = {"name": "tone", "webhook": stored.webhook_id, "output_schema": '{"categories": ["a"]}'}
    owner.post(f"/admin/webhooks/evaltemplate/{stored.pk}/change/", data)
    stored.refresh_from_db()
    assert (stored.output_schema, stored.version) == ({"categories": ["a"]}, 2)
