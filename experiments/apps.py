from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "experiments"

    def ready(self) -> None:
        from evalhub.dispatch.handlers import register_handler
        from evalhub.dispatch.periodic import register_periodic_job
        from evalhub.scores.services import register_score_linker
        from evalhub.traces.summary_storage import register_pin_listener
        from experiments.datasets import samples
        from experiments.datasets.deletion import purge_abandoned_data
        from experiments.datasets.extensions import register_dataset_extension
        from experiments.datasets.import_jobs import resume_import_jobs
        from experiments.runs.dataset_extension import RunsExtension
        from experiments.runs.deletion import finish_deletions
        from experiments.runs.enqueueing import EnqueueHandler
        from experiments.runs.invocation import InvocationHandler
        from experiments.runs.local_jobs import fail_abandoned_jobs
        from experiments.runs.progress import bump_pin_holder_revisions
        from experiments.runs.reporting import link_score
        from experiments.runs.scoring import RowScoringHandler
        from experiments.schedules.firing import fire_due_schedules
        from experiments.schedules.services import SchedulesExtension
        from webhooks.endpoints.test_requests import register_sample_item_source
        from webhooks.scoring.pipeline import register_flow

        register_handler(EnqueueHandler)
        register_handler(InvocationHandler)
        register_flow(RowScoringHandler)
        register_dataset_extension(RunsExtension())
        register_dataset_extension(SchedulesExtension())
        register_pin_listener(bump_pin_holder_revisions)
        register_score_linker(link_score)
        register_periodic_job("finish-run-deletions", finish_deletions)
        register_periodic_job("fail-abandoned-jobs", fail_abandoned_jobs)
        register_periodic_job("fire-schedules", fire_due_schedules)
        register_periodic_job("resume-imports", resume_import_jobs)
        register_periodic_job("sweep-datasets", purge_abandoned_data)
        register_sample_item_source(samples)
