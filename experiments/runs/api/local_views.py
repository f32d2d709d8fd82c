"""The route through which the CLI makes a job's calls itself."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.serializers import Body, Boolean, Integer, Json, Text
from evalhub.traces.context import has_issued_marker
from experiments.runs.api.config_serializers import build_text_field
from experiments.runs.api.job_views import JobApiView
from experiments.runs.local_jobs import LocalResult, list_local_calls, store_local_results
from webhooks.endpoints.conversations import MAX_TURNS, Conversation, TurnRecord, parse_conversation
from webhooks.endpoints.protocols.answers import AgentError

MAX_ROWS = 2000
MAX_DURATION_MS = 2**31

_TRACEPARENT = re.compile(r"00-[0-9a-f]{32}-[0-9a-f]{16}-01")


class RowId(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        super().__init__(r"\A[0-9]{1,18}\Z", **options)


class ConversationText(Text):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        try:
            conversation = parse_conversation(text)
        except ValueError, TypeError, KeyError, RecursionError, AgentError:
            raise serializers.ValidationError(
                "This server cannot read the conversation. Use the CLI of the server's version."
            ) from None
        if len(conversation.turns) > MAX_TURNS or not all(map(_is_valid_turn, conversation.turns)):
            raise serializers.ValidationError(
                f"Give up to {MAX_TURNS} turns, each with a duration and a traceparent of its call."
            )
        return conversation


def _is_valid_turn(turn: TurnRecord) -> bool:
    return (
        _TRACEPARENT.fullmatch(turn.traceparent) is not None
        and has_issued_marker(turn.trace_id)
        and 0 <= (turn.duration_ms or 0) < MAX_DURATION_MS
    )


class LocalResultSerializer(Body):
    id = RowId(help_text="The call's id.")
    conversation = ConversationText(help_text="The turns, as the JSON text that the CLI writes.")
    error = build_text_field("Why the call failed.", 10_000)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        conversation: Conversation = attrs["conversation"]
        answers = [turn.answer for turn in conversation.turns]
        if not attrs.get("error") and (not answers or None in answers):
            raise serializers.ValidationError("Give an error, or an answer for every turn.")
        return attrs


class LocalCallsRequest(Body):
    results = serializers.ListField(
        child=LocalResultSerializer(), default=list, max_length=MAX_ROWS
    )
    after = RowId(required=False, help_text="The id of the last call received so far.")
    limit = Integer(min_value=0, max_value=MAX_ROWS, default=50, help_text="Calls to return.")


class LocalCallSerializer(Body):
    id = Text(help_text="The row's id.")
    values = Json(help_text="The placeholders: input, metadata, id, run and dataset.")
    traceparents = serializers.ListField(child=Text(), help_text="One for each turn and retry.")
    max_retries = Integer()


class LocalCalls(Body):
    calls = LocalCallSerializer(many=True)
    is_finished = Boolean(help_text="Whether every row is reported, or the job has ended.")


class JobLocalCallsView(JobApiView):
    @extend_schema(request=LocalCallsRequest, responses=LocalCalls)
    def post(self, request: Request, id: str) -> Response:
        """Report results of a job with a localAgent, and get its next calls. Safe to repeat."""
        job, fields = (
            self.get_or_404(self.get_queryset(), uid=id),
            self.parse_body(LocalCallsRequest),
        )
        results = {
            int(each["id"]): LocalResult(each["conversation"], each.get("error", ""))
            for each in fields["results"]
        }
        has_more = store_local_results(job, results)
        after_row_id = int(fields["after"]) if "after" in fields else None
        calls = list_local_calls(job, after_row_id, fields["limit"]) if has_more else []
        return Response(self.serialize(LocalCalls, {"calls": calls, "is_finished": not has_more}))
