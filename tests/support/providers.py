"""Model providers' replies, built from their own SDKs' types, for an Endpoint to send."""

import json

from tests.support.endpoint import Response


def build_verdict(score, reasoning="Because."):
    return json.dumps({"reasoning": reasoning, "score": score})


def build_openai_response(
    content, finish_reason="stop", *, refusal=None, model="gpt-4o-mini", cached=0
):
    from openai.types.chat import ChatCompletion

    message = {"role": "assistant", "content": content, "refusal": refusal}
    return ChatCompletion(
        id="chatcmpl-1",
        object="chat.completion",
        created=1,
        model=model,
        choices=[{"index": 0, "finish_reason": finish_reason, "message": message}],
        usage={
            "prompt_tokens": 1000,
            "completion_tokens": 100,
            "total_tokens": 1100,
            "prompt_tokens_details": {"cached_tokens": cached},
        },
    ).model_dump(mode="json")


def build_openai_error(status, message, code=None, headers=None):
    from openai.types import ErrorObject

    error = ErrorObject(type="invalid_request_error", message=message, code=code)
    return Response(status, {"error": error.model_dump(mode="json")}, headers or {})


def build_anthropic_response(
    text, stop_reason="end_turn", *, model="claude-haiku-4-5", cached=0, **fields
):
    from anthropic.types import Message

    thinking = {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}
    return Message(
        id="msg_1",
        type="message",
        role="assistant",
        model=model,
        content=[thinking, {"type": "text", "text": text}],
        stop_reason=stop_reason,
        usage={
            "input_tokens": 1000 - cached,
            "output_tokens": 100,
            "cache_read_input_tokens": cached,
        },
        **fields,
    ).model_dump(mode="json")


def build_anthropic_error(status, kind, message, headers=None):
    from anthropic.types import ErrorResponse

    error = ErrorResponse(type="error", error={"type": kind, "message": message})
    return Response(status, error.model_dump(mode="json"), headers or {})
