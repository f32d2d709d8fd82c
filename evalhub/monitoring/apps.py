from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "evalhub.monitoring"

    def ready(self) -> None:
        from evalhub.monitoring.rollups import count_api_score
        from evalhub.scores.services import register_score_listener

        register_score_listener(count_api_score)
