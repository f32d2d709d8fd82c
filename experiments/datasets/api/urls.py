from django.urls import path

from experiments.datasets.api import views

urlpatterns = [
    path("datasets", views.DatasetsView.as_view()),
    path("datasets/<name:name>", views.DatasetView.as_view()),
    path("datasets/<name:name>/items", views.DatasetItemsView.as_view()),
    path("datasets/<name:name>/imports", views.DatasetImportsView.as_view()),
    path("datasets/<name:name>/import-jobs", views.DatasetImportJobsView.as_view()),
    path("import-jobs/<str:id>", views.ImportJobView.as_view()),
    path("datasets/<name:name>/export", views.DatasetExportView.as_view()),
    path("dataset-items", views.ItemsView.as_view()),
    path("dataset-items/<name:id>", views.ItemView.as_view()),
]
