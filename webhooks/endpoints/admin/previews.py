"""The live preview of a request body, and the completions that its editor offers."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from evalhub import jsontext
from evalhub.invalid_values import InvalidValueError
from webhooks.endpoints.agents import generate_traceparent
from webhooks.endpoints.driver import ROOTS, AgentDriver, AgentSettings, parse_agent_body
from webhooks.endpoints.protocols.answers import AgentError
from webhooks.endpoints.templating import BodyTemplate

MAX_COMPLETIONS = 200
MAX_COMPLETION_DEPTH = 4


def build_body_preview(
    parse: Callable[[str], BodyTemplate], text: str, values: Mapping[str, Any]
) -> dict[str, Any]:
    """The context of parts/preview.html: the body as it would be sent, and the completions."""
    completions = {"placeholders": jsontext.dumps(_list_completions(values))}
    try:
        template = parse(text)
        template.check_roots()
    except InvalidValueError as error:
        return {**completions, "error": str(error)}
    body = jsontext.load_stored(template.render(values))
    return {**completions, "body": body, "unknown": template.find_unknown_paths(values)}


def build_agent_preview(settings: AgentSettings, values: Mapping[str, Any]) -> dict[str, Any]:
    """As `build_body_preview`, for the first message to an agent."""
    values = dict.fromkeys(ROOTS) | dict(values)
    preview = build_body_preview(parse_agent_body, settings.request_template, values)
    if "error" in preview:
        return preview
    try:
        body, values = AgentDriver(settings, generate_traceparent).preview_request(values)
    except AgentError as error:
        return {**preview, "error": str(error)}
    unknown = parse_agent_body(settings.request_template).find_unknown_paths(values)
    return {**preview, "body": jsontext.load_stored(body), "unknown": unknown}


def _list_completions(values: Mapping[str, Any]) -> list[str]:
    """Every root, then the fields below each."""
    below = (path for root, value in values.items() for path in _iter_paths(root, value, 1))
    return [*values, *islice(below, MAX_COMPLETIONS)]


def _iter_paths(prefix: str, value: Any, depth: int) -> Iterator[str]:
    if depth > MAX_COMPLETION_DEPTH:
        return
    children: dict[str, Any] = {}
    if isinstance(value, Mapping):
        children = {_format_segment(key): inner for key, inner in value.items()}
    elif isinstance(value, list) and value:
        children = {"[0]": value[0], "[-1]": value[-1]} if len(value) > 1 else {"[0]": value[0]}
    for segment, inner in children.items():
        yield prefix + segment
        yield from _iter_paths(prefix + segment, inner, depth + 1)


def _format_segment(key: str) -> str:
    is_plain = all(part.replace("-", "_").isidentifier() for part in key.split("."))
    return f".{key}" if is_plain else f"[{jsontext.dumps(key)}]"
