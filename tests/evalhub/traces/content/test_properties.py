"""Whatever a sender puts on its spans, reading them neither raises nor takes long."""

import json
import random
from dataclasses import asdict

import pytest

from evalhub import jsontext
from evalhub.traces.content import (
    read_chat,
    read_span_content,
    read_trace_content,
    read_trace_labels,
)
from tests.evalhub.traces.content.builders import (
    ANSWER,
    QUESTION,
    build_content_span,
    build_model_span,
)
from tests.evalhub.traces.content.test_formats import EXCHANGES
from tests.evalhub.traces.content.test_recordings import RECORDING_NAMES, load_recording

ODD_VALUES = [
    None,
    True,
    0,
    -1.5,
    "",
    "user",
    "{",
    "\x00",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"role": []},
]
MUTATION_RATE = 0.06


def mutate_value(value, generator):
    """A copy of `value` with some members replaced, also within JSON text."""
    if generator.random() < MUTATION_RATE:
        if isinstance(value, str) and generator.random() < 0.5:
            return value[: generator.randint(0, len(value))]
        return generator.choice(ODD_VALUES)
    if isinstance(value, dict):
        return mutate_members(value, generator)
    if isinstance(value, list):
        return [mutate_value(member, generator) for member in value]
    parsed = jsontext.parse_embedded_json(value)
    return value if parsed is value else json.dumps(mutate_value(parsed, generator))


def mutate_members(mapping, generator):
    kept = (key for key in mapping if generator.random() >= MUTATION_RATE)
    return {key: mutate_value(mapping[key], generator) for key in kept}


def assert_readable(spans):
    read_trace_labels(spans)
    for content in (read_trace_content(spans), *map(read_span_content, spans)):
        assert (content.output is None) == bool(content.no_answer_reason)
        assert content.span_id in {each.span_id for each in spans}
        assert all(isinstance(text, str) for text in content.documents)
        assert all(isinstance(call.name, str) for call in content.tool_calls)
        assert jsontext.loads(jsontext.dumps(asdict(content))) == asdict(content)
    for chat in map(read_chat, spans):
        assert all(isinstance(message.text, str) for message in (*chat.input, *chat.output))


@pytest.mark.parametrize("name", RECORDING_NAMES)
def test_mutated_recording_is_readable(name):
    generator = random.Random(name)
    for _ in range(4):
        _, (*_, spans) = load_recording(name)
        for each in spans:
            each.attributes = mutate_members(each.attributes, generator)
            for event in each.events:
                event["attributes"] = mutate_members(event["attributes"], generator)
            if generator.random() < MUTATION_RATE:
                each.parent_id = generator.choice(spans).span_id
        assert_readable(spans)


@pytest.mark.parametrize("name", EXCHANGES)
def test_mutated_messages_are_readable(name):
    generator = random.Random(name)
    for _ in range(100):
        input, output = (mutate_value(side, generator) for side in EXCHANGES[name])
        assert_readable(
            [build_content_span(1, input, output, kind=generator.choice(["LLM", "TOOL"]))]
        )


def test_deep_trace_with_a_choice_at_each_level_is_readable():
    spans = [build_content_span(1)]
    for number in range(2, 1500, 2):
        parent = max(number - 2, 1)
        spans.append(build_content_span(number, kind="AGENT", parent=parent))
        spans.append(build_model_span(number + 1, QUESTION, ANSWER, parent=parent))
    assert read_trace_content(spans).output == ANSWER


@pytest.mark.parametrize("text", ["[" * 10**5, '{"messages":' * 10**4, "[" * 99 + "]" * 99])
def test_deeply_nested_json_is_readable(text):
    assert_readable([build_content_span(1, text, text, kind="RETRIEVER")])
