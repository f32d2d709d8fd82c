"""Each limit and mistake fails one evaluation, and tells the author where."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest


def scores(*texts):
    return f"return EvaluationResult([{', '.join(texts)}])"


@pytest.mark.parametrize(
    ("body", "code", "line", "words"),
    [
        ("a = 1\nreturn a / 0", "RUNTIME_ERROR", 3, "ZeroDivisionError: division by zero"),
        ("import json\njson.loads('{')", "RUNTIME_ERROR", 3, "JSONDecodeError"),
        ("import sys\nsys.exit(3)", "RUNTIME_ERROR", 3, "SystemExit: 3"),
        ("return evaluate(ctx)", "RUNTIME_ERROR", 2, "RecursionError"),
        ("raise ValueError('\\ud800' * 50_000)", "RUNTIME_ERROR", 2, "ValueError"),
        ("ctx.scores['other']", "RUNTIME_ERROR", 2, "not supported"),
        ("a = 1\nb = (", "SYNTAX_ERROR", 3, "never closed"),
        ("a = 1\nimport os", "BLOCKED_IMPORT", 3, "'os' cannot be imported"),
        ("from urllib.request import urlopen", "BLOCKED_IMPORT", 2, "urllib.parse"),
        ("from urllib import request", "RUNTIME_ERROR", 2, "ImportError"),
        ("a = bytearray(130 * 2**20)", "MEMORY_LIMIT", 2, "128 MB"),
        ("a = []\nwhile True: a.append(str(len(a)) * 30)", "MEMORY_LIMIT", 3, "128 MB"),
        ("a = 1\nreturn {'score': a}", "INVALID_RESULT", 3, "not dict: {'score': 1}"),
        ("a = 1", "INVALID_RESULT", 2, "not NoneType"),
        (scores("0.5"), "INVALID_RESULT", 2, "list of Score"),
        (scores("Score('a', 1e308)"), "INVALID_RESULT", 2, "within 1e+100"),
        (scores("Score('a', float('nan'))"), "INVALID_RESULT", 2, "finite number"),
        (scores("Score('a', 10**400)"), "RUNTIME_ERROR", 2, "too large"),
        (scores("Score('a', 'good')"), "INVALID_RESULT", 2, "CATEGORICAL"),
        (scores("Score('a', 0.5, 'BOOLEAN')"), "INVALID_RESULT", 2, "True or False"),
        (scores("Score('a', 1, 'CATEGORICAL')"), "INVALID_RESULT", 2, "string"),
        (scores("Score('a', 1, 'TEXT')"), "INVALID_RESULT", 2, "data_type"),
        (scores("Score('', 1)"), "INVALID_RESULT", 2, "name"),
        (scores("Score('a', 1, comment=2)"), "INVALID_RESULT", 2, "comment"),
        (scores("Score('a', 1, metadata={'a': {1}})"), "INVALID_RESULT", 2, "metadata"),
        (scores("Score('a', 1)", "Score('a', 2)"), "INVALID_RESULT", 2, "two scores"),
        (scores("*(Score(str(n), n) for n in range(51))"), "INVALID_RESULT", 2, "at most 50"),
        (scores("Score('a', 1, metadata={'a': 'a' * 2**20})"), "INVALID_RESULT", 2, "1 MB"),
    ],
)
def test_a_mistake_is_named_with_its_line(run, body, code, line, words):
    outcome = run(body)
    assert (outcome.scores, outcome.error.code, outcome.error.line) == ([], code, line)
    assert words in outcome.error.message


@pytest.mark.slow
def test_a_timeout_stops_loops_sleeps_and_backtracking(run, evaluate_expression):
    bodies = [
        "print('begun')\nwhile True: pass",
        "import time; print('begun')\ntime.sleep(600)",
        "import re; print('begun')\nre.match('(a+)+$', 'a' * 60 + 'b')",
    ]
    evaluate_expression("1")  # builds the sandbox
    with ThreadPoolExecutor() as threads:
        slow = [threads.submit(run, body) for body in bodies]
        assert evaluate_expression("'not held up'") == "not held up"
        assert not any(future.done() for future in slow)
    for outcome in (future.result() for future in slow):
        assert (outcome.error.code, outcome.error.line, outcome.logs) == ("TIMEOUT", 3, "begun\n")
    assert evaluate_expression("2") == 2


def test_most_of_the_memory_is_the_evaluators(evaluate_expression):
    assert evaluate_expression("len(bytearray(90 * 2**20))") == 90 * 2**20


def test_exhausting_the_interpreters_stack_fails_only_that_call(run, evaluate_expression):
    outcome = run("a = []\nfor _ in range(200_000): a = [a]\nrepr(a)")
    assert (outcome.error.code, outcome.error.line) == ("RUNTIME_ERROR", 4)
    assert evaluate_expression("1") == 1


def test_files_can_be_neither_read_nor_written(run, tmp_path):
    existing, new = tmp_path / "notes.txt", tmp_path / "new.txt"
    existing.write_text("private")
    for body in (f"print(open({str(existing)!r}).read())", f"open({str(new)!r}, 'w')"):
        outcome = run(body)
        assert "FileNotFoundError" in outcome.error.message
        assert outcome.logs == ""
    assert not new.exists()


# The import list is a courtesy, so these two check the boundary that is behind it.
IMPORT = "import sys\nload = sys.modules['importlib'].import_module\n"


def test_there_is_no_network(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        outcome = run(f"{IMPORT}load('_socket').socket().connect({listener.getsockname()!r})")
        assert "PermissionError" in outcome.error.message
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_there_is_no_environment(evaluate_expression):
    assert evaluate_expression("dict(load('os').environ)", IMPORT) == {}


def test_nothing_survives_a_call(evaluate_expression):
    count = "import json\njson.calls = getattr(json, 'calls', 0) + 1"
    assert [evaluate_expression("json.calls", count) for _ in range(3)] == [1, 1, 1]


def test_logs_and_comments_are_cut(run):
    outcome = run(
        "import sys\nprint('a', file=sys.stderr)\nprint('é' * 500_000)\n"
        + scores("Score('a', 1, comment='c' * 50_000)")
    )
    assert outcome.logs == "a\n" + "é" * 32_767 + "\n[cut at 64 KB]"
    assert outcome.scores[0].comment == "c" * 10_000


def test_a_last_line_with_no_newline_is_logged(run):
    assert run("print('so far', end='')").logs == "so far"


def test_large_data_is_scored_up_to_the_limit(run, evaluate_expression):
    size = 16 * 2**20 - 1000
    assert evaluate_expression("len(ctx.observation.output)", output="a" * size) == size
    assert run("pass", "a" * 16 * 2**20).error.code == "INPUT_TOO_LARGE"
