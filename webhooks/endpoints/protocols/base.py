"""The interface of an agent protocol.

A protocol performs no I/O. It builds the next request from a turn's state and reads the response,
so the server and the CLI share it, and a turn resumes from its stored state after a crash.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, Self, TypedDict
from urllib.parse import urlsplit

from evalhub import jsontext
from evalhub.outbound.response import EVENT_STREAM, EndpointResponse, is_stream
from webhooks.endpoints.protocols.answers import AgentAnswer, AgentError, raise_on_error
from webhooks.endpoints.streams import DONE, parse_stream


class Message(TypedDict):
    role: str  # user, assistant or system
    content: str


@dataclass(slots=True)
class Turn:
    url: str
    agent_name: str
    conversation_id: str  # a UUID
    messages: list[Message]  # the history, then the message to send
    is_multi_turn: bool = False
    # What the protocol has learned from the server. It is kept over a conversation's turns.
    state: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.messages[-1]["content"]

    def require_single_message(self) -> str:
        """`text`, for a protocol whose server keeps the history and cannot be given one."""
        if len(self.messages) > 1 and not self.is_multi_turn:
            raise AgentError(
                f"The input has {len(self.messages)} messages, and this protocol sends one at a "
                'time. Write the input as {"turns": ["...", "..."]}.'
            )
        return self.text

    @property
    def path(self) -> str:
        return urlsplit(self.url).path.rstrip("/")

    def build_url(self, path: str) -> str:
        """`url` with another path. Its origin and query stay."""
        return urlsplit(self.url)._replace(path=path).geturl()


@dataclass(frozen=True, slots=True)
class AgentRequest:
    url: str
    body: Any = None  # JSON; None makes it a GET
    headers: Mapping[str, str] = field(default_factory=dict)
    carries_message: bool = True


@dataclass(frozen=True, slots=True)
class AgentResponse:
    status: int
    media_type: str
    text: str

    @classmethod
    def from_endpoint(cls, response: EndpointResponse) -> Self:
        text = response.text
        # Handwritten servers often leave an event stream with their framework's default type.
        is_event_stream = text.startswith(("data:", "event:")) and "\n" in text
        return cls(response.status, EVENT_STREAM if is_event_stream else response.media_type, text)

    @property
    def is_stream(self) -> bool:
        return is_stream(self.media_type)

    def parse_json(self) -> Any:
        try:
            return jsontext.loads(self.text)
        except jsontext.JsonError as error:
            raise AgentError(f"The response is not JSON: {error}.") from None

    def parse_events(self) -> Iterator[tuple[str, Any]]:
        """Each event's name and parsed data. A plain body is one event without a name."""
        if not self.is_stream:
            yield "", self.parse_json()
            return
        for name, data in parse_stream(self.media_type, self.text):
            try:
                value = jsontext.loads(data)
            except jsontext.JsonError:
                value = data
            yield (DONE, None) if data == DONE else (name, value)

    def iter_events(self) -> Iterator[tuple[str, Any]]:
        """As `parse_events`, but raises AgentError at an error event."""
        return ((name, raise_on_error(value, name)) for name, value in self.parse_events())


class Continue(Enum):
    """The turn needs another request."""

    NOW = auto()
    POLL = auto()


class AgentProtocol(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    agent_name_meaning: ClassVar[str] = ""  # what `agentName` names; empty if it is not used
    requires_agent_name: ClassVar[bool] = False
    # A `Turn.state` with which `build_request` gives the request that carries the message.
    preview_state: ClassVar[Mapping[str, Any]] = {}

    @abstractmethod
    def build_request(self, turn: Turn) -> AgentRequest: ...

    @abstractmethod
    def read_response(self, turn: Turn, response: AgentResponse) -> AgentAnswer | Continue:
        """Read a 2xx response, updating `turn.state`. Raises AgentError if it has no answer."""

    def should_resend(self, turn: Turn, response: AgentResponse) -> bool:
        """Whether a response of any status rejects only the protocol version, now changed."""
        return False
