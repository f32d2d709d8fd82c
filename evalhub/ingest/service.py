"""The one code path of an export request, whatever its transport."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from rest_framework.exceptions import APIException

from evalhub import jsontext
from evalhub.accounts.roles import Ability
from evalhub.api.auth import authorize_request, check_access
from evalhub.db.database_errors import is_outage, log_outage
from evalhub.ingest.errors import ExportError
from evalhub.ingest.logs import join_pending_events, store_log_events
from evalhub.ingest.otlp import from_json, from_protobuf
from evalhub.ingest.otlp.export import Export
from evalhub.traces.spans import SpanData
from evalhub.traces.storage import store_spans

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 64 * 1024 * 1024  # as sent, and again once decompressed


@dataclass(frozen=True)
class Signal[T]:
    """One of OTLP's kinds of telemetry, whose items are of type T."""

    item_name: str
    grpc_service: str
    read_json: Callable[[bytes], Export[T]]
    read_protobuf: Callable[[bytes], Export[T]]
    store: Callable[[int, list[T]], None]
    response_type: Any
    rejected_count_field: str


def _store_and_join_spans(instance_id: int, spans: list[SpanData]) -> None:
    store_spans(instance_id, spans)
    join_pending_events(instance_id, {span.trace_id for span in spans})


TRACES = Signal(
    "spans",
    "opentelemetry.proto.collector.trace.v1.TraceService",
    from_json.read_spans,
    from_protobuf.read_spans,
    _store_and_join_spans,
    ExportTraceServiceResponse,
    "rejected_spans",
)
LOGS = Signal(
    "log records",
    "opentelemetry.proto.collector.logs.v1.LogsService",
    from_json.read_logs,
    from_protobuf.read_logs,
    store_log_events,
    ExportLogsServiceResponse,
    "rejected_log_records",
)


def receive_export[T](
    signal: Signal[T],
    request: HttpRequest,
    read_export: Callable[[], Export[T]],
    instance_name: str | None = None,
) -> Message:
    """Returns once every item that the response does not report as rejected is committed.

    Only the headers of `request` are used, and `read_export` is called only if they are authorized.
    Raises ExportError.
    """
    try:
        key = authorize_request(request, Ability.SEND_SPANS, instance_name)
        check_access(key, Ability.SEND_SPANS, request.META.get("HTTP_X_OODLE_INSTANCE") or None)
        export = read_export()
        signal.store(key.instance_id, export.items)
    except ExportError:
        raise
    except APIException as error:
        raise ExportError(jsontext.sanitize_text(str(error.detail)), error.status_code) from None
    except Exception as error:
        # Exporters drop a batch on 500 and retry it on 503, and storing is idempotent.
        if is_outage(error):
            log_outage(error)
        else:
            log.exception("An export request could not be stored")
        message = f"The {signal.item_name} could not be stored. Send them again."
        raise ExportError(message, 503) from None

    response: Message = signal.response_type(
        partial_success={
            signal.rejected_count_field: export.rejected_count,
            "error_message": "; ".join(export.rejection_reasons),
        }
        if export.rejected_count
        else None
    )
    return response
