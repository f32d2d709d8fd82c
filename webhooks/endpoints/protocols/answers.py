"""Collecting an agent's final answer and tool calls, whatever protocol carries them."""

from dataclasses import dataclass
from typing import Any, NoReturn

from evalhub import jsontext
from webhooks.endpoints.payloads import as_object, find_error_reason, is_error_event
from webhooks.endpoints.reasoning import strip_reasoning


class AgentError(Exception):
    """A call to an agent has no final answer. The message may quote the server, so redact it."""

    def __init__(self, message: str, *, kind: str = "bad_reply", has_reason: bool = False) -> None:
        super().__init__(message)
        self.kind = kind  # as in Failure
        self.has_reason = has_reason  # if false, the start of the response helps to explain it


@dataclass(slots=True)
class AgentToolCall:
    name: str
    arguments: Any = None
    result: Any = None
    error: str | None = None


@dataclass(slots=True)
class AgentAnswer:
    text: str
    tool_calls: list[AgentToolCall]


class AnswerBuilder:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._ordered_calls: list[AgentToolCall] = []
        self._calls: dict[str, AgentToolCall] = {}  # the latest with each id
        self._argument_pieces: dict[str, list[str]] = {}
        self._unanswered: dict[str, None] = {}

    @property
    def text(self) -> str:
        return strip_reasoning("".join(self._pieces))

    def add_text(self, text: Any) -> None:
        if isinstance(text, str):
            self._pieces.append(text)

    def clear_text(self) -> None:
        self._pieces.clear()

    def replace_text(self, text: Any) -> None:
        if isinstance(text, str) and text.strip():
            self._pieces = [text]

    def add_tool_call(self, call_id: Any, name: Any, arguments: Any = None) -> None:
        """Text before a tool call is not the answer. A call that is reported again counts once."""
        key = str(call_id or f"call-{len(self._calls)}")
        arguments = None if arguments == "" else jsontext.parse_embedded_json(arguments)
        if key not in self._calls or self._is_reused_id(key, name, arguments):
            self._create_call(key, name)
            self._unanswered[key] = None
            self.clear_text()
        if arguments is not None:
            self._calls[key].arguments = arguments
            self._argument_pieces.pop(key, None)

    def add_argument_text(self, call_id: Any, text: Any) -> None:
        if text and isinstance(text, str):
            self._argument_pieces.setdefault(str(call_id), []).append(text)

    def add_tool_result(
        self, call_id: Any, result: Any, *, name: Any = None, is_error: bool = False
    ) -> None:
        """Without a `call_id`, the result belongs to the oldest call that has none."""
        key = str(call_id or next(iter(self._unanswered), f"call-{len(self._calls)}"))
        self._unanswered.pop(key, None)
        call = self._calls.get(key) or self._create_call(key, name)
        result = jsontext.parse_embedded_json(result)
        if is_error or as_object(result).get("isError") is True:
            call.error = find_error_reason(result)
        else:
            call.result = result

    def build_answer(self) -> AgentAnswer:
        for key in self._calls:
            self._join_arguments(key)
        if self.text.strip():
            return AgentAnswer(self.text, self._ordered_calls)
        for key in self._unanswered:
            raise_paused(f"the result of the tool {self._calls[key].name}")
        raise AgentError("The agent ended without a final answer.")

    def _create_call(self, key: str, name: Any) -> AgentToolCall:
        self._calls[key] = call = AgentToolCall(str(name or "tool"))
        self._ordered_calls.append(call)
        return call

    def _join_arguments(self, key: str) -> None:
        if pieces := self._argument_pieces.pop(key, None):
            self._calls[key].arguments = jsontext.parse_embedded_json("".join(pieces))

    def _is_reused_id(self, key: str, name: Any, arguments: Any) -> bool:
        """Some models number their calls from zero in each step."""
        if key in self._unanswered:
            return False
        self._join_arguments(key)
        call = self._calls[key]
        has_other_arguments = (
            None not in (arguments, call.arguments) and arguments != call.arguments
        )
        return has_other_arguments or bool(name and name != call.name)


def raise_on_error(value: Any, event_name: str = "") -> Any:
    """Returns `value`, unless it is an error object or the data of an error event."""
    if is_error_event(event_name, value):
        raise_failure(value)
    return value


def raise_failure(error: Any) -> NoReturn:
    raise AgentError(f"The agent reported an error: {find_error_reason(error)}", has_reason=True)


def raise_paused(waiting_for: Any) -> NoReturn:
    message = f"The agent paused before answering, to wait for: {jsontext.to_text(waiting_for)}"
    raise AgentError(message, has_reason=True)


def raise_incomplete(reason: Any) -> NoReturn:
    message = f"The agent stopped before its answer was complete ({reason})."
    raise AgentError(message, has_reason=True)


def raise_truncated_stream(terminal_event: str) -> NoReturn:
    message = f"The stream ended without {terminal_event}, so the answer is incomplete."
    raise AgentError(message, has_reason=True)
