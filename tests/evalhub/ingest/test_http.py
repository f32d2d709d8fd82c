import gzip
import json
import zlib
from compression import zstd

import pytest
from django.db import OperationalError
from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import Link

from evalhub.ingest import views as http
from evalhub.ingest.otlp import export, from_json, spans
from evalhub.traces import storage
from evalhub.traces.api import serializers
from evalhub.traces.models import Span
from evalhub.traces.spans import list_recent_spans
from tests.evalhub.traces.builders import format_span_id, format_trace_id
from tests.support.spans import build_otlp_body, build_span

PROTOBUF = {"Content-Type": "application/x-protobuf"}


def build_json_span(number=1, value=None, **fields):
    attributes = [{"key": "k", "value": value}] if value else []
    return {
        "traceId": format_trace_id(10),
        "spanId": format_span_id(number),
        "attributes": attributes,
        **fields,
    }


def build_json_export(*spans, **resource):
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def build_nested_value(depth):
    value = {"stringValue": "core"}
    for _ in range(depth):
        value = {"kvlistValue": {"values": [{"key": "k", "value": value}]}}
    return value


def build_nested_span(depth):
    result = build_span()
    value = result.attributes.add(key="k").value
    for _ in range(depth):
        value = value.kvlist_value.values.add(key="k").value
    return result


def get_partial_success(response):
    assert response.status_code == 200
    return ExportTraceServiceResponse.FromString(response.content).partial_success


def test_what_the_sdk_exports_is_returned_by_the_api(post_export, api):
    memory = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "shop"}))
    provider.add_span_processor(SimpleSpanProcessor(memory))
    tracer = provider.get_tracer("shop.tools")
    attributes = {"gen_ai.tool.name": "lookup", "on": False, "n": [0, 2**62], "x": 0.5, "s": ""}
    with tracer.start_as_current_span("request") as root, pytest.raises(KeyError):  # noqa: SIM117
        with tracer.start_as_current_span(
            "tool", attributes=attributes, links=[Link(root.get_span_context())]
        ):
            raise KeyError("order")

    response = post_export(encode_spans(memory.get_finished_spans()).SerializeToString(), PROTOBUF)
    assert (response["Content-Type"], response.content) == ("application/x-protobuf", b"")
    hex_id = format_trace_id(root.get_span_context().trace_id)
    trace = api.get(f"traces/{hex_id.upper()}")
    first, tool = trace["spans"]
    assert (trace["traceId"], trace["summary"]["spanCount"]) == (hex_id, 2)
    assert (first["name"], first["parentSpanId"], first["tool"]) == ("request", None, None)
    assert tool["parentSpanId"] == tool["links"][0]["spanId"] == first["spanId"]
    assert (tool["serviceName"], tool["scopeName"]) == ("shop", "shop.tools")
    assert (tool["kind"], tool["tool"]["name"], tool["costUsd"]) == ("tool", "lookup", None)
    assert (tool["error"], tool["errorMessage"]) == (True, "KeyError: 'order'")
    assert list(tool["attributes"].items()) == list(attributes.items())
    assert tool["startTime"] <= tool["events"][0]["time"] <= tool["endTime"]


def test_a_long_trace_is_paged_and_an_unknown_one_is_not_found(post_export, api, monkeypatch):
    monkeypatch.setattr(serializers, "PAGE_SPANS", 2)
    post_export(build_json_export(*(build_json_span(n, startTimeUnixNano=n) for n in (3, 1, 2))))
    second = api.get(f"traces/{format_trace_id(10)}", page=2)
    assert [each["spanId"] for each in second["spans"]] == [format_span_id(3)]
    assert second["summary"]["spanCount"] == 3
    for unknown in (format_trace_id(11), "nonsense"):
        api.get(f"traces/{unknown}", status=404)


