"""The API's resource types, and look-up of an object by name or id."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from evalhub.client.errors import ClientError, NotFoundError
from evalhub.client.http import Client, Json, Query, build_path

MAX_IDS_SHOWN = 5

UUID_PATTERN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

# Maps a field to the resource type that it refers to, or to the references of its nested objects.
type References = Mapping[str, ResourceType | References]


class UnknownNameError(ClientError):
    """No object of the resource type has this name or id."""


class AmbiguousNameError(ClientError):
    def __init__(self, noun: str, name: str, matches: list[Json]) -> None:
        ids = ", ".join(entry["id"] for entry in matches[:MAX_IDS_SHOWN])
        super().__init__(f"{len(matches)} {noun}s are named {name!r}. Use an id: {ids}")
        self.matches = matches


@dataclass(frozen=True)
class ResourceType:
    noun: str
    route: str
    update_method: str = "PUT"
    key: str = "id"  # the field that addresses one in a route
    has_name: bool = True
    references: References = field(default_factory=dict)

    def build_route(self, key: str, *rest: str) -> str:
        return f"{self.route}/{build_path(key, *rest)}"


WEBHOOK = ResourceType("webhook", "webhooks")
CONNECTION = ResourceType("connection", "llm-connections")
TEMPLATE = ResourceType("template", "eval-templates", "PATCH", references={"webhookId": WEBHOOK})
_EVALUATOR_REFERENCES = {"evaluatorId": TEMPLATE, "llmConnectionId": CONNECTION}
EVALUATOR = ResourceType("evaluator", "evaluation-rules", "PATCH", references=_EVALUATOR_REFERENCES)
DATASET = ResourceType("dataset", "datasets", "PATCH", key="name")
ITEM = ResourceType("item", "dataset-items", has_name=False)
RUN = ResourceType("run", "experiments")
JOB = ResourceType("job", "jobs", has_name=False)
SCORE = ResourceType("score", "scores", has_name=False)
BACKFILL = ResourceType("backfill", "v2/backfills", references={"evaluatorIds": EVALUATOR})
TRACE = ResourceType("trace", "traces", has_name=False)


def find_object(
    client: Client, resource: ResourceType, reference: str, query: Query | None = None
) -> Json:
    """The object with this id, or else the only one with this name among those `query` lists."""
    if not resource.has_name:
        return dict(client.get(resource.build_route(reference)))
    if resource.key == "id" and UUID_PATTERN.fullmatch(reference):
        with suppress(NotFoundError):
            return dict(client.get(resource.build_route(reference)))
    # A name is matched against the list and never tried as a route: "qa/schedule" is also a route.
    matches = []
    for entry in client.iterate(resource.route, query):
        if reference in (entry["id"], entry[resource.key]):
            return entry
        if get_name(entry) == reference:
            matches.append(entry)
    if not matches:
        raise UnknownNameError(f"No {resource.noun} has the name or id {reference!r}.")
    if len(matches) > 1:
        raise AmbiguousNameError(resource.noun, reference, matches)
    return matches[0]


def get_name(entry: Json) -> str:
    """A backfill keeps its name in its config, and an item has none."""
    return str(entry.get("name") or entry.get("config", {}).get("name") or entry["id"])


def resolve_id(client: Client, resource: ResourceType, reference: str | None) -> str | None:
    return None if reference is None else str(find_object(client, resource, reference)["id"])


def resolve_references(client: Client, document: Json, references: References) -> Json:
    """Replace names with ids. A value of the wrong type is left for the server to reject."""

    def resolve_value(value: object, target: ResourceType | References | None) -> object:
        match value, target:
            case list(entries), ResourceType() | dict():
                return [resolve_value(entry, target) for entry in entries]
            case str(reference), ResourceType() as resource if reference:
                return resolve_id(client, resource, reference)
            case dict(fields), dict(inner):
                return resolve_references(client, fields, inner)
        return value

    return {name: resolve_value(value, references.get(name)) for name, value in document.items()}


def resolve_route(client: Client, resource: ResourceType, reference: str, *rest: str) -> str:
    key = find_object(client, resource, reference)[resource.key] if resource.has_name else reference
    return resource.build_route(key, *rest)


def omit_none(**fields: object) -> Json:
    """Drop the fields that are None. False, 0 and "" are kept."""
    return {name: value for name, value in fields.items() if value is not None}
