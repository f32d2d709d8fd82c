"""Fills a server's database through the product's own write paths, without the HTTP calls."""

import random
import time

from django.db import connection, transaction

from evalhub.monitoring.rollups import RollupBuffer
from evalhub.traces.spans import build_span
from evalhub.traces.storage import store_spans
from tests.benchmarks.live import build_text
from webhooks.endpoints.failures import Failure
from webhooks.rules.live_rules import load_rules
from webhooks.scorers.base import Evaluation, ScoreValue
from webhooks.scoring.executions import ExecutionResult, ExecutionTarget, store_results

BATCH = 1000
KINDS = ("invoke_agent", "chat", "execute_tool", "chat", "chat")


def seed_database(count):
    """Spans in traces of five, each evaluated by one of the rules. One in fifty fails."""
    rules, seeded = load_rules(), random.Random(0)
    instance_id = rules[0].rule.instance_id
    first = time.time_ns() - count * 10**8
    for start in range(0, count, BATCH):
        spans = []
        for number in range(start, start + BATCH, len(KINDS)):
            spans += _build_trace(seeded, number, first + number * 10**8)
        store_spans(instance_id, spans)
        results = [
            ExecutionResult(
                seeded.choice(rules).binding,
                ExecutionTarget(
                    span.trace_id, span.span_id, span.span_id, span.id, start_ns=span.start_ns
                ),
                Evaluation(),
            )
            for span in spans
        ]
        for result in results:
            if seeded.random() < 1 / 51:
                result.evaluation.failure = Failure("timeout", "No response within 30 s.", True)
            else:
                name = result.binding.spec.name
                result.evaluation.scores = [ScoreValue(name, "NUMERIC", seeded.random())]
        with transaction.atomic():
            rollups = RollupBuffer()
            store_results(results, rollups)
            rollups.save()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have, over time


def _build_trace(seeded, number, started):
    trace_id, ids = seeded.randbytes(16).hex(), [seeded.randbytes(8).hex() for _ in KINDS]
    return [
        build_span(
            {
                "gen_ai.operation.name": kind,
                "gen_ai.input.messages": build_text(500, number),
                "gen_ai.output.messages": build_text(500, -number),
                "user.id": f"user-{number % 997}",
            },
            trace_id,
            ids[position],
            kind,
            parent_id=ids[0] if position else None,
            start_ns=started + position * 10**6,
            end_ns=started + (10 - position) * 10**6,
            service_name="shop",
        )
        for position, kind in enumerate(KINDS)
    ]
