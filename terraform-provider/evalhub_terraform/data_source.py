"""The one implementation behind every data source: find an object by its name."""

from evalhub_terraform.diagnostics import translate_errors
from evalhub_terraform.plugin.interface import Diagnostic, ProviderError
from evalhub_terraform.plugin.values import Values
from evalhub_terraform.schema import DataSourceSchema, ResourceSchema
from evalhub_terraform.session import Session
from evalhub_terraform.state_refresh import refresh_values


class DataSource:
    def __init__(self, schema: DataSourceSchema, target: ResourceSchema, session: Session) -> None:
        self.schema = schema
        self.target = target
        self.session = session

    def read_values(self, config: Values) -> Values:
        name, noun = config["name"], self.target.noun
        with translate_errors("find", self.target):
            entries = self.session.client.iterate(self.target.collection or "")
            matches = [each for each in entries if each["name"] == name]
        if not matches:
            detail = f'The instance {self.session.instance} has no {noun} named "{name}".'
            raise ProviderError(Diagnostic(f"No such {noun}", detail, "name"))
        if len(matches) > 1:
            ids = ", ".join(each["id"] for each in matches)
            detail = f'These are all named "{name}": {ids}. Use the id of the one you mean.'
            raise ProviderError(Diagnostic(f"More than one {noun}", detail, "name"))
        return refresh_values(self.target, {}, matches[0], {})
