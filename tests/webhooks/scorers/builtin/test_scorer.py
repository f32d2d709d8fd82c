import json

import pytest

from evalhub.traces.content import read_trace_content
from evalhub.traces.spans import build_span
from webhooks.scorers.base import Evaluation
from webhooks.scorers.builtin.scorer import BuiltinScorer
from webhooks.scorers.context import build_item_context
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import build_scorer, build_scorer_spec
from webhooks.scorers.skip_reasons import get_skip_reason


def run_check(name, *, output="", expected_output=None, metadata=None, spans=(), state="complete"):
    (fields,) = (each for each in BuiltinScorer.managed_templates if each["name"] == name)
    scorer = build_scorer(build_scorer_spec(EvalTemplate(type="builtin", **fields)))
    context = build_item_context(
        input="Question?", output=output, expected_output=expected_output, metadata=metadata
    )
    context.add_trace(read_trace_content(spans), state)
    if reason := get_skip_reason(scorer, context):
        return Evaluation(skipped=reason)
    return scorer.score(context, "delivery")


@pytest.mark.parametrize(
    ("name", "expected", "passing", "failing"),
    [
        ("exact-match", "Paris", ["Paris", " Paris\n"], ["paris", "Paris.", ""]),
        ("exact-match", "007", ["007"], ["7"]),
        ("exact-match", 42, ["42", "42.0\n"], ["420", "It is 42", '"42"']),
        ("exact-match", 0, ["0"], ["false", ""]),
        ("exact-match", False, ["false"], ["0", "true"]),
        ("exact-match", 2**53 + 1, [str(2**53 + 1)], [str(2**53)]),
        ("exact-match", {"a": 1, "b": [2]}, ['{"b":[2], "a":1}'], ['{"a":1}', "{"]),
        ("exact-match", [], ["[]"], ["{}", ""]),
        ("contains", "Paris", ["It is Paris.", "paris"], ["Parisian", ""]),
        ("contains", "100200", ["100,200"], ["[100,200]", "Ids: [100,200]", '[100, "200"]']),
        ("contains", {"a": 1}, ['Found {"a": 1, "b": 2}.'], ['Found {"b": {"a": 1}}.']),
        ("contains", "a.c", ["a.c"], ["abc"]),
        (
            "contains",
            42,
            ["It is 42.", "42.00", "A-42", "41,42"],
            ["420", "-42", "4.42", "42.5", ".42"],
        ),
        ("contains", 1250.5, ["$1,250.50"], ["250.5"]),
        ("contains", -3, ["it fell to -3"], ["3", "2-3"]),
        ("contains", True, ["True.", '{"ok": true}'], ["untrue", "1"]),
        ("contains", ["tea", 2], ["2 cups of tea"], ["tea", "12 teas"]),
        ("contains", [100, 200], ["[100,200]", '{"ids":[200,100]}'], ["[100200]", "100,200"]),
        ("contains", 100200, ['{"total":"100,200"}'], ["[100,200]"]),
        ("contains", 1e-7, ['{"p":1e-7}'], ['{"p":1e-8}']),
        ("contains", "café", ['{"a": ["un caf\\u00e9"]}'], ['{"a": "cafe"}']),
        ("contains", 'say "hi"', ['{"a":"say \\"hi\\""}'], ['["say", "hi"]']),
        ("contains", '"ok": true', ['{"ok": true}'], ['{"ok": false}']),
        ("contains", {"a": {"b": 1}}, ['{"c": 0, "a": {"b": 1, "d": 2}}'], ['{"a": {}}', "a b 1"]),
        ("contains", [{"id": 1}], ['[{"id": 2}, {"id": 1, "n": 3}]'], ['[{"id": true}]']),
        ("json-match", {"a": [1, 2]}, ['{"a": [1.0, 2]}'], ['{"a": [2, 1]}', '{"a": [1]}', "no"]),
        ("json-match", '{"a": 1, "b": 2}', ['{"b":2,"a":1}'], ['{"a":1,"b":2,"c":3}']),
        ("json-match", {"a": None}, ['{"a": null}'], ["{}", '{"a": false}']),
        ("json-match", [1], ["[1]"], ["[true]", "[NaN]", "[" * 5000]),
        ("json-match", "Paris", ["Paris", '"Paris"', '```\n"Paris"\n```'], ["Rome", "In Paris"]),
        ("json-match", 42, ["```json\n42\n```"], ["It is 42", "```\n41\n```"]),
        (
            "json-match",
            {"a": "}"},
            [
                '```json\n{"a": "}"}\n```',
                'For {x} in [0, 1) or [2, 3], see [1]: {"a": "}"}.',
                '{"a":"}"}, that is:\n```\n{"a": "}"}\n```',
            ],
            [
                '```json\n{"a": 2}\n```',
                '{"a": "}"} or {"a": 2}',
                'Here: [{"a": "}"}]',
                'Cut: {"b": {"a": "}"}',
                '{b: 1, "c": {"a": "}"}}',
            ],
        ),
        ("json-match", [1, "b"], ['As in [2], it is [1, "b"].'], ['Here: {"a": [1, "b"]}']),
        ("json-match", [1], ["It is [1]."], ["[1] or [2]", "[" * 200_000, "[a " * 100_000]),
        ("exact-match", {"a": 1}, [], ['Here: {"a": 1}']),
    ],
)
def test_checks_against_an_expected_output(name, expected, passing, failing):
    for output in passing + failing:
        (score,) = run_check(name, expected_output=expected, output=output).scores
        assert (score.name, score.data_type) == (name, "BOOLEAN")
        assert score.value == (output in passing), output
        assert (score.comment is None) == (output in passing)


