"""Runs that a client program executes itself, reporting each row and optionally its scores."""

import time

from django.db import transaction

from evalhub.accounts.models import Actor
from evalhub.errors import Conflict
from evalhub.monitoring.rollups import acquire_rollup_lock
from evalhub.scores.models import Score
from evalhub.scores.services import adopt_trace_scores, link_score_to_row
from evalhub.traces.ids import is_trace_id
from evalhub.traces.pins import pin_traces
from experiments.datasets import services as datasets
from experiments.datasets.models import DatasetItem
from experiments.runs import progress
from experiments.runs.models import MAX_REPETITIONS, Run, RunItem
from experiments.runs.services import save_new_run
from webhooks.rules.retraction import exclude_from_live_scoring
from webhooks.scoring.models import Status


def report_row(
    item: DatasetItem,
    *,
    actor: Actor,
    trace_id: str,
    run_name: str = "",
    run_description: str = "",
    observation_id: str = "",
    output: str | None = None,
    status: str = "",
    error_message: str = "",
) -> RunItem:
    """The same item and trace again give the stored row; another trace is a repetition."""
    trace_id = _normalize_trace_id(trace_id)
    status = status or (Status.FAILED if error_message else Status.COMPLETED)
    with transaction.atomic():
        run = _get_or_create_run(item, run_name.strip(), run_description, actor)
        earlier = list(run.rows.filter(position=item.position))
        for row in earlier:
            if row.trace_id == trace_id:
                return row
        if len(earlier) >= MAX_REPETITIONS:
            raise Conflict(f"The run already has {MAX_REPETITIONS} rows for this item.")
        row = RunItem.objects.create(
            run=run,
            item=item,
            position=item.position,
            repetition=len(earlier) + 1,
            status=status,
            answered_at=time.time(),
            trace_id=trace_id,
            observation_id=observation_id,
            error=error_message,
            output=output,
        )
        if is_trace_id(trace_id):
            pin_traces(run.instance_id, run.key, [trace_id])
            exclude_from_live_scoring(run.instance_id, [trace_id])
        if status == Status.COMPLETED:
            adopt_trace_scores(run.instance_id, trace_id, run.pk, row.pk)
        Run.objects.filter(pk=run.pk, repetitions__lt=row.repetition).update(
            repetitions=row.repetition
        )
        progress.bump_run_revisions([run.pk])
    return row


def link_score(score: Score) -> None:
    """Before a score is saved: one written about a row's trace is that row's score."""
    trace_id = _normalize_trace_id(score.trace_id)
    if score.pk or score.run_id:
        return
    rows = RunItem.objects.filter(trace_id=trace_id, status=Status.COMPLETED).order_by("-id")
    rows = rows.filter(run__instance=score.instance_id, run__deleted_at=None)
    for run_id, row_id in rows.values_list("run", "id")[:1]:
        acquire_rollup_lock()
        link_score_to_row(score, run_id, row_id)
        progress.bump_run_revisions([run_id])


def _get_or_create_run(item: DatasetItem, name: str, description: str, actor: Actor) -> Run:
    dataset = datasets.lock_dataset(item.dataset)
    run = dataset.runs.filter(name=name).order_by("pk").last()
    # Rows added to a judged run would be averaged with its earlier rows, and pass with them.
    if run is None or (run.gate and run.source == Run.Source.REPORTED):
        run = Run(
            dataset=dataset,
            dataset_version=dataset.latest_version,
            source=Run.Source.REPORTED,
            name=name,
            description=description,
        )
        save_new_run(run, dataset, actor)
    elif run.source != Run.Source.REPORTED:
        raise Conflict(f"evalhub made the run {name!r} itself, so no row can be added to it.")
    return run


def _normalize_trace_id(trace_id: str) -> str:
    return trace_id.lower() if is_trace_id(trace_id) else trace_id
