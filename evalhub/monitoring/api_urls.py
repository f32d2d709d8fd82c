from django.urls import path

from evalhub.monitoring.api import MetricsView

urlpatterns = [path("metrics", MetricsView.as_view())]
