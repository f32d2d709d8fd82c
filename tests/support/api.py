"""One client for tests, whether the server is in this process or a real one."""

import json
import re
from urllib.parse import urlencode

import requests
from django.test import Client
from urllib3 import encode_multipart_formdata

from tests.support.spans import build_otlp_body
from tests.support.waiting import wait_until


class Api:
    """Routes are relative to the instance's prefix, unless they start with a slash.

    `get`, `post`, `put`, `patch` and `delete` assert success (or `status`) and return the JSON.
    """

    def __init__(self, key, instance="default", url=None):
        self.key, self.instance, self.url = key, instance, url
        self.prefix = f"/v1/api/instance/{instance}/langfuse/api/public/"
        self._session = requests.Session()
        self._session.trust_env = False

    def request(self, method, route, body=None, /, *, headers=None, **query):
        """The raw response. `body` is bytes, or a value to send as JSON."""
        path = route if route.startswith("/") else self.prefix + route
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        headers = {"X-API-Key": self.key, "Content-Type": "application/json", **(headers or {})}
        suffix = f"?{urlencode(query, doseq=True)}" if query else ""
        if self.url:
            return self._session.request(
                method, self.url + path + suffix, data=data, headers=headers, timeout=180
            )
        # The real server leaves these two escapes in place; Django's test client decodes them.
        path = re.sub("%(2[Ff5])", r"%25\1", path)
        content_type = headers.pop("Content-Type")
        return Client().generic(method, path + suffix, data, content_type, headers=headers)

    def _json(self, method, route, body=None, status=None, /, **query):
        response = self.request(method, route, body, **query)
        expected = response.status_code == status if status else response.status_code < 300
        assert expected, f"{method} {route}: {response.status_code} {response.content[:2000]!r}"
        return json.loads(response.content) if response.content else None

    def get(self, route, /, **query):
        """A number as `status` is the one to expect; a word is a query parameter."""
        status = query.pop("status") if isinstance(query.get("status"), int) else None
        return self._json("GET", route, None, status, **query)

    def post(self, route, body=None, *, status=None):
        return self._json("POST", route, body, status)

    def put(self, route, body=None, *, status=None):
        return self._json("PUT", route, body, status)

    def patch(self, route, body=None, *, status=None):
        return self._json("PATCH", route, body, status)

    def delete(self, route, *, status=None):
        return self._json("DELETE", route, None, status)

    def upload(self, route, filename, content):
        body, content_type = encode_multipart_formdata({"file": (filename, content)})
        response = self.request("POST", route, body, headers={"Content-Type": content_type})
        assert response.status_code == 201, response.content
        return json.loads(response.content)

    def every(self, route, limit=200, **query):
        """The rows of every page."""
        rows, page = [], 1
        while found := self.get(route, limit=limit, page=page, **query)["data"]:
            rows, page = rows + found, page + 1
        return rows

    def send_spans(self, spans, **resource):
        """Post spans made by `tests.support.spans.span`."""
        headers = {"Content-Type": "application/x-protobuf"}
        response = self.request(
            "POST", "/v1/traces", build_otlp_body(spans, **resource), headers=headers
        )
        assert response.status_code == 200, response.content

    def webhook_rule(self, url, *, name="quality", webhook=None, template=None, **rule):
        """Create a webhook, its template and a rule, each with extra fields. Returns the rule."""
        hook = self.post("webhooks", {"name": name, "url": url, **(webhook or {})})
        fields = {"name": name, "type": "webhook", "webhookId": hook["id"], **(template or {})}
        created = self.post("eval-templates", fields)
        rule = self.post("evaluation-rules", {"name": name, "evaluatorId": created["id"], **rule})
        return {**rule, "webhookId": hook["id"]}

    def scores(self, **query):
        return self.get("v2/scores", **{"limit": 2000, **query})["data"]

    def logs(self, **query):
        return self.get("execution-logs", **{"limit": 200, **query})["data"]

    def count(self, route, **query):
        return self.get(route, limit=1, **query)["meta"]["totalItems"]

    def wait_for_scores(self, count, timeout=60, **query):
        wait_until(lambda: self.count("v2/scores", **query) >= count, timeout)
        return self.scores(**query)
