"""A tool is a model of its arguments, with a docstring for the assistant and an `execute`."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from evalhub.client import Client, ClientError, Json

DEFAULT_LIMIT = 20
MAX_LIMIT = 50

Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]


class Tool(BaseModel):
    # A misspelt argument is an error: ignoring it would run something other than the request.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", allow_inf_nan=False)

    tool_name: ClassVar[str]
    read_only: ClassVar[bool] = True

    @abstractmethod
    def execute(self, client: Client) -> Any: ...

    def require_argument(self, field: str) -> str:
        value: str | None = getattr(self, field)
        if not value:
            raise ClientError(f"This action needs {to_camel(field)}.")
        return value

    def reject_other_arguments(self, fields: Collection[str]) -> None:
        """Reject arguments outside `fields`, which the action would silently ignore."""
        unused = self.model_dump(by_alias=True, exclude_defaults=True, exclude={"action", *fields})
        if unused:
            accepted = ", ".join(sorted(map(to_camel, fields)))
            raise ClientError(
                f"This action does not take {', '.join(unused)}. It takes: {accepted}."
            )


class PagedTool(Tool):
    limit: Limit = DEFAULT_LIMIT
    page: Annotated[int, Field(ge=1)] = 1

    def list_page(
        self, client: Client, route: str, summarize: Callable[[Json], Json], /, **query: object
    ) -> Json:
        response: Json = client.get(route, {"limit": self.limit, "page": self.page, **query})
        rows = response.pop("data")
        return {"data": [summarize(entry) for entry in rows], **response}


def select_fields(names: str) -> Callable[[Json], Json]:
    return lambda entry: {name: entry.get(name) for name in names.split()}
