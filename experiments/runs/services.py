"""Starting and stopping a run's jobs."""

import time

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from evalhub.accounts.models import Actor, Instance
from evalhub.dispatch import queue
from evalhub.errors import Conflict, attribute_errors_to
from evalhub.monitoring.rollups import acquire_rollup_lock
from experiments.datasets import services as datasets
from experiments.datasets.models import Dataset
from experiments.datasets.selectors import iter_item_values
from experiments.runs import progress
from experiments.runs.config import LocalAgent, RunConfig, ScorerConfig
from experiments.runs.enqueueing import enqueue_next_chunk, get_run_items
from experiments.runs.models import Job, Run, StoredSummary
from experiments.runs.plans import get_run_placeholders
from experiments.runs.resolution import resolve_config, resolve_scorers
from experiments.runs.scorers import add_scorers, get_run_scorers
from experiments.runs.setting_changes import refresh_settings
from experiments.runs.snapshots import (
    AgentSnapshot,
    ModelSnapshot,
    check_snapshot_version,
    dump_snapshot,
)
from experiments.runs.targets import check_prompt, check_request_template
from webhooks.scoring.models import ACTIVE, Status


def launch_run(
    instance: Instance,
    config: RunConfig,
    *,
    actor: Actor,
    config_json: object = None,
    local_agent: LocalAgent | None = None,
) -> Job:
    """`config_json` is the config as a client sent it, for the job to echo."""
    dataset, target, specs = resolve_config(instance, config, local_agent)
    run = Run(
        dataset=dataset,
        dataset_version=dataset.latest_version,
        source=Run.Source.LAUNCHED,
        name=config.run_name.strip(),
        description=config.description,
        metadata=config.metadata,
        repetitions=config.repetitions,
        target=dump_snapshot(target),
    )
    keys = add_scorers(run, specs)
    run.planned_rows = get_run_items(run).count() * run.repetitions
    if not run.planned_rows:
        raise ValidationError({"dataset_id": f"The dataset {dataset.name!r} has no active items."})
    if isinstance(target, ModelSnapshot):
        items = iter_item_values(get_run_items(run), "input", "metadata")
        shared = {"id": "", **get_run_placeholders(run)}
        with attribute_errors_to("prompt_template"):
            check_prompt(target.prompt, (item | shared for item in items))
    elif agent := target.webhook if isinstance(target, AgentSnapshot) else local_agent:
        _check_agent_template(run, agent.request_template)
    with transaction.atomic():
        save_new_run(run, datasets.lock_dataset(dataset), actor)
        job = Job(
            action=Job.Action.RUN, config=config_json or config.to_json(), total=run.planned_rows
        )
        return _start_job(job, run, keys, actor, local_agent)


def retry_run(run: Run, *, actor: Actor, local_agent: LocalAgent | None = None) -> Job:
    """Repeat the calls and scorers that failed or were cancelled, with current connection settings.

    A local agent's calls are repeated only if the client offers to make them, by `local_agent`.
    """
    with transaction.atomic():
        run = _lock_idle_run(run)
        check_snapshot_version(run.target or {})
        _check_local_retry(run, local_agent)
        first_job = run.jobs.order_by("pk").first()
        job = Job(action=Job.Action.RETRY, config=first_job.config if first_job else {})
        refresh_settings(run, job.uid, local_agent)
        keys = [scorer.key for scorer in get_run_scorers(run)]
        return _start_job(job, run, keys, actor, local_agent)


def rescore_run(run: Run, config: ScorerConfig, *, actor: Actor, config_json: object = None) -> Job:
    """Apply more scorers to the stored outputs. `config_json` is as in `launch_run`."""
    if not (specs := resolve_scorers(run.instance, config)):
        raise ValidationError({"evaluator_ids": "Name at least one scorer."})
    with transaction.atomic():
        run = _lock_idle_run(run)
        keys = add_scorers(run, specs)
        run.save(update_fields=["scorers"])
        job = Job(action=Job.Action.RESCORE, config=config_json or config.to_json())
        return _start_job(job, run, keys, actor)


def cancel_job(job: Job, *, error: str = "") -> Job:
    """Stored outputs and scores stay. Cancelling twice is harmless."""
    progress.stop_job(job, Status.CANCELLED, error)
    job.refresh_from_db()
    if job.status != Status.CANCELLED:
        raise ValidationError({"status": f"The job has already {job.status}."})
    return job


def save_new_run(run: Run, locked: Dataset, actor: Actor) -> None:
    last = Run.with_deleted.filter(dataset=locked).aggregate(last=Max("number"))["last"]
    run.number = (last or 0) + 1
    run.name = run.name or str(run.number)
    run.instance_id, run.created_by = locked.instance_id, actor.name
    run.save()
    StoredSummary.objects.create(run=run)


def _check_agent_template(run: Run, template: str) -> None:
    if template:
        items = iter_item_values(get_run_items(run), "input", "metadata")
        with attribute_errors_to("request_template" if run.is_local else "webhook_id"):
            check_request_template(template, items)


def _check_local_retry(run: Run, local_agent: LocalAgent | None) -> None:
    if local_agent and not run.is_local:
        raise ValidationError({"local_agent": "This run was not started with a local agent."})
    if local_agent:
        _check_agent_template(run, local_agent.request_template)
    elif run.is_local:
        called_rows = run.rows.filter(status__in=(Status.COMPLETED, Status.FAILED))
        if called_rows.count() < run.planned_rows:
            raise Conflict(
                "The server cannot call this run's agent. "
                "To resume it, use `genai experiments retry` with --agent-url."
            )


def _lock_idle_run(run: Run) -> Run:
    """Reload and lock the run. Raise Conflict if it is deleted or has an active job."""
    acquire_rollup_lock()  # before the run's lock, which is the order that workers use
    locked = Run.objects.select_for_update(no_key=True).filter(pk=run.pk).first()
    if locked is None:
        raise Conflict(f"The run {run.name!r} has been deleted.")
    if locked.jobs.filter(status__in=ACTIVE).exists() or queue.count_work(run.key):
        raise Conflict(f"A job is still working on the run {run.name!r}. Wait, or cancel it.")
    return locked


def _start_job(
    job: Job, run: Run, scorer_keys: list[str], actor: Actor, local_agent: LocalAgent | None = None
) -> Job:
    job.run, job.instance_id, job.created_by = run, run.instance_id, actor.name
    job.scorer_keys, job.heartbeat_at = scorer_keys, time.time() if local_agent else None
    job.save()
    enqueue_next_chunk(job)
    job.refresh_from_db()
    return job
