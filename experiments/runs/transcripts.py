"""What a row keeps of its conversation: the turns, their traces, and the responses' tool calls."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from evalhub.traces.content import read_trace_content
from evalhub.traces.spans import load_trace_spans
from evalhub.traces.state import COMPLETE, MISSING, PARTIAL, get_trace_state
from evalhub.traces.trajectory import Trajectory, build_tool_step, build_trajectory
from webhooks.endpoints.conversations import Conversation, TurnRecord
from webhooks.scorers.context import EvaluationContext


class TurnEvidence(NamedTuple):
    state: str
    steps: list[dict[str, Any]]
    tool_calls: list[dict[str, Any]]
    documents: Sequence[str]


def describe_turns(conversation: Conversation | None) -> list[dict[str, Any]]:
    """The transcript as the API and exports show it. It is empty for an item without turns."""
    if not (conversation and conversation.is_multi_turn):
        return []
    return [
        {
            "input": turn.message,
            "output": turn.answer,
            "trace_id": turn.trace_id,
            "latency_ms": turn.duration_ms,
        }
        for turn in conversation.turns
    ]


def list_tool_calls(conversation: Conversation | None) -> list[dict[str, Any]]:
    turns = conversation.turns if conversation else []
    return [asdict(call) for turn in turns for call in turn.tool_calls]


def add_transcript(context: EvaluationContext, conversation: Conversation) -> None:
    """The last turn is the question, and the earlier turns are the history."""
    if conversation.is_multi_turn:
        context.history = conversation.list_messages()[:-2]
        context.question, context.model_prompt = conversation.turns[-1].message, None


def add_turn_evidence(
    context: EvaluationContext, instance_id: int, conversation: Conversation
) -> None:
    """Extend what the last turn's trace gave `context` to all turns and their responses."""
    if not conversation.is_multi_turn and context.tool_calls:
        return
    evidence = load_evidence(instance_id, conversation)
    if context.trace_state != PARTIAL:  # else spans were still arriving at the deadline
        context.trace_state = evidence.state
    context.tool_calls = evidence.tool_calls
    context.trajectory = Trajectory(context.trace_state, evidence.steps)
    context.documents = evidence.documents or context.documents
    add_transcript(context, conversation)


def load_evidence(instance_id: int, conversation: Conversation) -> TurnEvidence:
    """The evidence of all turns, in order. It is complete only if each turn's is."""
    # A server that reveals tool calls in one response would have revealed them in the others.
    reveals_calls = any(turn.tool_calls for turn in conversation.turns)
    turns = [_load_turn_evidence(instance_id, turn, reveals_calls) for turn in conversation.turns]
    states = {turn.state for turn in turns}
    return TurnEvidence(
        states.pop() if len(states) == 1 else PARTIAL,
        [step for turn in turns for step in turn.steps],
        [call for turn in turns for call in turn.tool_calls],
        list(dict.fromkeys(text for turn in turns for text in turn.documents)),
    )


def _load_turn_evidence(instance_id: int, turn: TurnRecord, reveals_calls: bool) -> TurnEvidence:
    spans = load_trace_spans(instance_id, turn.trace_id)
    state = get_trace_state(spans, turn.parent_span_id)
    content = read_trace_content(spans)
    steps = build_trajectory(spans, state).steps
    calls = [
        {"name": call.name, "arguments": call.arguments, "result": call.result, "error": call.error}
        for call in content.tool_calls or turn.tool_calls
    ]
    if not content.tool_calls:  # no trace, or one of HTTP spans alone
        steps += [build_tool_step(**call) for call in calls]
    is_revealed = state == MISSING and reveals_calls
    return TurnEvidence(COMPLETE if is_revealed else state, steps, calls, content.documents)
