from django.urls import path

from webhooks.endpoints.api import WebhooksView, WebhookTestsView, WebhookView
from webhooks.endpoints.llm.api import ConnectionsView, ConnectionView
from webhooks.rules.api import evaluators, executions, rules
from webhooks.rules.backfills.api import BackfillCancelView, BackfillsView, BackfillView
from webhooks.scorers.api import template_tests, templates

urlpatterns = [
    path("webhooks", WebhooksView.as_view()),
    path("webhooks/<name:id>", WebhookView.as_view()),
    path("webhook-tests", WebhookTestsView.as_view()),
    path("llm-connections", ConnectionsView.as_view()),
    path("llm-connections/<name:id>", ConnectionView.as_view()),
    path("eval-templates", templates.TemplatesView.as_view()),
    path("eval-templates/validate", template_tests.TemplateValidationView.as_view()),
    path("eval-templates/<name:id>", templates.TemplateView.as_view()),
    path("eval-templates/<name:id>/test-run", template_tests.TemplateTestRunView.as_view()),
    path("evaluation-rules", rules.RulesView.as_view()),
    path("evaluation-rules/<name:id>", rules.RuleView.as_view()),
    path("evaluation-rules/<name:id>/counts", rules.RuleCountsView.as_view()),
    path("evaluators", evaluators.EvaluatorsView.as_view()),
    path("execution-logs", executions.ExecutionLogsView.as_view()),
    path("execution-logs/retry", executions.ExecutionRetryView.as_view()),
    path("v2/backfills", BackfillsView.as_view()),
    path("v2/backfills/<name:id>", BackfillView.as_view()),
    path("v2/backfills/<name:id>/cancel", BackfillCancelView.as_view()),
]
