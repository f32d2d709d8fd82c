from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "evalhub.ingest"

    def ready(self) -> None:
        from evalhub.dispatch.periodic import register_periodic_job
        from evalhub.ingest.logs import delete_orphaned_events

        register_periodic_job("orphaned log records", delete_orphaned_events)
