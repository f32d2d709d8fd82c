"""A dataset's items as a file that imports again as it was."""

from django.http import StreamingHttpResponse

from experiments.datasets.downloads import build_export_response
from experiments.datasets.models import Dataset, DatasetItem
from experiments.datasets.selectors import iter_item_values

_CONTENT_COLUMNS = ("input", "expected_output", "metadata")
_COLUMNS = (*_CONTENT_COLUMNS, "status", "source_trace_id", "source_observation_id")


def export_dataset(dataset: Dataset, file_format: str) -> StreamingHttpResponse:
    items = iter_item_values(DatasetItem.objects.as_of(dataset), "uid", *_COLUMNS)
    rows = (list(item.values()) for item in items)
    return build_export_response(
        file_format, dataset.name, ("id", *_COLUMNS), rows, exact=_CONTENT_COLUMNS
    )
