"""Datasets, agents and runs for tests, made through the REST API."""

import json
from itertools import count

from tests.support.waiting import wait_until

EXACT = "evalhub-exact-match-v1"
CONTAINS = "evalhub-contains-v1"
NO_TOOL_ERRORS = "evalhub-no-tool-errors-v1"


def answer_correctly(request):
    """An agent that gets every item of `create_dataset` right."""
    return {"answer": f"a{request.json['n']}"}


class ExperimentFactory:
    """`run_dispatcher` works in this process. Without it, a real server's worker is awaited."""

    def __init__(self, api, serve, run_dispatcher=None):
        self.api, self.serve, self.run_dispatcher = api, serve, run_dispatcher
        self._numbers = count(1)

    def create_dataset(self, items=3, name=None):
        """`items` is a list, or a number n for inputs {"n": 0} and up that expect "a0" and up."""
        dataset = self.api.post("datasets", {"name": name or f"cases-{next(self._numbers)}"})
        if isinstance(items, int):
            items = [{"input": {"n": n}, "expectedOutput": f"a{n}"} for n in range(items)]
        if items:
            lines = "\n".join(map(json.dumps, items))
            disposition = 'Content-Disposition: form-data; name="file"; filename="items.jsonl"'
            body = f"--cut\r\n{disposition}\r\n\r\n{lines}\r\n--cut--\r\n".encode()
            headers = {"Content-Type": "multipart/form-data; boundary=cut"}
            route = f"datasets/{dataset['name']}/imports"
            response = self.api.request("POST", route, body, headers=headers)
            assert response.status_code == 201, response.content
        return dataset

    def list_items(self, dataset):
        return self.api.get(f"datasets/{dataset['name']}/items", limit=200)["data"]

    def create_agent(self, respond=answer_correctly, **fields):
        """An endpoint, with its webhook's id as `id`."""
        endpoint = self.serve(respond)
        defaults = {"name": f"hook-{next(self._numbers)}", "outputPath": "answer"}
        endpoint.id = self.api.post("webhooks", {**defaults, "url": endpoint.url, **fields})["id"]
        return endpoint

    def create_scorer(self, respond, name="quality", **fields):
        """An endpoint, with its webhook template's id as `id`."""
        endpoint = self.create_agent(respond, outputPath="")
        endpoint.webhook_id = endpoint.id
        template = {"name": name, "type": "webhook", "webhookId": endpoint.id, **fields}
        endpoint.id = self.api.post("eval-templates", template)["id"]
        return endpoint

    def create_code_template(self, name, source):
        """A code template's id."""
        template = {"name": name, "type": "code", "sourceCode": source}
        return self.api.post("eval-templates", template)["id"]

    def create_model(self, respond, **fields):
        """A model that says `respond(request)`, with its connection's id as `id`."""

        def complete(request):
            content = respond(request)
            if not isinstance(content, str):
                return content
            choice = {"finish_reason": "stop", "message": {"content": content}}
            return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}

        endpoint = self.serve(complete)
        connection = {
            "name": f"llm-{next(self._numbers)}",
            "provider": "openai",
            "baseUrl": endpoint.url,
            "apiKey": "sk-test-0123456789",
            "defaultModel": "gpt-4o-mini",
        }
        endpoint.id = self.api.post("llm-connections", {**connection, **fields})["id"]
        return endpoint

    def launch_run(self, dataset, agent=None, *scorers, status=201, **config):
        """Scorers are template ids, or what `create_scorer` returns."""
        config = {"datasetId": dataset["id"], **config}
        if agent:
            config["webhookId"] = agent.id
        if scorers:
            config["evaluatorIds"] = [getattr(scorer, "id", scorer) for scorer in scorers]
        return self.api.post("jobs", {"type": "llm-experiment", "config": config}, status=status)

    def get_job(self, job):
        return self.api.get(f"jobs/{job['id']}")

    def finish_job(self, job):
        """The job, once it has ended. In this process, retry delays are skipped."""
        if self.run_dispatcher:
            self.run_dispatcher(skip_delays=True, timeout=240)
        else:
            wait_until(lambda: self.get_job(job)["status"] not in ("pending", "running"), 120, 0.2)
        return self.get_job(job)

    def complete_run(self, dataset, agent=None, *scorers, **config):
        """Run to the end. Returns the experiment."""
        job = self.finish_job(self.launch_run(dataset, agent, *scorers, **config))
        assert job["status"] == "completed", job
        return self.get_run(job)

    def get_run(self, job_or_run):
        return self.api.get(f"experiments/{_get_run_id(job_or_run)}")

    def list_rows(self, job_or_run, **query):
        route = f"experiments/{_get_run_id(job_or_run)}/rows"
        return self.api.get(route, **{"limit": 200, **query})["data"]


def _get_run_id(job_or_run):
    return job_or_run.get("datasetRunId") or job_or_run["id"]


def index_by_name(entries):
    return {entry["name"]: entry for entry in entries}


def get_score_values(row):
    return {score["name"]: score["value"] for score in row["scores"]}


def get_item_numbers(rows):
    return [row["input"]["n"] for row in rows]


def get_job_counts(job):
    return job["status"], job["total"], job["completed"], job["failed"]
