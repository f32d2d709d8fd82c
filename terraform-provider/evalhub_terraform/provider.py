from evalhub_terraform import schema
from evalhub_terraform.data_source import DataSource
from evalhub_terraform.plugin.values import Values
from evalhub_terraform.resource import Resource
from evalhub_terraform.session import Session


class Provider:
    """Gives each type in the generated schema its implementation, over one session."""

    def __init__(self) -> None:
        full_schema = schema.load_schema()
        self._session = session = Session()
        self.schema = full_schema.provider
        self.resources = {
            name: Resource(each, session) for name, each in full_schema.resources.items()
        }
        self.data_sources = {
            name: DataSource(each, full_schema.resources[each.resource], session)
            for name, each in full_schema.data_sources.items()
        }

    def apply_config(self, config: Values) -> None:
        self._session.apply_config(config)
