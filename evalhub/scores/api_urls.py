from django.urls import path

from evalhub.scores.api import ScoreListView, ScoresView, ScoreView

urlpatterns = [
    path("v2/scores", ScoreListView.as_view()),
    path("scores", ScoresView.as_view()),
    path("scores/<name:id>", ScoreView.as_view()),
]
