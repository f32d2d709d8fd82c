"""Adding, changing and deleting single items."""

from copy import copy
from typing import Any, TypedDict, Unpack

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from evalhub import jsontext
from evalhub.errors import Conflict
from experiments.datasets.from_traces import get_answer, get_question, load_source_content
from experiments.datasets.limits import MAX_ITEM_BYTES, MB
from experiments.datasets.models import Dataset, DatasetItem
from experiments.datasets.services import add_version, lock_dataset, reserve_positions

_CONTENT_FIELDS = ("input", "expected_output", "metadata")
_SOURCE_FIELDS = ("source_trace_id", "source_observation_id")
_GENERATED_FIELDS = ("instance", "dataset", "source_import", "position", "created_at", "valid_from")


class ItemFields(TypedDict, total=False):
    input: object
    expected_output: object
    metadata: object
    status: str
    source_trace_id: str
    source_observation_id: str


def save_item(
    dataset: Dataset, *, uid: str = "", copy_output: bool = False, **fields: Unpack[ItemFields]
) -> DatasetItem:
    """Add an item, or update the dataset's item that has this `uid`.

    Without `input`, copy the source trace's question; with `copy_output`, also its answer.
    """
    if copy_output or fields.get("source_trace_id"):
        fields = _copy_from_source(dataset.instance_id, fields, copy_output)
    item = DatasetItem(instance_id=dataset.instance_id, dataset=dataset, **fields)
    with transaction.atomic():
        locked = lock_dataset(dataset)
        if uid:
            versions = DatasetItem.objects.filter(instance=dataset.instance_id, uid=uid)
            if current := versions.current().select_related("dataset").first():
                if current.dataset_id != dataset.pk:
                    raise Conflict(
                        f"The id {uid!r} belongs to an item of the dataset "
                        f"{current.dataset.name!r}. Item ids are unique in the instance."
                    )
                return update_item(current, **fields)
            # Past runs keep the versions of a deleted item, so numbering continues after them.
            item.uid, item.version = uid, 1 + (versions.aggregate(last=Max("version"))["last"] or 0)
        if item.input is None:
            raise ValidationError({"input": "Give an input, or a sourceTraceId to copy it from."})
        _validate_item(item)
        [item.position] = reserve_positions(locked, 1)
        item.created_at = item.valid_from = add_version(locked, items_added=1)
        item.save()
    return item


def update_item(item: DatasetItem, **fields: Unpack[ItemFields]) -> DatasetItem:
    """Add the item's next version, unless nothing changes."""
    with transaction.atomic():
        locked = lock_dataset(item.dataset)
        old = _get_current_version(item)
        new = copy(old)
        for name, value in fields.items():
            setattr(new, name, value)
        _validate_item(new)
        if _get_fingerprint(new) == _get_fingerprint(old):
            return old
        old.valid_to = new.valid_from = add_version(locked)
        old.save(update_fields=["valid_to"])
        new.pk, new.source_import, new.version = None, None, old.version + 1
        new.save(force_insert=True)
    return new


def delete_item(item: DatasetItem) -> None:
    """End the item's last version. Past runs, and lists as of an earlier time, keep it."""
    with transaction.atomic():
        locked = lock_dataset(item.dataset)
        last = _get_current_version(item)
        last.valid_to = add_version(locked, items_added=-1)
        last.save(update_fields=["valid_to"])


def encode_content(*values: Any) -> tuple[list[str | None], int]:
    """Input, expected output and metadata as they are stored, and their size in bytes."""
    encoded = [None if value is None else jsontext.dump_bytes(value) for value in values]
    sizes = [len(part or b"") for part in encoded]
    if sum(sizes) > MAX_ITEM_BYTES:
        message = f"An item holds at most {MAX_ITEM_BYTES // MB} MB, and this one is larger."
        raise ValidationError({_CONTENT_FIELDS[sizes.index(max(sizes))]: message})
    return [None if part is None else part.decode() for part in encoded], sum(sizes)


def _copy_from_source(instance_id: int, fields: ItemFields, copy_output: bool) -> ItemFields:
    needs_input = fields.get("input") is None
    needs_answer = copy_output and fields.get("expected_output") is None
    if not needs_input and not needs_answer:
        return fields
    if not (trace_id := fields.get("source_trace_id")):
        raise ValidationError({"copy_output": "Give a sourceTraceId to copy the output from."})
    span_id = fields.get("source_observation_id", "")
    content = load_source_content(instance_id, trace_id, span_id)
    copied: ItemFields = {**fields, "source_observation_id": span_id or content.span_id or ""}
    if needs_input:
        error_field = "source_observation_id" if span_id else "source_trace_id"
        copied["input"] = get_question(content, error_field)
    if needs_answer:
        copied["expected_output"] = get_answer(content)
    return copied


def _validate_item(item: DatasetItem) -> None:
    item.clean_fields(exclude=[*_GENERATED_FIELDS, "valid_to"])
    _, item.size = encode_content(*(getattr(item, name) for name in _CONTENT_FIELDS))


def _get_fingerprint(item: DatasetItem) -> bytes:
    # As JSON, since in Python 1 equals True and the order of keys does not count.
    return jsontext.dump_bytes(
        [getattr(item, name) for name in (*_CONTENT_FIELDS, *_SOURCE_FIELDS, "status")]
    )


def _get_current_version(item: DatasetItem) -> DatasetItem:
    for current in DatasetItem.objects.current().filter(instance=item.instance_id, uid=item.uid):
        return current
    raise Conflict("The item has been deleted.")
