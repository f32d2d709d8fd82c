"""Spans for tests, with small integers for ids and milliseconds for times."""

from evalhub.traces.spans import build_span

EPOCH_NS = 1_750_000_000 * 10**9


def format_trace_id(number):
    return f"{number:032x}"


def format_span_id(number):
    return f"{number:016x}"


def make_span(
    number=1, attributes=None, *, trace=1, parent=None, name="step", start=0, end=None, **fields
):
    return build_span(
        attributes or {},
        format_trace_id(trace),
        format_span_id(number),
        name,
        parent_id=parent and format_span_id(parent),
        start_ns=EPOCH_NS + start * 10**6,
        end_ns=EPOCH_NS + (start + 10 if end is None else end) * 10**6,
        **fields,
    )


def build_usage(operation, input_tokens, output_tokens, model="gpt-4o", **fields):
    return {
        "gen_ai.operation.name": operation,
        "gen_ai.request.model": model,
        "gen_ai.usage.input_tokens": input_tokens,
        "gen_ai.usage.output_tokens": output_tokens,
        **fields,
    }
