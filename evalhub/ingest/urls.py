from django.urls import path

from evalhub.api.names import PREFIX
from evalhub.ingest.service import LOGS, TRACES
from evalhub.ingest.views import handle_export

# The last two are what the Langfuse and LangSmith SDKs append to the host that they are given.
_BASE_PATHS = ("", f"{PREFIX}otel/", "api/public/otel/", "otel/")

urlpatterns = [
    path(f"{base_path}v1/{name}", handle_export, {"signal": signal})
    for base_path in _BASE_PATHS
    for name, signal in (("traces", TRACES), ("logs", LOGS))
]
