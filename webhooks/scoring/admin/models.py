from evalhub.scores import models


class Score(models.Score):
    """Registered in this app because its pages show executions: they are at /admin/webhooks/."""

    class Meta:
        proxy = True