def test_json_takes_hex_in_either_case_numbers_as_text_and_unknown_fields(post_export, instance):
    sent = build_json_span(
        traceId=format_trace_id(10).upper(),
        parentSpanId=format_span_id(255),
        kind="SPAN_KIND_SERVER",
        startTimeUnixNano="1750000000000000001",
        endTimeUnixNano=1750000000002000001,
        status={"code": 2, "message": "Down"},
        events=None,
        novel={"a": 1},
    )
    response = post_export(
        build_json_export(sent), {"Content-Type": "application/json; charset=utf-8"}
    )
    assert response.json() == {}
    (stored,) = list_recent_spans(instance.pk, 9)
    assert (stored.trace_id, stored.parent_id) == (format_trace_id(10), format_span_id(255))
    assert (stored.is_entry, stored.duration_ms, stored.error_message) == (True, 2, "Down")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"intValue": "9007199254740993"}, 2**53 + 1),
        ({"doubleValue": float("nan")}, "NaN"),
        ({"doubleValue": "-Infinity"}, "-Infinity"),
        ({"stringValue": "a\x00 \ud800 😀"}, "a\x00 \ufffd 😀"),
        ({"boolValue": False}, False),
        ({"bytesValue": "AAE="}, "AAE="),
        ({"arrayValue": {"values": [{"intValue": 1}, {}]}}, [1, None]),
        (build_nested_value(1), {"k": "core"}),
    ],
)
def test_unusual_json_values_are_kept(post_export, instance, value, expected):
    assert post_export(build_json_export(build_json_span(1, value))).json() == {}
    assert list_recent_spans(instance.pk, 1)[0].attributes == {"k": expected}


def test_raw_control_and_invalid_bytes_in_json_text_are_kept(post_export, instance):
    body = json.dumps(build_json_export(build_json_span(1, {"stringValue": "??"}))).encode()
    assert post_export(body.replace(b"??", b"\x00\xff")).json() == {}
    assert list_recent_spans(instance.pk, 1)[0].attributes == {"k": "\x00\ufffd"}


def test_unusual_protobuf_values_are_kept(post_export, instance):
    attributes = {"text": "caf??", "nan": float("nan"), "gen_ai.usage.input_tokens": 2**63 - 1}
    sent = build_span(
        name="\x00" + "n" * 10**5, attributes=attributes, flags=0x300, parent_span_id=bytes(8)
    )
    sent.attributes.add(key="raw", value=AnyValue(bytes_value=b"\x00\x01"))
    body = build_otlp_body([sent, build_nested_span(30)]).replace(b"caf??", b"caf\xed\xa0")
    assert not get_partial_success(post_export(body, PROTOBUF)).rejected_spans
    stored = next(each for each in list_recent_spans(instance.pk, 2) if each.is_entry)
    assert stored.attributes["text"].startswith("caf\ufffd")
    assert (stored.attributes["nan"], stored.attributes["raw"]) == ("NaN", "AAE=")
    assert (stored.name, stored.input_tokens, stored.parent_id) == (
        "\ufffd" + "n" * 499,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("bad", "expected_message"),
    [
        (build_json_span(2, traceId="0" * 32), "traceId must be 16 bytes"),
        (build_json_span(2, traceId="q83vEjRWeJCrze8SNFZ4kA=="), "not base64"),
        (build_json_span(2, spanId="ab"), "spanId must be 8 bytes"),
        (build_json_span(2, parentSpanId="ab"), "parentSpanId must be 8 bytes"),
        (build_json_span(2, name=7), "name must be a string"),
        (build_json_span(2, endTimeUnixNano=2**64), "endTimeUnixNano"),
        (build_json_span(2, {"intValue": "9" * 5000}), "intValue must be an integer"),
        (build_json_span(2, {"doubleValue": [1]}), "doubleValue must be a number"),
        (build_json_span(2, build_nested_value(100)), "nested more than 30"),
        (None, "must be an object"),
    ],
)
def test_an_invalid_json_span_is_rejected_alone(post_export, bad, expected_message):
    response_body = post_export(
        build_json_export(build_json_span(1), bad, build_json_span(3))
    ).json()["partialSuccess"]
    assert response_body["rejectedSpans"] == "1"
    assert response_body["errorMessage"].startswith("resourceSpans[0].scopeSpans[0].spans[1]: ")
    assert expected_message in response_body["errorMessage"]
    assert Span.objects.count() == 2


