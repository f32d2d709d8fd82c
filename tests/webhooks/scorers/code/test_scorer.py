import pytest

from tests.support.spans import build_bare_span, build_span
from tests.support.waiting import wait_until
from webhooks.scorers.context import EvaluationContext, Scope
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer, build_scorer_spec

LENGTH = """
def evaluate(ctx):
    length = len(ctx.observation.output)
    print("length", length)
    return EvaluationResult(scores=[
        Score("length", length, higher_is_better=False),
        Score("short", 1 / length > 1 / ctx.params["limit"], comment="by characters"),
        Score("size", "small", "CATEGORICAL"),
    ])
"""
LIMIT = [{"name": "limit", "type": "integer", "default": 5}]


def create_template(api, source=LENGTH, params=LIMIT, status=201, **fields):
    body = {"name": "code", "type": "code", "sourceCode": source, "params": params, **fields}
    return api.post("eval-templates", body, status=status)


def build_code_scorer(expression):
    score = f"Score('a', 1, metadata=dict(v={expression}))"
    source = f"def evaluate(ctx): return EvaluationResult([{score}])"
    return build_scorer(
        build_scorer_spec(EvalTemplate(name="code", type="code", source_code=source))
    )


def evaluate_expression(expression, **fields):
    evaluation = build_code_scorer(expression).score(EvaluationContext(**fields), "delivery")
    assert evaluation.failure is None
    return evaluation.scores[0].metadata["v"]


def test_json_text_is_parsed_and_the_text_is_still_there():
    parts = "[(o := ctx.observation).input, o.input_text, o.output, o.output_text, o.metadata]"
    fields = {"input": {"q": "é"}, "output": '{"a":  1}', "attributes": {"k": 1}, "metadata": {}}
    fields |= {"question": fields["input"], "answer": fields["output"]}
    assert evaluate_expression(parts, **fields) == [
        {"q": "é"},
        '{"q": "é"}',
        {"a": 1},
        '{"a":  1}',
        {"k": 1},
    ]


def test_only_an_experiment_has_an_item():
    assert evaluate_expression("ctx.experiment", output="a") is None
    parts = "[(e := ctx.experiment).expected_output, e.item_expected_output, e.item_metadata]"
    item = {"expected_output": "[1]", "metadata": {"m": 2}, "scope": Scope.ITEM}
    assert evaluate_expression(parts, **item) == [[1], [1], {"m": 2}]


@pytest.mark.parametrize(
    ("expression", "reads"),
    [
        ("ctx.trace.spans", True),
        ("(lambda other: other.trace)(ctx)", True),
        ("getattr(ctx, 'tr' + 'ace')", True),
        ("vars(ctx)", True),
        ("ctx.__dict__", True),
        ("dataclasses.asdict(ctx)", True),
        ("'{0.trace}'.format(ctx)", True),
        ("ctx.observation.output", False),
        ("ctx.observation.metadata['trace'] or 'no trace here'", False),
    ],
)
def test_the_trace_is_awaited_only_if_the_source_can_read_it(expression, reads):
    assert build_code_scorer(expression).needs_trace(Scope.SPAN) == reads


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def evaluate(ctx):\n    a = 1\n    if a\n", "line 3"),
        ("def evaluate(ctx): pass\nreturn 1", "line 2"),
        ("def score(ctx): pass", "evaluate(ctx)"),
        ("", "evaluate(ctx)"),
        ("evaluate = " + "-" * 100_000 + "1", "nested"),
        ("evaluate = 1" + "+a" * 100_000, "nested"),
        ("evaluate = 1 # " + "é" * 140_000, "256 KB"),
    ],
    ids=range(7),
)
def test_bad_source_is_rejected_on_save(api, source, words):
    message = create_template(api, source, status=400)["message"]
    assert "sourceCode" in message and words in message


