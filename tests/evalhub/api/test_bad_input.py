"""Whatever arrives, the answer is a 4xx that says what is wrong."""

import base64
import http.client
import json

import pytest
from django.db import OperationalError
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evalhub import jsontext
from evalhub.db import bulk
from tests.support.spans import build_otlp_body, build_span


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"name": ', 400, "not valid JSON"),
        (b'{"name": "\\ud800"}', 400, "surrogate"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b'{"timeoutSeconds": NaN}', 400, "not valid JSON"),
        (b'{"timeoutSeconds": 1e999}', 400, "out of range"),
        (b'{"timeoutSeconds": ' + b"9" * 5000 + b"}", 400, "out of range"),
        (b"[" * 101 + b"]" * 101, 400, "nested"),
        (b"[" * 100_000, 400, "nested"),
        (b"[]", 400, "JSON object"),
        (b"null", 400, "JSON object"),
        (b"", 400, "required"),
        (b" " * (17 << 20), 413, "16 MB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bodies(api, body, status, cause):
    response = api.request("POST", "webhooks", body)

    error_body = response.json()
    assert (response.status_code, cause in error_body["message"]) == (status, True), error_body
    assert error_body["error"] == http.HTTPStatus(status).phrase
    assert error_body["errors"][0]["message"] in error_body["message"]


@pytest.mark.parametrize(
    ("route", "query", "status", "code"),
    [
        ("webhooks/%00", {}, 404, "not_found"),
        ("scores/" + "9" * 40, {}, 404, "not_found"),
        ("webhook", {}, 404, "no_route"),
        ("v2/scores", {"page": 0}, 400, "min_value"),
        ("v2/scores", {"page": 10**30}, 400, "max_value"),
        ("v2/scores", {"name": "\x00"}, 400, "null_characters_not_allowed"),
        ("execution-logs", {"status": "done"}, 400, "invalid_choice"),
        ("webhooks", {"projectId": "other"}, 400, "invalid"),
        ("webhook-tests", {}, 405, "method_not_allowed"),
    ],
)
def test_paths_and_queries(api, route, query, status, code):
    response = api.request("GET", route, **query)

    assert (response.status_code, response.json()["errors"][0]["code"]) == (status, code)


def test_the_key_is_accepted_in_any_of_three_ways(api):
    basic = base64.b64encode(f"default:{api.key}".encode()).decode()
    for value, status in [
        (f"Bearer {api.key}", 200),
        (f"Basic {basic}", 200),
        ("Basic !é", 401),
        ("", 401),
    ]:
        response = api.request("GET", "webhooks", headers={"X-API-Key": "", "Authorization": value})
        assert response.status_code == status


def test_database_outage_is_503(api, monkeypatch):
    def raise_locked(secret):
        raise OperationalError("database is raise_locked")

    monkeypatch.setattr("evalhub.api.auth.find_key", raise_locked)

    response = api.request("GET", "webhooks")
    assert (response.status_code, response["Retry-After"]) == (503, "2")


def test_an_invalid_statement_is_not_reported_as_an_outage(api, monkeypatch):
    monkeypatch.setattr("evalhub.api.auth.find_key", lambda _: bulk.fetch_rows("SELECT absent"))
    assert api.request("GET", "webhooks").status_code == 500


def test_the_real_server_takes_chunked_bodies_doubled_slashes_and_any_host(live, server):
    sent = build_span()
    body = build_otlp_body([sent])
    headers = {
        "X-API-Key": live.key,
        "Content-Type": "application/x-protobuf",
        "Host": "evalhub.svc",
    }
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)

    def send_request(method, path, body=None):
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()

    assert send_request("POST", "/v1/traces", iter([body[:9], body[9:]]))[0] == 200
    status, response_body = send_request("GET", f"/{live.prefix}traces/{sent.trace_id.hex()}")
    assert (status, len(json.loads(response_body)["spans"])) == (200, 1)
    assert send_request("GET", "/healthz")[0] == 200
    status, response_body = send_request("GET", "/admin/login/")
    assert (status, b"EVALHUB_PUBLIC_URL" in response_body) == (400, True)
    connection.close()


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None)
@given(values)
def test_json_comes_back_as_it_went_in(value):
    assert repr(json.loads(jsontext.dumps(jsontext.loads(json.dumps(value))))) == repr(value)


@settings(derandomize=True, deadline=None)
@given(st.text('[]{}",:\\ud80-1e.', max_size=20) | st.binary(max_size=12))
@example('{"d": [-1e1, "\\u00e8"]}')
@example('"\\ud800"')
def test_text_is_accepted_exactly_when_it_is_standard_json(text):
    try:
        expected = json.loads(text.decode() if isinstance(text, bytes) else text)
        # The standard parser also accepts lone surrogates, NaN and infinity.
        json.dumps(expected, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        with pytest.raises(jsontext.JsonError):
            jsontext.loads(text)
    else:
        assert jsontext.loads(text) == expected