def test_a_json_mismatch_reports_its_path():
    evaluation = run_check(
        "json-match", expected_output={"a": [{"b": 1}]}, output='{"a": [{"b": 2}]}'
    )
    assert evaluation.scores[0].comment == "Expected 1 at a[0].b, found 2."


@pytest.mark.parametrize("name", ["exact-match", "contains", "json-match"])
@pytest.mark.parametrize("expected", [None, "", " "])
def test_no_expected_output_is_a_skip(name, expected):
    evaluation = run_check(name, expected_output=expected, output="anything")
    assert not evaluation.scores and "no expected output" in evaluation.skipped


@pytest.mark.parametrize("expected", [[], {}, [""], [" ", {}]])
def test_contains_never_passes_on_an_empty_expected_output(expected):
    evaluation = run_check("contains", expected_output=expected, output="{}")
    assert not evaluation.scores and "empty" in evaluation.skipped


def build_step(index, operation, **fields):
    attributes = {"gen_ai.operation.name": operation, "gen_ai.tool.name": "lookup"}
    parent_id = "0" * 16 if index else None
    return build_span(
        attributes, "a" * 32, f"{index:016x}", operation, parent_id=parent_id, **fields
    )


def test_only_a_failed_tool_call_fails_no_tool_errors():
    spans = [
        build_step(0, "invoke_agent"),
        build_step(1, "execute_tool"),
        build_step(2, "chat", status=2),
    ]
    (passed,) = run_check("no-tool-errors", spans=spans).scores
    spans.append(build_step(3, "execute_tool", status=2, status_message="No such order"))
    (failed,) = run_check("no-tool-errors", spans=spans).scores
    assert (passed.value, failed.value, failed.comment) == (1, 0, "lookup failed: No such order")


def test_no_tool_errors_sees_a_failure_that_only_a_message_records():
    messages = [
        {"role": "user", "content": "Where is order 7?"},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "1", "name": "lookup", "input": {}}],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "1",
                    "content": "Timed out",
                    "is_error": True,
                }
            ],
        },
    ]
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": messages}
    span = build_span(attributes, "a" * 32, "b" * 16, "chat")
    (score,) = run_check("no-tool-errors", spans=[span]).scores
    assert (score.value, score.comment) == (0, "lookup failed: Timed out")


@pytest.mark.parametrize("state", ["partial", "missing"])
def test_a_trace_that_is_not_complete_is_a_skip(state):
    evaluation = run_check("no-tool-errors", spans=[build_step(1, "execute_tool")], state=state)
    assert not evaluation.scores and state in evaluation.skipped


