"""Before a retry, copies the endpoints' current connection settings into a run's snapshots.

What a scorer asks (its body, prompt, model and parameters) stays as it was at launch.
"""

from collections import Counter
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import Count
from django.utils import timezone

from experiments.runs.config import LocalAgent
from experiments.runs.models import Run
from experiments.runs.scorers import RunScorer, get_run_scorers
from experiments.runs.snapshots import (
    AgentSnapshot,
    LocalSnapshot,
    ModelSnapshot,
    dump_snapshot,
    parse_target,
)
from webhooks.endpoints.client import WebhookSettings
from webhooks.endpoints.llm.chat import ModelSettings
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook
from webhooks.scoring.models import Execution, Status

MAX_VALUE_LENGTH = 2048

_CONNECTION_FIELDS = ("provider", "url", "timeout_seconds")
_SCORER_FIELDS = ("url", "timeout_seconds", "output_path", "output_regex", "stream_mode")
_AGENT_FIELDS = (*_SCORER_FIELDS, "protocol", "agent_name", "request_template")


class SettingChange(msgspec.Struct, frozen=True):
    job_id: str
    changed_at: datetime
    scorer: str  # empty for the run's target
    setting: str
    before: str
    after: str

    @property
    def label(self) -> str:
        return self.setting.replace("_seconds", " in seconds").replace("_", " ")


def list_setting_changes(run: Run) -> list[SettingChange]:
    return msgspec.convert(run.setting_changes or [], list[SettingChange])


def refresh_settings(run: Run, job_uid: str, local_agent: LocalAgent | None) -> None:
    """Update and save the settings of only those endpoints that the retry will call."""
    _SettingsRefresh(run, job_uid).apply(local_agent)
    run.save(update_fields=["target", "scorers", "setting_changes"])


class _SettingsRefresh:
    def __init__(self, run: Run, job_uid: str) -> None:
        self._run, self._job_uid = run, job_uid
        self._changes: list[SettingChange] = []

    def apply(self, local_agent: LocalAgent | None) -> None:
        run = self._run
        completed_rows = run.rows.filter(status=Status.COMPLETED)
        completed_count = completed_rows.count()
        row_count = completed_count  # that will have an output if the retry succeeds
        if completed_count < run.planned_rows and (local_agent or not run.is_local):
            self._refresh_target(local_agent)
            row_count = run.planned_rows
        executions = Execution.objects.filter(
            run_item_id__in=completed_rows.values("id"),
            status__in=(Status.COMPLETED, Status.SKIPPED),
        )
        scored_counts = Counter(dict(executions.values_list("scorer_key").annotate(Count("id"))))
        # A scorer keeps its key and name, so its earlier rows and its new ones stay one score.
        run.scorers = [
            dump_snapshot(self._refresh_scorer(each))
            if scored_counts[each.key] < row_count
            else stored
            for each, stored in zip(get_run_scorers(run), run.scorers, strict=True)
        ]
        run.setting_changes = [*(run.setting_changes or ()), *map(dump_snapshot, self._changes)]

    def _refresh_target(self, local_agent: LocalAgent | None) -> None:
        match target := parse_target(self._run.target):
            case AgentSnapshot():
                fields = [name for name in _AGENT_FIELDS if name != "url" or not target.is_preview]
                webhook = self._refresh_settings(target.webhook, fields)
                target = msgspec.structs.replace(target, webhook=webhook)
            case ModelSnapshot():
                model = self._refresh_settings(target.model, _CONNECTION_FIELDS)
                target = msgspec.structs.replace(target, model=model)
            case LocalSnapshot() if local_agent:
                self._record_change("", "url", target.url, local_agent.url)
                target = msgspec.structs.replace(target, url=local_agent.url)
        self._run.target = dump_snapshot(target)

    def _refresh_scorer(self, scorer: RunScorer) -> RunScorer:
        settings = dict(scorer.spec.settings)
        kinds: list[tuple[str, Any, tuple[str, ...]]] = [
            ("webhook", WebhookSettings, _SCORER_FIELDS),
            ("model", ModelSettings, _CONNECTION_FIELDS),
        ]
        for key, settings_type, fields in kinds:
            if isinstance(settings.get(key), dict):
                stored = msgspec.convert(settings[key], settings_type)
                settings[key] = asdict(self._refresh_settings(stored, fields, scorer.name))
        return replace(scorer, spec=replace(scorer.spec, settings=settings))

    def _refresh_settings[Settings: (WebhookSettings, ModelSettings)](
        self, stored: Settings, fields: list[str] | tuple[str, ...], scorer_name: str = ""
    ) -> Settings:
        current: Webhook | LlmConnection | None
        if isinstance(stored, WebhookSettings):
            current = Webhook.objects.filter(pk=stored.id or 0).first()
        else:
            current = LlmConnection.objects.filter(pk=stored.connection_id).first()
        if current is None:  # each call then fails, and names the deleted endpoint
            return stored
        values = {name: getattr(current, name) for name in fields}
        for name, value in values.items():
            self._record_change(scorer_name, name, getattr(stored, name), value)
        return replace(stored, **values)

    def _record_change(self, scorer_name: str, setting: str, before: object, after: object) -> None:
        if before != after:
            texts = (str(each)[:MAX_VALUE_LENGTH] for each in (before, after))
            change = SettingChange(self._job_uid, timezone.now(), scorer_name, setting, *texts)
            self._changes.append(change)
