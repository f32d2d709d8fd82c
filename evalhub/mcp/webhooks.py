"""The tool that manages webhooks."""

from typing import Any, Literal

from pydantic import AliasChoices, Field

from evalhub.client import Client, Json
from evalhub.client.catalog import WEBHOOK, find_object, omit_none
from evalhub.client.headers import merge_headers
from evalhub.mcp.tool import PagedTool, select_fields

NEXT_STEP = (
    "If the endpoint needs a credential, give the user adminUrl, where they add it as a header "
    "or an OAuth2 client. Do not ask for it in the conversation."
)

_SETTINGS = {
    "name",
    "url",
    "protocol",
    "agent_name",
    "description",
    "headers",
    "oauth_token_url",
    "oauth_client_id",
    "oauth_client_secret",
    "oauth_scope",
    "timeout_seconds",
    "request_template",
    "output_path",
    "output_regex",
    "stream_mode",
    "max_concurrency",
    "max_requests_per_second",
}
_SAVED_SETTINGS = {*_SETTINGS, "allowed_url_patterns"}
_ARGUMENTS = {
    "list": {"limit", "page"},
    "get": {"id", "name"},
    "create": _SAVED_SETTINGS,
    "update": {"id", *_SAVED_SETTINGS},
    "delete": {"id", "name"},
    "test": {"id", *_SETTINGS, "input", "dataset_item_id"},
}


class ManageWebhooks(PagedTool):
    """List, get, create, update, delete or test webhooks: the user's own agents and scorers.

    Never ask the user for a token, password or other credential. Create the webhook without it,
    then give the user the reply's adminUrl, where they add it themselves.
    Header values are never returned. An update keeps the fields it leaves out.
    All but list and get need the Admin role.
    """

    tool_name = "manage_genai_webhooks"
    read_only = False

    action: Literal["list", "get", "create", "update", "delete", "test"]
    id: str | None = Field(
        None,
        validation_alias=AliasChoices("id", "webhookId"),
        description="The webhook's id or name, for get, update, delete and test.",
    )
    name: str | None = Field(None, description="Unique. Needed to create; renames on update.")
    url: str | None = Field(None, description="Where requests are posted. Needed to create.")
    protocol: str | None = Field(
        None,
        description="http (the default), a2a, adk, ag-ui, agentcore, anthropic, langgraph, "
        "openai-chat, openai-responses or vercel. Only http takes requestTemplate and outputPath.",
    )
    agent_name: str | None = Field(None, description="The protocol's app, assistant or model.")
    description: str | None = None
    headers: dict[str, str | None] | None = Field(
        None,
        description="Adds or changes these headers and keeps the others. null removes one. "
        "Not for credentials.",
    )
    timeout_seconds: int | None = None
    request_template: str | None = Field(
        None,
        description='The body: JSON text with unquoted placeholders, as in {"q": {{input.text}}}.',
    )
    output_path: str | None = Field(None, description="As in choices[0].message.content.")
    output_regex: str | None = Field(None, description="Applied after outputPath.")
    stream_mode: str | None = Field(None, description="last keeps only a stream's last event.")
    max_concurrency: int | None = None
    max_requests_per_second: float | None = Field(None, description="0 removes the limit.")
    input: Any = Field(None, description="For test: a sample item's input, as any JSON.")
    dataset_item_id: str | None = Field(None, description="For test: send this item instead.")

    def execute(self, client: Client) -> Any:
        self.reject_other_arguments(_ARGUMENTS[self.action])
        match self.action:
            case "list":
                return self.list_page(
                    client, WEBHOOK.route, select_fields("id name url headerNames")
                )
            case "create":
                return client.post(WEBHOOK.route, self._dump_settings({})) | {"nextStep": NEXT_STEP}
            case "get":
                return self._find_webhook(client)
            case "update":
                stored = self._find_webhook(client)
                return client.put(WEBHOOK.build_route(stored["id"]), self._dump_settings(stored))
            case "delete":
                webhook = self._find_webhook(client)
                client.delete(WEBHOOK.build_route(webhook["id"]))
                return {"deleted": select_fields("id name")(webhook)}
            case "test":
                stored = {} if self.url and not self.id else self._find_webhook(client)
                sample = omit_none(
                    webhookId=stored.get("id"),
                    input=self.input,
                    datasetItemId=self.dataset_item_id,
                )
                return client.post("webhook-tests", self._dump_settings(stored) | sample)

    def _find_webhook(self, client: Client) -> Json:
        return find_object(client, WEBHOOK, self.id or self.name or self.require_argument("id"))

    def _dump_settings(self, stored: Json) -> Json:
        settings = self.model_dump(by_alias=True, exclude_none=True, include=_SAVED_SETTINGS)
        if self.headers is not None:
            settings["headers"] = merge_headers(stored.get("headers", {}), self.headers)
        return settings
