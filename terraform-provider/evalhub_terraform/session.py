"""The client and the state that all resources of one provider block share."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from evalhub.client import Client, Settings, SettingsError
from evalhub_terraform.plugin.interface import Diagnostic, ProviderError
from evalhub_terraform.plugin.values import Values, is_known


class Session:
    def __init__(self) -> None:
        self.settings: Settings | None = None  # None while the provider block has an unknown value
        # The name that each dataset, by its id, will have. Terraform plans a dataset before
        # what refers to it, so its items can tell a rename from a move.
        self.dataset_names: dict[str, str] = {}

    def apply_config(self, config: Values) -> None:
        if not is_known(config):
            return
        try:
            self.settings = Settings.resolve(
                url=config["deployment_url"], instance=config["instance"], api_key=config["api_key"]
            )
        except SettingsError as error:
            attribute = "deployment_url" if error.setting == "url" else error.setting
            raise ProviderError(Diagnostic(f"Invalid {attribute}", str(error))) from None

    @cached_property
    def client(self) -> Client:
        if self.settings is None:
            detail = "The provider block uses a value that is known only after apply."
            raise ProviderError(Diagnostic("The provider is not configured yet", detail))
        return Client(self.settings, "terraform")

    @cached_property
    def instance(self) -> str:
        return self.client.settings.instance or str(self.client.get_identity()["instance"])

    @property
    def location(self) -> dict[str, str]:
        """Kept in each resource's private state, for the two checks below."""
        return {"server": self.client.settings.url, "instance": self.instance}

    def check_instance(self, location: Mapping[str, Any]) -> None:
        """Another instance's valid key finds nothing, which would look like deleted resources."""
        if (owner := location.get("instance")) not in (None, self.instance):
            detail = (
                f"This resource is in the instance {owner}, but the provider is set to "
                f"{self.instance}. To leave it there and create another, use `terraform state rm`."
            )
            raise ProviderError(Diagnostic("Wrong instance", detail))

    def check_deleted(self, location: Mapping[str, Any]) -> None:
        """Servers can share an instance name, so only a 404 from the resource's server counts."""
        url = self.client.settings.url
        if (server := location.get("server")) not in (None, url):
            detail = (
                f"This resource was last seen at {server}, and {url} does not have it. "
                "If that is the same server, or to create another, use `terraform state rm`."
            )
            raise ProviderError(Diagnostic("Wrong server", detail))
