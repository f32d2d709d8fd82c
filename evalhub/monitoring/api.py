from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.request import Request

from evalhub.api.views import ApiView
from evalhub.monitoring.metrics import InstanceMetrics


class MetricsView(ApiView):
    @extend_schema(responses={(200, "text/plain"): str}, tags=["metrics"])
    def get(self, request: Request) -> HttpResponse:
        """Scores, failures and backlog, in Prometheus's text format."""
        text = generate_latest(InstanceMetrics(self.instance.pk))
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
