"""Joins log records to their spans, in either order of arrival.

A request commits its own spans or records first, and then looks for matches. Of two concurrent
requests, the later to commit therefore sees both, and storing spans needs no lock.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import batched

from django.db import transaction

from evalhub import jsontext
from evalhub.db import bulk
from evalhub.ingest.models import PendingEvents
from evalhub.ingest.otlp.logs import LogEvent
from evalhub.traces.ids import format_hex_id_list
from evalhub.traces.span_events import Event, append_span_events, find_span_row_ids

# A span is exported when it ends, and its exporter may then retry through an outage.
ORPHAN_TIMEOUT_SECONDS = 24 * 3600
BATCH_SIZE = 128  # rows per transaction
CLEANUP_SECONDS = 10  # per run of the periodic job

_PAYLOAD_VERSION = 1
_TABLE = PendingEvents._meta.db_table
_COLUMNS = ["instance_id", "received_at", "trace_id", "span_id", "payload"]


def store_log_events(instance_id: int, log_events: Iterable[LogEvent]) -> None:
    by_span: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for trace_id, span_id, event in log_events:
        by_span[trace_id, span_id].append(event)
    now = time.time()
    for batch in batched(by_span.items(), BATCH_SIZE, strict=False):
        rows = [
            (instance_id, now, *ids, jsontext.dumps({"version": _PAYLOAD_VERSION, "events": each}))
            for ids, each in batch
        ]
        with transaction.atomic():
            bulk.insert_rows(PendingEvents, _COLUMNS, rows)
    join_pending_events(instance_id, {trace_id for trace_id, _ in by_span})


def join_pending_events(instance_id: int, trace_ids: Collection[str]) -> None:
    """Moves these traces' pending records to the spans that are stored. Call it after a commit."""
    # Every export of spans runs this query, and usually finds nothing.
    pending = bulk.fetch_rows(
        f"SELECT id, trace_id, span_id FROM {_TABLE} "
        f"WHERE trace_id IN {format_hex_id_list(trace_ids)} AND instance_id = {instance_id:d}"
    )
    if not pending:
        return
    row_ids = find_span_row_ids(
        instance_id, {row[1] for row in pending}, {row[2] for row in pending}
    )
    matches = {
        pending_id: row_ids[trace_id, span_id]
        for pending_id, trace_id, span_id in sorted(pending)
        if (trace_id, span_id) in row_ids
    }
    for pending_ids in batched(matches, BATCH_SIZE, strict=False):
        with transaction.atomic():
            # Deleting a row claims it. The lock order keeps two requests from deadlocking.
            locked = PendingEvents.objects.select_for_update().filter(id__in=pending_ids)
            payloads = dict(locked.order_by("id").values_list("id", "payload"))
            PendingEvents.objects.filter(id__in=payloads).delete()
            append_span_events(
                instance_id, [(matches[pk], payload["events"]) for pk, payload in payloads.items()]
            )


def delete_orphaned_events() -> None:
    """Deletes the records whose span has not arrived within ORPHAN_TIMEOUT_SECONDS."""
    deadline = time.monotonic() + CLEANUP_SECONDS
    expired = PendingEvents.objects.filter(received_at__lt=time.time() - ORPHAN_TIMEOUT_SECONDS)
    columns = expired.order_by("received_at").values_list("id", "instance_id", "trace_id")
    while time.monotonic() < deadline and (rows := list(columns[:BATCH_SIZE])):
        # A process may have died between committing a span and joining its records.
        for instance_id in {row[1] for row in rows}:
            join_pending_events(instance_id, {row[2] for row in rows if row[1] == instance_id})
        with transaction.atomic():
            PendingEvents.objects.filter(id__in=[row[0] for row in rows]).delete()
