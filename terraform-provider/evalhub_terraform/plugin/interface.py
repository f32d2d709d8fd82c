"""What a provider implements. An empty `Values` stands for an object that does not exist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from evalhub_terraform.plugin.values import Type, Values


@dataclass(frozen=True)
class Diagnostic:
    summary: str
    detail: str
    attribute: str | None = None


class ProviderError(Exception):
    """Shown to the user as one error for each diagnostic. The state stays as it was."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics


@dataclass(frozen=True, kw_only=True)
class AttributeDeclaration:
    """An attribute, as declared to Terraform."""

    name: str
    type: Type
    description: str
    required: bool = False
    optional: bool = False
    computed: bool = False
    sensitive: bool = False
    write_only: bool = False


@dataclass(frozen=True)
class State:
    """An object's attributes, and the provider's private state, which is opaque to Terraform."""

    values: Values
    private: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    values: Values
    replace: Sequence[str] = ()


class Block(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def attributes(self) -> Sequence[AttributeDeclaration]: ...


class Resource(Protocol):
    @property
    def schema(self) -> Block: ...

    def validate_config(self, config: Values) -> None: ...

    def read_state(self, state: State) -> State: ...

    def plan_change(self, prior: State, config: Values) -> Plan: ...

    def apply_change(self, prior: State, planned: Values, config: Values) -> State: ...

    def import_state(self, import_id: str) -> Values: ...


class DataSource(Protocol):
    @property
    def schema(self) -> Block: ...

    def read_values(self, config: Values) -> Values: ...


class Provider(Protocol):
    @property
    def schema(self) -> Block: ...

    @property
    def resources(self) -> Mapping[str, Resource]: ...

    @property
    def data_sources(self) -> Mapping[str, DataSource]: ...

    def apply_config(self, config: Values) -> None: ...
