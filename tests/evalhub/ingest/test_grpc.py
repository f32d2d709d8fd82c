import socket

import grpc
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection

from evalhub.ingest import grpc_server, service
from evalhub.ingest.otlp import export
from evalhub.traces.models import Span
from tests.support.server import find_free_port
from tests.support.spans import build_otlp_body, build_span

pytestmark = pytest.mark.django_db(transaction=True)

SIZE_LIMIT = 100_000


@pytest.fixture
def export_spans(api, monkeypatch):
    monkeypatch.setitem(grpc_server._OPTIONS, "grpc.max_receive_message_length", SIZE_LIMIT)
    # Otherwise the handler threads keep their connections to the test database.
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    port = find_free_port()
    server = grpc_server.create_grpc_server("127.0.0.1", port)
    server.start()
    with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        method = channel.unary_unary(f"/{service.TRACES.grpc_service}/Export")

        def call_method(body, metadata=None, **options):
            metadata = {"x-api-key": api.key} if metadata is None else metadata
            response = method(body, timeout=30, metadata=list(metadata.items()), **options)
            return service.TRACES.response_type.FromString(response)

        yield call_method
    server.stop(5).wait()


def get_failure(export_spans, *args, **options):
    with pytest.raises(grpc.RpcError) as raised:
        export_spans(*args, **options)
    assert not Span.objects.exists()
    return raised.value.code().name, raised.value.details()


def test_spans_are_committed_once_and_invalid_ones_reported(export_spans, api):
    valid = build_span()
    assert not export_spans(build_otlp_body([valid])).HasField("partial_success")
    assert Span.objects.count() == 1
    body = build_otlp_body([valid, build_span(trace_id=b"short"), build_span()])
    response = export_spans(
        body, {"authorization": f"Bearer {api.key}"}, compression=grpc.Compression.Gzip
    )
    assert (response.partial_success.rejected_spans, Span.objects.count()) == (1, 2)


def test_keys_are_checked_as_over_http(export_spans, apis):
    for metadata, expected_code, expected_message in [
        ({}, "UNAUTHENTICATED", "Send an API key"),
        ({"x-api-key": "wrong"}, "UNAUTHENTICATED", "unknown"),
        ({"x-api-key": apis["viewer"].key}, "PERMISSION_DENIED", "Viewer role"),
        ({"x-api-key": apis["ingest"].key, "x-oodle-instance": "b"}, "PERMISSION_DENIED", "'b'"),
    ]:
        code, message = get_failure(export_spans, build_otlp_body([build_span()]), metadata)
        assert code == expected_code
        assert expected_message in message


def test_a_malformed_message_is_an_invalid_argument(export_spans):
    assert get_failure(export_spans, b"\xff\xff")[0] == "INVALID_ARGUMENT"


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_the_size_limit_applies_after_decompression(export_spans, compression):
    body = build_otlp_body([build_span("x" * SIZE_LIMIT)])
    assert get_failure(export_spans, body, compression=compression)[0] == "RESOURCE_EXHAUSTED"


def test_the_span_limit_applies(export_spans, monkeypatch):
    monkeypatch.setattr(export, "MAX_ITEMS", 1)
    assert (
        get_failure(export_spans, build_otlp_body([build_span(), build_span()]))[0]
        == "RESOURCE_EXHAUSTED"
    )


def test_a_database_outage_is_retryable(export_spans, monkeypatch):
    def raise_outage(*_):
        raise OperationalError

    monkeypatch.setattr(service, "store_spans", raise_outage)
    assert get_failure(export_spans, build_otlp_body([build_span()]))[0] == "UNAVAILABLE"


def test_a_port_in_use_is_an_error_even_if_its_owner_would_share_it():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(ImproperlyConfigured, match=f"127.0.0.1:{port}.*EVALHUB_GRPC_PORT"):
            grpc_server.create_grpc_server("127.0.0.1", port)
