"""Evaluators of the kind that people write."""

import time

import pytest

from webhooks.scorers.code.sandbox.guest.modules import IMPORTABLE

ORDINARY = {
    "re": (
        r"""
        import re
        EMAIL = re.compile(r"[\w.]+@\w+\.\w+")
        def evaluate(ctx):
            found = EMAIL.findall(ctx.observation.output)
            return EvaluationResult(scores=[Score(name="emails", value=len(found))])
        """,
        "write to a.b@example.com or c@example.org",
        2,
    ),
    "json": (
        """
        import json
        def evaluate(ctx):
            try:
                json.loads(ctx.observation.output)
            except json.JSONDecodeError as error:
                return EvaluationResult(scores=[Score("valid", False, "BOOLEAN", str(error))])
            return EvaluationResult(scores=[Score("valid", True, "BOOLEAN")])
        """,
        '{"cut": ',
        0,
    ),
    "difflib": (
        """
        from difflib import SequenceMatcher
        def evaluate(ctx):
            ratio = SequenceMatcher(None, ctx.observation.output, "bcde").ratio()
            return EvaluationResult(scores=[Score("similarity", ratio)])
        """,
        "abcd",
        0.75,
    ),
    "statistics": (
        """
        import statistics
        def evaluate(ctx):
            lengths = [len(word) for word in ctx.observation.output.split()]
            upper = statistics.mean(lengths) + statistics.stdev(lengths)
            return EvaluationResult([Score("long_word", upper)])
        """,
        "a abc abcde",
        5,
    ),
    "dataclasses": (
        """
        from __future__ import annotations
        from dataclasses import asdict, dataclass, field
        @dataclass(frozen=True, slots=True)
        class Order:
            id: int
            lines: list[str] = field(default_factory=list)
        def evaluate(ctx: EvaluationContext) -> EvaluationResult:
            order = Order(**ctx.observation.output)
            return EvaluationResult([Score("lines", len(asdict(order)["lines"]))])
        """,
        {"id": 7, "lines": ["tea", "milk"]},
        2,
    ),
    "generators": (
        """
        from collections import Counter
        from itertools import pairwise
        def words(text):
            yield from (word.casefold() for word in text.split())
        def evaluate(ctx):
            (_, count), = Counter(pairwise(words(ctx.observation.output))).most_common(1)
            return EvaluationResult([Score("repeats", count, higher_is_better=False)])
        """,
        "I am I AM i am done",
        3,
    ),
    "datetime": (
        """
        from datetime import datetime
        def evaluate(ctx):
            day = datetime.strptime(ctx.observation.output, "%d %B %Y")
            return EvaluationResult([Score("weekday", day.strftime("%A"), "CATEGORICAL")])
        """,
        "29 February 2024",
        "Thursday",
    ),
    "csv and decimal": (
        """
        import csv, io
        from decimal import Decimal
        def evaluate(ctx):
            rows = csv.DictReader(io.StringIO(ctx.observation.output))
            return EvaluationResult([Score("total", sum(Decimal(row["price"]) for row in rows))])
        """,
        'name,price\n"a, b",0.10\nc,0.20\n',
        0.3,
    ),
    "html and urllib": (
        """
        from html.parser import HTMLParser
        from urllib.parse import urlsplit
        class Links(HTMLParser):
            def handle_starttag(self, tag, attributes):
                self.host = urlsplit(dict(attributes)["href"]).hostname
        def evaluate(ctx):
            links = Links()
            links.feed(ctx.observation.output)
            return EvaluationResult([Score("host", links.host, "CATEGORICAL")])
        """,
        '<a href="https://Docs.Example.com/?a=1&amp;b=2">docs</a>',
        "docs.example.com",
    ),
    "enum, match and unicodedata": (
        """
        import enum, unicodedata
        from oodle_eval.runtime import EvaluationResult as Result, Score
        class Script(enum.StrEnum):
            LATIN = enum.auto()
            OTHER = enum.auto()
        def evaluate(ctx):
            match unicodedata.name(ctx.observation.output[0]).split():
                case ["LATIN", *_]:
                    script = Script.LATIN
                case _:
                    script = Script.OTHER
            return Result([Score("script", script, "CATEGORICAL")])
        """,
        "Été",
        "latin",
    ),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_evaluators(run, name):
    source, output, expected = ORDINARY[name]
    outcome = run(source, output)
    assert outcome.error is None
    assert [score.value for score in outcome.scores] == [expected]


def test_every_listed_module_imports(evaluate_expression):
    imports = "\n".join(f"import {name}" for name in IMPORTABLE)
    assert evaluate_expression("urllib.parse.quote('a b')", imports) == "a%20b"


# Each of these makes the standard library import something on first use.
@pytest.mark.parametrize(
    ("modules", "expression", "expected"),
    [
        ("hashlib", "hashlib.sha256(b'').hexdigest()[:8]", "e3b0c442"),
        ("hashlib", "hashlib.new('sha3_256').hexdigest()[:8]", "a7ffc6f8"),
        ("hmac", "hmac.digest(b'', b'', 'md5').hex()[:8]", "74e6f729"),
        ("tomllib", "tomllib.loads('a = 1979-05-27')['a'].year", 1979),
        ("pprint", "pprint.pformat(Score('a', 1), width=20)[:15]", "Score(name='a',"),
        ("string", "string.Template('$a').substitute(a=1)", "1"),
        ("string", "string.Formatter().format('{}', 1)", "1"),
        ("csv", "csv.Sniffer().sniff('a;b\\n1;2').delimiter", ";"),
        ("difflib", "list(difflib.unified_diff(['a'], ['b']))[-1]", "+b"),
        ("difflib", "difflib.get_close_matches('appel', ['apple'])", ["apple"]),
        ("statistics", "statistics.NormalDist().inv_cdf(0.5)", 0),
        ("random", "len(random.Random('seed').sample(range(9), 3))", 3),
        ("functools", "functools.singledispatch(abs)(-1)", 1),
        ("typing", "typing.NamedTuple('P', [('x', 'int')])(1).x", 1),
        ("typing", "list(typing.get_type_hints(Score))[0]", "name"),
        ("uuid", "uuid.uuid5(uuid.NAMESPACE_DNS, 'a').version + uuid.uuid4().version", 9),
        ("ast", "ast.unparse(ast.parse('a+1'))", "a + 1"),
        ("base64", "base64.b32decode(base64.b32encode(b'a')).decode()", "a"),
        ("calendar", "calendar.month_name[1]", "January"),
        ("fractions", "float(fractions.Fraction('1/4'))", 0.25),
        ("re", r"re.sub(r'\N{EM DASH}', '-', 'a—b')", "a-b"),
        ("sys", "'é'.encode('utf-16').decode('utf-16').encode('idna').decode()", "xn--9ca"),
        ("sys", "(10**30000 // 10**20000).bit_length()", 33220),
        ("traceback", "traceback.format_exception(KeyError(1))", ["KeyError: 1\n"]),
        ("warnings", "warnings.warn('careful')", None),
    ],
)
def test_late_imports_are_packed(evaluate_expression, modules, expression, expected):
    assert evaluate_expression(expression, f"import {modules}") == expected


def test_the_clock_is_real_and_random_does_not_repeat(evaluate_expression):
    before = time.time()
    draws = [
        evaluate_expression("[random.random(), time.time()]", "import random, time")
        for _ in range(5)
    ]
    assert len({number for number, _ in draws}) == 5
    assert all(moment >= before for _, moment in draws)


def test_data_arrives_unchanged(evaluate_expression):
    output = {"z": 2**70, "a": ["\x00 😀", None, 0.1]}
    assert evaluate_expression("ctx.observation.output", output=output) == output


def test_passed_follows_the_direction(evaluate_expression):
    scores = "Score('a', 0.7), Score('a', 0.7, higher_is_better=False), Score('a', False)"
    assert evaluate_expression(f"[s.passed() for s in ({scores})]") == [True, False, False]
    assert evaluate_expression("Score('a', 0.7).passed(at=0.8)") is False
