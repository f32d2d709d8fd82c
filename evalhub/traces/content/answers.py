"""The question and the answer of one span, whatever is below it."""

import re
from typing import Any, NamedTuple

from evalhub import jsontext
from evalhub.traces.content.spans import ParsedSpan
from evalhub.traces.conventions import AGENT, INDEXING, LLM, TOOL
from evalhub.traces.conventions.reading import collect_entries
from evalhub.traces.messages import Message

NOT_RECORDED = "No output was recorded. Is content capture on?"
NO_MODEL_CALL = "There is no answer: only indexing, retrieval or tools ran."
ONLY_TOOL_REQUEST = "There is no answer: the model only requested a tool call."
ONLY_TOOL_RESULT = "There is no answer: the output ends with a tool's result."
NO_TEXT = "There is no answer: the output has no text."
TRUNCATED = "The output was truncated, probably by the exporter's attribute length limit."
MAX_QUOTED_ERROR_LENGTH = 200

_is_output_tool = re.compile("|".join(collect_entries("output_tools"))).fullmatch


class Answer(NamedTuple):
    value: Any = None
    reason: str | None = None  # why `value` is None


def read_question(parsed: ParsedSpan) -> Any:
    payload = parsed.input
    if (index := payload.last_user_index) < 0:
        return payload.value
    if payload.is_truncated and _read_last_message(payload.current_turn).value is not None:
        return None  # that question was answered, so the latest one is past the cut
    message = payload.messages[index]
    attachments = " ".join(f"[{part.value}]" for part in message.select_parts("media"))
    return message.text or attachments or None


def read_answer(parsed: ParsedSpan) -> Answer:
    payload = parsed.output
    if parsed.operation == INDEXING:
        answer = Answer(reason=NO_MODEL_CALL)
    elif payload.is_truncated:
        answer = Answer(reason=TRUNCATED)
    elif payload.messages:
        answer = _read_last_message(payload.current_turn)
    elif parsed.operation != TOOL and _is_blank(payload.value, parsed):
        answer = Answer(reason=NO_TEXT)
    else:
        answer = Answer(payload.value, NOT_RECORDED if payload.value is None else None)
    # An application may return an apology and mark its span. A model's text is then incomplete.
    if parsed.error and (answer.value is None or parsed.operation in (LLM, AGENT)):
        return describe_failure(parsed)
    return answer


def describe_failure(parsed: ParsedSpan) -> Answer:
    subject = "the model call" if parsed.operation == LLM else f"the span '{parsed.span.name}'"
    message = (parsed.error or "")[:MAX_QUOTED_ERROR_LENGTH].partition("Traceback")[0].strip()
    return Answer(reason=f"There is no answer: {subject} failed ({message}).")


def _is_blank(value: Any, parsed: ParsedSpan) -> bool:
    """Tracing decorators record an absent return value as JSON. A model's `null` is its reply."""
    blank_values = ("",) if parsed.operation == LLM else ("", '""', "null")
    return isinstance(value, str) and value.strip() in blank_values


def _read_last_message(turn: list[Message]) -> Answer:
    if not turn:
        return Answer(reason=NO_TEXT)
    last = turn[-1]
    if last.role == "tool":
        return Answer(reason=ONLY_TOOL_RESULT)
    calls = last.select_parts("tool_call")
    for call in calls:
        if _is_output_tool(call.name or ""):
            match call.name, call.value:
                case "final_answer", {"answer": value}:
                    return Answer(jsontext.to_text(value))
            return Answer(jsontext.to_text(call.value))
    if calls:
        return Answer(reason=ONLY_TOOL_REQUEST)
    return Answer(last.text) if last.text and last.role == "assistant" else Answer(reason=NO_TEXT)
