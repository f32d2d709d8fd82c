"""A file's rows as items: staged invisibly in short transactions, then published in one step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils import timezone

from evalhub import jsontext
from evalhub.accounts import history
from evalhub.accounts.models import Actor, Change, new_uid
from evalhub.db import bulk
from evalhub.errors import Conflict
from experiments.datasets.files.base import FileError, quote_names
from experiments.datasets.files.mapping import ItemValues, RecordMapper
from experiments.datasets.files.reader import ImportFile
from experiments.datasets.items import encode_content
from experiments.datasets.limits import MAX_IMPORT_BYTES, MAX_IMPORT_ROWS, MB
from experiments.datasets.models import MAX_SOURCE_ID_LENGTH, Dataset, DatasetImport, DatasetItem
from experiments.datasets.purging import purge_import
from experiments.datasets.services import add_version, lock_dataset, reserve_positions

CHUNK_ROWS = 1_000
CHUNK_BYTES = 2 * MB
LARGE_IMPORT_ROWS = 10_000

_IMPORT_COLUMNS = (
    "instance_id",
    "dataset_id",
    "source_import_id",
    "version",
    "created_at",
    "valid_from",
)
_ITEM_COLUMNS = ("uid", "size", *ItemValues._fields[1:])
_Chunk = list[bulk.Row]


@dataclass(frozen=True)
class ImportResult:
    created: int
    ignored_columns: list[str]


class ImportObserver:
    """Follows an import. Raising Conflict aborts it."""

    def report_progress(self, item_count: int) -> None:
        pass

    def report_result(self, result: ImportResult) -> None:
        """Called in the transaction that publishes the items."""


def import_items(
    dataset: Dataset, source: ImportFile, *, actor: Actor, observer: ImportObserver | None = None
) -> ImportResult:
    observer = observer or ImportObserver()
    with source.open() as contents:
        mapper = RecordMapper(source.mapping, contents.columns)
        with transaction.atomic():
            staging = DatasetImport.objects.create(dataset=lock_dataset(dataset))
        try:
            created = 0
            for chunk in _iter_chunks(mapper.map_records(contents.records)):
                _stage_chunk(staging, chunk)
                created += len(chunk)
                observer.report_progress(created)
            if created >= LARGE_IMPORT_ROWS:
                _refresh_statistics()
            result = ImportResult(created, mapper.ignored_columns)
            with transaction.atomic():
                _publish_import(staging, created, actor)
                observer.report_result(result)
        except ValidationError, Conflict:
            # After any other failure the database may be down, so the periodic job purges it.
            for _ in purge_import(staging.pk):
                pass
            raise
    return result


def _iter_chunks(items: Iterable[ItemValues]) -> Iterator[_Chunk]:
    chunk: _Chunk = []
    chunk_start = total = 0
    for count, item in enumerate(items, start=1):
        try:
            content, size = encode_content(item.input, item.expected_output, item.metadata)
        except ValidationError as error:
            raise FileError(f"{item.location}: {error.messages[0]}") from None
        total += size
        if count > MAX_IMPORT_ROWS or total > MAX_IMPORT_BYTES:
            raise FileError(
                f"{item.location} is past the limit of one import: {MAX_IMPORT_ROWS:,} items "
                f"or {MAX_IMPORT_BYTES // MB:,} MB. Split the file."
            )
        chunk.append((new_uid(), size, *content, *_validate_status_and_source(item)))
        if len(chunk) == CHUNK_ROWS or total - chunk_start >= CHUNK_BYTES:
            yield chunk
            chunk, chunk_start = [], total
    if chunk:
        yield chunk


def _validate_status_and_source(item: ItemValues) -> tuple[str, ...]:
    status = str(item.status or DatasetItem.Status.ACTIVE).upper()
    if status not in DatasetItem.Status.__members__:
        raise FileError(
            f"{item.location}: the status {quote_names([status])} is not ACTIVE or ARCHIVED."
        )
    ids = (item.source_trace_id or "", item.source_observation_id or "")
    if not all(isinstance(text, str) and len(text) <= MAX_SOURCE_ID_LENGTH for text in ids):
        raise FileError(
            f"{item.location}: a source id is text of at most {MAX_SOURCE_ID_LENGTH} characters."
        )
    return status, *map(jsontext.sanitize_text, ids)


def _stage_chunk(staging: DatasetImport, chunk: _Chunk) -> None:
    # Valid from a version that is already past, so that only `published_at` controls visibility.
    times = (bulk.format_timestamp(), bulk.format_timestamp(staging.dataset.latest_version))
    shared = (staging.dataset.instance_id, staging.dataset_id, staging.pk, 1, *times)
    with transaction.atomic():
        positions = reserve_positions(lock_dataset(staging.dataset), len(chunk))
        _renew_lease(staging)
        rows = [(*shared, position, *row) for position, row in zip(positions, chunk, strict=True)]
        bulk.insert_rows(DatasetItem, (*_IMPORT_COLUMNS, "position", *_ITEM_COLUMNS), rows)


def _refresh_statistics() -> None:
    """With stale statistics, PostgreSQL sorts the whole dataset for every page."""
    if connection.vendor == "postgresql":
        columns = "dataset_id, source_import_id, position, valid_from, valid_to, status"
        bulk.execute_sql(f"ANALYZE (SKIP_LOCKED) {DatasetItem._meta.db_table} ({columns})")


def _publish_import(staging: DatasetImport, created: int, actor: Actor) -> None:
    locked = lock_dataset(staging.dataset)
    _renew_lease(staging)
    staging.published_at = add_version(locked, items_added=created)
    staging.save(update_fields=["published_at"])
    counts = [locked.item_count - created, locked.item_count]
    history.record_change(locked, Change.Action.UPDATED, actor, {"items": counts})


def _renew_lease(staging: DatasetImport) -> None:
    alive = DatasetImport.objects.filter(pk=staging.pk, staged_at__isnull=False)
    if not alive.update(staged_at=timezone.now()):
        raise Conflict("The import stalled and was aborted. Nothing was added; try again.")
