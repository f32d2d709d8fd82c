from typing import Annotated

from typer import Option

from evalhub.cli.crud import add_commands, create_object
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption
from evalhub.cli.output import build_columns
from evalhub.client.catalog import CONNECTION

app = create_group()
add_commands(
    app,
    CONNECTION,
    "list get update delete",
    build_columns("id name provider baseUrl defaultModel isDefault"),
)


@command(app, "create")
def create_connection(
    name: Annotated[str | None, Option(help="The connection's name.")] = None,
    provider: Annotated[str | None, Option(help="Such as openai or anthropic.")] = None,
    api_key: Annotated[str | None, Option(help="The provider's key, not evalhub's.")] = None,
    base_url: Annotated[str | None, Option(help="For a gateway or your own server.")] = None,
    default_model: Annotated[str | None, Option(help="Used when no model is named.")] = None,
    default: Annotated[bool | None, Option("--default", help="Make it the default.")] = None,
    max_requests_per_second: Annotated[float | None, Option(help="A known rate limit.")] = None,
    file: FileOption = None,
) -> None:
    """Create an LLM connection."""
    create_object(
        CONNECTION,
        file,
        name=name,
        provider=provider,
        apiKey=api_key,
        baseUrl=base_url,
        defaultModel=default_model,
        isDefault=default,
        maxRequestsPerSecond=max_requests_per_second,
    )
