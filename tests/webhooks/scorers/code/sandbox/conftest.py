import textwrap

import pytest
from django.conf import settings

from webhooks.scorers.code.sandbox.pool import get_pool


@pytest.fixture(scope="session")
def run():
    """Runs source as it is, or a function body as `evaluate`, whose first line is then line 2."""

    def run(source, output=None, *, pool=None, **request):
        source = textwrap.dedent(source).lstrip("\n")
        if "def evaluate" not in source:
            source = "def evaluate(ctx):\n" + textwrap.indent(source, "    ")
        defaults = {
            "observation": {"output": output},
            "experiment": None,
            "trace": {},
            "params": {},
        }
        return (pool or get_pool(settings.DATA_DIR)).run({"source": source, **defaults, **request})

    return run


@pytest.fixture(scope="session")
def evaluate_expression(run):
    """The value of an expression in the sandbox, after some statements."""

    def evaluate_expression(expression, before="", output=None, **options):
        score = f"Score('a', 1, metadata={{'value': {expression}}})"
        body = f"{textwrap.dedent(before)}\nreturn EvaluationResult([{score}])"
        outcome = run(body, output, **options)
        assert outcome.error is None, outcome.error
        return outcome.scores[0].metadata["value"]

    return evaluate_expression
