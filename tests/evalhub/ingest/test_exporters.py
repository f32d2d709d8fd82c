"""The OpenTelemetry SDK's exporters, configured only by variables, against `evalhub serve`."""

from importlib import import_module

import psutil
import pytest
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from tests.support.server import Server, find_free_port

pytestmark = pytest.mark.process


def export_conversation(protocol):
    """Returns the trace id of a model call whose content is in log records."""
    package = f"opentelemetry.exporter.otlp.proto.{protocol}"
    tracing, logging = TracerProvider(), LoggerProvider()
    span_exporter = import_module(f"{package}.trace_exporter").OTLPSpanExporter()
    log_exporter = import_module(f"{package}._log_exporter").OTLPLogExporter()
    tracing.add_span_processor(BatchSpanProcessor(span_exporter))
    logging.add_log_record_processor(BatchLogRecordProcessor(log_exporter))
    logger = logging.get_logger("agent")
    attributes = {"gen_ai.operation.name": "chat"}
    with tracing.get_tracer("agent").start_as_current_span("chat", attributes=attributes) as span:
        logger.emit(event_name="gen_ai.user.message", body={"content": "Where is it?"})
        logger.emit(event_name="gen_ai.choice", body={"message": {"content": "In Lyon."}})
    logging.shutdown()
    tracing.shutdown()
    return f"{span.get_span_context().trace_id:032x}"


def test_exporters_deliver_spans_and_logs_over_both_transports(tmp_path, monkeypatch):
    grpc_port = find_free_port()
    with Server(tmp_path, "--no-worker", EVALHUB_GRPC_PORT=str(grpc_port)) as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", f"X-API-Key={server.api.key}")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
        for protocol, endpoint in [
            ("grpc", f"http://127.0.0.1:{grpc_port}"),
            ("http", server.url),
            ("http", f"{server.url}//api/public/otel/"),  # a Langfuse host that ends in a slash
        ]:
            monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
            summary = server.api.get(f"traces/{export_conversation(protocol)}")["summary"]
            assert (summary["input"], summary["output"]) == ("Where is it?", "In Lyon.")

        second = server.run("serve", "--port", str(find_free_port()), check=False)
        assert second.returncode == 1
        assert f"Cannot listen on 127.0.0.1:{grpc_port} for OTLP over gRPC" in second.stderr
        assert has_loaded_grpc(server)
        assert server.stop() == 0


def test_grpc_is_not_loaded_without_its_port(server):
    assert not has_loaded_grpc(server)


def has_loaded_grpc(server):
    return any("cygrpc" in each.path for each in psutil.Process(server.process.pid).memory_maps())
