from django.db import models

from evalhub.db.shared_fields import MAX_NAME
from evalhub.scores.models import HistoryRow


class Rollup(HistoryRow):
    """Running counts, so that charts, metrics and the hourly cap never scan the history."""

    ALL_TIME = 0

    hour = models.IntegerField()  # UTC hours since 1970, or ALL_TIME
    source = models.CharField(max_length=50)  # "rule:<id>", "experiment" or "api"
    event = models.CharField(max_length=20)
    name = models.CharField(max_length=MAX_NAME)  # a score's name, or a failure's kind
    count = models.BigIntegerField()
    total = models.FloatField()  # of the scores' values

    class Meta:
        db_table = "webhooks_tally"
        constraints = [
            models.UniqueConstraint(
                fields=["instance", "hour", "source", "event", "name"], name="tally_once"
            )
        ]
