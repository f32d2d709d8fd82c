"""Imports that a django-q2 worker runs. The upload is stored in the database, so any worker can."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from evalhub import jsontext
from evalhub.accounts.models import Actor
from evalhub.db.database_errors import is_outage, log_outage
from evalhub.db.snapshots import release_read_snapshot
from evalhub.errors import Conflict
from experiments.datasets.files.reader import ImportFile, check_file_size
from experiments.datasets.importing import ImportObserver, ImportResult, import_items
from experiments.datasets.limits import MB
from experiments.datasets.models import Dataset, ImportJob, UploadChunk
from experiments.datasets.services import lock_dataset

log = logging.getLogger(__name__)

CHUNK_BYTES = MB
OPTIONS_VERSION = 1
# Multiplied by the square of the attempt's number, as opening a large file shows no progress.
LEASE = timedelta(seconds=60)
MAX_ATTEMPTS = 5
UPLOAD_TIMEOUT = timedelta(minutes=15)
RETENTION = timedelta(days=7)

Status = ImportJob.Status


def queue_import(dataset: Dataset, *, actor: Actor, file: File[bytes], **options: Any) -> ImportJob:
    """`options` are those of `ImportFile.from_upload`."""
    check_file_size(file.size)
    with transaction.atomic():
        job = ImportJob.objects.create(
            dataset=lock_dataset(dataset),
            file_name=jsontext.sanitize_text(file.name or ""),
            size=file.size,
            options={"version": OPTIONS_VERSION, "options": options},
            created_by=actor.name,
            interface=actor.interface,
        )
    file.seek(0)
    while data := file.read(CHUNK_BYTES):
        with transaction.atomic():
            lock_dataset(dataset)
            UploadChunk.objects.create(job=job, data=data)
    job.status = Status.PENDING
    with transaction.atomic():
        lock_dataset(dataset)
        job.save(update_fields=["status", "updated_at"])
        _enqueue_task(job.pk)
    return job


def run_import_job(job_id: int) -> None:
    """The django-q2 task. It may be lost or delivered twice."""
    try:
        if job := _claim_job(job_id):
            _run_attempt(job)
    except Exception:
        # Raising would store the exception's text in django-q2's table.
        log.exception("An import job could not store its state", extra={"job": job_id})
    finally:
        release_read_snapshot()


def resume_import_jobs() -> None:
    """Queue again what a stopped worker lost, and delete the uploads and jobs that have expired."""
    now = timezone.now()
    jobs = ImportJob.objects.all()
    for job in list(jobs.filter(status__in=ImportJob.ACTIVE)):
        if _is_claimable(job):
            with transaction.atomic():
                _enqueue_task(job.pk)
    abandoned = jobs.filter(status=Status.UPLOADING, updated_at__lt=now - UPLOAD_TIMEOUT)
    ended = jobs.filter(status__in=(Status.COMPLETED, Status.FAILED))
    _delete_uploads(abandoned | ended)
    with transaction.atomic():
        (abandoned | ended.filter(updated_at__lt=now - RETENTION)).delete()


class _Attempt(ImportObserver):
    """Writes to a job only while no later attempt has claimed it."""

    def __init__(self, job: ImportJob, file: IO[bytes]) -> None:
        self._file = file
        self._job = _select_attempt(job).filter(status=Status.RUNNING)

    def update_job(self, **fields: object) -> None:
        with transaction.atomic():
            if not self._job.update(updated_at=timezone.now(), **fields):
                raise Conflict("Another worker has taken over the import.")

    def report_progress(self, item_count: int) -> None:
        self.update_job(item_count=item_count, bytes_read=self._file.tell())

    def report_result(self, result: ImportResult) -> None:
        self.update_job(
            status=Status.COMPLETED,
            item_count=result.created,
            ignored_columns=result.ignored_columns,
        )


def _enqueue_task(job_id: int) -> None:
    async_task(f"{__name__}.run_import_job", job_id)


def _is_claimable(job: ImportJob) -> bool:
    is_expired = job.updated_at < timezone.now() - LEASE * job.attempts**2
    return job.status == Status.PENDING or (job.status == Status.RUNNING and is_expired)


def _select_attempt(job: ImportJob) -> QuerySet[ImportJob]:
    return ImportJob.objects.filter(pk=job.pk, attempts=job.attempts)


def _claim_job(job_id: int) -> ImportJob | None:
    with transaction.atomic():
        job = ImportJob.objects.select_for_update().filter(pk=job_id).first()
        if job is None or not _is_claimable(job):
            return None
        job.status, job.attempts = Status.RUNNING, job.attempts + 1
        job.item_count = job.bytes_read = 0
        job.save()
    return job


def _run_attempt(job: ImportJob) -> None:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise Conflict(f"The worker stopped {MAX_ATTEMPTS} times during this import.")
        _import_upload(job)
    except ValidationError as error:
        _fail_job(job, " ".join(error.messages))
    except Conflict as error:
        _fail_job(job, error.message)
    except Exception as error:
        if is_outage(error):
            log_outage(error)
            return  # the job is resumed when its lease expires
        log.exception("An import job failed", extra={"job": job.pk})
        _fail_job(job, "evalhub failed on this file. Its log says where.")
    _delete_uploads(_select_attempt(job))


def _import_upload(job: ImportJob) -> None:
    with TemporaryFile() as file:
        attempt = _Attempt(job, file)
        for data in _iter_upload(job):
            file.write(data)
            attempt.update_job()
        source = ImportFile.from_upload(File(file, job.file_name), **job.options["options"])
        actor = Actor(job.created_by, job.interface)
        import_items(job.dataset, source, actor=actor, observer=attempt)


def _iter_upload(job: ImportJob) -> Iterator[bytes]:
    for chunk_id in list(job.chunks.order_by("pk").values_list("pk", flat=True)):
        if (chunk := UploadChunk.objects.filter(pk=chunk_id).first()) is None:
            raise Conflict("The upload has been deleted.")
        yield bytes(chunk.data)


def _fail_job(job: ImportJob, message: str) -> None:
    with transaction.atomic():
        _select_attempt(job).filter(status=Status.RUNNING).update(
            status=Status.FAILED,
            item_count=0,
            error=jsontext.sanitize_text(message),
            updated_at=timezone.now(),
        )


def _delete_uploads(jobs: QuerySet[ImportJob]) -> None:
    for chunk_id in list(UploadChunk.objects.filter(job__in=jobs).values_list("pk", flat=True)):
        with transaction.atomic():
            UploadChunk.objects.filter(pk=chunk_id).delete()
