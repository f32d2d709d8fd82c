from django.apps import AppConfig
from django.db.models.signals import post_migrate


class WebhooksConfig(AppConfig):
    name = "webhooks"
    verbose_name = "Evaluation"

    def ready(self) -> None:
        from evalhub.accounts.instances import register_instance_initializer
        from evalhub.dispatch.handlers import register_handler
        from evalhub.dispatch.periodic import register_periodic_job
        from evalhub.scores.selectors import register_failure_source
        from evalhub.traces.span_events import register_content_listener
        from evalhub.traces.storage import register_span_listener
        from webhooks.endpoints.destinations import register_destinations
        from webhooks.rules.admission import admit_live_spans, readmit_skipped_spans
        from webhooks.rules.backfills.services import BackfillHandler
        from webhooks.rules.handlers import SpanScoringHandler, TraceAdmissionHandler
        from webhooks.rules.trace_cap import delete_old_cap_decisions
        from webhooks.scorers.registry import get_scorer_classes
        from webhooks.scorers.services import store_managed_templates
        from webhooks.scoring.pipeline import register_flow
        from webhooks.scoring.retention import delete_expired_history
        from webhooks.scoring.selectors import summarise_failures

        register_span_listener(admit_live_spans)
        register_content_listener(readmit_skipped_spans)
        register_flow(SpanScoringHandler, TraceAdmissionHandler)
        register_handler(BackfillHandler)
        register_destinations()
        get_scorer_classes()  # their modules register limits of their own
        register_failure_source(summarise_failures)
        register_periodic_job("retention", delete_expired_history)
        register_periodic_job("cap decisions", delete_old_cap_decisions)
        register_instance_initializer(store_managed_templates)
        post_migrate.connect(_update_managed_templates, sender=self)


def _update_managed_templates(**_: object) -> None:
    from evalhub.accounts.models import Instance
    from webhooks.scorers.services import store_managed_templates

    for instance in Instance.objects.all():
        store_managed_templates(instance)
