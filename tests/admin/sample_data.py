"""An instance with one of everything, and the URLs that show it."""

import re
from functools import partial

from django.apps import apps
from django.utils import timezone

from evalhub.accounts.models import Change, Membership
from evalhub.scores.models import Score
from evalhub.traces.models import Span
from experiments.datasets.models import DatasetItem
from experiments.runs.models import RunItem
from tests.admin.routes import ROUTES
from tests.experiments.factory import EXACT
from tests.support.endpoint import Response
from tests.support.spans import build_span
from webhooks.endpoints.models import Webhook
from webhooks.rules.backfills.models import Backfill
from webhooks.scoring.models import Execution

MARKUP = '"><img src=x>'
SECRET = "storedSecretValue0123456789abcde"


def echo_secret(request):
    text = f"{MARKUP} {request.headers['X-Key']}"
    if request.json["input"] == "fail":
        return Response(400, text)
    return {"score": 1, "reason": text, "label": text, "metadata": {text: text}}


def create_sample_data(factory, instance, log_in, number):
    """Puts markup wherever users or endpoints write text, and a secret wherever one is kept."""
    api, name, url = factory.api, f"{MARKUP}{number}", factory.serve(echo_secret).url
    member = log_in(f"member{number}", {instance: "admin"})
    member.post("/admin/accounts/apikey/add/", {"name": name, "role": "viewer"})
    webhook = {
        "headers": {"X-Key": SECRET, "Authorization": f"Bearer {SECRET}"},
        "signingSecret": f"whsec_{SECRET}",
        "description": MARKUP,
        "requestTemplate": '{"input": {{input}}}',
    }
    rule = api.webhook_rule(
        url,
        name=name,
        webhook=webhook,
        template={"description": MARKUP},
        filters=[{"name": f"span::{MARKUP}", "type": "neq", "value": MARKUP}],
    )
    provider = {"provider": "openai", "baseUrl": url, "defaultModel": MARKUP}
    secrets = {"apiKey": SECRET, "customHeaders": {"X-Key": SECRET}}
    api.post("llm-connections", {"name": name, **secrets, **provider})

    item = {"input": MARKUP, "expectedOutput": MARKUP, "metadata": {MARKUP: MARKUP}}
    dataset = factory.create_dataset([{"input": "fail"}, item])
    config = {"datasetId": dataset["id"], "webhookId": rule["webhookId"]}
    schedule = {"enabled": True, "times": ["09:00"], "experimentConfig": config}
    api.put(f"datasets/{dataset['name']}/schedule", schedule)
    api.patch(f"datasets/{dataset['name']}", {"name": name, "description": MARKUP})
    for _ in range(2):
        scorers = (EXACT, rule["evaluatorId"])
        run = factory.complete_run(
            dataset, None, *scorers, **config, runName=MARKUP, description=MARKUP
        )
        api.post(
            "scores",
            {"traceId": factory.list_rows(run)[1]["traceId"], "name": "?", "value": MARKUP},
        )

    api.post("scores", {"traceId": MARKUP, "name": name, "value": MARKUP})
    marked = build_span(MARKUP, MARKUP, name=MARKUP, attributes={MARKUP: number})
    api.send_spans([build_span("fail"), marked], service_name=MARKUP)
    factory.run_dispatcher()
    now = timezone.now()
    Backfill.objects.create(
        instance=instance, name=name, rule_uids=[rule["id"]], start=now, end=now
    )
    api.put(f"webhooks/{rule['webhookId']}", {"headers": {"X-Key": SECRET, "X-New": SECRET}})


def build_urls():
    """Each route's URL, for the newest rows that `create_sample_data` made."""
    marked = Span.objects.filter(name=MARKUP).latest("pk")
    member = Membership.objects.filter(user__username__startswith="member").latest("pk")
    chosen = {
        "accounts/user": member.user,
        "accounts/membership": member,
        "accounts/instance": member.instance,
        "accounts/change": Change.objects.filter(kind=Webhook._meta.verbose_name).latest("pk"),
        "traces/span": marked,
        "webhooks/execution": Execution.objects.filter(status="failed").latest("pk"),
        "webhooks/score": Score.objects.filter(observation_id=marked.span_id).latest("pk"),
    }
    values = {
        "trace_id": marked.trace_id,
        "span_id": marked.span_id,
        "uid": DatasetItem.objects.latest("pk").uid,
        "row_id": RunItem.objects.latest("pk").pk,
        "status": "ARCHIVED",
        "file_format": "csv",
    }

    def get_parameter_value(route, parameter):
        if parameter[1] in values:
            return str(values[parameter[1]])
        label = "/".join(route.split("/")[:2])
        rows = apps.get_model(*label.split("/")).objects
        if hasattr(rows.model, "instance"):
            rows = rows.filter(instance=member.instance)
        return str((chosen.get(label) or rows.latest("pk")).pk)

    urls = {
        route: "/admin/" + re.sub(r"<(\w+)>", partial(get_parameter_value, route), route)
        for route in ROUTES
    }
    urls["experiments/dataset/from-span/"] += f"?trace={marked.trace_id}&span={marked.span_id}"
    return urls