def test_invalid_protobuf_spans_are_rejected_alone(post_export):
    bad = [
        build_span(trace_id=b"short"),
        build_span(start_time_unix_nano=2**63),
        build_nested_span(31),
    ]
    # The generated classes cannot even copy a span this deep, so its group is framed manually.
    deep = build_nested_span(200).SerializeToString()
    for tag in (b"\x12", b"\x12", b"\x0a"):
        deep = tag + AnyValue(bytes_value=deep).SerializeToString()[1:]
    response_body = get_partial_success(
        post_export(build_otlp_body([*bad, build_span()]) + deep, PROTOBUF)
    )
    assert (response_body.rejected_spans, Span.objects.count()) == (4, 1)
    assert "resourceSpans[1].scopeSpans[0].spans[0]: it is malformed" in response_body.error_message


def test_an_oversized_resource_rejects_only_its_own_spans(post_export):
    body = build_otlp_body([build_span(), build_span()], notes="x" * 70_000) + build_otlp_body(
        [build_span()]
    )
    assert get_partial_success(post_export(body, PROTOBUF)).rejected_spans == 2
    groups = build_json_export(build_json_span(1), attributes=7)["resourceSpans"]
    response_body = post_export(
        {"resourceSpans": groups + build_json_export(build_json_span(2))["resourceSpans"]}
    )
    assert (
        "resource: attributes must be an array"
        in response_body.json()["partialSuccess"]["errorMessage"]
    )
    assert Span.objects.count() == 2


@pytest.mark.parametrize("content_type", ["application/x-protobuf", "application/json"])
@pytest.mark.parametrize("path", ["/v1/traces", "/v1/logs"])
def test_an_empty_request_succeeds(post_export, content_type, path):
    assert post_export(b"", {"Content-Type": content_type}, path).status_code == 200


@pytest.mark.parametrize("base_path", ["/", "/api/public/otel/", "/otel/"])
def test_each_sdks_path_answers_on_any_host(post_export, base_path):
    headers = {**PROTOBUF, "Host": "evalhub.observability.svc"}
    assert (
        post_export(build_otlp_body([build_span()]), headers, f"{base_path}v1/traces").status_code
        == 200
    )
    assert post_export(b"", headers, f"{base_path}v1/logs").status_code == 200
    assert Span.objects.count() == 1


def test_every_zstd_frame_is_read(post_export):
    body = b"".join(zstd.compress(build_otlp_body([build_span()])) for _ in range(3))
    assert post_export(body, {**PROTOBUF, "Content-Encoding": "zstd"}).status_code == 200
    assert Span.objects.count() == 3


