"""The settings that a run copies at launch and stores in `Run.target` and `Run.scorers`.

When a stored type gains a field, give the field a default, so that older snapshots still parse,
and raise SNAPSHOT_VERSION, so that an older server does not run with the field ignored.
"""

from collections.abc import Mapping
from typing import Any

import msgspec

from evalhub.errors import Conflict
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.llm.chat import ModelSettings

SNAPSHOT_VERSION = 2  # 0.1.0 wrote version 1, without the `version` key


class TargetSnapshot(msgspec.Struct, frozen=True, tag_field="type"):
    id: str  # the webhook's or the connection's public id
    name: str
    destination: str  # the dispatcher's concurrency key


class AgentSnapshot(TargetSnapshot, frozen=True, tag="webhook"):
    webhook: WebhookSettings
    is_preview: bool = False  # whether the run's `webhookUrl` replaced the webhook's URL


class LocalSnapshot(TargetSnapshot, frozen=True, tag="local"):
    """An agent that a client calls: see `local_jobs`."""

    url: str


class ModelSnapshot(TargetSnapshot, frozen=True, tag="model"):
    model: ModelSettings
    prompt: str


type AnyTarget = AgentSnapshot | LocalSnapshot | ModelSnapshot


def dump_snapshot(snapshot: object) -> dict[str, Any]:
    return {"version": SNAPSHOT_VERSION, **msgspec.to_builtins(snapshot)}


def build_local_snapshot(url: str) -> LocalSnapshot:
    return LocalSnapshot("", "Local agent", "", url)


def parse_target(stored: Mapping[str, Any]) -> AnyTarget:
    check_snapshot_version(stored)
    snapshot: AnyTarget = msgspec.convert(stored, AgentSnapshot | LocalSnapshot | ModelSnapshot)
    return snapshot


def check_snapshot_version(stored: Mapping[str, Any]) -> None:
    if (version := stored.get("version", 1)) > SNAPSHOT_VERSION:
        raise Conflict(
            f"A newer evalhub stored this run's settings, as snapshot version {version}. "
            f"This server reads versions up to {SNAPSHOT_VERSION}. Upgrade it to use the run."
        )
