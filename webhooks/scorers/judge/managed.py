"""The judges that ship with evalhub, as EvalTemplate fields."""

from typing import Any

from webhooks.scorers.judge.prompts import quote_variables

_OUTPUT_MATCH = """\
Decide whether the output gives the same answer as the expected output.

Take the expected output as correct, even if you would have answered otherwise. Use the input \
only to learn what was asked. Wording, order, formatting, units and language do not matter, \
and neither does added detail that agrees with the expected output. Names, numbers, dates and \
negations do.

1: every point of the expected output is there, and nothing contradicts it.
0.5: the main point is there and nothing contradicts it, but a lesser point is missing.
0: the main point is missing or contradicted, or the output offers several answers to pick \
from."""

_HALLUCINATION = """\
Decide how far the output states things that were made up.

List to yourself the factual claims of the output. The evidence is the system prompt, the earlier \
turns (history), the input, the prompt that was built from it, the tool calls with their results, \
and the documents; any of these may be empty. A claim is supported if the evidence backs it, or if \
it is common knowledge that the evidence does not contradict. Specific figures, quotations, \
sources, policies and reports of actions taken need backing in the evidence. Opinions, questions, \
refusals and admitted doubt are not claims. Do not grade helpfulness or style.

0: every claim is supported, or there are none.
0.5: the main point is supported, but a lesser claim is not.
1: the main point is unsupported, or a claim contradicts the evidence."""

_TRAJECTORY = """\
Decide whether an agent took sensible steps from the input to the output.

The trajectory lists its steps in order, with long values cut short. Check that it used the \
tools that the request called for, that their arguments follow from the request and from \
earlier results, that it dealt with each error, that it did not repeat itself for nothing, and \
that the output agrees with what the steps found. Any sound route will do, and a request that \
needs no tool is rightly answered without one. A step that failed is no fault if the agent \
recovered or said so.

1: the steps are sound and the output follows from them.
0.5: the output follows from the steps, but some were wasted or careless.
0: a needed step is missing, an error was ignored, or the output claims what the steps do not \
show."""


def _define_judge(task: str, *variables: str, **fields: Any) -> dict[str, Any]:
    return {
        "category": "LLM judges",
        "prompt": task + quote_variables(*variables),
        "vars": list(variables),
        "score_type": "numeric",
        "output_schema": {"score": "On the scale in the task.", "minimum": 0, "maximum": 1},
        "higher_is_better": True,
        **fields,
    }


MANAGED_COMPARERS = [
    _define_judge(
        _OUTPUT_MATCH,
        *("input_text", "expected_output", "output_text"),
        uid="oodle-managed-output-match-v1",
        name="Output match",
        description="Whether the output means the same as the expected output, in any words.",
    ),
]
MANAGED_JUDGES = [
    _define_judge(
        _HALLUCINATION,
        *(
            "system_prompt",
            "history",
            "input_text",
            "model_prompt",
            "tool_calls",
            "documents",
            "output_text",
        ),
        uid="oodle-managed-hallucination-v1",
        name="Hallucination",
        description="How far the output makes claims that the evidence does not back. 0 is best.",
        higher_is_better=False,
    ),
    _define_judge(
        _TRAJECTORY,
        *("input_text", "trajectory", "output_text"),
        uid="evalhub-trajectory-v1",
        name="Trajectory",
        description="Whether the agent's steps were sound, and its output follows from them.",
    ),
]
