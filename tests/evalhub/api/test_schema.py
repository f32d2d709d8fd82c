"""Schemathesis on the OpenAPI document: no 500, and no reply off the schema.

EVALHUB_TEST_EXAMPLES raises the number of requests for each operation.
"""

import os
import re

import pytest
import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from evalhub.outbound import sockets

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = int(os.environ.get("EVALHUB_TEST_EXAMPLES", 12))
# Fields and parameters that name another object, and the kind that each names.
REFERENCES = {
    "webhookId": "webhooks",
    "evaluatorId": "eval-templates",
    "ruleId": "evaluation-rules",
    "datasetId": "dataset",
    "datasetName": "datasets",
    "datasetItemId": "dataset-items",
    "datasetRunId": "experiments",
    "baseline": "experiments",
    "compareTo": "experiments",
    "traceId": "traces",
    "llmConnectionId": "llm-connections",
}


@pytest.fixture
def offline(ids, monkeypatch):
    """Generated URLs are never looked up or dialled."""

    def refuse_connection(*_):
        raise ConnectionRefusedError

    monkeypatch.setattr(sockets, "resolve_host", refuse_connection)
    monkeypatch.setattr(sockets, "connect_address", refuse_connection)


def point_at_real_objects(case, ids):
    """Random ids would stop every request at a 404."""
    kind = re.search(r"public/(.*?)/\{", case.path)
    for name in case.path_parameters.keys() - {"instance"}:
        case.path_parameters[name] = ids[kind[1]]
    config = case.body.get("config") if isinstance(case.body, dict) else None
    for fields in (case.body, config, case.query):
        if isinstance(fields, dict):
            fields.update({name: ids[REFERENCES[name]] for name in fields.keys() & REFERENCES})
            if "url" in fields:
                fields["url"] = "https://scorer.example.com"


def test_the_document_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")

    assert "evaluation-rules/{id}" in (tmp_path / "schema.yaml").read_text()


def test_the_reference_page_loads_nothing_from_elsewhere(api):
    page = api.request("GET", "/api/docs/").content.decode()

    assert "/static/drf_spectacular_sidecar/" in page
    assert "//" not in "".join(re.findall(r'(?:src|href)="([^"]*)"', page))


@pytest.mark.timeout(3600)
@pytest.mark.slow
def test_generated_requests_get_documented_responses(api, ids, offline):
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", get_wsgi_application())
    operations = [result.ok() for result in schema.get_all_operations()]
    # Deletions go last, and those of what others depend on last of all.
    operations.sort(key=lambda each: (each.method.upper() == "DELETE", -len(each.path)))
    errors, succeeded = {}, set()
    for operation in operations:
        cases = st.one_of(
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        )

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, st.sampled_from([True, True, False]))
        def send_case(case, real):
            if "{instance}" in case.path:
                case.path_parameters["instance"] = api.instance
                if real:
                    point_at_real_objects(case, ids)
            response = case.call(headers={"X-API-Key": api.key})
            if response.status_code < 300:
                succeeded.add(case.operation.label)
            try:
                case.validate_response(response, checks=CHECKS)
            except BaseExceptionGroup as failures:
                errors[case.operation.label] = f"{str(failures.exceptions[0])[:600]}\n{case.body!r}"

        send_case()

    assert not errors, "\n\n".join(f"{label}: {error}" for label, error in errors.items())
    assert len(succeeded) > len(operations) * 0.7
