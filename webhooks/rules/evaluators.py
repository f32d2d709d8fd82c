"""A webhook, its template and a rule, created in one step."""

import math
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from evalhub import jsontext
from evalhub.accounts.models import Actor, Instance
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.services import save_webhook
from webhooks.rules.models import Rule
from webhooks.rules.services import RuleChanges, save_rule
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.services import save_template


def create_evaluator(
    *,
    instance: Instance,
    rule: RuleChanges,
    url: str,
    headers: Mapping[str, str],
    timeout_ms: float,
    custom: Mapping[str, Any],
    actor: Actor,
) -> Rule:
    # Two braces together occur only in strings, where escapes keep them from being placeholders.
    config = jsontext.dumps(custom).replace("{{", r"\u007b\u007b")
    body = (
        '{"traceId": {{trace_id}}, "input": {{input_text}}, "output": {{output_text}}, '
        f'"config": {config} }}'
    )
    name = rule["name"]
    timeout = math.ceil(timeout_ms / 1000)
    with transaction.atomic():
        webhook = save_webhook(
            Webhook(instance=instance),
            name=name,
            url=url,
            headers=headers,
            timeout_seconds=timeout,
            actor=actor,
        )
        template = save_template(
            EvalTemplate(instance=instance),
            name=name,
            type="webhook",
            webhook=webhook,
            request_template=body,
            actor=actor,
        )
        changes: RuleChanges = {**rule, "template": template, "root_spans_only": True}
        return save_rule(Rule(instance=instance), actor=actor, **changes)
