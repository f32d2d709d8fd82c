from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evalhub.api.names import to_camel_case
from evalhub.api.paging import PageQuery
from evalhub.api.serializers import Body, Boolean, Form, Json, ModelBody, Query, Text
from experiments.datasets.downloads import FORMATS
from experiments.datasets.files import reader
from experiments.datasets.limits import MAX_COLUMNS, MAX_HEADER_ROW, MAX_ITEM_BYTES, MB
from experiments.datasets.models import MAX_ITEM_ID_LENGTH, Dataset, DatasetItem, check_path_segment


class DatasetSerializer(ModelBody[Dataset]):
    id = Text(source="uid", read_only=True, help_text="The dataset's id, which runs refer to.")
    run_count = serializers.IntegerField(read_only=True, help_text="How many runs it has.")

    class Meta:
        model = Dataset
        fields = [
            "id",
            "name",
            "description",
            "metadata",
            "item_count",
            "run_count",
            "latest_version",
            "created_at",
            "updated_at",
        ]
        extra_kwargs = {
            "description": {"default": "", "help_text": "What the dataset is for."},
            "item_count": {"help_text": "How many items it has, archived ones included."},
            "latest_version": {"help_text": "When its items last changed."},
        }


class DatasetDeleteQuery(Query):
    force = serializers.BooleanField(default=False, help_text="Delete its runs too.")


class ItemStatus(serializers.ChoiceField):
    """Oodle's clients spell it in either case."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data or DatasetItem.Status.ACTIVE).upper())


class ItemSerializer(ModelBody[DatasetItem]):
    id = Text(source="uid", read_only=True, help_text="The item's id, the same in every version.")
    dataset_id = Text(source="dataset.uid", read_only=True, help_text="Its dataset's id.")
    dataset_name = Text(source="dataset.name", help_text="The dataset that it belongs to.")
    input = Json(
        required=False,
        allow_null=False,
        help_text=(
            "What the agent is given: any JSON but null. Omit it to copy the question of the "
            f"source trace. An item holds at most {MAX_ITEM_BYTES // MB} MB."
        ),
    )
    status = ItemStatus(
        DatasetItem.Status.values,
        default=DatasetItem.Status.ACTIVE.value,
        help_text="ACTIVE or ARCHIVED. Archived items are left out of runs.",
    )
    updated_at = serializers.DateTimeField(source="visible_from", read_only=True)
    valid_from = serializers.DateTimeField(source="visible_from", read_only=True)

    class Meta:
        model = DatasetItem
        fields = [
            "id",
            "dataset_id",
            "dataset_name",
            "input",
            "expected_output",
            "metadata",
            "status",
            "source_trace_id",
            "source_observation_id",
            "version",
            "created_at",
            "updated_at",
            "valid_from",
            "valid_to",
        ]
        extra_kwargs = {
            "expected_output": {"help_text": "Any JSON. Scorers see it; the agent never does."},
            "metadata": {"help_text": "Any JSON. Request templates read it as {{metadata}}."},
            "source_trace_id": {"default": "", "help_text": "The trace that it came from."},
            "source_observation_id": {"default": "", "help_text": "The span that it came from."},
            "version": {"help_text": "Starts at 1, and rises with each change."},
        }


class NewItemSerializer(ItemSerializer):
    id = Text(
        source="uid",
        required=False,
        allow_blank=True,
        max_length=MAX_ITEM_ID_LENGTH,
        validators=[check_path_segment],
        help_text="Unique in the instance; generated if omitted. Sent again, it updates the item.",
    )
    copy_output = Boolean(
        required=False,
        write_only=True,
        help_text="Use the source trace's answer as the expected output, unless one is sent.",
    )

    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "copy_output"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Drop the defaults, which would overwrite the values of an existing item."""
        defaulted = ("status", "source_trace_id", "source_observation_id")
        omitted = [name for name in defaulted if self.initial_data.get(to_camel_case(name)) is None]
        return {name: value for name, value in attrs.items() if name not in omitted}


class ItemQuery(PageQuery):
    version = serializers.DateTimeField(
        required=False, help_text="List the items as they were at this time (RFC 3339)."
    )


class ExportQuery(Query):
    format = serializers.ChoiceField(FORMATS, default="csv")


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    pass


def _build_column_list_field(help_text: str) -> serializers.ListField:
    names = Text(allow_blank=True)
    return serializers.ListField(
        child=names, required=False, max_length=MAX_COLUMNS, help_text=help_text
    )


class ImportSerializer(Form):
    file = Upload(allow_empty_file=True, help_text="CSV, TSV, XLSX, JSON or JSON Lines.")
    format = serializers.ChoiceField(
        reader.FORMATS, required=False, help_text="By default, the file's extension."
    )
    input_columns = _build_column_list_field("Repeat it to form an object from several columns.")
    expected_output_column = Text(required=False, allow_blank=True, help_text="Empty for none.")
    metadata_columns = _build_column_list_field("Repeat it for several columns. Empty for none.")
    sheet = Text(required=False, allow_blank=True, help_text="By default, the one with an input.")
    header_row = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_HEADER_ROW,
        help_text="The row, from 1, that names the columns. By default it is found. "
        "0 means that there is none, and numbers the columns from 1.",
    )
    delimiter = Text(
        required=False,
        allow_blank=True,
        max_length=10,
        help_text="One character, `tab`, or `none` for one column. By default it is found.",
    )
    encoding = Text(
        required=False,
        allow_blank=True,
        max_length=50,
        help_text="Of a text file, such as windows-1252 or utf-16. By default, UTF-8.",
    )


class ImportedSerializer(Body):
    created = serializers.IntegerField()
    ignored_columns = serializers.ListField(
        child=Text(), required=False, help_text="The columns that were left out, if any."
    )


class ImportJobSerializer(Body):
    id = Text(source="uid")
    dataset_id = Text(source="dataset.uid")
    file_name = Text()
    status = serializers.ChoiceField(["pending", "running", "completed", "failed"])
    percent = serializers.IntegerField(help_text="How much of the file has been read.")
    created = serializers.IntegerField(
        source="item_count", help_text="Rows read so far. They are items once it is completed."
    )
    ignored_columns = serializers.ListField(child=Text())
    error = Text(allow_blank=True, help_text="Why it failed. No item was added.")
    waiting_for = Text(allow_blank=True, help_text="Why the job cannot advance; else empty.")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
