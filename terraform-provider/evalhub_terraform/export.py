"""`import` blocks for the objects in an instance."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from evalhub.client import Client, NotFoundError, build_path
from evalhub_terraform import schema
from evalhub_terraform.hcl import quote_string, to_identifier

ITEM_TYPE_NAME = "oodle_genai_dataset_item"


def generate_import_blocks(client: Client, *, items: bool) -> Iterator[str]:
    used_addresses: set[str] = set()
    for type_name, name, object_id in _list_objects(client, items=items):
        base = to_identifier(name)
        if not base[:1].isalpha():
            base = f"{type_name.rpartition('_')[2]}_{base}".rstrip("_")
        addresses = (f"{type_name}.{base}" + (f"_{n}" if n > 1 else "") for n in count(1))
        address = next(each for each in addresses if each not in used_addresses)
        used_addresses.add(address)
        yield f"import {{\n  to = {address}\n  id = {quote_string(object_id)}\n}}\n"


def _list_objects(client: Client, *, items: bool) -> Iterator[tuple[str, str, str]]:
    """Each object's resource type, a name for it, and its import id."""
    datasets = [each["name"] for each in client.iterate("datasets")]
    for type_name, resource in schema.load_schema().resources.items():
        if type_name == ITEM_TYPE_NAME:
            for dataset in datasets if items else ():
                dataset_items = client.iterate(build_path("datasets", dataset, "items"))
                for number, item in enumerate(dataset_items, 1):
                    yield type_name, f"{dataset} {number}", item["id"]
        elif resource.collection is None:
            for dataset in datasets:
                with suppress(NotFoundError):
                    client.get(resource.build_route(dataset))
                    yield type_name, dataset, dataset
        else:
            for each in client.iterate(resource.collection):
                if not each.get("managed"):
                    yield type_name, each["name"], each[resource.get_attribute("id").api_name]