def test_only_python_is_accepted(api):
    assert "python" in create_template(api, sourceCodeLanguage="typescript", status=400)["message"]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"limit": 5}, "list of settings"),
        ([{"name": "limit"}], "`type`"),
        ([{"name": "Limit", "type": "string"}], "lower-case"),
        ([{"name": "a", "type": "float"}], "one of"),
        ([{"name": "a", "type": "enum"}], "options"),
        ([{"name": "a", "type": "enum", "options": ["x"], "default": "y"}], "one of"),
        ([{"name": "a", "type": "number", "default": True}], "a number"),
        ([{"name": "a", "type": "json", "defualt": 1}], "defualt"),
        (LIMIT * 2, "Two settings"),
    ],
)
def test_bad_param_specs_are_rejected(api, params, words):
    message = create_template(api, params=params, status=400)["message"]
    assert "params" in message and words in message


def test_a_rules_values_are_checked_against_the_specs(api):
    words = {"name": "words", "type": "string_list", "required": True}
    template = create_template(api, params=[*LIMIT, words])
    assert template["params"] == [*LIMIT, words]

    def create_rule(status, **params):
        body = {"name": "rule", "evaluatorId": template["id"], "params": params}
        return api.post("evaluation-rules", body, status=status)

    assert "words is required" in create_rule(400)["message"]
    assert "list of strings" in create_rule(400, words=[1])["message"]
    assert "whole number" in create_rule(400, words=[], limit=1.5)["message"]
    assert "no setting 'limt'" in create_rule(400, words=[], limt=1)["message"]
    create_rule(201, words=["a"])
    api.patch(f"eval-templates/{template['id']}", {"params": LIMIT}, status=409)


def test_a_test_run_shows_scores_logs_and_errors(api):
    route = f"eval-templates/{create_template(api)['id']}/test-run"

    def run_test(output, **body):
        return api.post(route, {"spanData": {"tags": {"gen_ai.output.messages": output}}, **body})

    result = run_test("seven..", params={"limit": 9})
    assert result["logs"] == "length 7\n"
    assert [(s["value"], s["data_type"], s["higher_is_better"]) for s in result["scores"]] == [
        (7, "NUMERIC", False),
        (True, "BOOLEAN", True),
        ("small", "CATEGORICAL", True),
    ]
    failed = run_test("a", params={"limit": 0})
    assert (failed["scores"], failed["logs"]) == ([], "length 1\n")
    message = "Line 7: ZeroDivisionError: division by zero"
    assert failed["error"] == {"code": "RUNTIME_ERROR", "message": message, "line": 7}
    assert run_test("a", params={"limit": "9"})["error"]["code"] == "INVALID_PARAMS"
    empty_result = run_test("a", sourceCode="def evaluate(ctx): return EvaluationResult([])")
    assert "no scores" in empty_result["skipped"]


def test_a_real_worker_scores_live_spans_and_records_failures(live):
    rule = {"name": "rule", "evaluatorId": create_template(live)["id"], "params": {"limit": 3}}
    live.post("evaluation-rules", rule)
    live.send_spans([build_span(output="ab"), build_span(output="[]"), build_span(output=None)])
    scores = {each["name"]: each for each in live.wait_for_scores(3, 200)}
    assert (scores["length"]["value"], scores["short"]["value"]) == (2, 1)
    assert (scores["size"]["stringValue"], scores["short"]["comment"]) == ("small", "by characters")
    wait_until(lambda: live.logs(status="failed"))
    assert "Line 7: ZeroDivisionError" in str(live.logs(status="failed"))
    assert "no output" in str(live.logs(status="skipped"))


def test_a_live_rule_gives_the_evaluator_its_trace(api, run_dispatcher, monkeypatch):
    monkeypatch.setattr("evalhub.traces.arrival.IDLE_TIMEOUT_SECONDS", 0)
    source = """
def evaluate(ctx):
    return EvaluationResult(scores=[
        Score(name="tools", value=" ".join(ctx.trace.tools_called()), data_type="CATEGORICAL"),
        Score(name="span_count", value=len(ctx.trace.spans)),
    ])
"""
    api.post(
        "evaluation-rules", {"name": "rule", "evaluatorId": create_template(api, source)["id"]}
    )
    root = build_span()

    def build_tool_span(name):
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return build_bare_span(parent=root, attributes=attributes)

    api.send_spans([root])
    api.send_spans([build_tool_span("search"), build_tool_span("refund")])
    run_dispatcher(until=api.scores)
    scores = {each["name"]: each for each in api.scores()}
    assert (scores["tools"]["stringValue"], scores["span_count"]["value"]) == ("search refund", 3)
