from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.roles import Ability
from evalhub.api.views import ApiView
from experiments.errors import nest_errors_under
from experiments.runs import progress, services
from experiments.runs.api.config_serializers import ScorerChoiceSerializer
from experiments.runs.api.serializers import JobCancel, JobQuery, JobSerializer, NewJob, Retry
from experiments.runs.config import RunConfig, ScorerConfig
from experiments.runs.models import Job, Run
from webhooks.scoring.models import ACTIVE


@extend_schema(tags=["Experiments"])
class RunApiView(ApiView):
    write_ability = Ability.EDIT

    def get_queryset(self) -> QuerySet[Any]:
        runs = self.filter_by_instance(Run).filter(dataset__deleted_at=None)
        return runs.select_related("dataset").order_by("-pk")

    def get_run(self, uid: str) -> Run:
        run: Run = self.get_or_404(self.get_queryset(), uid=uid)
        return run

    @cached_property
    def blocking_reason(self) -> str:
        return progress.get_blocking_reason()


class JobApiView(RunApiView):
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        jobs = self.filter_by_instance(Job).filter(run__deleted_at=None)
        return jobs.select_related("run").order_by("-pk")


class JobsView(JobApiView, generics.ListAPIView[Job]):
    query_serializer_class = JobQuery
    operations = {
        "get": "List one run's jobs, or else the active jobs. Newest first.",
        "post": "Queue a run of a dataset against an agent or a model.",
    }

    def filter_queryset(self, queryset: Any) -> Any:
        uid = self.filters.get("dataset_run_id")
        return queryset.filter(run__uid=uid) if uid else queryset.filter(status__in=ACTIVE)

    @extend_schema(request=NewJob, responses={201: JobSerializer})
    def post(self, request: Request) -> Response:
        fields = self.parse_body(NewJob)
        sent = fields["config"]
        with nest_errors_under("config"):
            job = services.launch_run(
                self.instance,
                RunConfig.from_json(sent),
                actor=self.actor,
                config_json=sent,
                local_agent=fields.get("local_agent"),
            )
        return Response(self.serialize(JobSerializer, job), 201)


class JobView(JobApiView, generics.RetrieveAPIView[Job]):
    operations = {
        "get": "Get a job's status and progress.",
        "put": "Cancel a job. The outputs and scores that it has stored stay.",
    }

    @extend_schema(request=JobCancel)
    def put(self, request: Request, id: str) -> Response:
        job = self.get_object()
        job = services.cancel_job(job, error=self.parse_body(JobCancel).get("error", ""))
        return Response(self.serialize(JobSerializer, job))


class ExperimentRetryView(RunApiView):
    @extend_schema(request=Retry, responses={201: JobSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Repeat the calls and scorers that failed or were cancelled, with current settings."""
        job = services.retry_run(self.get_run(id), actor=self.actor, **self.parse_body(Retry))
        return Response(self.serialize(JobSerializer, job), 201)


class ExperimentRescoreView(RunApiView):
    @extend_schema(request=ScorerChoiceSerializer, responses={201: JobSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Apply further scorers to the stored outputs, without calling the agent."""
        run = self.get_run(id)
        sent: Any = request.data
        self.parse_body(ScorerChoiceSerializer)
        job = services.rescore_run(
            run, ScorerConfig.from_json(sent), actor=self.actor, config_json=sent
        )
        return Response(self.serialize(JobSerializer, job), 201)
