"""Live scoring on the home page, and the steps that lead to it."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from evalhub.accounts.roles import Ability
from evalhub.admin.display import Bar
from evalhub.admin.home import GOALS, Panel, Step, add_panel, add_step
from evalhub.admin.scope import get_scope
from evalhub.dispatch import queue, workers
from evalhub.dispatch.states import Health
from evalhub.monitoring.models import Rollup
from evalhub.monitoring.rollups import EXPERIMENT_SOURCE, Event
from evalhub.traces.spans import list_recent_spans
from webhooks.endpoints.destinations import list_endpoint_statuses
from webhooks.endpoints.models import Webhook
from webhooks.rules.admin import trends
from webhooks.rules.admin.executions import describe_error_kind
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate
from webhooks.scoring.models import Execution


def _build_overview(request: HttpRequest) -> dict[str, Any] | None:
    instance_id = get_scope(request).instance.pk
    alive = list(workers.list_live_workers().order_by("id"))
    has_history = Execution.objects.filter(instance=instance_id).exists() or _has_live_scores(
        instance_id
    )
    endpoints = list_endpoint_statuses(instance_id)
    throttled = [each for each in endpoints if each.status.state != Health.HEALTHY]
    notices = {"workers": alive, "throttled_endpoints": throttled}
    if not has_history:
        return {**notices, "no_history": True} if throttled or not alive else None
    period = trends.get_period(request)
    rollups = trends.filter_rollups(instance_id, period)
    scores = trends.list_score_trends(instance_id, period)
    log = reverse("admin:webhooks_execution_changelist")
    by_kind, retried = trends.count_failures(rollups)
    failures = [
        Bar(describe_error_kind(kind), count, tone="bad", url=f"{log}?{_build_failure_query(kind)}")
        for kind, count in by_kind
    ]
    backlog = queue.get_backlog(instance_id)
    return {
        "period": period,
        "periods": trends.PERIODS,
        "trends": scores,
        "scored": sum(trend.count for trend in scores),
        "failures": failures,
        "failed": sum(bar.value for bar in failures),
        "retried": f"; {retried:,} retried" if retried else "",
        "backlog": backlog,
        "oldest_ms": backlog.oldest_seconds * 1000,
        **notices,
        "rules": Rule.objects.filter(instance=instance_id, enabled=True).count(),
    }


def _build_failure_query(kind: str) -> str:
    return urlencode({"status": "failed", "error_kind": kind})


def _has_live_scores(instance_id: int) -> bool:
    live = Rollup.objects.filter(instance=instance_id, hour=Rollup.ALL_TIME)
    scores = live.exclude(source=EXPERIMENT_SOURCE).filter(event__in=[Event.SCORE, Event.CATEGORY])
    return scores.exists()


def _has_rule(instance_id: int) -> bool:
    return Rule.objects.filter(instance=instance_id).exists()


def _has_template(instance_id: int) -> bool:
    own = EvalTemplate.objects.filter(instance=instance_id, managed=False)
    return own.exists() or _has_rule(instance_id)


def _has_scorer(instance_id: int) -> bool:
    return Webhook.objects.filter(instance=instance_id).exists() or _has_template(instance_id)


def _has_agent(instance_id: int) -> bool:
    return Webhook.objects.filter(instance=instance_id, templates=None).exists()


add_panel(Panel("webhooks/parts/home.html", _build_overview, order=10, wide=True))

_SCORE, _EXPERIMENT = GOALS
for _step in (
    Step(
        _SCORE,
        10,
        "Send spans",
        "Create an ingest key, then give your OpenTelemetry SDK these settings.",
        "admin:accounts_apikey_add",
        lambda instance_id: bool(list_recent_spans(instance_id, 1)),
        Ability.CONFIGURE,
        "evalhub/parts/otlp.html",
    ),
    Step(
        _SCORE,
        20,
        "Add your scorer's webhook",
        "Any endpoint that takes JSON and answers with a number from 0 to 1. "
        "For an LLM judge or Python instead, go straight to the template.",
        "admin:webhooks_webhook_add",
        _has_scorer,
        Ability.CONFIGURE,
    ),
    Step(
        _SCORE,
        30,
        "Create a template",
        "It says what the scorer is sent. Send a test to see the score come back.",
        "admin:webhooks_evaltemplate_add",
        _has_template,
        Ability.CONFIGURE,
    ),
    Step(
        _SCORE,
        40,
        "Create a rule",
        "It picks the spans that the template scores.",
        "admin:webhooks_rule_add",
        _has_rule,
        Ability.CONFIGURE,
    ),
    Step(
        _SCORE,
        50,
        "Watch the scores arrive",
        "Run your agent. If nothing is scored, the rule's page says why.",
        "admin:webhooks_rule_changelist",
        _has_live_scores,
    ),
    Step(
        _EXPERIMENT,
        20,
        "Add your agent's webhook",
        "An endpoint that takes an item's input and answers with your agent's output.",
        "admin:webhooks_webhook_add",
        _has_agent,
        Ability.CONFIGURE,
    ),
):
    add_step(_step)
