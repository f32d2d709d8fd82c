"""Failures of a whole export request, each with its status in both transports."""

from google.rpc import code_pb2

_RPC_CODES = {
    401: code_pb2.UNAUTHENTICATED,
    403: code_pb2.PERMISSION_DENIED,
    405: code_pb2.UNIMPLEMENTED,
    413: code_pb2.RESOURCE_EXHAUSTED,  # without RetryInfo, exporters do not retry it
    503: code_pb2.UNAVAILABLE,
}


class ExportError(Exception):
    def __init__(self, message: str, http_status: int = 400) -> None:
        super().__init__(message)
        self.http_status = http_status
        self.rpc_code: int = _RPC_CODES.get(http_status, code_pb2.INVALID_ARGUMENT)


class RequestTooLargeError(ExportError):
    def __init__(self, message: str) -> None:
        super().__init__(f"{message} Send smaller batches.", 413)
