"""Spans with content, in OpenAI's message format unless a test says otherwise."""

import json

from tests.evalhub.traces.builders import make_span

QUESTION = "Where is order 1042?"
ANSWER = "Order 1042 ships on Friday."


def build_message(role, content=None, **fields):
    return {"role": role, "content": content, **fields}


def build_tool_request(*calls, text=None):
    """Each call is (id, name, arguments)."""
    tool_calls = [
        {"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}}
        for call_id, name, arguments in calls
    ]
    return build_message("assistant", text, tool_calls=tool_calls)


def build_tool_result(call_id, content):
    return build_message("tool", content, tool_call_id=call_id)


def build_content_span(number, input=None, output=None, *, kind=None, attributes=None, **fields):
    """A child of span 1 by default. Spans run one after the other, in order of their number."""
    values = {"openinference.span.kind": kind, "input.value": input, "output.value": output}
    encoded = {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in values.items()
        if value is not None
    }
    defaults = {"end": 10**6} if number == 1 else {"parent": 1, "start": number * 100}
    return make_span(number, {**encoded, **(attributes or {})}, **{**defaults, **fields})


def build_model_span(number, prompt, reply, *, system=None, **fields):
    """`prompt` is text or a list of messages, and `reply` is text or a message."""
    messages = [build_message("user", prompt)] if isinstance(prompt, str) else prompt
    if system:
        messages = [build_message("system", system), *messages]
    output = build_message("assistant", reply) if isinstance(reply, str) else reply
    return build_content_span(number, messages, output, kind="LLM", **fields)


def build_tool_span(number, name, arguments, result=None, *, call_id=None, **fields):
    attributes = {"tool.name": name, **({"tool.id": call_id} if call_id else {})}
    return build_content_span(
        number, arguments, result, kind="TOOL", attributes=attributes, **fields
    )
