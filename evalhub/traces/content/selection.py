"""A trace's question and answer: the outermost span on the main path that has one supplies it."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from evalhub import jsontext
from evalhub.traces.content.answers import (
    NO_MODEL_CALL,
    NOT_RECORDED,
    Answer,
    describe_failure,
    read_answer,
    read_question,
)
from evalhub.traces.content.main_path import (
    find_first_call,
    find_main_path,
    is_auxiliary,
    read_branch_answer,
)
from evalhub.traces.content.spans import MAIN_OPERATIONS, ParsedSpan
from evalhub.traces.conventions import INDEXING, LLM, RETRIEVAL, TOOL
from evalhub.traces.conventions.reading import Field, collect_entries
from evalhub.traces.conventions.sources import decode_json_string
from evalhub.traces.messages import parse_messages
from evalhub.traces.messages.calls import is_object_dump

MAX_QUERY_COUNT = 20  # of retrievals whose query is searched for in a prompt

_JOINED_OUTPUT_MARKERS = collect_entries("joined_output_markers")
_TEMPLATE_VARIABLES = Field("template_variables")
# Where an application's own objects keep the question, from the likeliest, and the answer.
_QUESTION_KEYS = (
    *("question", "query", "query_str", "user_input", "user_message", "user_query", "user_msg"),
    *("userInput", "userMessage", "input", "inputs", "prompt", "task", "message", "args"),
)
_ANSWER_KEYS = (
    *("answer", "final_answer", "final_output", "output", "output_text", "result", "response"),
    *("reply", "text", "content", "message", "raw", "generation"),
)


def find_answer(root: ParsedSpan) -> tuple[Answer, ParsedSpan | None]:
    """The final answer, and the span that supplied it."""
    if root.operation in (RETRIEVAL, TOOL) and not root.has_model_call:
        return Answer(reason=NO_MODEL_CALL), None
    path = find_main_path(root)
    reason = NOT_RECORDED
    for parsed in path:
        answer = read_answer(parsed)
        if answer.value is not None and parsed is not path[-1]:
            answer = _refine_answer(answer.value, parsed)
        if answer.value is not None:
            return answer, parsed
        if parsed.error or parsed.operation == INDEXING:
            return describe_failure(parsed) if parsed.error else answer, None
        if answer.reason and answer.reason != NOT_RECORDED:
            reason = answer.reason
    children = (child for parsed in root.walk_main_spans() for child in parsed.children)
    if not root.has_model_call and any(each.operation not in MAIN_OPERATIONS for each in children):
        reason = NO_MODEL_CALL
    return Answer(reason=reason), None


def find_question(root: ParsedSpan, spans: Sequence[ParsedSpan]) -> tuple[Any, ParsedSpan | None]:
    """The user's question, and the span that supplied it."""
    path = find_main_path(root)
    for index, parsed in enumerate(path):
        question, source = _read_own_question(parsed), parsed
        if question is None and (stage := _find_first_stage(path[index:])):
            question, source = _find_leading_question(stage)
        if question is not None:
            return _remove_template(question, source, spans), source
    return None, None


def may_be_refined(root: ParsedSpan) -> bool:
    """Whether spans below `root` could change the question or the answer that it recorded."""
    values = [jsontext.parse_embedded_json(each.value) for each in (root.input, root.output)]
    return (
        bool(root.error)
        or root.input.is_truncated
        or _is_placeholder(root.output.value)
        or any(isinstance(value, dict | list) or is_object_dump(value) for value in values)
        or any(key in root.span.attributes for key in _JOINED_OUTPUT_MARKERS)
    )


def _refine_answer(value: Any, source: ParsedSpan) -> Answer:
    """`value` less what the model calls below `source` show to be no part of the answer."""
    completion = read_answer(find_main_path(source)[-1]).value
    is_state = _is_framework_state(source.output.value, source)
    for key, text in _list_text_fields(source.output.value):
        if key in _ANSWER_KEYS and _is_section_of(completion, text):
            return Answer(text)
        if is_state and key == "answer" and not is_object_dump(text):
            return Answer(text)
    if is_state or (source.model_branches and _is_placeholder(source.output.value)):
        return Answer()
    if isinstance(value, str) and value != completion:
        # Some agents join all of the model's text, including what it said before a tool call.
        remainder = value.strip()
        for call in sorted(source.walk_main_spans(), key=lambda parsed: parsed.span.start_ns):
            for message in call.output.messages if call.operation == LLM else ():
                if message.text and message.select_parts("tool_call"):
                    remainder = remainder.removeprefix(message.text).lstrip()
        if remainder == completion or (source.error and not remainder):
            return Answer(remainder or None)
    return Answer(value)


