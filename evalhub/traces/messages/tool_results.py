"""A tool's result, less the envelope that its framework or protocol puts around it."""

import re
from typing import Any

from evalhub import jsontext
from evalhub.traces.messages.types import Part, to_identifier

MAX_ENVELOPE_COUNT = 5

_MCP_KEYS = frozenset({"content", "structuredContent", "meta", "_meta"})
# MCP's CallToolResult, where an instrumentation records its repr().
_FAILED_MCP_REPR = re.compile(
    r"(?s)(?:\w+\(|meta=|content=|\{'(?:_?meta|content)': ).*\bis_?[eE]rror(?:=|': )True\b"
)


def build_tool_result(
    value: Any, call_id: Any = None, name: Any = None, failed: bool = False
) -> Part:
    result = jsontext.parse_embedded_json(value)
    for _ in range(
        MAX_ENVELOPE_COUNT
    ):  # envelopes nest, as with an MCP result in a LangChain message
        inner, inner_failed = _unwrap_result(result)
        failed = failed or inner_failed
        if inner is result:
            break
        result = jsontext.parse_embedded_json(inner)
    error = format_tool_error(result) if failed else None
    return Part("tool_result", result, to_identifier(name), to_identifier(call_id), error)


def format_tool_error(result: Any) -> str:
    return jsontext.to_text(result) if result else "The tool reported an error."


def _unwrap_result(value: Any) -> tuple[Any, bool]:
    match value:
        case {"content": list(content), "isError": failed} | {
            "content": list(content),
            "is_error": failed,
        }:  # MCP
            return content, failed is True
        case {"result": {"isError": _} as result} | {"output": {"isError": _} as result}:
            return result, False  # the same in the wrappers of Google's ADK and of LangSmith
        case {"isError": True}:
            return value, True
        case {"content": [{"type": "text"}, *_] as content} if value.keys() <= _MCP_KEYS:
            return content, False
        case {"type": "tool", "data": dict(message)} | {"lc": 1, "kwargs": dict(message)}:
            return message, False
        case {"content": content, "tool_call_id": _}:  # LangChain
            return content, value.get("status") == "error"
        case {"output": {"tool_call_id": _} as message}:  # the same in LangSmith's wrapper
            return message, False
        case [{"role": "assistant", "content": content}]:  # as an OpenTelemetry choice event
            return content, False
        case [{"role": _, "parts": [{"type": "tool_call_response", "response": content}]}]:
            return content, False
        case {"raw_output": output, "tool_name": _}:  # LlamaIndex
            return output, value.get("is_error") is True
        case {
            "type": "text" | "json" | "content" | "error-text" | "error-json" as kind,
            "value": output,
        }:
            return output, kind.startswith("error")  # Vercel AI SDK
        case [{"json": output} as block] if len(block) == 1:  # Bedrock
            return output, False
        case {"type": "text", "text": str(text)} | [{"type": "text", "content": str(text)}]:
            return text, False
        case [_, *_] if all(map(_is_text_block, value)):
            return "\n".join(block["text"] for block in value), False
        case str() if _FAILED_MCP_REPR.match(value):
            return value, True
    return value, False


def _is_text_block(block: Any) -> bool:
    match block:
        case {"text": str()}:
            return len(block) == 1 or block.get("type") in ("text", "input_text")
    return False
