from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from typer import Exit, Option

from evalhub.cli.crud import Reference, add_commands, create_object, update_object
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption, parse_headers, parse_json_or_text, read_document
from evalhub.cli.output import EXIT_FAILED, build_columns, print_message, print_object
from evalhub.cli.session import get_client
from evalhub.client import ClientError, Json
from evalhub.client.catalog import WEBHOOK, find_object, omit_none, resolve_id
from evalhub.client.headers import merge_headers

app = create_group()
add_commands(
    app, WEBHOOK, "list get delete", build_columns("id name url headerNames timeoutSeconds")
)


@dataclass
class WebhookFlags:
    name: Annotated[str | None, Option(help="Unique in the instance.")] = None
    url: Annotated[str | None, Option(help="Where requests are posted.")] = None
    protocol: Annotated[
        str | None,
        Option(
            help="http (the default), a2a, adk, ag-ui, agentcore, anthropic, langgraph, "
            "openai-chat, openai-responses or vercel."
        ),
    ] = None
    agent_name: Annotated[
        str | None, Option(help="The app, assistant or model, if the protocol needs one.")
    ] = None
    description: Annotated[str | None, Option(help="What the endpoint runs.")] = None
    header: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Adds or changes one header. Repeatable."),
    ] = None
    oauth_token_url: Annotated[
        str | None, Option(help="An OAuth2 token endpoint. Empty turns OAuth2 off.")
    ] = None
    oauth_client_id: Annotated[str | None, Option(help="For client credentials.")] = None
    oauth_client_secret: Annotated[str | None, Option(help="Stored encrypted.")] = None
    oauth_scope: Annotated[str | None, Option(help="Scopes, separated by spaces.")] = None
    allowed_url_pattern: Annotated[
        list[str] | None,
        Option(help="URLs that --webhook-url may name. Repeatable; replaces all. '' clears them."),
    ] = None
    timeout: Annotated[int | None, Option(help="Seconds for one call.")] = None
    request_template: Annotated[
        str | None, Option(help="The body: JSON with {{placeholders}}.")
    ] = None
    output_path: Annotated[str | None, Option(help="Where the output is in the reply.")] = None
    output_regex: Annotated[str | None, Option(help="Applied after the output path.")] = None
    stream_mode: Annotated[str | None, Option(help="How to read a streamed reply.")] = None
    max_concurrency: Annotated[int | None, Option(help="Calls in progress at once.")] = None
    max_requests_per_second: Annotated[float | None, Option(help="0 removes the limit.")] = None

    def to_fields(self) -> Json:
        patterns = self.allowed_url_pattern
        return {
            "name": self.name,
            "url": self.url,
            "protocol": self.protocol,
            "agentName": self.agent_name,
            "description": self.description,
            "oauthTokenUrl": self.oauth_token_url,
            "oauthClientId": self.oauth_client_id,
            "oauthClientSecret": self.oauth_client_secret,
            "oauthScope": self.oauth_scope,
            "allowedUrlPatterns": list(filter(None, patterns)) if patterns else None,
            "timeoutSeconds": self.timeout,
            "requestTemplate": self.request_template,
            "outputPath": self.output_path,
            "outputRegex": self.output_regex,
            "streamMode": self.stream_mode,
            "maxConcurrency": self.max_concurrency,
            "maxRequestsPerSecond": self.max_requests_per_second,
        }


@command(app, "create")
def create_webhook(flags: WebhookFlags, file: FileOption = None) -> None:
    """Create a webhook."""
    webhook = read_document(file)
    headers = _merge_headers(webhook.get("headers"), parse_headers(flags.header))
    create_object(WEBHOOK, webhook, headers=headers, **flags.to_fields())


@command(app, "update")
def update_webhook(
    webhook: Reference,
    flags: WebhookFlags,
    remove_header: Annotated[list[str] | None, Option(metavar="NAME", help="Repeatable.")] = None,
    file: FileOption = None,
) -> None:
    """Change the given fields and headers, and keep the others."""
    changes, added = read_document(file), parse_headers(flags.header)
    stored = find_object(get_client(), WEBHOOK, webhook)
    # The API replaces the whole set, so the headers that stay are sent as their masks.
    headers = _merge_headers(changes.get("headers", stored["headers"]), added, remove_header or ())
    update_object(WEBHOOK, stored["id"], changes, headers=headers, **flags.to_fields())


def _merge_headers(headers: object, added: Json | None, removed: Sequence[str] = ()) -> Json | None:
    """The headers after the flags' changes, or None if there are none. Names ignore case."""
    if not added and not removed:
        return None
    if not isinstance(headers := headers or {}, dict):
        raise ClientError("headers must be an object.")
    return merge_headers(headers, dict.fromkeys(removed) | (added or {}))


@command(app, "test")
def test_webhook(
    webhook: Reference,
    sample: Annotated[str | None, Option("--input", help="JSON, or else text.")] = None,
    dataset_item_id: Annotated[str | None, Option(help="Send this item instead.")] = None,
) -> None:
    """Send one request as a run would. Exits 1 if the call fails."""
    request = omit_none(
        webhookId=resolve_id(get_client(), WEBHOOK, webhook),
        input=parse_json_or_text(sample),
        datasetItemId=dataset_item_id,
    )
    result = get_client().post("webhook-tests", request)
    print_object(result)
    if not result["ok"]:
        print_message(f"The call failed: {result['error']}")
        raise Exit(EXIT_FAILED)
