from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

# These carry no cookie authority, so probes and in-cluster exporters may use any name.
API_PATHS = ("/v1/", "/api/public/otel/", "/otel/")
ANY_HOST_PATHS = (*API_PATHS, "/healthz")


class HostCheckMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(ANY_HOST_PATHS):
            try:
                request.get_host()
            except DisallowedHost:
                return HttpResponse(
                    "evalhub does not know this host name. "
                    "Set EVALHUB_PUBLIC_URL to the address that you open in the browser.\n",
                    status=400,
                    content_type="text/plain",
                )
        return self.get_response(request)
