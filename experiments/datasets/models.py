"""Datasets and their items. An item is never changed: an edit adds its next version."""

import re
from datetime import datetime
from typing import ClassVar, Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from evalhub.accounts.models import Instance, Resource, new_uid
from evalhub.db.fields import JsonTextField
from evalhub.dispatch.workers import list_live_workers

MAX_ITEM_ID_LENGTH = 100
MAX_SOURCE_ID_LENGTH = 100


def check_dataset_name(name: str) -> None:
    check_path_segment(name, "A name")


def check_path_segment(text: str, subject: str = "An id") -> None:
    if text != text.strip() or re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValidationError(f"{subject} has no control characters, and no spaces at its ends.")
    if text in (".", ".."):  # HTTP clients resolve these, so no URL could hold them
        raise ValidationError(f"{subject} is more than dots.")


class DatasetManager(models.Manager["Dataset"]):
    def get_queryset(self) -> models.QuerySet[Dataset]:
        return super().get_queryset().filter(deleted_at=None)


class Dataset(Resource):
    name = models.CharField(
        max_length=200,
        validators=[check_dataset_name],
        help_text="Unique in the instance. Slashes are allowed, as in support/refunds.",
    )
    description = models.TextField(blank=True, max_length=10_000)
    metadata = JsonTextField(null=True, blank=True, help_text="Any JSON.")
    # These three change only under the row's lock, together with the items.
    item_count = models.PositiveIntegerField("items", default=0, editable=False)
    next_position = models.BigIntegerField(default=0, editable=False)
    # Every later change of an item gets a later time, so the items as of this time are final.
    latest_version = models.DateTimeField(default=timezone.now, editable=False)
    # Set while the rows of a deleted dataset are removed in batches.
    deleted_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[DatasetManager] = DatasetManager()
    with_deleted: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta(Resource.Meta):
        constraints = [
            *Resource.Meta.constraints,
            models.UniqueConstraint(
                fields=["instance", "name"],
                condition=Q(deleted_at=None),
                name="dataset_unique_name",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        others = Dataset.objects.filter(instance_id=self.instance_id).exclude(pk=self.pk)
        if "\x00" not in self.name and others.filter(name=self.name).exists():
            duplicate_error = ValidationError("Another dataset has this name.", code="taken")
            raise ValidationError({"name": duplicate_error})


class DatasetImport(models.Model):
    """Items staged from one file. Setting `published_at` makes them all visible at once."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    # Renewed with each chunk. Cleared permanently when the import is aborted.
    staged_at = models.DateTimeField(default=timezone.now, null=True)
    published_at = models.DateTimeField(null=True)


class ImportJob(models.Model):
    """An uploaded file that a worker imports. While it runs, `updated_at` is its heartbeat."""

    class Status(models.TextChoices):
        UPLOADING = "uploading"  # never shown, since the request has not been answered
        PENDING = "pending"
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"

    ACTIVE = (Status.PENDING, Status.RUNNING)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="import_jobs")
    uid = models.CharField(max_length=100, default=new_uid, unique=True)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.UPLOADING)
    file_name = models.TextField()
    size = models.BigIntegerField()
    options = JsonTextField()
    attempts = models.PositiveIntegerField(default=0)  # also the token of the current claim
    bytes_read = models.BigIntegerField(default=0)
    item_count = models.PositiveIntegerField(default=0)
    ignored_columns = JsonTextField(default=list)
    error = models.TextField(blank=True)
    created_by = models.TextField()
    interface = models.CharField(max_length=20)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True)

    @property
    def percent(self) -> int:
        if self.status == self.Status.COMPLETED:
            return 100
        return min(100 * self.bytes_read // self.size, 99)

    @property
    def waiting_for(self) -> str:
        is_blocked = self.status in self.ACTIVE and not list_live_workers().exists()
        return "No worker is running." if is_blocked else ""


class UploadChunk(models.Model):
    """A part of a job's file, in id order. Small parts keep each transaction short."""

    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class ItemVersionQuerySet(models.QuerySet["DatasetItem"]):
    def as_of(self, dataset: Dataset, timestamp: datetime | None = None) -> Self:
        """One version of each item that `dataset` had at `timestamp`, by default its latest."""
        timestamp = timestamp or dataset.latest_version
        unpublished = dataset.imports.exclude(published_at__lte=timestamp)
        return (
            self.filter(Q(valid_to=None) | Q(valid_to__gt=timestamp))
            .filter(dataset=dataset, valid_from__lte=timestamp)
            .exclude(source_import__in=unpublished)
            .order_by("position")
        )

    def published(self) -> Self:
        published = Q(source_import=None) | Q(source_import__published_at__isnull=False)
        return self.filter(published, dataset__deleted_at=None)

    def current(self) -> Self:
        """The current version of each item, in any dataset."""
        return self.published().filter(valid_to=None)

    def active(self) -> Self:
        return self.filter(status=DatasetItem.Status.ACTIVE)


class DatasetItem(models.Model):
    """One version of an item. Its versions share `uid`, the `id` that clients see."""

    class Status(models.TextChoices):
        ACTIVE = "ACTIVE"
        ARCHIVED = "ARCHIVED"

    instance = models.ForeignKey(
        Instance, models.PROTECT, related_name="+", editable=False, db_index=False
    )
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="+", db_index=False)
    source_import = models.ForeignKey(
        DatasetImport, models.PROTECT, related_name="+", null=True, editable=False
    )
    uid = models.CharField("ID", max_length=MAX_ITEM_ID_LENGTH, default=new_uid, editable=False)
    version = models.PositiveIntegerField(default=1, editable=False)
    # The item's sort key in its dataset: the same in all its versions, increasing, with gaps.
    position = models.BigIntegerField(editable=False)
    created_at = models.DateTimeField(editable=False)
    valid_from = models.DateTimeField(editable=False)
    valid_to = models.DateTimeField(null=True, editable=False)
    status = models.CharField(
        max_length=10,
        choices=Status.choices,
        default=Status.ACTIVE,
        help_text="Archived items are left out of runs.",
    )
    source_trace_id = models.CharField("source trace", max_length=MAX_SOURCE_ID_LENGTH, blank=True)
    source_observation_id = models.CharField(
        "source span", max_length=MAX_SOURCE_ID_LENGTH, blank=True
    )
    size = models.PositiveIntegerField(default=0, editable=False)  # of the next three, in bytes
    input = JsonTextField()
    expected_output = JsonTextField(null=True, blank=True)
    metadata = JsonTextField(null=True, blank=True)

    objects = ItemVersionQuerySet.as_manager()

    class Meta:
        verbose_name = "item"
        constraints = [
            models.UniqueConstraint(
                fields=["instance", "uid", "version"], name="datasetitem_unique_version"
            )
        ]
        indexes = [
            # Covers `as_of`, so counting and paging never read the items' large values.
            models.Index(
                fields=["dataset", "position", "valid_from", "valid_to", "source_import", "status"],
                name="datasetitem_in_order",
            )
        ]

    def __str__(self) -> str:
        return f"Item {self.short_id}"

    @property
    def short_id(self) -> str:
        """The start of a generated id. Chosen ids often differ only at the end."""
        return self.uid[:8] if re.fullmatch(r"[0-9a-f-]{36}", self.uid) else self.uid

    @property
    def visible_from(self) -> datetime:
        """An imported version is staged some time before it is published."""
        published_at = self.source_import and self.source_import.published_at
        return published_at or self.valid_from
