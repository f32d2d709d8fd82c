from django.db import models
from django.db.models import Q

LEASE_SECONDS = 15


class Work(models.Model):
    """A pending task. The row is deleted in the transaction that stores its result."""

    kind = models.CharField(max_length=30)  # names its handler
    subject_id = models.BigIntegerField()
    instance_id = models.BigIntegerField()
    queue = models.CharField(max_length=150)  # "<destination>|<partition>"
    source = models.CharField(max_length=50)  # what is cancelled together, such as "rule:7"
    created_at = models.FloatField()  # epoch seconds, like due_at
    due_at = models.FloatField()
    waiting_for = models.TextField(db_default="")
    size = models.BigIntegerField(db_default=0)  # roughly, the bytes that preparing it loads
    attempts = models.IntegerField(db_default=0)
    refusals = models.IntegerField(db_default=0)  # its calls that were rate-limited
    failing_since = models.FloatField(null=True)  # when its first call failed
    lost_leases = models.IntegerField(db_default=0)
    worker_id = models.BigIntegerField(null=True)
    # Outlives an expired lease, so that a late result commits unless the row was claimed again.
    token = models.BigIntegerField(null=True)

    throttle_reason = ""  # not stored: `queue.find_work` reads it from the destination's state

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject_id"], name="work_once")]
        indexes = [
            models.Index(fields=["source", "id"], name="work_of_source"),
            models.Index(
                fields=["queue", "due_at", "id"], condition=Q(worker_id=None), name="work_waiting"
            ),
            models.Index(
                fields=["worker_id"], condition=Q(worker_id__isnull=False), name="work_claimed"
            ),
        ]

    @property
    def is_claimed(self) -> bool:
        return self.worker_id is not None

    @property
    def destination(self) -> str:
        return self.queue.partition("|")[0]


class Worker(models.Model):
    """A dispatcher. Its heartbeat renews the lease on every row and slot that it holds."""

    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    started_at = models.DateTimeField(auto_now_add=True)
    heartbeat_at = models.DateTimeField()  # by the database's clock

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"


class SlotAllocation(models.Model):
    """How many of a destination's slots one worker holds, and how many it could use."""

    destination = models.CharField(max_length=100)
    worker_id = models.BigIntegerField()
    held_slots = models.IntegerField(db_column="held")
    requested_slots = models.IntegerField(db_column="wanted")

    class Meta:
        db_table = "dispatch_share"
        constraints = [
            models.UniqueConstraint(fields=["destination", "worker_id"], name="share_once")
        ]


class StoredState(models.Model):
    """The `DestinationState` of a destination that is failing or throttled."""

    destination = models.CharField(max_length=100, unique=True)
    state = models.TextField()  # versioned JSON


class ConfigVersion(models.Model):
    """One row, changed by every edit that invalidates cached settings and prefetched work."""

    value = models.BigIntegerField()

    class Meta:
        db_table = "dispatch_generation"
