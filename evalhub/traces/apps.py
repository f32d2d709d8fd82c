from django.apps import AppConfig


class TracesConfig(AppConfig):
    name = "evalhub.traces"

    def ready(self) -> None:
        from evalhub.dispatch.periodic import register_periodic_job
        from evalhub.traces.summary_storage import summarize_stale_traces

        register_periodic_job("summarize-traces", summarize_stale_traces)
