"""Backfills: rules applied to stored spans, a page at a time, behind live work."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Required, TypedDict, Unpack

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evalhub import resources
from evalhub.accounts.models import Actor, Instance
from evalhub.db.locks import lock_until_commit
from evalhub.dispatch import queue
from evalhub.dispatch.config_version import bump_config_version
from evalhub.dispatch.handlers import LOCAL, Call, Claim, Done, Handler, Outcome, Wait
from evalhub.errors import attribute_errors_to
from evalhub.traces.spans import SpanData, list_spans_between
from webhooks.rules.admission import Admission
from webhooks.rules.backfills.models import Backfill
from webhooks.rules.filters import clean_filters, compile_filters
from webhooks.rules.live_rules import LiveRule, is_sampled, load_rules
from webhooks.rules.models import Rule
from webhooks.rules.replay import requeue_executions
from webhooks.scoring.models import ACTIVE, Execution, Status

MAX_ACTIVE = 5
MAX_WINDOW = timedelta(days=90)
PAGE = 500
# Reading pauses while this much of a backfill's work is queued.
MAX_QUEUED_WORK = 4000


class BackfillFields(TypedDict, total=False):
    name: Required[str]
    rule_uids: Required[list[str]]
    start: Required[datetime]
    end: Required[datetime]
    sample_rate: float
    bucket_seconds: int
    filters: Any  # a user's JSON, which the service validates


def create_backfill(
    instance: Instance, *, actor: Actor, **fields: Unpack[BackfillFields]
) -> Backfill:
    backfill = Backfill(instance=instance, created_by=actor.name, **fields)
    resources.check_fields(backfill)
    with attribute_errors_to("filters"):
        backfill.filters = clean_filters(backfill.filters)
    if backfill.sample_rate <= 0:
        raise ValidationError({"sample_rate": "Must be above 0."})
    if not timedelta(0) < backfill.end - backfill.start <= MAX_WINDOW:
        raise ValidationError(
            {"end": f"Must be after the start, by {MAX_WINDOW.days} days at most."}
        )
    if backfill.end > timezone.now() + timedelta(minutes=5):
        raise ValidationError({"end": "The window must be in the past."})
    known = Rule.objects.filter(instance=instance).values_list("uid", flat=True)
    if not backfill.rule_uids:
        raise ValidationError({"rule_uids": "Name at least one rule."})
    if unknown := sorted(set(backfill.rule_uids) - set(known)):
        raise ValidationError({"rule_uids": f"There is no rule {unknown[0]!r}."})
    with transaction.atomic():
        lock_until_commit("backfills")
        if Backfill.objects.filter(instance=instance, status__in=ACTIVE).count() >= MAX_ACTIVE:
            raise ValidationError(f"{MAX_ACTIVE} backfills are active. Wait for one, or cancel it.")
        backfill.save()
        _enqueue_next_page(backfill)
        bump_config_version()
    return backfill


def cancel_backfill(backfill: Backfill) -> None:
    with transaction.atomic():
        if not _end_backfill(backfill.pk, Status.CANCELLED):
            raise ValidationError("This backfill has already ended.")
    backfill.refresh_from_db()


def delete_backfill(backfill: Backfill) -> None:
    """Its scores stay."""
    if backfill.is_active:
        raise ValidationError("Cancel this backfill before deleting it.")
    with transaction.atomic():
        backfill.delete()


@dataclass
class Page:
    backfill: Backfill
    spans: list[SpanData]
    rules: list[LiveRule]


class BackfillHandler(Handler):
    kind = "backfill"

    def prepare_calls(self, claims: Sequence[Claim]) -> list[Call | Outcome]:
        return [self._read_next_page(claim.subject_id) for claim in claims]

    def _read_next_page(self, backfill_id: int) -> Outcome:
        backfill = Backfill.objects.filter(id=backfill_id, status__in=ACTIVE).first()
        if backfill is None:
            return Done(None)
        queued = queue.count_work(backfill.source) - 1  # less this row
        if queued >= MAX_QUEUED_WORK:
            return Wait(0.5, "Waiting for the spans already queued.")
        spans = list_spans_between(
            backfill.instance_id, backfill.start, backfill.end, backfill.last_span_row, PAGE
        )
        if queued and not spans:
            return Wait(0.5, "Waiting for the last spans to be scored.")
        rules = load_rules(instance=backfill.instance_id, uid__in=backfill.rule_uids)
        return Done(Page(backfill, spans, rules))

    def store_results(self, values: Sequence[Page | None]) -> None:
        for page in filter(None, values):
            if not page.rules:
                _end_backfill(page.backfill.pk, Status.FAILED, "Its rules were deleted.")
            elif page.spans:
                _admit_page(page)
            else:
                _end_backfill(page.backfill.pk, Status.COMPLETED)

    def store_failure(self, subject_id: int, reason: str) -> None:
        _end_backfill(subject_id, Status.FAILED, reason)

    def store_cancellations(self, subject_ids: Sequence[int]) -> None:
        """The backfill's own status already says so."""


def _admit_page(page: Page) -> None:
    backfill = page.backfill
    matched = filter(compile_filters(backfill.filters), page.spans)
    spans = [span for span in matched if is_sampled(span.trace_id, backfill.sample_rate)]
    admission = Admission(spans, page.rules, backfill.pk)
    earlier = Execution.objects.filter(trace_id__in={span.trace_id for span in spans})
    unscored = {
        (rule_id, trace_id, scope): pk
        for pk, rule_id, trace_id, scope, status, origin in earlier.values_list(
            "id", "rule_id", "trace_id", "scope", "status", "backfill_id"
        )
        if status in (Status.FAILED, Status.CANCELLED) and origin != backfill.pk
    }
    for live in page.rules:
        admission.admit(live, 1)
        is_per_trace = live.rule.root_spans_only
        keys = {
            (live.rule.pk, s.trace_id, "" if is_per_trace else s.span_id)
            for s in live.select_matches(spans)
            if s.trace_id not in admission.issued_ids
        }
        admission.queued_count += requeue_executions(
            live,
            [unscored[key] for key in keys & unscored.keys()],
            admission.rollups,
            statuses=[Status.FAILED, Status.CANCELLED],
            backfill_id=backfill.pk,
        )
    admission.store()
    Backfill.objects.filter(pk=backfill.pk, status__in=ACTIVE).update(
        status=Status.RUNNING,
        last_span_row=page.spans[-1].id,
        spans_read=F("spans_read") + len(page.spans),
        queued=F("queued") + admission.queued_count,
        updated_at=timezone.now(),
    )
    _enqueue_next_page(backfill)
    admission.rollups.save()


def _enqueue_next_page(backfill: Backfill) -> None:
    batch = queue.WorkBatch(
        BackfillHandler.kind,
        {backfill.pk: 0},
        instance_id=backfill.instance_id,
        destination=LOCAL,
        partition=queue.BACKGROUND,
        source=backfill.source,
    )
    queue.enqueue_work(batch)


def _end_backfill(backfill_id: int, status: Status, error: str = "") -> bool:
    active = Backfill.objects.filter(pk=backfill_id, status__in=ACTIVE)
    ended = bool(active.update(status=status, error=error, updated_at=timezone.now()))
    if ended and status != Status.COMPLETED:
        queue.cancel_work(Backfill(pk=backfill_id).source)
    return ended
