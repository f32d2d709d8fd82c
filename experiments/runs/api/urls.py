from django.urls import path

from experiments.runs.api import job_views, local_views, run_views

urlpatterns = [
    path("jobs", job_views.JobsView.as_view()),
    path("jobs/<str:id>", job_views.JobView.as_view()),
    path("jobs/<str:id>/local-calls", local_views.JobLocalCallsView.as_view()),
    path("datasets/<name:name>/runs", run_views.DatasetRunsView.as_view()),
    path("dataset-run-items", run_views.DatasetRunItemsView.as_view()),
    path("experiments", run_views.ExperimentsView.as_view()),
    path("experiments/<str:id>", run_views.ExperimentView.as_view()),
    path("experiments/<str:id>/export", run_views.ExperimentExportView.as_view()),
    path("experiments/<str:id>/retry", job_views.ExperimentRetryView.as_view()),
    path("experiments/<str:id>/rescore", job_views.ExperimentRescoreView.as_view()),
]
