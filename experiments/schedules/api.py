from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.serializers import Boolean, Json, ModelBody, Text, validate_data
from experiments.datasets.api.views import DatasetApiView
from experiments.runs.api.config_serializers import ScheduledConfigSerializer
from experiments.runs.config import RunConfig
from experiments.schedules.models import DatasetSchedule
from experiments.schedules.services import (
    ScheduleSettings,
    build_job_config,
    delete_schedule,
    set_schedule,
)
from experiments.schedules.timing import MAX_TIMES


def _build_list_field(most: int, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=Text(max_length=20), default=list, max_length=most, help_text=help_text
    )


class ExperimentConfigField(Json):
    def to_internal_value(self, data: Any) -> Any:
        # A stored config may hold unknown keys, and a client may send it back unchanged.
        if data != self.context["view"].stored_config:
            validate_data(ScheduledConfigSerializer, data)
        return data


class ScheduleSerializer(ModelBody[DatasetSchedule]):
    id = Text(source="uid", read_only=True, help_text="The schedule's id.")
    dataset_id = Text(source="dataset.uid", read_only=True, help_text="Its dataset's id.")
    dataset_name = Text(source="dataset.name", read_only=True, help_text="The dataset to run.")
    enabled = Boolean(help_text="Whether it fires.")
    experiment_config = ExperimentConfigField(
        allow_null=False,
        help_text="The `config` of a job, less `datasetId` and `runName`, which are ignored.",
    )
    times = _build_list_field(MAX_TIMES, "Calendar mode: the times of day, as HH:MM. At least one.")
    weekdays = _build_list_field(7, "Calendar mode: monday to sunday. Empty means every day.")
    days_of_month = _build_list_field(
        31, 'Calendar mode: "1" to "31". Empty means every day. With weekdays, both must match.'
    )

    class Meta:
        model = DatasetSchedule
        fields = [
            "id",
            "dataset_id",
            "dataset_name",
            "enabled",
            "experiment_config",
            "mode",
            "times",
            "timezone",
            "weekdays",
            "days_of_month",
            "interval_value",
            "interval_unit",
            "next_run_at",
            "last_run_at",
            "last_error",
            "created_by",
            "created_at",
            "updated_at",
        ]
        extra_kwargs = {
            "mode": {"help_text": "calendar for times of day, or interval for a fixed period."},
            "timezone": {"help_text": "Calendar mode: an IANA zone, such as Europe/Paris."},
            "interval_value": {
                "max_value": 525_600,
                "help_text": "Interval mode: how many units. From 5 minutes to 365 days.",
            },
            "interval_unit": {"default": "", "help_text": "Interval mode: minutes, hours or days."},
            "next_run_at": {"help_text": "When it next fires; null while it is disabled."},
            "last_run_at": {"help_text": "When it last started a run."},
            "last_error": {"help_text": "Why the last firing started no run; else empty."},
        }

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):  # an empty string is how a Go client says "not set"
            self.check_keys(data)
            data = {name: value for name, value in data.items() if value != ""}
        return super().to_internal_value(data)


@extend_schema(tags=["Schedules"])
class ScheduleView(DatasetApiView):
    def get_schedule(self, name: str) -> DatasetSchedule:
        try:
            return self.get_dataset(name).schedule
        except DatasetSchedule.DoesNotExist:
            raise Http404(f"The dataset {name!r} has no schedule.") from None

    @extend_schema(responses=ScheduleSerializer)
    def get(self, request: Request, name: str) -> Response:
        """Get a dataset's schedule."""
        return Response(self.serialize(ScheduleSerializer, self.get_schedule(name)))

    @extend_schema(request=ScheduleSerializer, responses=ScheduleSerializer)
    def put(self, request: Request, name: str) -> Response:
        """Create the dataset's schedule, or replace it whole."""
        dataset = self.get_dataset(name)
        stored = DatasetSchedule.objects.filter(dataset=dataset).first()
        self.stored_config = stored and stored.experiment_config
        fields = self.parse_body(ScheduleSerializer)
        sent = fields.pop("experiment_config")
        config = RunConfig.from_json(build_job_config(sent, dataset))
        settings = ScheduleSettings(**fields)
        schedule = set_schedule(dataset, settings, config, actor=self.actor, config_json=sent)
        return Response(self.serialize(ScheduleSerializer, schedule))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Delete the schedule. Its runs stay."""
        delete_schedule(self.get_schedule(name), actor=self.actor)
        return Response(status=204)
