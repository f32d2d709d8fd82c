"""What was said in a span or a trace. These are pure functions of the spans."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.traces.content.answers import NOT_RECORDED, read_answer, read_question
from evalhub.traces.content.labels import Labels, read_trace_labels
from evalhub.traces.content.main_path import find_main_path
from evalhub.traces.content.selection import find_answer, find_question, may_be_refined
from evalhub.traces.content.spans import ParsedSpan, build_tree
from evalhub.traces.content.tool_calls import ToolCall, collect_tool_calls
from evalhub.traces.conventions import AGENT, LLM
from evalhub.traces.messages import Message, Part
from evalhub.traces.spans import SpanData

__all__ = [
    "PARSER_VERSION",
    "Chat",
    "Content",
    "Labels",
    "ToolCall",
    "read_chat",
    "read_input_content",
    "read_root_content",
    "read_span_content",
    "read_trace_content",
    "read_trace_labels",
]

PARSER_VERSION = 1  # raise it when a release reads the same spans differently


@dataclass(frozen=True, slots=True, kw_only=True)
class Content:
    """`input` and `output` are plain text, or as sent if they are in no known message format."""

    input: Any = None  # the latest user message
    output: Any = None  # the final answer, without reasoning or tool calls
    no_answer_reason: str | None = None  # a sentence, when `output` is None
    system_prompt: str | None = None
    # The user message that the answering model got, where it is not `input`: a filled-in template.
    model_prompt: str | None = None
    history: list[dict[str, str]] = field(default_factory=list)  # earlier turns: role, content
    tool_calls: list[ToolCall] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    span_id: str | None = None  # of the span that supplied the answer, else the question


class Chat(NamedTuple):
    """A side that is absent or in no known message format is empty."""

    input: list[Message]
    output: list[Message]


def read_span_content(span: SpanData) -> Content:
    """The content of one span, whatever is below it."""
    parsed = ParsedSpan(span)
    question, answer = read_question(parsed), read_answer(parsed)
    return Content(
        input=question,
        output=answer.value,
        no_answer_reason=answer.reason,
        system_prompt=parsed.system_prompt,
        history=_read_history(parsed, question),
        tool_calls=collect_tool_calls([parsed]),
        documents=parsed.documents,
        span_id=span.span_id,
    )


def read_input_content(value: Any) -> Content:
    """The content of an input that no span carries, such as a dataset item's."""
    return read_span_content(SpanData(0, "", "", attributes={"input.value": value}))


def read_trace_content(spans: Sequence[SpanData]) -> Content:
    if not spans:
        return Content(no_answer_reason=NOT_RECORDED)
    return _read_tree_content(*build_tree(spans))


def _read_tree_content(root: ParsedSpan, parsed_spans: Sequence[ParsedSpan]) -> Content:
    path = find_main_path(root)
    answer, answer_source = find_answer(root)
    question, question_source = find_question(root, parsed_spans)
    sources = [parsed for parsed in reversed(path) if parsed.operation in (LLM, AGENT)]
    sources += filter(None, [question_source])
    prompt = read_question(path[-1]) if path[-1].operation == LLM else None
    source = answer_source or question_source or root
    return Content(
        input=question,
        output=answer.value,
        no_answer_reason=answer.reason,
        system_prompt=next(filter(None, (each.system_prompt for each in sources)), None),
        model_prompt=prompt if isinstance(prompt, str) and prompt != question else None,
        history=next(filter(None, (_read_history(each, question) for each in sources)), []),
        tool_calls=collect_tool_calls(parsed_spans),
        documents=list(dict.fromkeys(text for each in parsed_spans for text in each.documents)),
        span_id=source.span.span_id,
    )


def read_root_content(root: SpanData) -> Content | None:
    """A trace's content by its root alone, or None if other spans could change what it has.

    They may still supply a question or an answer that it lacks.
    """
    tree, [parsed] = build_tree([root])
    return None if may_be_refined(parsed) else _read_tree_content(tree, [parsed])


def read_chat(span: SpanData) -> Chat:
    parsed = ParsedSpan(span)
    messages = parsed.input.messages
    if messages and parsed.system_prompt and all(each.role != "system" for each in messages):
        messages = [Message("system", [Part("text", parsed.system_prompt)]), *messages]
    return Chat([each for each in messages if each.parts], parsed.output.messages)


def _read_history(parsed: ParsedSpan, question: Any) -> list[dict[str, str]]:
    """The messages before the last user message that holds `question`."""
    messages = parsed.input.messages
    text = question if isinstance(question, str) else ""
    indexes = (i for i, each in enumerate(messages) if each.role == "user" and text in each.text)
    history = []
    for message in messages[: max(indexes, default=0)]:
        results = (jsontext.to_text(part.value) for part in message.select_parts("tool_result"))
        if message.role != "system" and (content := message.text or "\n".join(results)):
            history.append({"role": message.role, "content": content})
    return history
