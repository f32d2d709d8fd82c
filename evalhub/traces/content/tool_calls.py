"""A trace's tool calls, each once, from its tool spans and from the messages of its model calls."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any

import msgspec

from evalhub.traces.content.payloads import Payload
from evalhub.traces.content.spans import ParsedSpan
from evalhub.traces.conventions import LLM, TOOL
from evalhub.traces.messages import Message, Part


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Any = None
    result: Any = None
    error: str | None = None


@dataclass(slots=True, eq=False)
class _Entry:
    """One call, as its request and its result are found."""

    request: Part
    span_index: int  # of the span that recorded it first
    result: Part | None = None

    @property
    def has_result(self) -> bool:
        return self.result is not None and (self.result.value, self.result.error) != (None, None)


class _EntryIndex:
    """Entries by call id, name and arguments. Ids can be absent, reused or rewritten."""

    def __init__(self, entries: Iterable[_Entry] = ()) -> None:
        self._stacks: dict[tuple[Any, ...], list[_Entry]] = defaultdict(list)
        self._removed: set[_Entry] = set()
        self.add_entries(entries)

    def add_entries(self, entries: Iterable[_Entry]) -> None:
        for entry in entries:
            for key in _list_keys(entry.request):
                self._stacks[key].append(entry)

    def pop_match(self, part: Part) -> _Entry | None:
        """The entry that matches `part` best; of equal ones, the last that was added."""
        for key in _list_keys(part):
            stack = self._stacks[key]
            while stack:
                if (entry := stack.pop()) not in self._removed:
                    self._removed.add(entry)
                    return entry
        return None


def collect_tool_calls(spans: Sequence[ParsedSpan]) -> list[ToolCall]:
    """`spans` are in order of their start. Calls in a conversation's history are left out."""
    sources = [index for index, parsed in enumerate(spans) if parsed.operation == LLM]
    if not sources:  # an agent's span may have recorded the whole conversation
        with_messages = (i for i, each in enumerate(spans) if each.input.messages)
        sources = [next(with_messages, 0)]
    entries = _collect_entries(spans, set(sources))
    # The last input usually repeats every call and result, so the others need not be parsed.
    entries = _merge_input(entries, spans[sources[-1]], sources[-1])
    for next_source, group in groupby(entries, lambda each: bisect_right(sources, each.span_index)):
        siblings = list(group)
        if next_source < len(sources) and not all(entry.has_result for entry in siblings):
            messages = reversed(_get_turn(spans[sources[next_source]].input))
            _assign_results(
                siblings, [*takewhile(lambda each: each.role == "tool", messages)][::-1]
            )
    return [
        ToolCall(
            entry.request.name or "",
            entry.request.value,
            entry.result.value if entry.result else None,
            entry.result.error if entry.result else None,
        )
        for entry in entries
    ]


def _collect_entries(spans: Sequence[ParsedSpan], sources: set[int]) -> list[_Entry]:
    """The calls that `sources` requested, with the results of their spans, and other tool spans."""
    entries: list[_Entry] = []
    pending = _EntryIndex()
    last_requests: dict[bytes, tuple[list[_Entry], ParsedSpan]] = {}
    last_tool_spans: dict[str | None, ParsedSpan] = {}
    for index, parsed in enumerate(spans):
        if parsed.operation == TOOL:
            call = parsed.tool_call
            if (other := last_tool_spans.get(call.name)) and _is_same_tool_call(other, parsed):
                continue
            last_tool_spans[call.name] = parsed
            if not (entry := pending.pop_match(call)):
                entries.append(entry := _Entry(call, index))
            entry.result = parsed.tool_result
        elif index in sources and (requested := _read_entries(_get_turn(parsed.output), index)):
            key = _encode_json([(entry.request.name, entry.request.value) for entry in requested])
            if key in last_requests:
                (first, *_), other = last_requests[key]
                call_ids = {first.request.call_id, requested[0].request.call_id} - {None}
                if len(call_ids) < 2 and parsed.span.start_ns < other.span.end_ns:
                    continue  # a second instrumentation recorded the same model call
            last_requests[key] = requested, parsed
            entries += requested
            pending.add_entries(reversed(requested))
    return entries


def _merge_input(entries: list[_Entry], source: ParsedSpan, source_index: int) -> list[_Entry]:
    """`entries` with the results in the input of `source`, after the calls that only it has."""
    earlier = _EntryIndex(entry for entry in entries if entry.span_index < source_index)
    unmatched = []
    for repeated in reversed(_read_entries(_get_turn(source.input), -1)):
        if entry := earlier.pop_match(repeated.request):
            entry.request = repeated.request  # a span may have lost the arguments' names
            entry.result = entry.result if entry.has_result else repeated.result
        else:
            unmatched.append(repeated)
    return [*reversed(unmatched), *entries]


def _get_turn(payload: Payload) -> list[Message]:
    """Truncated messages may end in an earlier turn, or within a call's arguments."""
    return [] if payload.is_truncated else payload.current_turn


def _read_entries(messages: Sequence[Message], span_index: int) -> list[_Entry]:
    """The calls in `messages`, each with the result that follows it."""
    entries: list[_Entry] = []
    requested: list[_Entry] = []
    for is_result, group in groupby(messages, lambda message: message.role == "tool"):
        if is_result:
            _assign_results(requested, list(group))
        else:
            calls = [part for message in group for part in message.select_parts("tool_call")]
            requested = [_Entry(call, span_index) for call in calls]
            entries += requested
    return entries


def _assign_results(requested: Sequence[_Entry], messages: Sequence[Message]) -> None:
    """Results that name neither a call nor a tool are in the order of the requests."""
    pending = _EntryIndex(reversed(requested))
    results = [part for message in messages for part in message.select_parts("tool_result")]
    for position, result in enumerate(results):
        entry = pending.pop_match(result)
        if not entry and not (result.call_id or result.name) and len(results) == len(requested):
            entry = requested[position]
        if entry and not entry.has_result:
            entry.result = result


def _is_same_tool_call(outer: ParsedSpan, inner: ParsedSpan) -> bool:
    """Whether two spans of one tool, such as a framework's and an MCP server's, cover one call."""
    first, second = outer.tool_call, inner.tool_call
    if first.call_id and first.call_id == second.call_id:
        return inner.span.start_ns < outer.span.end_ns
    return inner.enclosing_tool is outer and second.value in (None, first.value)


def _list_keys(part: Part) -> list[tuple[Any, ...]]:
    """From the most specific to the least."""
    arguments = _encode_json(part.value) if part.type == "tool_call" and part.value else None
    keys = [
        ("id, name and arguments", part.call_id, part.name, arguments),
        ("id and name", part.call_id, part.name),
        ("name and arguments", part.name, arguments),
        ("id", part.call_id),
        ("name", part.name),
        ("arguments", arguments),
    ]
    return [key for key in keys if None not in key]


def _encode_json(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")