@pytest.mark.parametrize(
    ("attribute_count", "event_count", "expected"),
    [
        (0, 0, (0, 0, "complete")),
        (3, 0, (3, 0, "partial")),
        (0, 2**32 - 1, (0, 2**32 - 1, "partial")),
    ],
)
def test_dropped_counts_are_returned(post_export, api, attribute_count, event_count, expected):
    sent = build_span(dropped_attributes_count=attribute_count, dropped_events_count=event_count)
    post_export(build_otlp_body([sent]), PROTOBUF)
    counts = {"droppedAttributesCount": attribute_count, "droppedEventsCount": event_count}
    post_export(build_json_export(build_json_span(**counts)))
    for hex_id in (sent.trace_id.hex(), format_trace_id(10)):
        trace = api.get(f"traces/{hex_id}")
        (stored,) = trace["spans"]
        actual = stored["droppedAttributesCount"], stored["droppedEventsCount"]
        assert (*actual, trace["summary"]["state"]) == expected


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", zstd.compress)],
)
def test_compressed_bodies_are_read_within_the_limit(
    post_export, api, monkeypatch, encoding, compress
):
    headers = {**PROTOBUF, "Content-Encoding": encoding}
    body = compress(build_otlp_body([build_span()]))
    assert post_export(body[:-5], headers).status_code == 400
    assert post_export(b"plain", headers).status_code == 400
    assert post_export(body, headers, f"{api.prefix}otel/v1/traces").status_code == 200
    monkeypatch.setattr(http, "MAX_BODY_BYTES", 10_000)
    assert (
        post_export(compress(build_otlp_body([build_span("x" * 10**6)])), headers).status_code
        == 413
    )
    assert Span.objects.count() == 1


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (http, "MAX_BODY_BYTES"),
        (export, "MAX_ITEMS"),
        (spans, "MAX_REPEATED_BYTES"),
        (from_json, "MAX_CONTAINERS"),
    ],
)
def test_a_request_over_a_limit_stores_nothing(post_export, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    assert post_export(build_json_export(build_json_span(1), build_json_span(2))).status_code == 413
    assert not Span.objects.exists()


@pytest.mark.parametrize(
    ("body", "headers", "status", "expected_message"),
    [
        (b"{", {}, 400, "not valid JSON"),
        (b"[" * 100_000, {}, 400, "nested too deep"),
        ([], {}, 400, "must be a JSON object"),
        ({"resourceSpans": [1]}, {}, 400, "resourceSpans must hold objects"),
        ({"resource_spans": []}, {}, 400, "spelled resourceSpans"),
        ({}, {"Content-Type": "text/plain"}, 415, "Content-Type must be"),
        ({}, {"Content-Encoding": "br"}, 415, "Content-Encoding must be"),
        ({}, {"X-API-Key": "wrong"}, 401, "unknown"),
        ({}, {"X-OODLE-INSTANCE": "globex"}, 403, "belongs to the instance 'default'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_response_is_a_status_that_names_its_cause(
    post_export, body, headers, status, expected_message
):
    response = post_export(body, headers)
    assert response.status_code == status
    assert expected_message in response.json()["message"]


def test_a_protobuf_request_gets_its_error_in_protobuf(post_export, api):
    response = post_export(b"\xff\xff", {**PROTOBUF, "X-OODLE-INSTANCE": "default"})
    assert (response.status_code, Status.FromString(response.content).code) == (400, 3)
    assert api.request("GET", "/v1/traces")["Allow"] == "POST"


@pytest.mark.parametrize("error", [OperationalError("database is locked"), RuntimeError()])
def test_a_failure_to_store_asks_for_a_retry_which_succeeds(post_export, monkeypatch, error):
    def raise_error(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(storage, "_listeners", [raise_error])
        response = post_export(build_json_export(build_json_span()))
    assert (response.status_code, response["Retry-After"], Span.objects.count()) == (503, "2", 0)
    assert (
        post_export(build_json_export(build_json_span())).status_code,
        Span.objects.count(),
    ) == (200, 1)


FIELDS = st.sampled_from(
    [
        "name",
        "kind",
        "flags",
        "status",
        "code",
        "attributes",
        "events",
        "links",
        "key",
        "value",
        "values",
        "timeUnixNano",
        "traceId",
        "startTimeUnixNano",
        "stringValue",
        "intValue",
        "doubleValue",
        "arrayValue",
        "kvlistValue",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "7", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=6,
)
PROPERTY_SETTINGS = settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@PROPERTY_SETTINGS
@given(fields=st.dictionaries(FIELDS, JSON, max_size=2), value=st.dictionaries(FIELDS, JSON))
def test_any_json_span_is_either_stored_or_reported(post_export, instance, fields, value):
    Span.objects.all().delete()
    response_body = post_export(
        json.dumps(build_json_export({**build_json_span(1, value), **fields})).encode()
    )
    assert response_body.status_code == 200
    stored = serializers.Span(list_recent_spans(instance.pk, 9), many=True).data
    assert len(stored) == (0 if response_body.json() else 1)


@PROPERTY_SETTINGS
@given(index=st.integers(0, 150), noise=st.binary(min_size=1, max_size=3))
def test_damaged_protobuf_is_stored_or_reported(post_export, index, noise):
    Span.objects.all().delete()
    body = build_otlp_body([build_span(trace_id=b"t" * 16, span_id=b"s" * 8)])
    damaged = body[:index] + noise + body[index + len(noise) :]
    response = post_export(damaged, PROTOBUF)
    try:
        request = ExportTraceServiceRequest.FromString(damaged)
    except DecodeError:
        assert response.status_code in (200, 400)  # the receiver is more lenient than this parser
        return
    sent = [
        s for group in request.resource_spans for scope in group.scope_spans for s in scope.spans
    ]
    assert get_partial_success(response).rejected_spans + Span.objects.count() == len(sent)