def _is_placeholder(value: Any) -> bool:
    """Whether `value` is what a function returns when it streams or sends its answer itself."""
    value = jsontext.parse_embedded_json(value)
    if isinstance(value, dict):
        return all(key in _ANSWER_KEYS and each in (None, "") for key, each in value.items())
    return isinstance(value, str) and (value == "None" or is_object_dump(decode_json_string(value)))


def _is_section_of(completion: Any, text: str) -> bool:
    """Whether `text` has lines of its own in `completion`, or ends it as after `Final Answer:`."""
    if not isinstance(completion, str):
        return False
    return f"\n{text}\n" in f"\n{completion}\n" or completion.endswith(f": {text}")


def _read_own_question(parsed: ParsedSpan) -> Any:
    """None if a span below has a better copy."""
    if not parsed.model_branches:
        return read_question(parsed)
    if parsed.input.value is not None:
        for call in (find_first_call(parsed), find_main_path(parsed)[-1]):
            if question := _select_question_field(parsed.input.value, read_question(call)):
                return question
    if parsed.input.is_truncated or _is_framework_state(parsed.input.value, parsed):
        return None
    return read_question(parsed)


def _find_leading_question(branch: ParsedSpan) -> tuple[Any, ParsedSpan]:
    while (question := _read_own_question(branch)) is None and branch.model_branches:
        branch = branch.model_branches[0]
    return question, branch


def _find_first_stage(path: Sequence[ParsedSpan]) -> ParsedSpan | None:
    """The first stage under `path[0]`, if `path[1]` ends a pipeline and lacks the question."""
    stages = path[0].model_branches
    if len(path) < 2 or path[1] not in stages:
        return None
    earlier = stages[: stages.index(path[1])]
    first = next((stage for stage in earlier if not is_auxiliary(stage, path[0])), None)
    if not first or (first_question := _find_leading_question(first)[0]) is None:
        return None
    if (final_question := _find_leading_question(path[1])[0]) is None:
        return first
    first_text, final_text = jsontext.to_text(first_question), jsontext.to_text(final_question)
    final_input = path[-1].input
    history = final_input.messages[: max(final_input.last_user_index, 0)]
    if final_text in first_text or any(message.text == first_text for message in history):
        return None
    previous_answer = read_branch_answer(earlier[-1])
    is_pipeline = bool(previous_answer) and previous_answer in final_text
    return first if is_pipeline or first_text in final_text else None


def _remove_template(prompt: Any, source: ParsedSpan, spans: Sequence[ParsedSpan]) -> Any:
    """The query of an earlier retrieval, if `prompt` wraps it and what was retrieved."""
    if not isinstance(prompt, str):
        return prompt
    earlier = takewhile(lambda parsed: parsed is not source, spans)
    # A tool's query is the model's own, and may be any word of the question.
    retrievals = (
        each for each in earlier if each.operation == RETRIEVAL and not each.enclosing_tool
    )
    for parsed in islice(retrievals, MAX_QUERY_COUNT):
        query = _select_question_field(parsed.input.value, prompt) or read_question(parsed)
        if isinstance(query, str) and query in prompt:
            markers = [f": {query}", f"\n{query}", *map(str.strip, parsed.documents)]
            if any(marker in prompt for marker in markers):
                return query
    variables = _TEMPLATE_VARIABLES.read_first(source.span.attributes)
    return _select_question_field(variables, prompt) or prompt


def _select_question_field(value: Any, prompt: Any) -> str | None:
    """The field of an application's object that the model got as `prompt`, or within it."""
    if not isinstance(prompt, str):
        return None
    fields = list(_list_text_fields(value))
    if any(text == prompt for _, text in fields):
        return prompt
    for key in _QUESTION_KEYS:
        texts = {text for name, text in fields if name == key}
        if len(texts) == 1 and (text := texts.pop()) in prompt:
            return text
    return None


def _list_text_fields(value: Any, max_depth: int = 3) -> Iterator[tuple[str, str]]:
    value = jsontext.parse_embedded_json(value)
    for key, member in value.items() if isinstance(value, dict) and max_depth else ():
        for each in (
            member if key in ("args", "messages") and isinstance(member, list) else [member]
        ):
            if not isinstance(each, str):
                yield from _list_text_fields(each, max_depth - 1)
            elif each.strip():
                yield key, each.strip()


def _is_framework_state(value: Any, parsed: ParsedSpan) -> bool:
    """Whether `value` only shows a program's objects, while a model call below has the content."""
    state = jsontext.parse_embedded_json(value) if parsed.model_branches else None
    return is_object_dump(state) or _has_nested_messages(state)


def _has_nested_messages(value: Any, max_depth: int = 3) -> bool:
    """As in the updates that a graph streams, which are keyed by node."""
    if isinstance(value, dict) and parse_messages(value.get("messages"), "assistant"):
        return True
    members = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    )
    return max_depth > 0 and any(_has_nested_messages(each, max_depth - 1) for each in members)
