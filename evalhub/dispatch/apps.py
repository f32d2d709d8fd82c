from django.apps import AppConfig
from django.db.models.signals import post_migrate

lazy from evalhub.dispatch.periodic import register_periodic_job, store_schedules
lazy from evalhub.dispatch.states import delete_abandoned_states


class DispatchConfig(AppConfig):
    name = "evalhub.dispatch"

    def ready(self) -> None:
        register_periodic_job("destination states", delete_abandoned_states)
        post_migrate.connect(store_schedules, sender=self)
