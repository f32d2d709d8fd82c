"""OTLP over HTTP."""

import gzip
import io
import zlib
from collections.abc import Callable
from compression import zstd
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.request import UnreadablePostError
from django.views.decorators.csrf import csrf_exempt
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status

from evalhub.ingest.errors import ExportError, RequestTooLargeError
from evalhub.ingest.otlp.export import Export
from evalhub.ingest.service import MAX_BODY_BYTES, Signal, receive_export

_JSON = "application/json"
_PROTOBUF = ("application/x-protobuf", "application/protobuf")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}, 503: {"Retry-After": "2"}}


def _inflate_body(body: bytes, size_limit: int) -> bytes:
    stream = zlib.decompressobj()
    inflated = stream.decompress(body, size_limit)
    if len(inflated) < size_limit and not stream.eof:
        raise EOFError
    return inflated


# Each returns at most the given number of bytes.
_DECOMPRESSORS: dict[str, Callable[[bytes, int], bytes]] = {
    "identity": lambda body, _: body,
    "gzip": lambda body, size_limit: gzip.GzipFile(fileobj=io.BytesIO(body)).read(size_limit),
    "zstd": lambda body, size_limit: zstd.ZstdFile(io.BytesIO(body)).read(size_limit),
    "deflate": _inflate_body,
}


@csrf_exempt
def handle_export(
    request: HttpRequest, signal: Signal[Any], instance: str | None = None
) -> HttpResponse:
    try:
        if request.method != "POST":
            raise ExportError(f"Send {signal.item_name} with POST.", 405)
        response = receive_export(signal, request, partial(_read_export, request, signal), instance)
    except ExportError as error:
        status = Status(code=error.rpc_code, message=str(error))
        return _build_response(request, error.http_status, status)
    return _build_response(request, 200, response)


def _read_export[T](request: HttpRequest, signal: Signal[T]) -> Export[T]:
    if request.content_type in _PROTOBUF:
        return signal.read_protobuf(_read_body(request))
    if request.content_type == _JSON:
        return signal.read_json(_read_body(request))
    raise ExportError(f"Content-Type must be {_PROTOBUF[0]} or {_JSON}.", 415)


def _read_body(request: HttpRequest) -> bytes:
    encoding = request.META.get("HTTP_CONTENT_ENCODING", "").strip().lower() or "identity"
    if encoding not in _DECOMPRESSORS:
        raise ExportError("Content-Encoding must be gzip, zstd or deflate, or absent.", 415)
    try:
        body = _check_size(request.read(MAX_BODY_BYTES + 1))
        return _check_size(_DECOMPRESSORS[encoding](body, MAX_BODY_BYTES + 1))
    except UnreadablePostError:
        raise ExportError("The connection closed before the end of the body.") from None
    except gzip.BadGzipFile, EOFError, zlib.error, zstd.ZstdError:
        raise ExportError(f"The body is not valid {encoding} data.") from None


def _check_size(body: bytes) -> bytes:
    if len(body) > MAX_BODY_BYTES:
        limit = MAX_BODY_BYTES >> 20
        raise RequestTooLargeError(f"The body is larger than {limit} MB, uncompressed.")
    return body


def _build_response(request: HttpRequest, status: int, message: Message) -> HttpResponse:
    """In protobuf if the request was, else in JSON."""
    if request.content_type in _PROTOBUF:
        body, content_type = message.SerializeToString(), request.content_type
    else:
        body, content_type = MessageToJson(message, indent=None).encode(), _JSON
    return HttpResponse(body, content_type, status, headers=_HEADERS.get(status))