def run_tool_calls_check(expected_tools, *calls):
    spans = [build_step(0, "invoke_agent")]
    for index, (name, arguments) in enumerate(calls, 1):
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        if arguments is not None:
            attributes["gen_ai.tool.call.arguments"] = json.dumps(arguments)
        spans.append(build_span(attributes, "a" * 32, f"{index:016x}", name, parent_id="0" * 16))
    return run_check("tool-calls", metadata={"expectedTools": expected_tools}, spans=spans)


@pytest.mark.parametrize(
    ("expected_tools", "comment"),
    [
        (["lookup", "refund"], None),
        ('["lookup", {"name": "refund", "arguments": {}}]', None),
        ([{"name": "lookup", "arguments": {"id": 7.0}}, {"name": "refund"}], None),
        (["refund", "lookup"], 'Call 1 is "lookup", expected "refund".'),
        (["lookup", "refund", "notify"], 'Call 3, "notify", is missing.'),
        ("lookup", 'Call 2, "refund", is not expected.'),
        ([], 'Call 1, "lookup", is not expected.'),
        (
            [{"name": "lookup", "arguments": {"id": "7"}}, "refund"],
            'Call 1, "lookup", has other arguments. Expected "7" at id, found 7.',
        ),
    ],
)
def test_tool_calls_compares_names_in_order_and_the_given_arguments(expected_tools, comment):
    calls = ("lookup", {"id": 7, "full": True}), ("refund", None)
    (score,) = run_tool_calls_check(expected_tools, *calls).scores
    assert (score.value, score.comment) == (comment is None, comment)


def test_tool_calls_gives_no_score_for_what_it_cannot_compare():
    assert run_tool_calls_check([]).scores[0].value == 1
    assert "no metadata.expectedTools" in run_tool_calls_check(None).skipped
    expected_tools = [{"name": "lookup", "arguments": {"id": 7}}]
    assert "does not record" in run_tool_calls_check(expected_tools, ("lookup", None)).skipped
    metadata = {"expectedTools": []}
    assert "partial" in run_check("tool-calls", metadata=metadata, state="partial").skipped
    for invalid in ("lookup, refund", {"name": "a"}, [1], [{"name": "a", "args": {}}]):
        assert "is invalid" in run_tool_calls_check(invalid).failure.message


def test_a_managed_check_can_be_tested_through_the_api(api):
    span = {"tags": {"gen_ai.output.messages": "It is Paris."}}
    result = api.post(
        "eval-templates/evalhub-contains-v1/test-run",
        {"spanData": span, "experiment": {"expected_output": "Paris"}},
    )
    assert result["score"] == 1


def test_only_the_check_that_needs_no_expected_output_can_score_live_spans(api):
    for name, status in (("exact-match", 400), ("tool-calls", 400), ("no-tool-errors", 201)):
        rule = {"name": name, "evaluatorId": f"evalhub-{name}-v1"}
        api.post("evaluation-rules", rule, status=status)


def test_tool_calls_scores_the_calls_that_a_response_reveals(factory, monkeypatch):
    monkeypatch.setattr("experiments.runs.scoring.TRACE_TIMEOUT_SECONDS", 0)
    blocks = [
        {"type": "mcp_tool_use", "id": "1", "name": "lookup", "input": {"id": 7}},
        {"type": "mcp_tool_result", "tool_use_id": "1", "content": "Shipped"},
        {"type": "text", "text": "It has shipped."},
    ]
    agent = factory.create_agent(
        lambda request: {"content": blocks}, protocol="anthropic", outputPath=""
    )
    expected_tools = [[{"name": "lookup", "arguments": {"id": 7}}], ["refund"], None]
    items = [{"input": "Order 7?", "metadata": {"expectedTools": each}} for each in expected_tools]
    run = factory.complete_run(factory.create_dataset(items), agent, "evalhub-tool-calls-v1")
    values = [[score["value"] for score in row["scores"]] for row in factory.list_rows(run)]
    assert values == [[1], [0], []]
