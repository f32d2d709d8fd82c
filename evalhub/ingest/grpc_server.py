"""OTLP over gRPC. Importing this module loads grpc, so do so only when the port is set."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import grpc
from django.core import signals
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

from evalhub.ingest.errors import ExportError
from evalhub.ingest.service import LOGS, MAX_BODY_BYTES, TRACES, Signal, receive_export

THREAD_COUNT = 16  # each holds a database connection

_STATUS_CODES = {code.value[0]: code for code in grpc.StatusCode}
_OPTIONS = {
    "grpc.max_receive_message_length": MAX_BODY_BYTES,
    # By default a second server would share the port, and receive part of the traffic.
    "grpc.so_reuseport": 0,
    # By default a client that pings more often than every 5 minutes is disconnected.
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.min_ping_interval_without_data_ms": 5000,
}


def create_grpc_server(host: str, port: int) -> grpc.Server:
    """Binds the port. Connections wait until the server is started."""
    if port > 65535:  # gRPC would take it modulo 65536
        raise ImproperlyConfigured(f"EVALHUB_GRPC_PORT must be at most 65535, not {port}.")
    executor = ThreadPoolExecutor(THREAD_COUNT, "grpc")
    server = grpc.server(executor, options=list(_OPTIONS.items()))
    for signal in (TRACES, LOGS):
        # The same on the wire as a unary method, but the message is read after authorization.
        handler: Any = grpc.stream_unary_rpc_method_handler(partial(_handle_export, signal))
        service = grpc.method_handlers_generic_handler(signal.grpc_service, {"Export": handler})
        server.add_generic_rpc_handlers([service])
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise ImproperlyConfigured(
            f"Cannot listen on {address} for OTLP over gRPC: the port is in use or not permitted. "
            "Set EVALHUB_GRPC_PORT to another port, or unset it."
        ) from None
    return server


def _handle_export(
    signal: Signal[Any], messages: Iterator[bytes], context: grpc.ServicerContext
) -> bytes:
    request = HttpRequest()
    request.META = {
        f"HTTP_{name.upper().replace('-', '_')}": value
        for name, value in context.invocation_metadata()
    }
    # These signals replace a broken database connection, as they do for an HTTP request.
    signals.request_started.send(None)
    try:
        response = receive_export(
            signal, request, lambda: signal.read_protobuf(_read_message(messages))
        )
    except ExportError as error:
        context.abort(_STATUS_CODES[error.rpc_code], str(error))
    finally:
        signals.request_finished.send(None)
    return response.SerializeToString()


def _read_message(messages: Iterator[bytes]) -> bytes:
    try:
        return next(messages)
    except StopIteration, grpc.RpcError:
        # Cancelled, or over the size limit. In both cases gRPC has already ended the call.
        raise ExportError("The request has no message.") from None
