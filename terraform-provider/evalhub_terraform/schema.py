"""The provider's schema, which `evalhub_terraform.generator` writes to schema.json."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from evalhub.client import build_path
from evalhub_terraform.plugin.interface import AttributeDeclaration

SCHEMA_FILE = Path(__file__).with_name("schema.json")


@dataclass(frozen=True, kw_only=True)
class Attribute(AttributeDeclaration):
    field: str | None = None  # its name in the API; None if it exists only in Terraform
    json: bool = False  # a string here, any JSON value in the API
    default: Any = None  # in the API's form; for a secret, the value that clears it
    replaces: bool = False  # the API cannot change it
    stable: bool = False  # computed, and no update changes it
    reflects_secrets: bool = False  # computed, and changes only with a secret

    integer: bool = False
    minimum: float | None = None
    maximum: float | None = None
    max_length: int | None = None
    choices: tuple[str, ...] = ()

    # These three are keyed by the value of the resource's `variant` attribute.
    only_for: tuple[str, ...] = ()
    required_for: tuple[str, ...] = ()
    default_for: dict[str, Any] | None = None

    @property
    def settable(self) -> bool:
        return self.required or self.optional

    @property
    def api_name(self) -> str:
        """`field`, for an attribute that the API has."""
        return self.field or ""

    def applies_to(self, variant: object) -> bool:
        return not self.only_for or variant in self.only_for


@dataclass(frozen=True, kw_only=True)
class BlockSchema:
    description: str
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True, kw_only=True)
class DataSourceSchema(BlockSchema):
    resource: str  # the resource type that it looks up


@dataclass(frozen=True, kw_only=True)
class ResourceSchema(BlockSchema):
    noun: str
    route: str  # of one object, with {id}
    update_method: str
    variant: str | None = None  # the attribute that decides which others apply
    dataset_name: str | None = None  # the attribute that names its dataset
    id_is_dataset_name: bool = False

    def get_attribute(self, name: str) -> Attribute:
        return next(each for each in self.attributes if each.name == name)

    @property
    def collection(self) -> str | None:
        """Where objects are listed and created. None if one is created by a PUT to its route."""
        return self.route.removesuffix("/{id}") if self.route.endswith("/{id}") else None

    def build_route(self, object_id: str) -> str:
        return self.route.format(id=build_path(object_id))

    @property
    def secrets(self) -> list[Attribute]:
        """Each has two related attributes: NAME_wo and NAME_wo_version."""
        return [each for each in self.attributes if each.sensitive and not each.write_only]

    @property
    def readable_attributes(self) -> list[Attribute]:
        """The attributes whose values the API returns."""
        return [each for each in self.attributes if each.field and not each.sensitive]


@dataclass(frozen=True, kw_only=True)
class Schema:
    provider: BlockSchema
    resources: dict[str, ResourceSchema]
    data_sources: dict[str, DataSourceSchema]


def load_schema() -> Schema:
    return msgspec.json.decode(SCHEMA_FILE.read_bytes(), type=Schema)
