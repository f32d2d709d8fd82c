from django.urls import include, path

from experiments.comparison.api.gate import ExperimentGateView
from experiments.comparison.api.views import ExperimentComparisonView, ExperimentRowsView
from experiments.schedules.api import ScheduleView

urlpatterns = [
    path("", include("experiments.datasets.api.urls")),
    path("", include("experiments.runs.api.urls")),
    path("experiments/<str:id>/rows", ExperimentRowsView.as_view()),
    path("experiments/<str:id>/comparison", ExperimentComparisonView.as_view()),
    path("experiments/<str:id>/gate", ExperimentGateView.as_view()),
    path("datasets/<name:name>/schedule", ScheduleView.as_view()),
]
