"""Records a release's database, with rows in every table and queued work of every kind.

Run it for each release that adds a migration, once for each database:

    python -m tests.upgrade.record VERSION PATH/TO/bin/evalhub [--database-url postgres://...]

The release writes every row itself, driven through its commands, REST API and admin forms.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.api import Api
from tests.support.endpoint import Endpoint
from tests.support.server import Server, kill_tree
from tests.support.spans import build_bare_span, build_span
from tests.support.waiting import wait_until
from tests.upgrade.admin_session import SESSION_COOKIE, AdminSession
from tests.upgrade.recording import (
    ENVIRONMENT,
    Database,
    Recording,
    is_queue_empty,
    summarize_results,
)
from tests.upgrade.services import TOKENS, FakeServices

CODE_SCORER = """
def evaluate(ctx):
    return EvaluationResult(scores=[Score("length", len(ctx.observation.output_text))])
"""
# A running cluster takes a scheduled task at once, so the scheduler is run without one.
RUN_SCHEDULER = """
import time
from django_q.models import OrmQ
from django_q.scheduler import scheduler

while not OrmQ.objects.exists():
    scheduler()
    time.sleep(1)
"""


def create_chat_span(question, **fields):
    def encode(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    attributes = {
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 20,
        "order.id": 2**53 + 1,
    }
    messages = encode("user", question), encode("assistant", "Paris")
    return build_span(*messages, attributes=attributes, **fields)


class Scenario:
    def __init__(self, server, endpoint):
        self.server, self.api, self.database = server, server.api, Database(server)
        self.endpoint, self.services = endpoint, endpoint.respond
        self.started_at = time.time()
        self.trace_ids = []

    def populate(self):
        """Returns the credentials that were issued."""
        credentials = self.create_accounts()
        self.create_configuration()
        worker = self.server.start_worker()
        self.create_history()
        self.interrupt_work(worker)
        self.enqueue_work()
        self.enqueue_periodic_task()
        wait_until(lambda: self.api.get("/healthz")["workers"] == 0)
        return credentials

    def create_accounts(self):
        def create_key(name, *options):
            return self.server.run("keys", "create", "--name", name, *options).stdout.strip()

        self.server.run("instances", "create", "second")
        credentials = {
            "viewer": create_key("viewer", "--role=viewer"),
            "revoked": create_key("revoked", "--role=editor"),
            "second": create_key("second", "--role=admin", "--instance=second"),
        }
        self.server.run("keys", "revoke", "revoked")
        Api(credentials["second"], "second", self.server.url).post("datasets", {"name": "private"})
        session = AdminSession(self.server)
        session.log_in(self.server.username, self.server.password)
        session.submit_form("accounts/membership/add/", username="member-1", role="editor")
        for _ in range(5):
            AdminSession(self.server).log_in("member-1", "incorrect")
        return credentials | {"session": session.cookies[SESSION_COOKIE]}

    def create_configuration(self):
        def create(route, name, **fields):
            return self.api.post(route, {"name": name, **fields})["id"]

        def create_webhook(name, **fields):
            url, headers = f"{self.endpoint.url}/{name}", {"Authorization": TOKENS[f"/{name}"]}
            return create("webhooks", name, url=url, headers=headers, **fields)

        self.agent = {"webhookId": create_webhook("agent", outputPath="answer")}
        connection_id = create(
            "llm-connections",
            "model",
            provider="openai",
            baseUrl=f"{self.endpoint.url}/model",
            apiKey=TOKENS["/model/chat/completions"].removeprefix("Bearer "),
            customHeaders={"X-Team": "header-secret"},
            defaultModel="gpt-4o-mini",
        )
        self.model = {"llmConnectionId": connection_id, "promptTemplate": "Answer: {{input}}"}
        templates = {
            "webhook": {"webhookId": create_webhook("scorer")},
            "llm": {"prompt": "Is {{output}} polite?"},
            "code": {"sourceCode": CODE_SCORER},
            "output_comparer": {"prompt": "Does {{output}} mean {{expected_output}}?"},
        }
        self.template_ids = {
            kind: create("eval-templates", kind, type=kind, **fields)
            for kind, fields in templates.items()
        }
        *evaluator_ids, comparer_id = self.template_ids.values()
        self.scorers = {
            "evaluatorIds": [*evaluator_ids, "evalhub-exact-match-v1"],
            "outputComparerIds": [comparer_id],
            "evalConnectionId": connection_id,
        }
        self.span_rule_id = self.create_rule("each-span", "webhook", generationSpansOnly=True)
        self.create_rule(
            "each-trace", "llm", rootSpansOnly=True, generationSpansOnly=False,
            llmConnectionId=connection_id,
        )  # fmt: skip

    def create_history(self):
        """Work that has ended, successfully or not."""
        api = self.api
        self.send_spans(create_chat_span("Où est le Louvre ?"), create_chat_span("fault:reject"))
        api.post("scores", {"traceId": self.trace_ids[0], "name": "tone", "value": "warm"})
        self.dataset_id = self.import_dataset("cases", [{"z": 2**53 + 1, "a": "é\0"}, "France"])
        failing_id = self.import_dataset("failing", ["France", "fault:reject"])
        self.launch_run("agent", self.dataset_id, self.agent)
        self.launch_run("model", self.dataset_id, self.model)
        self.launch_run("failed-agent", failing_id, self.agent)
        self.launch_run("failed-model", failing_id, self.model)
        self.start_backfill("finished-backfill")
        self.wait_for_empty_queue()
        self.create_traced_run()
        config = {"datasetId": self.dataset_id, **self.agent, **self.scorers}
        schedule = {"enabled": False, "times": ["06:00"], "experimentConfig": config}
        api.put("datasets/cases/schedule", schedule)
        item = api.get("datasets/cases/items")["data"][0]
        api.put(f"dataset-items/{item['id']}", {"metadata": {"edited": True}})

    def create_traced_run(self):
        job = self.launch_run("traced", self.import_dataset("traced", ["France"]), self.agent, {})
        self.wait_for_empty_queue()
        _, trace_id, parent_id, _ = self.endpoint.requests[-1].headers["traceparent"].split("-")
        ids = {"trace_id": bytes.fromhex(trace_id), "parent_span_id": bytes.fromhex(parent_id)}
        self.send_spans(create_chat_span("France", **ids), service_name="agent")
        scorers = {"evaluatorIds": ["evalhub-no-tool-errors-v1"]}
        self.api.post(f"experiments/{job['datasetRunId']}/rescore", scorers)
        self.wait_for_empty_queue()

    def interrupt_work(self, worker):
        """Leaves rows that wait to retry, and rows claimed by a worker that is then killed."""
        self.send_spans(create_chat_span("fault:block"), create_chat_span("fault:unavailable"))
        dataset_id = self.import_dataset("interrupted", ["fault:block", "fault:unavailable"])
        self.launch_run("interrupted", dataset_id, self.agent)
        retrying = "SELECT 1 FROM dispatch_work WHERE attempts > 0 AND kind = 'score-span'"
        wait_until(lambda: self.services.blocked_paths >= {"/agent", "/scorer"})
        wait_until(lambda: self.database.query(retrying))
        kill_tree(worker)

    def enqueue_work(self):
        """Work that no worker has seen."""
        api = self.api
        root = build_bare_span()
        self.send_spans(root, create_chat_span("Where is the Seine?", parent=root))
        api.post("execution-logs/retry", {"ruleId": self.span_rule_id})
        self.start_backfill("queued-backfill")
        self.launch_run("queued-model", self.dataset_id, self.model)
        job = self.launch_run("cancelled", self.dataset_id, self.agent)
        api.put(f"jobs/{job['id']}", {"status": "cancelled"})
        api.post(f"experiments/{self.report_run()}/rescore", self.scorers)

    def report_run(self):
        """The smallest run whose rescore is enqueued in two chunks, leaving a `feed-run` row.

        A chunk has 1,000 executions: 10 items at 20 repetitions and 5 scorers.
        """
        self.import_dataset("reported", [f"Question {number}" for number in range(11)])
        first, *middle, last = self.api.get("datasets/reported/items")["data"]
        failed, completed = {"errorMessage": "Crashed."}, {"output": "Paris"}
        rows = [(item, failed) for item in [first] * 19 + middle]
        for number, (item, result) in enumerate([*rows, (first, completed), (last, completed)], 1):
            trace_id = f"{number:032x}"
            body = {"datasetItemId": item["id"], "traceId": trace_id, "runName": "reported"}
            row = self.api.post("dataset-run-items", body | result)
        self.api.post("scores", {"traceId": trace_id, "name": "reported", "value": 0.25})
        return row["datasetRunId"]

    def enqueue_periodic_task(self):
        python = Path(self.server.command[0]).with_name("python")
        command = [python, "-P", "-m", "django", "shell", "--settings=evalhub.settings", "-v0"]
        subprocess.run(
            [*command, "-c", RUN_SCHEDULER], env=self.server.env, check=True, timeout=180
        )

    def list_routes(self):
        api = self.api
        routes = ["webhooks", "llm-connections", "evaluation-rules", "v2/backfills", "jobs"]
        routes += ["v2/scores?limit=200", "execution-logs?limit=200", "experiments", "datasets"]
        routes += ["datasets/cases/items", "datasets/cases/schedule"]
        routes += [f"eval-templates/{uid}" for uid in self.template_ids.values()]
        routes += [f"traces/{trace_id}" for trace_id in dict.fromkeys(self.trace_ids)]
        routes += [
            f"evaluation-rules/{r['id']}/counts" for r in api.get("evaluation-rules")["data"]
        ]
        return routes + [f"experiments/{run['id']}/rows" for run in api.get("experiments")["data"]]

    def finish_work(self):
        self.services.inject_faults = False
        self.services.unblock.set()
        self.server.start_worker()
        self.wait_for_empty_queue()

    def create_rule(self, name, template_type, **fields):
        filters = [{"name": "service_name", "type": "eq", "value": "shop"}]
        rule = {"name": name, "evaluatorId": self.template_ids[template_type], "filters": filters}
        return self.api.post("evaluation-rules", rule | fields)["id"]

    def start_backfill(self, name):
        rule_id = self.create_rule(name, "webhook", enabled=False, generationSpansOnly=True)
        window = {"startTime": int(self.started_at * 1e6), "endTime": int(time.time() * 1e6)}
        self.api.post("v2/backfills", {"name": name, "evaluatorIds": [rule_id], **window})

    def import_dataset(self, name, inputs):
        dataset = self.api.post("datasets", {"name": name})
        lines = (json.dumps({"input": value, "expectedOutput": "Paris"}) for value in inputs)
        self.api.upload(f"datasets/{name}/imports", "items.jsonl", "\n".join(lines))
        return dataset["id"]

    def launch_run(self, name, dataset_id, target, scorers=None):
        scorers = self.scorers if scorers is None else scorers
        config = {"runName": name, "datasetId": dataset_id, **target, **scorers}
        return self.api.post("jobs", {"type": "llm-experiment", "config": config})

    def send_spans(self, *spans, **resource):
        self.api.send_spans(spans, **resource)
        self.trace_ids += [each.trace_id.hex() for each in spans]

    def wait_for_empty_queue(self):
        wait_until(lambda: is_queue_empty(self.database), timeout=300, pause=0.5)


def record_release(release, command, database_url):
    with (
        tempfile.TemporaryDirectory() as directory,
        Endpoint(FakeServices(inject_faults=True)) as endpoint,
    ):
        # Without PYTHONPATH, the release imports its own packages and not this checkout's.
        environment = ENVIRONMENT | {"PYTHONPATH": ""}
        server = Server(directory, "--no-worker", database_url=database_url, **environment)
        server.command = (command,)
        with server:
            scenario = Scenario(server, endpoint)
            credentials = scenario.populate()
            responses = {route: server.api.get(route) for route in scenario.list_routes()}
            dump = scenario.database.dump()
            scenario.finish_work()
            recording = Recording(dump, responses, summarize_results(server.api), credentials)
            recording.save(release, scenario.database.vendor, endpoint.url)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release", help="its version, which names the output directory")
    parser.add_argument("command", help="the path of its `evalhub` command, in a virtualenv")
    parser.add_argument("--database-url", default="", help="a PostgreSQL server; default: SQLite")
    record_release(**vars(parser.parse_args()))
