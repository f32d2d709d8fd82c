"""A trace's spans as a tree. Each span's content is parsed on demand, and at most once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from evalhub import jsontext
from evalhub.traces.content.payloads import Payload, parse_payload
from evalhub.traces.conventions import AGENT, LLM, OTHER, RETRIEVAL, TOOL, reading
from evalhub.traces.conventions.reading import Field
from evalhub.traces.conventions.sources import decode_json_string
from evalhub.traces.messages import Part, parse_messages
from evalhub.traces.messages.calls import is_object_dump, unwrap_call
from evalhub.traces.messages.tool_results import build_tool_result, format_tool_error
from evalhub.traces.messages.types import get_first
from evalhub.traces.spans import SpanData, get_start_order
from evalhub.traces.tree import find_root_span, walk_tree

MAX_TREE_DEPTH = 64  # deeper spans count as siblings at this depth, which keeps searches linear
# What lies under any other span, such as a tool's sub-agent, is not said to the user.
MAIN_OPERATIONS = (AGENT, LLM, OTHER)

_INPUT_MESSAGES, _OUTPUT_MESSAGES = Field("input_messages"), Field("output_messages")
_TRACE_INPUT, _TRACE_OUTPUT = Field("trace_input"), Field("trace_output")
_SYSTEM_PROMPT, _DOCUMENTS = Field("system_prompt"), Field("documents")
_TOOL_CALL_ID = Field("tool_call_id")
_DOCUMENT_TEXT_KEYS = ("page_content", "pageContent", "content", "text")
_DOCUMENT_WRAPPER_KEYS = ("documents", "output", "kwargs", "node", "document")


class ParsedSpan:
    def __init__(self, span: SpanData) -> None:
        self.span = span
        # Not `span.kind`, which an older parser may have stored.
        self.operation = reading.read_operation(span.attributes, span.name)
        self.children: list[ParsedSpan] = []
        self.enclosing_tool: ParsedSpan | None = None
        self.main_path: list[ParsedSpan] = []  # cached by `find_main_path`
        # These two also hold if they do for a descendant.
        self.has_model_call = self.operation in (LLM, AGENT)
        self.has_tool_span = self.operation == TOOL

    @cached_property
    def model_branches(self) -> list[ParsedSpan]:
        """The children that lead to a model call, other than through a tool or a guardrail."""
        return [
            child
            for child in self.children
            if child.has_model_call and child.operation in MAIN_OPERATIONS
        ]

    @cached_property
    def input(self) -> Payload:
        if self.operation == TOOL:
            return _build_tool_payload(self.span.input, self.tool_call)
        return self._select_payload(_INPUT_MESSAGES, reading.INPUT, "user")

    @cached_property
    def output(self) -> Payload:
        if self.operation == TOOL:
            return _build_tool_payload(self.span.output, self.tool_result)
        return self._select_payload(_OUTPUT_MESSAGES, reading.OUTPUT, "assistant")

    @cached_property
    def error(self) -> str | None:
        """The message if the span failed."""
        failed, message = reread_error(self.span)
        return (message or "No error message was recorded.") if failed else None

    @cached_property
    def system_prompt(self) -> str | None:
        if value := self._read_json(_SYSTEM_PROMPT):
            messages = parse_messages([{"role": "system", "content": value}], "system") or []
        else:
            # One copy of the input may have it although another does not.
            copies = reading.INPUT.read_all(self.span.attributes, self.span.events)
            parsed_copies = (parse_messages(each, "user") or [] for each in copies)
            messages = next(
                (
                    found
                    for found in chain([self.input.messages], parsed_copies)
                    if any(message.role == "system" for message in found)
                ),
                [],
            )
        texts = (message.text for message in messages if message.role == "system")
        return "\n\n".join(filter(None, texts)) or None

    @cached_property
    def documents(self) -> list[str]:
        if self.operation in (LLM, TOOL):
            return []
        recorded = self._read_json(_DOCUMENTS)
        if recorded is None and self.operation == RETRIEVAL:
            recorded = unwrap_call(self._read_json(reading.OUTPUT))
        return list(_extract_texts(recorded))

    @cached_property
    def tool_call(self) -> Part:
        """What a tool span was called with."""
        match arguments := self._read_json(reading.TOOL_ARGUMENTS):
            case [{"role": "tool", "content": content}] | [
                {"role": _, "parts": [{"type": "tool_call", "arguments": content}]}
            ]:
                arguments = jsontext.parse_embedded_json(content)
        name = reading.read_tool_name(self.span.attributes, self.span.name)
        call_id = _TOOL_CALL_ID.read_label(self.span.attributes)
        return Part("tool_call", unwrap_call(arguments), name, call_id and call_id.strip('"'))

    @cached_property
    def tool_result(self) -> Part:
        part = build_tool_result(decode_json_string(self._read_json(reading.TOOL_RESULT)))
        error = self.error or part.error
        if not error and any(
            is_failed_mcp_call(child.span, self.tool_call.name) for child in self.children
        ):
            error = format_tool_error(part.value)
        return replace(part, error=error)

    def walk_main_spans(self) -> Iterator[ParsedSpan]:
        """This span and its descendants, except for tools, retrieval and guardrails."""
        stack = [self]
        while stack:
            yield (parsed := stack.pop())
            stack += [child for child in parsed.children if child.operation in MAIN_OPERATIONS]

    def _read_json(self, field: Field) -> Any:
        value = field.read_first(self.span.attributes, self.span.events)
        return jsontext.parse_embedded_json(value)

    def _select_payload(self, preferred: Field, recorded: Field, role: str) -> Payload:
        """The first copy that has complete messages, or else the first copy."""
        fallback = Payload()
        for field in (preferred, recorded):
            for value in field.read_all(self.span.attributes, self.span.events):
                payload = parse_payload(value, role)
                if payload.messages and not payload.is_truncated:
                    return payload
                if fallback == Payload():
                    fallback = payload
        return fallback


def build_tree(spans: Sequence[SpanData]) -> tuple[ParsedSpan, list[ParsedSpan]]:
    """The root, which adopts spans that lack a parent, and all spans in order of their start."""
    ordered = sorted(spans, key=get_start_order)
    root_span = find_root_span(ordered)
    root = ParsedSpan(root_span or SpanData(0, "", ordered[0].span_id))
    parsed_spans = []
    edges = []
    ancestors = [root]
    for span, depth in walk_tree(ordered):
        del ancestors[min(depth, MAX_TREE_DEPTH) + 1 :]
        parent, parsed = ancestors[-1], root if span is root_span else ParsedSpan(span)
        if parsed is not root:
            parsed.enclosing_tool = parent if parent.operation == TOOL else parent.enclosing_tool
            parent.children.append(parsed)
            edges.append((parent, parsed))
        ancestors.append(parsed)
        parsed_spans.append(parsed)
    for parent, child in reversed(edges):
        parent.has_model_call |= child.has_model_call and child.operation in MAIN_OPERATIONS
        parent.has_tool_span |= child.has_tool_span
    parsed_spans.sort(key=lambda parsed: get_start_order(parsed.span))
    return _add_declared_content(root, ordered), parsed_spans


def reread_error(span: SpanData) -> tuple[bool, str | None]:
    """`read_error` for a stored span, which an older parser may have read differently."""
    status = reading.STATUS_ERROR if span.error else reading.STATUS_OK
    message = span.error_message or ""
    return reading.read_error(span.kind, status, message, span.attributes, span.events)


def is_failed_mcp_call(span: SpanData, tool_name: str | None) -> bool:
    """Some frameworks drop a result's `isError`. The MCP span below the tool's keeps it."""
    return (
        span.error
        and span.attributes.get("mcp.method.name") == "tools/call"
        and span.name.endswith(f" {tool_name}")
    )


def _add_declared_content(root: ParsedSpan, spans: Sequence[SpanData]) -> ParsedSpan:
    """A span above `root` with the input and output that the application declared for the trace."""
    outer = SpanData(0, "", root.span.span_id)
    declared = {}
    for span in spans:
        for key, field in (("input.value", _TRACE_INPUT), ("output.value", _TRACE_OUTPUT)):
            if (value := field.read_first(span.attributes)) is not None:
                declared[key] = value
    if not declared:
        return root
    parsed = ParsedSpan(replace(outer, attributes=declared))
    parsed.children, parsed.has_model_call = [root], root.has_model_call
    return parsed


def _build_tool_payload(recorded: Any, part: Part) -> Payload:
    is_wrapped = jsontext.parse_embedded_json(recorded) != part.value
    return Payload(value=part.value if is_wrapped else recorded)


def _extract_texts(value: Any) -> Iterable[str]:
    if isinstance(value, list):
        return chain.from_iterable(map(_extract_texts, value))
    if isinstance(value, dict):
        return _extract_texts(get_first(value, *_DOCUMENT_TEXT_KEYS, *_DOCUMENT_WRAPPER_KEYS))
    return [value] if value and isinstance(value, str) and not is_object_dump(value) else []
