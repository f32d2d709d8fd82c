"""A scorer type is one module: nothing else changes when a test adds one."""

import sys

import pytest

from tests.support.spans import build_span
from webhooks import scorers
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import get_scorer_classes

TEMPLATES = "/admin/webhooks/evaltemplate/"
TOY_MODULE = """
from django.core.exceptions import ValidationError

from webhooks.scorers.base import Evaluation, Scorer, ScoreValue, TemplateField
from webhooks.scorers.context import Part


class KeywordScorer(Scorer):
    type, label = "keyword", "Keyword"
    description = "The answer contains a keyword."
    template_fields = (TemplateField("prompt", is_exclusive=True),)
    reads = frozenset({Part.OUTPUT_TEXT})

    @classmethod
    def validate_template(cls, template):
        if len(template.prompt.split()) != 1:
            raise ValidationError({"prompt": "Enter one word."})

    @classmethod
    def build_settings(cls, template, overrides):
        return {"keyword": template.prompt}

    def score(self, context, delivery_id):
        value = float(self.spec.settings["keyword"] in context.answer)
        return Evaluation([ScoreValue(self.spec.name, "BOOLEAN", value)])


SCORERS = [KeywordScorer]
"""


@pytest.fixture(autouse=True)
def toy_type(tmp_path, monkeypatch):
    (tmp_path / "keyword").mkdir()
    (tmp_path / "keyword" / "scorer.py").write_text(TOY_MODULE)
    monkeypatch.setattr(scorers, "__path__", [*scorers.__path__, str(tmp_path)])
    get_scorer_classes.cache_clear()
    yield
    get_scorer_classes.cache_clear()
    for name in ("keyword", "keyword.scorer"):
        del sys.modules[f"{scorers.__name__}.{name}"]


def test_it_is_created_and_scores_live_spans(api, run_dispatcher):
    template = api.post("eval-templates", {"name": "sorry", "type": "keyword", "prompt": "Sorry"})
    rule = api.post("evaluation-rules", {"name": "rule", "evaluatorId": template["id"]})

    api.send_spans([build_span(output="Sorry, no."), build_span(output=None)])
    run_dispatcher()

    assert [(score["name"], score["value"]) for score in api.scores()] == [("sorry", 1)]
    assert "no output" in api.logs(status="skipped")[0]["error"]
    assert api.get("evaluation-rules", evaluatorType="keyword")["data"] == [rule]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"prompt": "two words"}, "prompt: Enter one word."),
        (
            {"prompt": "a", "sourceCode": "b"},
            "sourceCode: A template of type keyword does not use this.",
        ),
    ],
)
def test_its_fields_are_validated(api, fields, expected):
    draft = {"name": "a", "type": "keyword", **fields}
    assert api.post("eval-templates", draft, status=400)["message"] == expected
    assert api.post("eval-templates/validate", draft)["problems"][0]["message"] == expected


def test_a_draft_can_be_tested(api):
    assert (
        api.post("eval-templates/test/test-run", {"type": "keyword", "prompt": "days"})["score"]
        == 1
    )


def test_the_editor_offers_tests_and_saves_it(owner):
    page = owner.get(f"{TEMPLATES}add/").text
    assert "The answer contains a keyword." in page
    assert 'data-show-when="type=llm,output_comparer,keyword"' in page
    data = {"name": "days", "type": "keyword", "prompt": "days", "source_code": "of another type"}

    assert owner.post(f"{TEMPLATES}0/test/", data).context["result"]["score"] == 1
    owner.post(f"{TEMPLATES}add/", data)

    assert EvalTemplate.objects.values_list("type", "prompt").get(managed=False) == (
        "keyword",
        "days",
    )
