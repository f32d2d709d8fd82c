from django.urls import path

from evalhub.traces.api.views import TraceListView, TraceView

urlpatterns = [
    path("traces", TraceListView.as_view()),
    path("traces/<str:trace_id>", TraceView.as_view()),
]
